#include "daemon/lib/store/database.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <uuid.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "proto/files/output.h"
#include "proto/json/fields.h"

#define APPLICATION_ID 0x61666664 /* "affd" */
#define BUSY_WAIT_MS 5000
#define LOG_HEADER_BYTES 32

static const char schema_1[] = {
#include "daemon/lib/store/schema_1.inc"
};

static const char schema_2[] = {
#include "daemon/lib/store/schema_2.inc"
};

/* Entry N takes a database from version N to N + 1. A released entry never changes. */
static const char *const migrations[DATABASE_VERSION] = {schema_1, schema_2};

static int fail(sqlite3 *database, struct problem *problem)
{
    return problem_set(problem, "%s", sqlite3_errmsg(database));
}

/* The version, 0 for an empty file, or -1. */
static int read_version(sqlite3 *database, struct problem *problem)
{
    json_t *rows = database_query(database,
                                  "SELECT user_version AS version, application_id AS owner,"
                                  " (SELECT count(*) FROM sqlite_schema) AS objects"
                                  " FROM pragma_user_version, pragma_application_id",
                                  NULL, problem);
    if (!rows)
        return -1;
    int version = 0, owner = 0, objects = 0;
    json_unpack(rows, "[{s:i, s:i, s:i}]", "version", &version, "owner", &owner, "objects",
                &objects);
    json_decref(rows);
    if (version > DATABASE_VERSION && (owner == APPLICATION_ID || owner == 0))
        return problem_set(problem,
                           "made by a newer affectd (database version %d; this one knows %d)",
                           version, DATABASE_VERSION);
    if (objects == 0 && version == 0)
        return 0;
    if (owner != APPLICATION_ID || version < 1)
        return problem_set(problem, "not an affectd database");
    return version;
}

static int migrate(sqlite3 *database, struct problem *problem)
{
    if (database_begin(database, problem) != 0)
        return -1;
    int version = read_version(database, problem); /* another program may have just done it */
    if (version < 0)
        return -1;
    for (; version < DATABASE_VERSION; version++)
        if (database_script(database, migrations[version], problem) != 0)
            return problem_prefix(
                problem, "it is left as it was, since making it version %d failed: ", version + 1);
    char *finish = text_format("PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                               APPLICATION_ID, DATABASE_VERSION);
    int result = database_script(database, finish, problem);
    free(finish);
    return result;
}

/* The tables and views of this version, as rows of {name, sql}. */
static json_t *current_objects(struct problem *problem)
{
    sqlite3 *empty;
    json_t *objects = NULL;
    if (sqlite3_open(":memory:", &empty) != SQLITE_OK)
        fail(empty, problem);
    else if (migrate(empty, problem) == 0)
        objects = database_query(empty,
                                 "SELECT name, sql FROM sqlite_schema"
                                 " WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'",
                                 NULL, problem);
    sqlite3_close(empty);
    return objects;
}

/* A reader may not migrate. It gets each table that the file lacks as an empty temporary one, and
 * today's views, so that the same queries serve every version. */
static int present_as_current(sqlite3 *database, struct problem *problem)
{
    json_t *objects = current_objects(problem);
    int result = objects ? 0 : -1;
    for (size_t i = 0; i < json_array_size(objects) && result == 0; i++) {
        const json_t *object = json_array_get(objects, i);
        if (sqlite3_table_column_metadata(database, "main", row_text(object, "name"), NULL, NULL,
                                          NULL, NULL, NULL, NULL) == SQLITE_OK)
            continue;
        char *sql = text_format("CREATE TEMP%s", row_text(object, "sql") + strlen("CREATE"));
        result = database_script(database, sql, problem);
        free(sql);
    }
    json_decref(objects);
    return result;
}

static int prepare(sqlite3 *database, enum database_mode mode, struct problem *problem)
{
    sqlite3_busy_timeout(database, BUSY_WAIT_MS);
    int version = read_version(database, problem);
    if (version < 0)
        return -1;
    if (version == 0 && mode != DATABASE_CREATE)
        return problem_set(problem, "not an affectd database");
    if (mode == DATABASE_READ)
        return version < DATABASE_VERSION ? present_as_current(database, problem) : 0;
    /* On every opening, since a restored backup comes without it. */
    if (sqlite3_exec(database, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL", NULL, NULL,
                     NULL))
        return fail(database, problem);
    return version < DATABASE_VERSION ? migrate(database, problem) : 0;
}

void database_keep_log_files(sqlite3 *database)
{
    sqlite3_file_control(database, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){1});
    sqlite3_exec(database, "PRAGMA journal_size_limit = 8388608", NULL, NULL, NULL);
}

static bool has_log_files(const char *path)
{
    char *index = text_format("%s-shm", path);
    bool found = access(index, F_OK) == 0;
    free(index);
    return found;
}

/* True if the log has no rows, and no program has the file open. */
static bool is_at_rest(const char *path)
{
    char *real = realpath(path, NULL), *log = text_format("%s-wal", real ? real : path);
    struct stat status;
    bool empty = stat(log, &status) != 0 || status.st_size <= LOG_HEADER_BYTES;
    free(log);
    free(real);
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool unused =
        descriptor >= 0 && fcntl(descriptor, F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
    if (descriptor >= 0)
        close(descriptor);
    return empty && unused;
}

/* A user who may not write can neither make the log's files nor mend a log that a crash left with
 * only its header; SQLite then fails with "locking protocol". The main file alone will do. */
static int connect_to(const char *path, enum database_mode mode, sqlite3 **database)
{
    int flags = mode == DATABASE_READ ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    flags |= SQLITE_OPEN_NOMUTEX;
    if (mode != DATABASE_READ || access(path, W_OK) == 0 || !is_at_rest(path))
        return sqlite3_open_v2(path, database, flags, NULL);
    sqlite3_str *escaped = sqlite3_str_new(NULL);
    for (const char *at = path; *at; at++)
        sqlite3_str_appendf(escaped, "%%%02x", (unsigned char)*at);
    char *uri = sqlite3_mprintf("file:%z?immutable=1", sqlite3_str_finish(escaped));
    int status = sqlite3_open_v2(uri, database, flags | SQLITE_OPEN_URI, NULL);
    sqlite3_free(uri);
    return status;
}

sqlite3 *database_open(const char *path, enum database_mode mode, struct problem *problem)
{
    /* SQLite would make it readable by all, and gives its side files the same mode. */
    if ((mode == DATABASE_CREATE && mknod(path, S_IFREG | 0640, 0) != 0 && errno != EEXIST) ||
        access(path, R_OK) != 0) {
        problem_set(problem, "%s: %s", path, strerror(errno));
        return NULL;
    }
    bool had_log_files = has_log_files(path);
    sqlite3 *database;
    int failed = connect_to(path, mode, &database) ? fail(database, problem)
                                                   : prepare(database, mode, problem);
    if (failed) {
        int code = sqlite3_errcode(database);
        if (mode == DATABASE_READ &&
            (code == SQLITE_PROTOCOL || code == SQLITE_CANTOPEN || code == SQLITE_READONLY))
            problem_prefix(problem, "its log must be mended by a user who may write to it; start "
                                    "affectd, or run this as that user: ");
        problem_prefix(problem, "%s: ", path);
        sqlite3_close(database);
        return NULL;
    }
    if (mode == DATABASE_READ)
        output_keep_private(path);
    else if (had_log_files)
        database_keep_log_files(database);
    return database;
}

char *database_beside(sqlite3 *database, const char *suffix)
{
    return text_format("%s%s", sqlite3_db_filename(database, "main"), suffix);
}

mode_t database_mode_bits(sqlite3 *database)
{
    struct stat status;
    return stat(sqlite3_db_filename(database, "main"), &status) == 0 ? status.st_mode & 0660 : 0600;
}

int database_copy(sqlite3 *database, const char *path, struct problem *problem)
{
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", path);
    int result = database_script(database, sql, problem);
    sqlite3_free(sql);
    if (result != 0)
        return -1;
    sqlite3 *copy;
    sqlite3_open_v2(path, &copy, SQLITE_OPEN_READONLY, NULL);
    json_t *verdict = database_row(copy, "PRAGMA quick_check(1)", NULL, problem);
    sqlite3_close(copy);
    const char *text = row_text(verdict, "quick_check");
    result = !text                     ? -1
             : strcmp(text, "ok") == 0 ? 0
                                       : problem_set(problem, "the copy is damaged: %s", text);
    json_decref(verdict);
    return result;
}

int database_begin(sqlite3 *database, struct problem *problem)
{
    return database_script(database, "BEGIN IMMEDIATE", problem);
}

int database_commit(sqlite3 *database, struct problem *problem)
{
    return database_script(database, "COMMIT", problem);
}

void database_rollback(sqlite3 *database)
{
    sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
}

static void bind_value(sqlite3_stmt *statement, int index, const json_t *value)
{
    if (json_is_integer(value))
        sqlite3_bind_int64(statement, index, json_integer_value(value));
    else if (json_is_real(value))
        sqlite3_bind_double(statement, index, json_real_value(value));
    else if (json_is_boolean(value))
        sqlite3_bind_int(statement, index, json_is_true(value));
    else if (json_is_string(value))
        sqlite3_bind_text(statement, index, json_string_value(value), -1, SQLITE_STATIC);
    else if (!json_is_null(value))
        sqlite3_bind_text(statement, index, json_dumps(value, JSON_COMPACT), -1, free);
}

static json_t *read_row(sqlite3_stmt *statement)
{
    json_t *row = json_object();
    for (int column = 0; column < sqlite3_column_count(statement); column++) {
        int type = sqlite3_column_type(statement, column);
        json_t *value;
        if (type == SQLITE_INTEGER)
            value = json_integer(sqlite3_column_int64(statement, column));
        else if (type == SQLITE_FLOAT)
            value = json_measure(sqlite3_column_double(statement, column));
        else
            value = json_text((const char *)sqlite3_column_text(statement, column));
        json_object_set_new(row, sqlite3_column_name(statement, column), value);
    }
    return row;
}

json_t *database_query(sqlite3 *database, const char *sql, json_t *parameters,
                       struct problem *problem)
{
    json_t *rows = json_array();
    sqlite3_stmt *statement;
    int status = sqlite3_prepare_v2(database, sql, -1, &statement, NULL);
    if (status == SQLITE_OK) {
        for (size_t i = 0; i < json_array_size(parameters); i++)
            bind_value(statement, (int)i + 1, json_array_get(parameters, i));
        while ((status = sqlite3_step(statement)) == SQLITE_ROW)
            json_array_append_new(rows, read_row(statement));
    }
    if (status != SQLITE_DONE) {
        fail(database, problem);
        json_decref(rows);
        rows = NULL;
    }
    sqlite3_finalize(statement);
    json_decref(parameters);
    return rows;
}

json_t *database_row(sqlite3 *database, const char *sql, json_t *parameters,
                     struct problem *problem)
{
    json_t *rows = database_query(database, sql, parameters, problem);
    if (!rows)
        return NULL;
    json_t *row = json_array_size(rows) ? json_incref(json_array_get(rows, 0)) : json_object();
    json_decref(rows);
    return row;
}

json_t *database_column(sqlite3 *database, const char *sql, json_t *parameters,
                        struct problem *problem)
{
    json_t *rows = database_query(database, sql, parameters, problem);
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_array_set(rows, i, json_object_iter_value(json_object_iter(json_array_get(rows, i))));
    return rows;
}

int database_run(sqlite3 *database, const char *sql, json_t *parameters, struct problem *problem)
{
    json_t *rows = database_query(database, sql, parameters, problem);
    int result = rows ? 0 : -1;
    json_decref(rows);
    return result;
}

int database_script(sqlite3 *database, const char *sql, struct problem *problem)
{
    return sqlite3_exec(database, sql, NULL, NULL, NULL) ? fail(database, problem) : 0;
}

sqlite3_stmt *database_select(sqlite3 *database, const char *sql, int64_t session,
                              struct problem *problem)
{
    sqlite3_stmt *rows;
    if (sqlite3_prepare_v2(database, sql, -1, &rows, NULL) != SQLITE_OK) {
        problem_set(problem, "%s", sqlite3_errmsg(database));
        return NULL;
    }
    sqlite3_bind_int64(rows, 1, session);
    return rows;
}

int database_step(sqlite3_stmt *rows, struct problem *problem)
{
    int status = sqlite3_step(rows);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        return problem_set(problem, "%s", sqlite3_errmsg(sqlite3_db_handle(rows)));
    return status == SQLITE_ROW;
}

double database_number(sqlite3_stmt *rows, int column)
{
    int type = sqlite3_column_type(rows, column);
    return type == SQLITE_FLOAT || type == SQLITE_INTEGER ? sqlite3_column_double(rows, column)
                                                          : NAN;
}

void database_new_uuid(char uuid[UUID_SIZE])
{
    uuid_t bytes;
    uuid_generate_random(bytes);
    uuid_unparse_lower(bytes, uuid);
}

void database_format_utc(double seconds, char utc[UTC_SIZE])
{
    double milliseconds = round(seconds * 1000);
    time_t whole = (time_t)floor(milliseconds / 1000);
    struct tm parts = {0};
    gmtime_r(&whole, &parts);
    size_t length = strftime(utc, UTC_SIZE, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(utc + length, UTC_SIZE - length, ".%03dZ", (int)(milliseconds - (double)whole * 1000));
}
