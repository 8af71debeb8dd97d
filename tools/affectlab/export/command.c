#include <stdlib.h>
#include <strings.h>

#include "daemon/lib/store/blinding.h"
#include "model/base/memory.h"
#include "proto/files/output.h"
#include "tools/affectlab/data/selection.h"
#include "tools/affectlab/export/exports.h"

enum {
    EXPORT_CSV,
    EXPORT_BIDS,
    EXPORT_PLT
};
static const char *const formats[] = {"csv", "bids", "pyplt"};

static char *format_name, *table, *out, *task;
static double window_s = NOT_GIVEN, least_good_share = NOT_GIVEN;
static struct trial_rules rules;
static int whole, unlabelled;

static const struct poptOption options[] = {
    DATABASE_OPTION("the database to read"),
    SESSION_OPTION("only this session"),
    PARTICIPANT_OPTION("only this participant's sessions"),
    {"format", 0, POPT_ARG_STRING, &format_name, 0, "csv (the default), bids or pyplt", "NAME"},
    {"table", 0, POPT_ARG_STRING, &table, 0,
     "for csv: samples (the default), beats, features, camera, events, answers, trials, any other "
     "table, or all",
     "NAME"},
    {"out", 'o', POPT_ARG_STRING, &out, 0,
     "a file for one table (default: standard output); else a new folder", "PATH"},
    {"task", 0, POPT_ARG_STRING, &task, 0, "for bids: the task's name (default: game)", "NAME"},
    {"window", 0, POPT_ARG_DOUBLE, &window_s, 0,
     "seconds at a trial's end that give its features (default: 90, or all of an imported one)",
     "S"},
    {"whole", 0, POPT_ARG_NONE, &whole, 0, "take features from the whole of every trial"},
    {"least-good", 0, POPT_ARG_DOUBLE, &least_good_share, 0,
     "the share of good signal that heart and skin each need (default: 0.7, or a third in a whole "
     "trial)",
     "SHARE"},
    {"unlabelled", 0, POPT_ARG_NONE, &unlabelled, 0,
     "for bids and pyplt: include sessions that have no participant code"},
    BLIND_OPTION,
    POPT_TABLEEND,
};

static bool wants_folder(int format)
{
    return format != EXPORT_CSV || (table && strcasecmp(table, "all") == 0);
}

static int check_options(int format, struct problem *problem)
{
    if (table && format != EXPORT_CSV)
        return problem_set(problem, "--table goes with --format csv");
    if (task && format != EXPORT_BIDS)
        return problem_set(problem, "--task goes with --format bids");
    if (wants_folder(format) && !out)
        return problem_set(problem, "--out must name a folder to make");
    return trial_rules_read(&rules, window_s, whole, least_good_share, problem);
}

/* These formats are made to be shared, and whoever has no code may not have agreed to that. */
static int leave_out_unlabelled(json_t *sessions, struct problem *problem)
{
    size_t count = json_array_size(sessions);
    for (size_t i = count; i-- > 0;)
        if (!json_is_true(json_object_get(json_array_get(sessions, i), "labelled")))
            json_array_remove(sessions, i);
    size_t left_out = count - json_array_size(sessions);
    if (left_out > 0 && left_out == count)
        return problem_set(problem, "no session has a participant code; --unlabelled exports them");
    if (left_out > 0)
        command_warn("left out %zu unlabelled session%s, with no participant code; --unlabelled "
                     "includes them",
                     left_out, left_out > 1 ? "s" : "");
    return 0;
}

static int write_folder(struct export *export, int format, struct problem *problem)
{
    if (format != EXPORT_CSV && !unlabelled && selection.session == SELECTION_ALL &&
        leave_out_unlabelled(export->sessions, problem) != 0)
        return -1;
    const char *folder = draft_begin(out, DRAFT_FOLDER, problem);
    if (!folder)
        return -1;
    int result = format == EXPORT_BIDS  ? export_bids(export, folder, task ? task : "game", problem)
                 : format == EXPORT_PLT ? export_plt(export, folder, problem)
                                        : export_all_tables(export, folder, problem);
    return draft_end(folder, result, problem);
}

static int write_table(struct export *export, struct problem *problem)
{
    const char *name = table ? table : "samples";
    if (!out) {
        output_protect_redirection(stdout);
        return export_table(export, name, stdout, problem);
    }
    FILE *file = output_open(NULL, out, problem);
    return output_close(file, file ? export_table(export, name, file, problem) : -1, problem);
}

/* A withheld table would otherwise pass for an empty one. */
static int check_blinding(const struct export *export, int format, struct problem *problem)
{
    if (row_integer(json_array_get(export->sessions, 0), "blinded") &&
        (format != EXPORT_CSV || (table && !blinding_keeps(table))))
        return problem_set(problem, "the study is blinded, and this could show its arms");
    return 0;
}

static int write_export(int format, struct problem *problem)
{
    rules.long_windows = window_s == NOT_GIVEN && format != EXPORT_PLT;
    if (format == EXPORT_PLT && window_s == NOT_GIVEN &&
        trial_rules_fit(&rules, (const char *[]){selection.database, NULL}, problem) != 0)
        return -1;
    struct export export = {archive_snapshot(selection.database, problem), .rules = rules};
    export.sessions = export.database ? selection_sessions(export.database, problem) : NULL;
    int result = !export.sessions || check_blinding(&export, format, problem) ? -1
                 : wants_folder(format) ? write_folder(&export, format, problem)
                                        : write_table(&export, problem);
    trial_set_release(&export.trials);
    json_decref(export.sessions);
    sqlite3_close(export.database);
    return result;
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count, (void)operands;
    if (!selection.database)
        return selection_misuse();
    struct problem problem;
    int format = format_name
                     ? name_choose("format", format_name, formats, COUNT_OF(formats), &problem)
                     : EXPORT_CSV;
    if (format < 0 || check_options(format, &problem) != 0)
        return command_misuse("%s", problem.text);
    return write_export(format, &problem) == 0 ? EXIT_SUCCESS : command_fail(&problem);
}

const struct command export_command = {
    "export", NULL, "write sessions as CSV tables, as BIDS or for pyPLT", options, 0, 0, run,
};
