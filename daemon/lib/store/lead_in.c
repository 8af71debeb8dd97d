#include "daemon/lib/store/lead_in.h"

#include <math.h>

#include "daemon/lib/store/row.h"

/* Nobody hands a sensor over faster, and a fault in the signal is reported for about this long
 * after it has ended. */
#define BREAK_LEAST_S 3
#define REPORT_LAG_S 5

static json_t *read_label(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_row(
        database,
        "WITH RECURSIVE chain AS ("
        "  SELECT session, previous_session, participant, uuid FROM sessions WHERE session = ?"
        "  UNION ALL SELECT s.session, s.previous_session, s.participant, s.uuid"
        "  FROM sessions s JOIN chain c ON s.session = c.previous_session"
        "  AND s.session < c.session)"
        " SELECT (SELECT participant FROM chain WHERE participant <> '' ORDER BY session DESC)"
        "  AS participant, (SELECT uuid FROM chain ORDER BY session) AS first_uuid",
        session_parameter(session), problem);
}

/* The session that carries this one on, or that was started on its station as this one ended. */
static json_t *read_next(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_row(
        database,
        "SELECT n.session, nullif(n.participant, '') AS participant,"
        " n.previous_session IS s.session AS linked"
        " FROM sessions s JOIN sessions n ON n.session > s.session"
        " WHERE s.session = ? AND (n.previous_session = s.session"
        "  OR s.ended_by = 'operator' AND n.station = s.station AND n.previous_session IS NULL"
        "  AND ifnull(n.boot_id = s.boot_id, 1) AND n.started_utc >= s.started_utc"
        "  AND ifnull(n.clock_origin - s.clock_origin,"
        "   (julianday(n.started_utc) - julianday(s.started_utc)) * 86400) < s.duration + 2)"
        " ORDER BY n.session LIMIT 1",
        session_parameter(session), problem);
}

/* When the last wearer began: 0 if nobody else came before, and infinity if nobody wore the sensor
 * at the end. A second with no row of `quality` had no samples. */
static int find_last_wearer(sqlite3 *database, int64_t session, double *from,
                            struct problem *problem)
{
    sqlite3_stmt *seconds = database_select(
        database,
        "WITH lost (state) AS (VALUES ('no_contact'), ('flat'), ('gap'))"
        " SELECT time, 'good' IN (bvp_state, sc_state, ifnull(rr_state, ''), ifnull(hr_state, '')),"
        " bvp_state IN lost OR sc_state IN lost OR rr_state IN lost OR hr_state IN lost FROM"
        " (SELECT * FROM quality LEFT JOIN heart_quality USING (session, time) WHERE session = ?1"
        "  UNION ALL SELECT session, duration, NULL, '', '', NULL, '', '' FROM sessions"
        "  WHERE session = ?1 AND duration NOT NULL) ORDER BY time",
        session, problem);
    double time = 0, good_time = NAN, off_s = 0, off_time = -INFINITY;
    int status = seconds ? 1 : -1;
    *from = 0;
    while (status > 0 && (status = database_step(seconds, problem)) > 0) {
        double missing_s = database_number(seconds, 0) - time - 1;
        time = database_number(seconds, 0);
        bool good = database_number(seconds, 1) == 1;
        bool off = !good && database_number(seconds, 2) == 1;
        off_s += fmax(missing_s, 0) + off;
        if (off_s >= BREAK_LEAST_S && (off || missing_s >= 1)) {
            off_time = time;
            if (!isnan(good_time))
                *from = fmax(good_time + 1, time - REPORT_LAG_S);
        }
        if (good) {
            good_time = time;
            off_s = 0;
        }
    }
    sqlite3_finalize(seconds);
    if (off_time > time - 1.5)
        *from = INFINITY;
    return status;
}

/* Sets `follower` and `from` in `owner`, if the session is a lead-in. */
static int find_follower(sqlite3 *database, int64_t session, json_t *owner, struct problem *problem)
{
    double first_from = NAN;
    for (;;) {
        json_t *next = read_next(database, session, problem);
        const char *code = row_text(next, "participant");
        double from = row_integer(next, "session") ? 0 : INFINITY;
        int result = next ? 0 : -1;
        /* A code given after a crash is the operator's word for the session that it carries on. */
        if (from == 0 && !(code && row_integer(next, "linked")))
            result = find_last_wearer(database, session, &from, problem);
        bool joined = result == 0 && (isnan(first_from) ? isfinite(from) : from == 0);
        if (isnan(first_from))
            first_from = from;
        if (joined && code)
            json_object_update_new(owner,
                                   json_pack("{s:s, s:f}", "follower", code, "from", first_from));
        bool goes_on = joined && !code;
        session = row_integer(next, "session");
        json_decref(next);
        if (!goes_on)
            return result;
    }
}

json_t *lead_in_owner(sqlite3 *database, int64_t session, struct problem *problem)
{
    json_t *owner = read_label(database, session, problem);
    if (owner && !row_text(owner, "participant") &&
        find_follower(database, session, owner, problem) != 0)
        json_decrefp(&owner);
    return owner;
}
