#include "daemon/lib/store/recovery.h"

#include <math.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/store/database.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"

/* A session, and those that it carries on. */
#define WITH_CHAIN                                                                                 \
    "WITH RECURSIVE chain(session) AS (VALUES (?) UNION"                                           \
    " SELECT previous_session FROM sessions JOIN chain USING (session))"

void rows_withdraw_gap(struct session_rows *rows)
{
    batch_add(rows->batch,
              "DELETE FROM gaps WHERE rowid = (SELECT max(rowid) FROM gaps WHERE session = ?)",
              json_pack("[I]", (json_int_t)rows->session));
}

void rows_set_clocks(struct session_rows *rows, double began, double ended)
{
    batch_add(rows->batch,
              "INSERT OR REPLACE INTO session_clocks (session, began, ended) VALUES (?,?,?)",
              json_pack("[I, f, o]", (json_int_t)rows->session, began,
                        isnan(ended) ? json_null() : json_real(ended)));
}

void rows_set_device(struct session_rows *rows, json_t *device, double clock_origin)
{
    batch_add(rows->batch, "UPDATE sessions SET device = ?, clock_origin = ? WHERE session = ?",
              json_pack("[o, f, I]", device, clock_origin, (json_int_t)rows->session));
}

void recovery_mark_interrupted(struct batch *batch)
{
    batch_begin(batch,
                "UPDATE sessions AS s SET status = 'interrupted', duration = " SESSION_LAST_TIME
                " WHERE status = 'open'");
    batch_begin(batch, "UPDATE trials SET status = 'spoiled', reason = '" SPOILED_BY_CRASH "',"
                       " end_time = (SELECT duration FROM sessions WHERE session = trials.session)"
                       " WHERE status = 'open'");
}

static json_t *read_rows(sqlite3 *database, const char *sql, json_t *parameters)
{
    struct problem problem;
    json_t *rows = database_query(database, sql, parameters, &problem);
    if (!rows)
        log_error("cannot read an earlier session: %s", problem.text);
    return rows;
}

static json_t *read_row(sqlite3 *database, const char *sql, json_t *parameters)
{
    json_t *rows = read_rows(database, sql, parameters);
    json_t *row = json_incref(json_array_get(rows, 0));
    json_decref(rows);
    return row;
}

json_t *recovery_unfinished(sqlite3 *database, const char *station, const char *driver,
                            const char *boot_id)
{
    return read_row(
        database,
        "SELECT session, participant, notes, iif(boot_id = ?2, clock_origin, NULL) AS clock_origin,"
        " (julianday('now') - julianday(started_utc)) * 86400 AS age,"
        " coalesce(duration, " SESSION_LAST_TIME ") AS duration"
        " FROM (SELECT * FROM sessions WHERE station = ?1 ORDER BY session DESC LIMIT 1) AS s"
        " WHERE ended_by IS NOT 'backup'"
        " AND driver = ?3 AND excluded IS NULL AND (status IN ('open', 'interrupted')"
        "  OR ended_by = 'shutdown' AND participant IS NOT NULL)",
        json_pack("[s, s, s]", station, boot_id, driver));
}

json_t *recovery_trials(sqlite3 *database, int64_t session)
{
    return read_rows(database,
                     WITH_CHAIN " SELECT session, trial, name, start_time,"
                                " iif(status = 'open', '" SPOILED_BY_CRASH "', reason) AS reason"
                                " FROM trials JOIN chain USING (session) ORDER BY trial",
                     session_parameter(session));
}

int64_t recovery_first_session(sqlite3 *database, int64_t session)
{
    json_t *row = read_row(database, WITH_CHAIN " SELECT min(session) AS first FROM chain",
                           session_parameter(session));
    int64_t first = row_integer(row, "first");
    json_decref(row);
    return first;
}

/* Each gives the changes that restore one thing. */
static const char *const restoring_queries[] = {
    "SELECT kind, value FROM changes WHERE session = ? AND kind IN ('controls', 'ranges') AND "
    "origin <> 'study'"
    " ORDER BY number",
    "SELECT 'goal' AS kind, iif(kind = 'goal', value, value -> 'goal') AS value FROM changes"
    " WHERE session = ? AND origin <> 'study' AND (kind = 'goal' OR kind = 'setup' AND number > 1"
    " AND value -> 'goal' IS NOT NULL) ORDER BY number DESC LIMIT 1",
    "SELECT kind, value FROM (SELECT 'learned' AS kind, 1 AS newer,"
    " json_group_object(name, json_object('effect', effect, 'sd', sd)) AS value FROM probes"
    " WHERE session = ?1 AND time = (SELECT max(time) FROM probes WHERE session = ?1)"
    " GROUP BY time UNION ALL SELECT kind, 0, value FROM changes"
    " WHERE session = ?1 AND kind = 'learned') ORDER BY newer DESC LIMIT 1",
    "SELECT kind, value FROM (SELECT 'baseline' AS kind, value, time FROM baselines"
    " WHERE session = ?1 UNION ALL SELECT kind, value, -1 FROM changes"
    " WHERE session = ?1 AND kind = 'baseline') ORDER BY time DESC LIMIT 1",
    "SELECT kind, value FROM (SELECT 'place' AS kind, time,"
    " (SELECT json_group_object(name, value) FROM controls WHERE session = ?1"
    "  AND time = (SELECT max(time) FROM camera WHERE session = ?1)) AS value"
    " FROM (SELECT * FROM camera WHERE session = ?1 ORDER BY time DESC LIMIT 1)"
    " UNION ALL SELECT kind, -1, value FROM changes WHERE session = ?1 AND kind = 'place'"
    " AND origin = 'resume') ORDER BY time DESC LIMIT 1",
    ("SELECT kind, value, max(number) FROM changes WHERE session = ? AND kind IN ('fixed', 'hold')"
     " AND origin <> 'study' GROUP BY kind"),
};

json_t *recovery_changes(sqlite3 *database, int64_t session)
{
    json_t *changes = json_array();
    for (size_t i = 0; i < COUNT_OF(restoring_queries); i++) {
        json_t *rows = read_rows(database, restoring_queries[i], session_parameter(session));
        json_array_extend(changes, rows);
        json_decref(rows);
    }
    return changes;
}

/* A session lasts until the one that carries it on, and a crash loses up to its last second. */
json_t *recovery_sessions_of_boot(sqlite3 *database, const char *station, const char *boot_id)
{
    return read_rows(database,
                     "SELECT session, clock_origin, begun, ifnull(ended, max(ifnull(carried_on, 0),"
                     "  begun + (status <> 'closed' AND ended_by IS NOT 'backup')"
                     "  + coalesce(duration, " SESSION_LAST_TIME "))) AS ended"
                     " FROM (SELECT *, ifnull(began, clock_origin) AS begun,"
                     "  iif(lead(previous_session) OVER later = session,"
                     "   lead(ifnull(began, clock_origin)) OVER later, NULL) AS carried_on"
                     "  FROM sessions LEFT JOIN session_clocks USING (session)"
                     "  WHERE station = ? AND boot_id = ? WINDOW later AS (ORDER BY session)) AS s"
                     " WHERE clock_origin NOT NULL ORDER BY session",
                     json_pack("[s, s]", station, boot_id));
}

double recovery_without_contact_s(sqlite3 *database, int64_t session)
{
    json_t *row =
        read_row(database,
                 WITH_CHAIN
                 ", ages AS (SELECT (julianday() - julianday(started_utc)) * 86400 AS age,"
                 " (SELECT time FROM quality q WHERE q.session = s.session AND (heart_rate NOT NULL"
                 "  OR 'good' IN (bvp_state, sc_state)) ORDER BY time DESC LIMIT 1) AS contact"
                 " FROM sessions s JOIN chain USING (session))"
                 " SELECT coalesce(min(age - contact), max(age)) AS seconds FROM ages",
                 session_parameter(session));
    double seconds = fmax(row_number(row, "seconds"), 0);
    json_decref(row);
    return seconds;
}

bool recovery_is_stopped(sqlite3 *database, const char *station)
{
    /* Before version 2, only the newest session told of a stop. */
    json_t *row =
        read_row(database,
                 "SELECT 1 FROM stopped_stations WHERE station = ?1 UNION SELECT 1 FROM"
                 " (SELECT ended_by FROM sessions WHERE station = ?1 ORDER BY session DESC LIMIT 1)"
                 " WHERE ended_by = 'operator'",
                 json_pack("[s]", station));
    bool stopped = row != NULL;
    json_decref(row);
    return stopped;
}

void recovery_set_stopped(struct batch *batch, const char *station, bool stopped)
{
    batch_add(batch,
              stopped ? "REPLACE INTO stopped_stations VALUES (?, strftime('%Y-%m-%dT%H:%M:%fZ'))"
                      : "DELETE FROM stopped_stations WHERE station = ?",
              json_pack("[s]", station));
}
