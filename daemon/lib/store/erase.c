#include "daemon/lib/store/erase.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/lead_in.h"
#include "daemon/lib/store/mentions.h"
#include "daemon/lib/store/tables.h"

#define READER_WAIT_MS 500
#define ERASED "(SELECT value FROM json_each(?1))"

struct erasure {
    sqlite3 *database;
    const char *code; /* NULL when one session is erased alone */
    json_t *sessions, *lead_ins, *rows, *mentions, *left, *warnings;
};

static int choose_session(struct erasure *erasure, const json_t *session, struct problem *problem)
{
    json_t *number = json_object_get(session, "session");
    json_t *owner = lead_in_owner(erasure->database, json_integer_value(number), problem);
    if (!owner)
        return -1;
    char *label = archive_label(owner);
    const char *follower = row_text(owner, "follower");
    if (strcmp(label, erasure->code) == 0)
        json_array_append(erasure->sessions, number);
    if (follower && strcmp(follower, erasure->code) == 0)
        json_array_append_new(erasure->lead_ins, json_pack("{s:O, s:f}", "session", number, "from",
                                                           row_number(owner, "from")));
    free(label);
    json_decref(owner);
    return 0;
}

static int choose_sessions(struct erasure *erasure, const char *uuid, struct problem *problem)
{
    json_t *sessions = archive_sessions(erasure->database, problem), *session;
    int result = sessions ? 0 : -1;
    size_t index;
    json_array_foreach (sessions, index, session) {
        if (erasure->code && result == 0)
            result = choose_session(erasure, session, problem);
        else if (uuid && strcmp(row_text(session, "uuid"), uuid) == 0)
            json_array_append(erasure->sessions, json_object_get(session, "session"));
    }
    json_decref(sessions);
    return result;
}

static int count_rows(struct erasure *erasure, const char *table, int64_t count)
{
    if (count > 0)
        json_object_set_new(erasure->rows, table,
                            json_integer(row_integer(erasure->rows, table) + count));
    return count < 0 ? -1 : 0;
}

/* A row of someone else's loses its reference, or goes if it means nothing without it. */
static int erase_by_column(struct erasure *erasure, const char *table, const json_t *column,
                           struct problem *problem)
{
    const char *name = row_text(column, "name");
    json_t *sessions = json_pack("[O]", erasure->sessions);
    if (row_integer(column, "refers") && !row_integer(column, "required"))
        return tables_change(erasure->database, sessions, problem,
                             "UPDATE \"%w\" SET \"%w\" = NULL WHERE \"%w\" IN " ERASED, table, name,
                             name) < 0
                   ? -1
                   : 0;
    return count_rows(erasure, table,
                      tables_change(erasure->database, sessions, problem,
                                    "DELETE FROM \"%w\" WHERE \"%w\" IN " ERASED, table, name));
}

static int erase_ends_of_lead_ins(struct erasure *erasure, const json_t *table,
                                  struct problem *problem)
{
    const char *name = row_text(table, "name");
    const json_t *columns = json_object_get(table, "columns");
    const json_t *time = tables_find(columns, tables_find(columns, "time") ? "time" : "start_time");
    size_t index;
    json_t *lead_in;
    json_array_foreach (time ? erasure->lead_ins : NULL, index, lead_in) {
        json_t *span = json_pack("[OO]", json_object_get(lead_in, "session"),
                                 json_object_get(lead_in, "from"));
        if (count_rows(erasure, name,
                       tables_change(erasure->database, span, problem,
                                     "DELETE FROM \"%w\" WHERE session = ? AND \"%w\" >= ?", name,
                                     row_text(time, "name"))) != 0)
            return -1;
    }
    return 0;
}

static int erase_from(struct erasure *erasure, const json_t *table, struct problem *problem)
{
    const char *name = row_text(table, "name");
    json_t *columns = json_object_get(table, "columns"), *column;
    size_t index;
    json_array_foreach (columns, index, column)
        if (row_integer(column, "is_session") &&
            erase_by_column(erasure, name, column, problem) != 0)
            return -1;
    bool by_code = erasure->code && tables_find(columns, "participant");
    if (by_code &&
        count_rows(erasure, name,
                   tables_change(erasure->database, json_pack("[s]", erasure->code), problem,
                                 "DELETE FROM \"%w\" WHERE participant = ?", name)) != 0)
        return -1;
    if (row_integer(table, "by_session"))
        return erase_ends_of_lead_ins(erasure, table, problem);
    if (!by_code && !tables_is_housekeeping(name))
        json_array_append_new(
            erasure->warnings,
            json_sprintf("the table '%s' has no column 'session', and was left as it is", name));
    return 0;
}

/* The amendment keeps a merge from bringing the end back. */
static int shorten_lead_ins(struct erasure *erasure, struct problem *problem)
{
#define CUT " json_each(?) WHERE session = value ->> 'session'"
    return database_run(erasure->database,
                        "INSERT INTO amendments SELECT session, strftime('%Y-%m-%dT%H:%M:%fZ'),"
                        " 'duration', duration, value ->> 'from', 'its last wearer was forgotten'"
                        " FROM sessions," CUT,
                        json_pack("[O]", erasure->lead_ins), problem) ||
                   database_run(
                       erasure->database,
                       "UPDATE sessions SET duration = value ->> 'from', ended_by = 'forget'"
                       " FROM" CUT,
                       json_pack("[O]", erasure->lead_ins), problem)
               ? -1
               : 0;
}

static int warn_of_look_alikes(struct erasure *erasure, struct problem *problem)
{
    json_t *warnings = database_column(
        erasure->database,
        "SELECT format('session %d stays: its code is ''%s'', not ''%s''', session, participant,"
        " ?1) FROM sessions WHERE lower(trim(participant)) = lower(trim(?1))",
        json_pack("[s]", erasure->code), problem);
    int result = json_array_extend(erasure->warnings, warnings);
    json_decref(warnings);
    return result;
}

static int erase_rows(struct erasure *erasure, struct problem *problem)
{
    if (database_run(erasure->database,
                     "INSERT OR IGNORE INTO forgotten SELECT uuid FROM sessions"
                     " WHERE session IN " ERASED,
                     json_pack("[O]", erasure->sessions), problem) != 0)
        return -1;
    json_t *tables = tables_list(erasure->database, problem);
    int result = tables ? 0 : -1;
    for (size_t i = 0; i < json_array_size(tables) && result == 0; i++)
        result = erase_from(erasure, json_array_get(tables, i), problem);
    json_decref(tables);
    if (result != 0 || !erasure->code)
        return result;
    if (shorten_lead_ins(erasure, problem) != 0 || warn_of_look_alikes(erasure, problem) != 0)
        return -1;
    return mentions_erase(erasure->database, erasure->code, erasure->mentions, erasure->left,
                          problem);
}

json_t *erase_begin(sqlite3 *database, const char *code, const char *uuid, struct problem *problem)
{
    /* A reader would keep the old pages alive in the log. */
    sqlite3_busy_timeout(database, READER_WAIT_MS);
    if (database_script(
            database, "PRAGMA secure_delete = ON; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE",
            problem) != 0) {
        problem_prefix(problem, "close every program that has it open: ");
        return NULL;
    }
    struct erasure erasure = {database,      code,          json_array(), json_array(),
                              json_object(), json_object(), json_array(), json_array()};
    json_t *report =
        json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "sessions", erasure.sessions, "lead_ins",
                  erasure.lead_ins, "rows", erasure.rows, "mentions", erasure.mentions, "left",
                  erasure.left, "warnings", erasure.warnings);
    if (choose_sessions(&erasure, uuid, problem) != 0 || erase_rows(&erasure, problem) != 0)
        json_decrefp(&report);
    return report;
}

/* Deleting zeroes the rows, but copies that SQLite made while moving them stay in free space and
 * in the log until the file is rebuilt. */
int erase_commit(sqlite3 *database, struct problem *problem)
{
    if (database_commit(database, problem) != 0)
        return -1;
    if (database_script(database, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)", problem) != 0)
        return problem_prefix(problem, "the rows are gone, but traces may stay in free space until "
                                       "you run VACUUM in sqlite3: ");
    return 0;
}
