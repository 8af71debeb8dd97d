#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "tools/affectlab/data/selection.h"
#include "tools/affectlab/report/pages.h"

static char *out;
static double from = -INFINITY, to = INFINITY;

static const struct poptOption options[] = {
    DATABASE_OPTION("the database to read"),
    SESSION_OPTION("the session to show (default: the signal quality of all)"),
    PARTICIPANT_OPTION("show only this person's signal quality"),
    {"out", 'o', POPT_ARG_STRING, &out, 0,
     "the page to write (default: session-N.html or quality.html)", "FILE"},
    {"from", 0, POPT_ARG_DOUBLE, &from, 0, "show a session only from this time", "S"},
    {"to", 0, POPT_ARG_DOUBLE, &to, 0, "and only up to this time", "S"},
    BLIND_OPTION,
    POPT_TABLEEND,
};

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count, (void)operands;
    bool whole_study = selection.session == SELECTION_ALL;
    if (!selection.database)
        return selection_misuse();
    if (whole_study && (isfinite(from) || isfinite(to)))
        return command_misuse("--from and --to need --session; 'affectlab sessions' lists them");
    if (!(from < to))
        return command_misuse("--from must come before --to");
    struct problem problem;
    char *path = out           ? text_copy(out)
                 : whole_study ? text_copy("quality.html")
                               : text_format("session-%lld.html", selection.session);
    sqlite3 *database = archive_snapshot(selection.database, &problem);
    json_t *sessions = database ? selection_sessions(database, &problem) : NULL;
    int result = -1;
    if (sessions && whole_study)
        result = quality_page_write(database, sessions, path, &problem);
    else if (sessions)
        result =
            session_page_write(database, json_array_get(sessions, 0), from, to, path, &problem);
    if (result == 0 && !out)
        puts(path);
    json_decref(sessions);
    sqlite3_close(database);
    free(path);
    return result == 0 ? EXIT_SUCCESS : command_fail(&problem);
}

const struct command report_command = {
    .name = "report",
    .summary = "draw one session, or a study's signal quality, as an HTML page",
    .options = options,
    .run = run,
};
