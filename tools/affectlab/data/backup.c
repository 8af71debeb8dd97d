#include <inttypes.h>
#include <stdlib.h>

#include "daemon/lib/store/backup.h"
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

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count, (void)operands;
    if (!selection.database)
        return selection_misuse();
    if (!out)
        return command_misuse("--out is needed");
    archive_warn_of_side_files(selection.database);
    struct problem problem;
    sqlite3 *database = database_open(selection.database, DATABASE_READ, &problem);
    const char *draft = database ? draft_begin(out, DRAFT_FILE, &problem) : NULL;
    json_t *facts = draft ? backup_write(database, draft, &problem) : NULL;
    if (draft && !facts)
        problem_prefix(&problem, "copying %s to %s: ", selection.database, out);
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
