#include "daemon/lib/store/export_rows.h"

#include <string.h>

#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/tables.h"
#include "model/base/memory.h"

#define CHOSEN "(SELECT value ->> 'session' FROM json_each(?))"

/* Tables that read better joined or renamed. Each starts with `session`. */
static const struct {
    const char *name, *query;
} tailored[] = {
    {"events", "SELECT session, time, name AS event, value, data, origin FROM events"
               " WHERE session = ?1 ORDER BY time, rowid"},
    {"answers",
     "SELECT a.session, a.time, ?2 AS participant, question, choice, rating, first_session,"
     " first_trial, one.condition AS first_condition, second_session, second_trial,"
     " two.condition AS second_condition,"
     " row_number() OVER (PARTITION BY question,"
     "  min(ifnull(first_session || '/' || first_trial, ''), second_session || '/' || "
     "second_trial),"
     "  max(ifnull(first_session || '/' || first_trial, ''), second_session || '/' || second_trial)"
     "  ORDER BY a.time DESC, a.rowid DESC) > 1 AS superseded FROM answers a"
     " LEFT JOIN trials one ON one.session = first_session AND one.trial = first_trial"
     " LEFT JOIN trials two ON two.session = second_session AND two.trial = second_trial"
     " WHERE a.session = ?1 ORDER BY a.time, a.rowid"},
    /* Not `config` or the clock, which describe the lab and not the session. */
    {"sessions", "SELECT session, uuid, station, participant, notes, started_utc, duration, status,"
                 " ended_by, previous_session, excluded, simulated, driver, device, software"
                 " FROM sessions WHERE session = ?1"},
};

/* Only the channels that some chosen session has, so that one session is a recording file. */
static char *samples_query(sqlite3 *database, const json_t *sessions, struct problem *problem)
{
    bool any[CHANNEL_COUNT] = {0}, channels[CHANNEL_COUNT], none = true;
    for (size_t i = 0; i < json_array_size(sessions); i++) {
        int64_t session = row_integer(json_array_get(sessions, i), "session");
        if (archive_channels(database, session, channels, problem) != 0)
            return NULL;
        for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
            any[channel] |= channels[channel];
            none &= !channels[channel];
        }
    }
    char *names = NULL;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (any[channel] || (none && channel <= CHANNEL_SC))
            names = sqlite3_mprintf("%z, %s", names, channel_names[channel]);
    return sqlite3_mprintf(
        "SELECT session, time%z FROM all_samples WHERE session = ?1 ORDER BY time, number", names);
}

/* Appends to `columns` one for each control in `table`, beside a row that the query calls `c`. */
static char *add_other_controls(char *columns, sqlite3 *database, const char *table,
                                const json_t *sessions, struct problem *problem)
{
    json_t *rows =
        tables_query(database, json_pack("[o]", json_deep_copy(sessions)), problem,
                     "SELECT DISTINCT name FROM %s WHERE session IN " CHOSEN " ORDER BY 1", table);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *name = row_text(json_array_get(rows, i), "name");
        columns = sqlite3_mprintf("%z, (SELECT value FROM %s o WHERE o.session = c.session"
                                  " AND o.time = c.time AND o.name = %Q) AS \"%w\"",
                                  columns, table, name, name);
    }
    if (!rows) {
        sqlite3_free(columns);
        return NULL;
    }
    json_decref(rows);
    return columns;
}

static char *table_query(sqlite3 *database, const char *name, const json_t *sessions,
                         struct problem *problem)
{
    if (strcmp(name, "samples") == 0)
        return samples_query(database, sessions, problem);
    for (size_t i = 0; i < COUNT_OF(tailored); i++)
        if (strcmp(name, tailored[i].name) == 0)
            return sqlite3_mprintf("%s", tailored[i].query);
    char *columns = sqlite3_mprintf("*");
    if (strcmp(name, "camera") == 0)
        columns = add_other_controls(columns, database, "other_controls", sessions, problem);
    else if (strcmp(name, "shown_camera") == 0)
        columns = add_other_controls(columns, database, "other_shown_controls", sessions, problem);
    return columns ? sqlite3_mprintf("SELECT %z FROM \"%w\" c WHERE session = ?1%s", columns, name,
                                     strstr(name, "controls") ? " ORDER BY time, name" : "")
                   : NULL;
}

/* Takes over `query`, which may be NULL. */
static sqlite3_stmt *select_by(sqlite3 *database, char *query, int64_t session,
                               struct problem *problem)
{
    sqlite3_stmt *rows = query ? database_select(database, query, session, problem) : NULL;
    sqlite3_free(query);
    return rows;
}

sqlite3_stmt *export_rows_table(sqlite3 *database, const char *name, const json_t *sessions,
                                struct problem *problem)
{
    return select_by(database, table_query(database, name, sessions, problem), 0, problem);
}

void export_rows_restart(sqlite3_stmt *rows, int64_t session, const char *participant)
{
    sqlite3_reset(rows);
    sqlite3_bind_int64(rows, 1, session);
    sqlite3_bind_text(rows, 2, participant, -1, SQLITE_TRANSIENT);
}

json_t *export_rows_names(sqlite3 *database, struct problem *problem)
{
    json_t *tables = tables_list(database, problem), *table;
    json_t *names = tables ? json_pack("[sss]", "controls", "shown_controls", "game_inputs") : NULL;
    size_t index;
    json_array_foreach (tables, index, table)
        if (row_integer(table, "by_session") && !tables_is_housekeeping(row_text(table, "name")))
            json_array_append(names, json_object_get(table, "name"));
    json_decref(tables);
    return names;
}

sqlite3_stmt *export_rows_controls(sqlite3 *database, int64_t session, struct problem *problem)
{
    json_t *counts = database_row(database,
                                  "SELECT count(distance) AS distance, count(height) AS height,"
                                  " count(coherence) AS coherence FROM camera WHERE session = ?",
                                  session_parameter(session), problem);
    if (!counts)
        return NULL;
    char *columns = sqlite3_mprintf("time");
    const char *name;
    json_t *count, *sessions = json_pack("[{s:I}]", "session", (json_int_t)session);
    json_object_foreach (counts, name, count)
        if (json_integer_value(count) > 0)
            columns = sqlite3_mprintf("%z, %s", columns, name);
    columns = add_other_controls(columns, database, "other_controls", sessions, problem);
    json_decref(sessions);
    json_decref(counts);
    char *query =
        columns
            ? sqlite3_mprintf("SELECT %z FROM camera c WHERE session = ? ORDER BY time", columns)
            : NULL;
    return select_by(database, query, session, problem);
}

sqlite3_stmt *export_rows_timeline(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_select(
        database,
        "SELECT time AS onset, 0 AS duration, name AS trial_type, value AS amount, NULL AS trial,"
        " NULL AS condition, NULL AS status FROM events WHERE session = ?1"
        " UNION ALL SELECT time, 0, 'game_' || name, value, NULL, NULL, NULL"
        " FROM game_inputs WHERE session = ?1"
        " UNION ALL SELECT start_time, end_time - start_time, 'trial', NULL, trial, condition, "
        "status"
        " FROM trials WHERE session = ?1"
        " UNION ALL SELECT start_time, end_time - start_time, 'gap', lost_samples, NULL, NULL, NULL"
        " FROM gaps WHERE session = ?1 ORDER BY onset",
        session, problem);
}

sqlite3_stmt *export_rows_answers(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_select(
        database,
        "SELECT time AS answered, question, choice, rating, first_session, first_trial,"
        " second_session, second_trial FROM answers WHERE session = ?1 ORDER BY time, rowid",
        session, problem);
}
