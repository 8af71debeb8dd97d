#include "daemon/lib/store/imports.h"

#include <inttypes.h>

#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"

json_t *imports_find(sqlite3 *database, const char *digest, struct problem *problem)
{
    return database_row(database,
                        "SELECT session, participant, notes,"
                        " (SELECT count(*) FROM events e WHERE e.session = s.session) AS events"
                        " FROM sessions s WHERE import_digest = ?1"
                        " UNION ALL SELECT 0, NULL, NULL, 0 FROM forgotten WHERE uuid = ?1",
                        json_pack("[s]", digest), problem);
}

int imports_set_digest(sqlite3 *database, int64_t session, const char *digest, bool is_copy,
                       struct problem *problem)
{
    return database_run(
        database,
        "UPDATE sessions SET import_digest = ?2, uuid = iif(?3, uuid, ?2) WHERE session = ?1",
        json_pack("[Isb]", (json_int_t)session, digest, is_copy), problem);
}

json_t *imports_timeline(sqlite3 *database, int64_t session, struct problem *problem)
{
    json_t *exists = archive_session(database, session, problem);
    if (!exists)
        return NULL;
    json_decref(exists);
    return database_row(
        database,
        "SELECT participant, status = 'imported' AS imported, first_time, last_time,"
        " iif(json_extract(device, '$.start_known') IS 0, NULL, started_utc) AS started_utc,"
        " (SELECT ifnull(max(number), 0) FROM changes WHERE session = ?1) AS changes,"
        " (SELECT count(*) FROM changes WHERE session = ?1 AND kind = 'rest') AS rests"
        " FROM sessions JOIN sample_spans USING (session) WHERE session = ?1",
        session_parameter(session), problem);
}

json_t *imports_trials(sqlite3 *database, int64_t session, struct problem *problem)
{
    json_t *trials =
        database_query(database,
                       "SELECT trial, name, condition, start_time, end_time FROM trials"
                       " WHERE session = ? AND end_time NOT NULL ORDER BY start_time",
                       session_parameter(session), problem);
    json_t *answers =
        !trials ? NULL
                : database_query(database,
                                 "SELECT CAST(second_trial AS TEXT) AS trial, question, rating"
                                 " FROM answers WHERE second_session = ? AND rating NOT NULL"
                                 " ORDER BY session, time, rowid",
                                 session_parameter(session), problem);
    json_t *by_number = json_object(), *row;
    size_t index;
    json_array_foreach (trials, index, row) {
        char number[24];
        snprintf(number, sizeof number, "%" PRId64, row_integer(row, "trial"));
        json_object_set_new(row, "ratings", json_object());
        json_object_set(by_number, number, json_object_get(row, "ratings"));
    }
    json_array_foreach (answers, index, row)
        json_object_set(json_object_get(by_number, row_text(row, "trial")),
                        row_text(row, "question"), json_object_get(row, "rating"));
    if (!answers)
        json_decrefp(&trials);
    json_decref(by_number);
    json_decref(answers);
    return trials;
}

int imports_note_trials(sqlite3 *database, int64_t session, const char *file,
                        struct problem *problem)
{
    return database_run(database,
                        "INSERT INTO amendments (session, utc, field, new_value, reason) VALUES"
                        " (?, strftime('%Y-%m-%dT%H:%M:%fZ'), 'trials', ?, 'imported')",
                        json_pack("[Io]", (json_int_t)session, json_text(file)), problem);
}

int imports_drop_trials(sqlite3 *database, int64_t session, struct problem *problem)
{
    static const char *const statements[] = {
        "DELETE FROM answers WHERE session = ?",
        "DELETE FROM trials WHERE session = ?",
        "DELETE FROM changes WHERE session = ? AND kind IN ('keep', 'rest')",
        "DELETE FROM baselines WHERE session = ? AND NOT provisional",
    };
    json_t *row = imports_timeline(database, session, problem);
    int result = row ? 0 : -1;
    if (row && !row_integer(row, "imported"))
        result = problem_set(problem,
                             "session %" PRId64 " was recorded live, so its trials cannot be "
                             "replaced",
                             session);
    json_decref(row);
    for (size_t i = 0; i < COUNT_OF(statements) && result == 0; i++)
        result = database_run(database, statements[i], session_parameter(session), problem);
    return result;
}

int imports_drop_baselines(sqlite3 *database, int64_t session, double time, struct problem *problem)
{
    return database_run(database, "DELETE FROM baselines WHERE session = ? AND time >= ?",
                        json_pack("[If]", (json_int_t)session, time), problem);
}
