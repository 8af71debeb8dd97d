#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "proto/files/output.h"
#include "tools/affectlab/data/selection.h"

static char *out;
static int as_json;

static const struct poptOption options[] = {
    DATABASE_OPTION("the database to copy"),
    {"out", 'o', POPT_ARG_STRING, &out, 0, "the copy, which must not exist yet", "FILE"},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print the counts as JSON"},
    POPT_TABLEEND,
};

/* Returns {sessions, recording}, or NULL if the copy is not sound. */
static json_t *check_copy(const char *path, struct problem *problem)
{
    sqlite3 *copy;
    sqlite3_open_v2(path, &copy, SQLITE_OPEN_READONLY, NULL);
    json_t *facts = archive_row(copy,
                                "SELECT count(*) AS sessions,"
                                " count(*) FILTER (WHERE status = 'open') AS recording,"
                                " (SELECT * FROM pragma_quick_check(1)) AS verdict"
                                " FROM sessions",
                                NULL, problem);
    sqlite3_close(copy);
    if (facts && strcmp(row_text(facts, "verdict"), "ok") != 0) {
        problem_set(problem, "the copy is damaged: %s", row_text(facts, "verdict"));
        json_decrefp(&facts);
    }
    json_object_del(facts, "verdict");
    return facts;
}

/* VACUUM INTO reads one snapshot, which never holds up a writer, and leaves free pages behind. */
static json_t *copy_into(sqlite3 *database, const char *draft, struct problem *problem)
{
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", draft);
    int result = run_script(database, sql, problem);
    sqlite3_free(sql);
    json_t *facts = result == 0 ? check_copy(draft, problem) : NULL;
    if (!facts)
        problem_prefix(problem, "copying %s to %s: ", selection.database, out);
    return facts;
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count, (void)operands;
    if (!selection.database)
        return selection_misuse();
    if (!out)
        return command_misuse("--out is needed");
    warn_of_unsaved(selection.database);
    struct problem problem;
    sqlite3 *database = database_open(selection.database, DATABASE_READ, &problem);
    const char *draft = database ? draft_begin(out, DRAFT_FILE, &problem) : NULL;
    json_t *facts = draft ? copy_into(database, draft, &problem) : NULL;
    sqlite3_close(database);
    int result = draft_end(draft, facts ? 0 : -1, &problem);
    if (result == 0 && as_json)
        command_print_json(json_incref(facts));
    else if (result == 0)
        printf("%s: sessions %" PRId64 ", of which still recording %" PRId64 "\n", out,
               row_integer(facts, "sessions"), row_integer(facts, "recording"));
    json_decref(facts);
    return result == 0 ? EXIT_SUCCESS : command_fail(&problem);
}

const struct command backup_command = {
    "backup", NULL, "copy a database, even while it is recording", options, 0, 0, run,
};
