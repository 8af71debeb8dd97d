#include "daemon/lib/store/unsaved.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/store/database.h"
#include "model/base/memory.h"

char *unsaved_path(const char *database_path)
{
    return text_format("%s-unsaved", database_path);
}

static void write_line(FILE *file, json_t *statement)
{
    json_dumpf(statement, file, JSON_COMPACT);
    fputc('\n', file);
    json_decref(statement);
}

int unsaved_write(const char *path, const struct parcel *parcels, struct problem *problem)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0640);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        return problem_set(problem, "%s: %s", path, strerror(errno));

    /* This first row cannot be stored twice, which tells a file that has gone in before. */
    char uuid[UUID_SIZE];
    database_new_uuid(uuid);
    write_line(file, json_pack("[s, [s]]", "INSERT INTO requests VALUES (NULL, ?, '{}', 0)", uuid));
    for (const struct parcel *parcel = parcels; parcel; parcel = parcel->next) {
        size_t offset = 0;
        for (json_t *statement; (statement = batch_next_as_json(&parcel->batch, &offset));)
            write_line(file, statement);
    }
    int result = fflush(file) == 0 && !ferror(file) && fsync(descriptor) == 0
                     ? 0
                     : problem_set(problem, "%s: %s", path, strerror(errno));
    fclose(file);
    return result;
}

/* A file cut short by a full disk still gives the statements before the cut. */
static int run_lines(FILE *file, sqlite3 *database, struct problem *problem)
{
    json_t *line;
    for (long number = 1; (line = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); number++) {
        const char *sql = json_string_value(json_array_get(line, 0));
        int result =
            database_run(database, sql ? sql : "", json_incref(json_array_get(line, 1)), problem);
        json_decref(line);
        if (result < 0 && number == 1 && strstr(problem->text, "UNIQUE"))
            return 0;
        if (result < 0)
            return problem_prefix(problem, "line %ld: ", number);
    }
    return 0;
}

static int restore_file(const char *path, sqlite3 *database, struct problem *problem)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return errno == ENOENT ? 0 : problem_set(problem, "%s: %s", path, strerror(errno));
    bool stored = database_run(database, "BEGIN IMMEDIATE", NULL, problem) == 0 &&
                  run_lines(file, database, problem) == 0 &&
                  database_run(database, "COMMIT", NULL, problem) == 0;
    fclose(file);
    if (!stored) {
        sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
        return problem_prefix(problem, "%s holds rows that the database must take first: ", path);
    }
    unlink(path);
    return 1;
}

int unsaved_restore(const char *database_path, sqlite3 *database, struct problem *problem)
{
    char *path = unsaved_path(database_path);
    int result = restore_file(path, database, problem);
    free(path);
    return result;
}
