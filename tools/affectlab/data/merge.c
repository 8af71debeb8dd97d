#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/lib/store/merge.h"
#include "tools/affectlab/data/selection.h"

static int as_json;

static const struct poptOption options[] = {
    DATABASE_OPTION("where to add the sessions; made if missing"),
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print what became of each session, as JSON"},
    POPT_TABLEEND,
};

/* Before the destination is made, so that a mistyped source leaves nothing behind. */
static int check_source(const char *path, struct problem *problem)
{
    struct stat source, destination;
    if (stat(path, &source) == 0 && stat(selection.database, &destination) == 0 &&
        source.st_dev == destination.st_dev && source.st_ino == destination.st_ino)
        return problem_set(problem, "%s is the destination itself", path);
    sqlite3 *database = database_open(path, DATABASE_READ, problem);
    int result = database ? 0 : -1;
    sqlite3_close(database);
    return result;
}

static int merge_all(int count, const char *const *paths, json_t *outcomes, json_t *warnings,
                     struct problem *problem)
{
    for (int i = 0; i < count; i++)
        if (check_source(paths[i], problem) != 0)
            return -1;
    struct claim claim;
    int result = selection_claim(&claim, DATABASE_CREATE, problem);
    if (result == 0)
        result = database_begin(claim.database, problem);
    for (int i = 0; i < count && result == 0; i++)
        result = merge_database(claim.database, paths[i], outcomes, warnings, problem);
    if (result == 0)
        result = database_commit(claim.database, problem);
    claim_close(&claim);
    return result;
}

static void print_outcomes(json_t *outcomes, json_t *warnings)
{
    print_warnings(warnings);
    if (as_json) {
        command_print_json(json_pack("{s:O, s:O}", "sessions", outcomes, "warnings", warnings));
        return;
    }
    size_t index;
    json_t *row;
    json_array_foreach (outcomes, index, row) {
        printf("%s session %" PRId64 ": %s", row_text(row, "source"),
               row_integer(row, "source_session"), row_text(row, "outcome"));
        if (row_integer(row, "session") > 0)
            printf(" as session %" PRId64, row_integer(row, "session"));
        putchar('\n');
    }
}

static int run(int operand_count, const char *const *operands)
{
    if (!selection.database)
        return selection_misuse();
    struct problem problem;
    json_t *outcomes = json_array(), *warnings = json_array();
    int result = merge_all(operand_count, operands, outcomes, warnings, &problem);
    if (result == 0)
        print_outcomes(outcomes, warnings);
    json_decref(outcomes);
    json_decref(warnings);
    return result == 0 ? EXIT_SUCCESS : command_fail(&problem);
}

const struct command merge_command = {
    "merge", "SOURCE.db...", "gather the sessions of several databases in one", options, 1, INT_MAX,
    run,
};
