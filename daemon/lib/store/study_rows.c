#include "daemon/lib/store/study_rows.h"

#include "daemon/lib/store/database.h"
#include "proto/json/fields.h"

void study_rows_enrol(struct batch *batch, int64_t session, const char *study, int64_t slot,
                      int64_t steps, const char *definition)
{
    batch_add(batch, "INSERT INTO study_participants VALUES (?,?,?,?,?)",
              json_pack("[IsIIs]", (json_int_t)session, study, (json_int_t)slot, (json_int_t)steps,
                        definition));
}

void study_rows_log(struct batch *batch, const struct study_log_row *row)
{
    batch_add(batch,
              "INSERT INTO study_log VALUES (?, ?, ?, strftime('%Y-%m-%dT%H:%M:%fZ'), ?, ?,"
              " nullif(?, 0), ?, nullif(?, 0), nullif(?, 0), nullif(?, 0), ?)",
              json_pack("[IIIosIoIIIb]", (json_int_t)row->session, (json_int_t)row->enrolment,
                        (json_int_t)row->number, json_measure(row->time), row->action,
                        (json_int_t)row->step, json_text(row->reason), (json_int_t)row->trial,
                        (json_int_t)row->donor_session, (json_int_t)row->donor_trial,
                        row->adaptive));
}

void study_rows_spoil(struct batch *batch, int64_t session, int64_t trial, const char *reason)
{
    batch_add(batch,
              "UPDATE trials SET status = 'spoiled', reason = ?"
              " WHERE session = ? AND trial = ? AND status != 'spoiled'",
              json_pack("[oII]", json_text(reason), (json_int_t)session, (json_int_t)trial));
}

void study_rows_exclude(struct batch *batch, int64_t enrolment, const char *reason)
{
#define THEIR_SESSIONS                                                                             \
    " WHERE excluded IS NULL"                                                                      \
    " AND session IN (SELECT session FROM study_log WHERE enrolment_session = ?2)"
    static const char *const statements[] = {
        "INSERT INTO amendments SELECT session, strftime('%Y-%m-%dT%H:%M:%fZ'), 'excluded', NULL,"
        " 'replaced: ' || ?1, ?1 FROM sessions" THEIR_SESSIONS,
        "UPDATE sessions SET excluded = 'replaced: ' || ?1" THEIR_SESSIONS,
    };
    for (size_t i = 0; i < 2; i++)
        batch_add(batch, statements[i],
                  json_pack("[oI]", json_text(reason), (json_int_t)enrolment));
}

json_t *study_rows_enrolments(sqlite3 *database, struct problem *problem)
{
    return database_query(
        database,
        "SELECT p.*, participant FROM study_participants p"
        " LEFT JOIN (SELECT enrolment_session, max(session) AS newest FROM study_log GROUP BY 1)"
        "  ON enrolment_session = p.session"
        " JOIN sessions s ON s.session = coalesce(newest, p.session) ORDER BY p.session",
        NULL, problem);
}

json_t *study_rows_entries(sqlite3 *database, struct problem *problem)
{
    return database_query(database, "SELECT * FROM study_log ORDER BY enrolment_session, number",
                          NULL, problem);
}

json_t *study_rows_donors(sqlite3 *database, struct problem *problem)
{
    return database_query(
        database,
        "SELECT enrolment, session, trial,"
        " (SELECT count(*) FROM study_log u WHERE u.donor_session = d.session"
        "  AND u.donor_trial = d.trial) AS uses,"
        " (SELECT json_group_array(json_patch("
        "   json_object('time', time - d.start_time, 'distance', distance, 'height', height,"
        "               'coherence', coherence),"
        "   (SELECT json_group_object(name, value) FROM other_controls o"
        "    WHERE o.session = c.session AND o.time = c.time)))"
        "  FROM (SELECT * FROM camera c WHERE c.session = d.session AND c.time > d.start_time"
        "        AND c.time <= d.end_time ORDER BY time) c) AS track"
        " FROM (SELECT p.session AS enrolment, t.*, row_number() OVER (PARTITION BY study"
        "        ORDER BY t.session DESC, t.trial DESC) AS age"
        "       FROM study_log l JOIN trials t USING (session, trial)"
        "       JOIN sessions s ON s.session = t.session"
        "       JOIN study_participants p ON p.session = l.enrolment_session"
        "       WHERE adaptive AND t.status = 'complete' AND s.excluded IS NULL) d"
        " WHERE age <= 64 ORDER BY session, trial",
        NULL, problem);
}

json_t *study_rows_newest(sqlite3 *database, const char *station, struct problem *problem)
{
    return database_query(
        database,
        "SELECT session, enrolment_session AS enrolment,"
        " iif(ended_by = 'backup', 1e9, 0) + 86400 * (julianday() - max(julianday(utc),"
        "  julianday(started_utc) + coalesce(duration, 0) / 86400)) AS idle_s,"
        " coalesce((SELECT value FROM baselines b WHERE b.session = l.session ORDER BY time DESC),"
        "  (SELECT value FROM changes c WHERE c.session = l.session AND kind = 'baseline'))"
        " AS baseline"
        " FROM study_log l JOIN sessions USING (session) WHERE station = ?"
        " ORDER BY session DESC, number DESC LIMIT 1",
        json_pack("[s]", station), problem);
}

json_t *study_rows_first_real(sqlite3 *database, struct problem *problem)
{
    return database_query(database, "SELECT session FROM sessions WHERE NOT simulated LIMIT 1",
                          NULL, problem);
}
