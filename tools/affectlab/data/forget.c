#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/claim.h"
#include "daemon/lib/store/erase.h"
#include "daemon/lib/store/rescue.h"
#include "model/base/memory.h"
#include "tools/affectlab/data/selection.h"

#define EXIT_CODE_LEFT 3

static int confirmed, as_json;

static const struct poptOption options[] = {
    DATABASE_OPTION("the database to erase from; no daemon may be using it"),
    PARTICIPANT_OPTION("erase every session of this participant, and the code"),
    SESSION_OPTION("erase this session alone"),
    {"yes", 'y', POPT_ARG_NONE, &confirmed, 0, "erase; without this, only say what would go"},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print what was erased, as JSON"},
    POPT_TABLEEND,
};

static bool erases_something(const json_t *report)
{
    return json_object_size(json_object_get(report, "rows")) > 0 ||
           json_object_size(json_object_get(report, "mentions")) > 0;
}

/* Returns erase_begin's report, or NULL. A file with nothing to erase is left alone. */
static json_t *erase_in(sqlite3 *database, const char *uuid, struct problem *problem)
{
    json_t *report = erase_begin(database, selection.participant, uuid, problem);
    if (confirmed && erases_something(report) && erase_commit(database, problem) != 0)
        json_decrefp(&report);
    return report;
}

/* Adds `rescued`, a report for each such file that had something, and names in `left` what stays.
 */
static void erase_in_rescued_files(json_t *report, const char *uuid)
{
    json_t *paths = rescued_files(selection.database), *rescued = json_object(), *entry, *place;
    json_t *left = json_object_get(report, "left");
    size_t i, j;
    json_array_foreach (paths, i, entry) {
        const char *path = json_string_value(entry);
        struct problem problem;
        struct claim claim;
        json_t *found = claim_open(&claim, path, DATABASE_WRITE, &problem) == 0
                            ? erase_in(claim.database, uuid, &problem)
                            : NULL;
        claim_close(&claim);
        if (!found)
            json_array_append_new(
                left, json_sprintf("%s, which could not be searched (%s)", path, problem.text));
        json_array_foreach (json_object_get(found, "left"), j, place)
            json_array_append_new(left, json_sprintf("%s, in %s", json_string_value(place), path));
        if (erases_something(found))
            json_object_set(rescued, path, found);
        json_decref(found);
    }
    json_object_set_new(report, "rescued", rescued);
    json_decref(paths);
}

static bool found_anything(const json_t *report)
{
    return erases_something(report) || json_object_size(json_object_get(report, "rescued")) > 0 ||
           json_array_size(json_object_get(report, "left")) > 0;
}

static json_t *erase_everywhere(sqlite3 *database, struct problem *problem)
{
    json_t *session = NULL;
    if (!selection.participant &&
        !(session = archive_session(database, selection.session, problem))) {
        problem_prefix(problem, "%s: ", selection.database);
        return NULL;
    }
    json_t *report = erase_in(database, row_text(session, "uuid"), problem);
    if (report)
        erase_in_rescued_files(report, row_text(session, "uuid"));
    else
        problem_prefix(problem, "%s: ", selection.database);
    json_decref(session);
    if (report && !found_anything(report)) {
        json_decref(selection_sessions(database, problem)); /* which names the nearest code */
        json_decrefp(&report);
    }
    return report;
}

static void print_counts(json_t *counts, const char *before)
{
    const char *name;
    json_t *count;
    json_object_foreach (counts, name, count)
        printf("%12" JSON_INTEGER_FORMAT " %s%s\n", json_integer_value(count), before, name);
}

static void print_report(const json_t *report)
{
    json_t *sessions = json_object_get(report, "sessions"), *item;
    size_t index, count = json_array_size(sessions);
    printf("%s %s", confirmed ? "Erased" : "Would erase",
           count > 1 ? "sessions"
           : count   ? "session"
                     : "no whole session");
    json_array_foreach (sessions, index, item)
        printf("%s %" JSON_INTEGER_FORMAT, index > 0 ? "," : "", json_integer_value(item));
    puts(":");
    print_counts(json_object_get(report, "rows"), "");
    print_counts(json_object_get(report, "mentions"), "with the code in ");
    json_array_foreach (json_object_get(report, "lead_ins"), index, item)
        printf(
            "That includes session %.0f from %.0f s on: it has no code, and leads in to theirs.\n",
            row_number(item, "session"), row_number(item, "from"));
}

static void print_erasure(json_t *report)
{
    print_warnings(json_object_get(report, "warnings"));
    size_t index;
    json_t *item;
    json_array_foreach (json_object_get(report, "left"), index, item)
        command_warn("not erased: %s", json_string_value(item));
    if (as_json) {
        json_object_set_new(report, "erased", json_boolean(confirmed));
        command_print_json(json_incref(report));
        return;
    }
    print_report(report);
    const char *path;
    json_object_foreach (json_object_get(report, "rescued"), path, item) {
        printf("In %s:\n", path);
        print_report(item);
    }
    if (confirmed)
        puts("Backups, exports, reports and other databases are untouched.");
}

/* Ctrl-C must not come between a commit and the rebuilding that removes its traces. */
static void hold_signals(void)
{
    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    sigaddset(&stopping, SIGHUP);
    sigprocmask(SIG_BLOCK, &stopping, NULL);
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count, (void)operands;
    if (!selection.database)
        return selection_misuse();
    if (!selection.participant == (selection.session == SELECTION_ALL) ||
        (selection.participant && !*selection.participant))
        return command_misuse("give either --participant or --session");
    if (confirmed)
        hold_signals();
    struct problem problem;
    struct claim claim;
    json_t *report = selection_claim(&claim, DATABASE_WRITE, &problem) == 0
                         ? erase_everywhere(claim.database, &problem)
                         : NULL;
    claim_close(&claim);
    if (!report)
        return command_fail(&problem);
    print_erasure(report);
    bool whole = json_array_size(json_object_get(report, "left")) == 0;
    json_decref(report);
    fflush(stdout);
    if (confirmed)
        return whole ? EXIT_SUCCESS : EXIT_CODE_LEFT;
    problem_set(&problem, "nothing was erased; add --yes, which cannot be undone");
    return command_fail(&problem);
}

const struct command forget_command = {
    "forget", NULL, "erase a participant who withdraws, leaving no trace in the file", options, 0,
    0,        run,
};
