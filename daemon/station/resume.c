/* Picking up after a crash or a restart. */
#include <math.h>
#include <string.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/database.h"
#include "daemon/station/inside.h"
#include "proto/json/fields.h"

/* How far a session that was left open had got, in a query that calls it `s`. */
#define LAST_TIME                                                                                  \
    "max(coalesce((SELECT max(time) FROM samples WHERE session = s.session), 0),"                  \
    " coalesce((SELECT max(time) FROM events WHERE session = s.session), 0),"                      \
    " coalesce((SELECT max(end_time) FROM gaps WHERE session = s.session), 0),"                    \
    " coalesce((SELECT max(time) FROM answers WHERE session = s.session), 0),"                     \
    " coalesce((SELECT max(time) FROM changes WHERE session = s.session), 0),"                     \
    " coalesce((SELECT max(max(start_time, coalesce(end_time, 0))) FROM trials AS t"               \
    "  WHERE t.session = s.session), 0))"

/* A session, and those that it carries on. */
#define WITH_CHAIN                                                                                 \
    "WITH RECURSIVE chain(session) AS (VALUES (?) UNION"                                           \
    " SELECT previous_session FROM sessions JOIN chain USING (session))"

void sessions_mark_interrupted(struct storage *storage)
{
    struct batch *batch = storage_batch(storage);
    batch_begin(batch, "UPDATE sessions AS s SET status = 'interrupted', duration = " LAST_TIME
                       " WHERE status = 'open'");
    batch_begin(batch, "UPDATE trials SET status = 'spoiled', reason = '" SPOILED_BY_CRASH "',"
                       " end_time = (SELECT duration FROM sessions WHERE session = trials.session)"
                       " WHERE status = 'open'");
    storage_commit(storage, NULL, NULL);
}

static json_t *read_rows(struct station *station, const char *sql, json_t *parameters)
{
    struct problem problem;
    json_t *rows =
        database_query(storage_reader(station->around->storage), sql, parameters, &problem);
    if (!rows)
        log_error("%s: cannot read the last session: %s", station->name, problem.text);
    return rows;
}

static json_t *read_of_session(struct station *station, const char *sql, long session)
{
    return read_rows(station, sql, json_pack("[I]", (json_int_t)session));
}

static const char *text_in(const json_t *row, const char *column)
{
    return json_string_value(json_object_get(row, column));
}

static double number_in(const json_t *row, const char *column)
{
    return json_measure_value(json_object_get(row, column));
}

static void restore_chain(struct station *station, long previous)
{
    json_t *rows =
        read_of_session(station,
                        WITH_CHAIN " SELECT session, trial, name, start_time,"
                                   " iif(status = 'open', '" SPOILED_BY_CRASH "', reason) AS reason"
                                   " FROM trials JOIN chain USING (session) ORDER BY trial",
                        previous);
    size_t index;
    json_t *row;
    json_array_foreach (rows, index, row) {
        struct trial *trial = station_add_trial(station, (long)number_in(row, "session"),
                                                (long)number_in(row, "trial"), text_in(row, "name"),
                                                number_in(row, "start_time"));
        trial_settle(trial, text_in(row, "reason"));
    }
    json_decref(rows);

    rows =
        read_of_session(station, WITH_CHAIN " SELECT min(session) AS first FROM chain", previous);
    station->first_session = json_integer_value(json_object_get(json_array_get(rows, 0), "first"));
    json_decref(rows);
}

/* Each gives the changes, as (kind, value), that restore one thing. A study restores its own. */
static const char *const restoring_queries[] = {
    "SELECT kind, value FROM changes WHERE session = ? AND kind = 'ranges' AND origin <> 'study'"
    " ORDER BY number",
    "SELECT 'goal' AS kind, iif(kind = 'goal', value, value -> 'goal') AS value FROM changes"
    " WHERE session = ? AND origin <> 'study' AND (kind = 'goal' OR kind = 'setup' AND number > 1"
    " AND value -> 'goal' IS NOT NULL) ORDER BY number DESC LIMIT 1",
    "SELECT kind, value FROM (SELECT 'baseline' AS kind, value, time FROM baselines"
    " WHERE session = ?1 UNION ALL SELECT kind, value, -1 FROM changes"
    " WHERE session = ?1 AND kind = 'baseline') ORDER BY time DESC LIMIT 1",
    "SELECT kind, value FROM (SELECT 'place' AS kind, time,"
    " json_object('distance', distance, 'height', height, 'coherence', coherence) AS value"
    " FROM (SELECT * FROM camera WHERE session = ?1 ORDER BY time DESC LIMIT 1)"
    " UNION ALL SELECT kind, -1, value FROM changes WHERE session = ?1 AND kind = 'place'"
    " AND origin = 'resume') ORDER BY time DESC LIMIT 1",
    "SELECT kind, value, max(number) FROM changes WHERE session = ? AND kind IN ('fixed', 'hold')"
    " AND origin <> 'study' GROUP BY kind",
};

static void restore_steering(struct station *station, long previous)
{
    for (size_t i = 0; i < sizeof restoring_queries / sizeof *restoring_queries; i++) {
        json_t *rows = read_of_session(station, restoring_queries[i], previous), *row;
        size_t index;
        json_array_foreach (rows, index, row) {
            const char *kind = text_in(row, "kind");
            json_t *value = json_loads(text_in(row, "value"), JSON_DECODE_ANY, NULL);
            struct problem problem;
            if (station_change(station, kind, value, "resume", &problem) < 0)
                log_warning("%s: the %s was not carried over: %s", station->name, kind,
                            problem.text);
            else if (strcmp(kind, "ranges") == 0)
                station_keep_ranges(station);
        }
        json_decref(rows);
    }
}

/* The station's newest session, if a crash cut it short or a restart did so to a participant. */
static json_t *find_unfinished(struct station *station)
{
    return read_rows(
        station,
        "SELECT session, participant, notes, iif(boot_id = ?2, clock_origin, NULL) AS clock_origin,"
        " (julianday('now') - julianday(started_utc)) * 86400 AS age,"
        " coalesce(duration, " LAST_TIME ") AS duration"
        " FROM (SELECT * FROM sessions WHERE station = ?1 ORDER BY session DESC LIMIT 1) AS s"
        " WHERE driver = ?3 AND excluded IS NULL AND (status IN ('open', 'interrupted')"
        "  OR ended_by = 'shutdown' AND participant IS NOT NULL)",
        json_pack("[s, s, s]", station->name, station->around->boot_id,
                  source_settings_driver(station->config->source)));
}

void station_resume(struct station *station)
{
    json_t *rows = find_unfinished(station);
    const json_t *row = json_array_get(rows, 0);
    long previous = json_integer_value(json_object_get(row, "session"));
    /* The daemon's clock stops while the machine sleeps, and the wall clock can be set back. */
    double age = fmax(number_in(row, "age"), monotonic_now() - number_in(row, "clock_origin"));
    double pause = fmax(age - number_in(row, "duration"), 0);
    if (previous && pause < station->around->config->resume_within_s) {
        restore_chain(station, previous);
        station_link_session(station, previous, text_in(row, "participant"), text_in(row, "notes"));
        restore_steering(station, previous);
        station->earlier =
            (struct earlier_session){previous, number_in(row, "clock_origin"), monotonic_now()};
        log_warning("%s: session %ld was cut short %.1f s ago, and session %ld carries it on",
                    station->name, previous, pause, station->session.number);
    } else if (previous) {
        log_warning("%s: session %ld was cut short too long ago to carry on", station->name,
                    previous);
    }
    json_decref(rows);
}

/* A session lasts until the one that carries it on, and a crash loses up to its last second. */
static const char session_at_clock[] =
    "SELECT session, clock_origin FROM (SELECT * FROM sessions WHERE station = ?1 AND boot_id = ?2"
    " AND clock_origin <= ?3 AND session <> ?4 ORDER BY session DESC LIMIT 1) AS s"
    " WHERE EXISTS (SELECT 1 FROM sessions WHERE station = ?1 AND session > s.session"
    "  AND previous_session = s.session)"
    " OR ?3 - clock_origin - (status <> 'closed') <= coalesce(duration, " LAST_TIME ")";

struct earlier_session station_earlier_session(struct station *station, double clock)
{
    const struct earlier_session *last = &station->earlier;
    if (last->number && clock >= last->begun_clock && clock <= last->ended_clock)
        return *last;
    if (clock >= station->timeline.begun_clock)
        return (struct earlier_session){0};
    json_t *rows = read_rows(station, session_at_clock,
                             json_pack("[s, s, f, I]", station->name, station->around->boot_id,
                                       clock, (json_int_t)station->session.number));
    const json_t *row = json_array_get(rows, 0);
    struct earlier_session found = {json_integer_value(json_object_get(row, "session")),
                                    number_in(row, "clock_origin")};
    json_decref(rows);
    return found;
}
