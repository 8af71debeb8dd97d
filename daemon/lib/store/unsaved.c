#include "daemon/lib/store/unsaved.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/store/database.h"
#include "daemon/lib/store/renumber.h"

static void write_line(FILE *file, json_t *line)
{
    if (line) {
        json_dumpf(line, file, JSON_COMPACT);
        fputc('\n', file);
    }
    json_decref(line);
}

int unsaved_write(sqlite3 *database, const struct batch *batch, struct problem *problem)
{
    char *path = database_beside(database, UNSAVED_SUFFIX);
    int descriptor =
        open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, database_mode_bits(database));
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (file) {
        char uuid[UUID_SIZE];
        database_new_uuid(uuid);
        write_line(file,
                   json_pack("[s, [s]]", "INSERT INTO requests VALUES (NULL, ?, '{}', 0)", uuid));
        write_line(file, json_pack("{s:o}", "sessions", renumber_describe(database, problem)));
        size_t offset = 0;
        for (json_t *statement; (statement = batch_next_as_json(batch, &offset));)
            write_line(file, statement);
    }
    int result = file && fflush(file) == 0 && !ferror(file) && fsync(descriptor) == 0
                     ? 0
                     : problem_set(problem, "%s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    free(path);
    return result;
}

/* A file cut short by a full disk still gives the statements before the cut. */
static int run_lines(FILE *file, sqlite3 *database, struct problem *notice, struct problem *problem)
{
    struct renumbering renumbering = {database};
    json_t *line;
    int result = 0;
    for (long number = 1; result == 0 && (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL));
         number++) {
        const char *sql = json_string_value(json_array_get(line, 0));
        if (number == 2)
            result = renumber_begin(&renumbering, json_object_get(line, "sessions"), problem);
        if (result == 0 && !json_is_object(line))
            result = database_run(database, sql ? sql : "", json_incref(json_array_get(line, 1)),
                                  problem);
        json_decref(line);
        if (result < 0 && number == 1 && strstr(problem->text, "UNIQUE"))
            return 0;
        if (result < 0)
            problem_prefix(problem, "line %ld: ", number);
    }
    if (result == 0 && renumbering.tables)
        result = renumber_end(&renumbering, notice, problem);
    json_decref(renumbering.tables);
    return result;
}

int unsaved_restore(sqlite3 *database, struct problem *notice, struct problem *problem)
{
    char *path = database_beside(database, UNSAVED_SUFFIX);
    FILE *file = fopen(path, "re");
    int result = 0;
    if (!file && errno != ENOENT) {
        result = problem_set(problem, "%s: %s", path, strerror(errno));
    } else if (file) {
        if (database_begin(database, problem) != 0 ||
            run_lines(file, database, notice, problem) != 0 ||
            database_commit(database, problem) != 0)
            result =
                problem_prefix(problem, "%s holds rows that the database must take first: ", path);
        else
            unlink(path);
        database_rollback(database);
        fclose(file);
    }
    free(path);
    return result;
}
