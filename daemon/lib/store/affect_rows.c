#include "daemon/lib/store/affect_rows.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/lib/store/database.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "model/estimate/tracker.h"
#include "proto/json/fields.h"

#define EARLIER_SESSIONS                                                                           \
    "WITH RECURSIVE earlier(session) AS (SELECT ? UNION"                                           \
    " SELECT previous_session FROM sessions JOIN earlier USING (session)) "

static struct batch *begin(struct session_rows *rows, const char *sql, double time)
{
    batch_begin(rows->batch, sql);
    batch_integer(rows->batch, rows->session);
    batch_number(rows->batch, time);
    return rows->batch;
}

static void add_feeling(struct session_rows *rows, double time, const struct tracker *tracker)
{
    const float *value = tracker->feeling.value;
    if (isnan(value[AFFECT_AROUSAL]) && isnan(value[AFFECT_VALENCE]))
        return;
    struct batch *batch = rows->batch;
    batch_begin_series(batch, "INSERT OR IGNORE INTO affect VALUES (?,?,?,?,?)", rows->session,
                       time);
    batch_numbers(batch, (double[]){value[AFFECT_AROUSAL], value[AFFECT_VALENCE]}, AFFECT_COUNT);
    batch_integer(batch, tracker->proxy);
}

static void add_calibration(struct session_rows *rows, double time, const struct tracker *tracker)
{
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const struct scale *scale = &tracker->calibration.scale[level];
        const struct scale *seen = &tracker->seen.scale[level];
        if (isnan(seen->low))
            continue;
        struct batch *batch =
            begin(rows, "INSERT INTO affect_calibrations VALUES (?,?,?,?,?,?,?,?)", time);
        batch_text(batch, meter_level_names[level]);
        batch_text(batch, scale_source(scale));
        batch_numbers(batch, (double[]){scale->low, scale->high, seen->low, seen->high}, 4);
    }
}

static void add_reaction(struct session_rows *rows, const struct reaction *reaction,
                         const struct tracker *tracker)
{
    const struct reading_plan *plan = &tracker->clusters->plan;
    double prior[AFFECT_COUNT] = {NAN, NAN}, change[AFFECT_COUNT] = {NAN, NAN};
    for (int d = 0; d < plan->dimension_count; d++) {
        prior[plan->source[d]] = reaction->prior[d];
        change[plan->source[d]] = reaction->change[d];
    }
    struct batch *batch =
        begin(rows, "INSERT INTO affect_reactions VALUES (?,?,?,?,?,?,?,?,?,?)", reaction->time);
    batch_text(batch, tracker->clusters->events[reaction->event].name);
    batch_numbers(batch, prior, AFFECT_COUNT);
    batch_numbers(batch, change, AFFECT_COUNT);
    batch_integer(batch, plan->proxy);
    batch_integer(batch, (int64_t)tracker->cluster);
    json_t *membership = json_numbers(tracker->membership, tracker->clusters->count);
    char *text = json_dumps(membership, JSON_COMPACT);
    batch_text(batch, text);
    free(text);
    json_decref(membership);
}

void affect_rows_add_update(struct session_rows *rows, const struct update *update)
{
    if (update->new_scale)
        add_calibration(rows, update->time, update->tracker);
    if (update->body->new_second)
        add_feeling(rows, update->time, update->tracker);
    if (update->reaction)
        add_reaction(rows, update->reaction, update->tracker);
}

void affect_rows_add_rating(struct session_rows *rows, double start, double end,
                            const struct tracker *tracker)
{
    const struct rating *rating = &tracker->ratings[tracker->rating_count - 1];
    struct batch *batch =
        begin(rows, "INSERT INTO affect_ratings VALUES (?,?,?,?,?,?,?,?,?)", start);
    batch_number(batch, end);
    batch_numbers(batch, rating->felt, AFFECT_COUNT);
    batch_numbers(batch, rating->level, LEVEL_COUNT);
    add_calibration(rows, end, tracker);
}

json_t *affect_history(sqlite3 *database, int64_t session, struct problem *problem)
{
    static const char *const parts[][2] = {
        {"ranges",
         EARLIER_SESSIONS "SELECT level, min(lowest) AS lowest, max(highest) AS highest"
                          " FROM affect_calibrations WHERE session IN earlier GROUP BY level"},
        {"ratings", EARLIER_SESSIONS
         "SELECT arousal, valence, hr, sc, emg_smile, emg_frown"
         " FROM affect_ratings WHERE session IN earlier ORDER BY session, end_time"},
        {"reactions", EARLIER_SESSIONS "SELECT event, prior_arousal, prior_valence, change_arousal,"
                                       " change_valence, valence_is_proxy FROM affect_reactions"
                                       " WHERE session IN earlier ORDER BY session, time"},
    };
    json_t *history = json_object();
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        json_t *rows = database_query(database, parts[i][1], session_parameter(session), problem);
        if (json_object_set_new(history, parts[i][0], rows)) {
            json_decref(history);
            return NULL;
        }
    }
    return history;
}

json_t *affect_ratings(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_query(database, "SELECT * FROM affect_ratings WHERE session = ?",
                          session_parameter(session), problem);
}

json_t *affect_sessions(sqlite3 *database, struct problem *problem)
{
    return database_query(
        database,
        "SELECT session, uuid, simulated FROM sessions WHERE excluded IS NULL AND (session IN"
        " (SELECT session FROM events WHERE origin IN ('game', 'operator', 'import'))"
        " OR session IN (SELECT session FROM affect_ratings)) ORDER BY session",
        NULL, problem);
}
