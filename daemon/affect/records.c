#include "daemon/affect/records.h"

#include <math.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/store/database.h"
#include "daemon/lib/store/row.h"
#include "model/base/names.h"
#include "proto/json/fields.h"

#define EARLIER_SESSIONS                                                                           \
    "WITH RECURSIVE earlier(session) AS (SELECT ? UNION"                                           \
    " SELECT previous_session FROM sessions JOIN earlier USING (session)) "

/* Takes over `values`, and puts the session before them. */
static void write_row(struct affect_station *state, const char *sql, json_t *values)
{
    long session = state->station->session.number;
    if (session && json_array_insert_new(values, 0, json_integer(session)) == 0)
        batch_add(storage_batch(state->station->shared->storage), sql, values);
    else
        json_decref(values);
}

void record_feeling(struct affect_station *state, double time)
{
    const float *value = state->feeling.value;
    if (!isnan(value[AFFECT_AROUSAL]) || !isnan(value[AFFECT_VALENCE]))
        write_row(state, "INSERT OR IGNORE INTO affect VALUES (?, ?, ?, ?, ?)",
                  json_pack("[f o o i]", time, json_measure(value[AFFECT_AROUSAL]),
                            json_measure(value[AFFECT_VALENCE]), state->proxy));
}

void record_calibration(struct affect_station *state, double time)
{
    const struct tracker *tracker = &state->tracker;
    if (!calibration_moved(&state->stored, &tracker->calibration))
        return;
    state->stored = tracker->calibration;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const struct scale *scale = &state->stored.scale[level],
                           *seen = &tracker->seen.scale[level];
        if (!isnan(seen->low))
            write_row(state, "INSERT INTO affect_calibrations VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                      json_pack("[f s s f f f f]", time, meter_level_names[level],
                                scale_source(scale), scale->low, scale->high, seen->low,
                                seen->high));
    }
}

void record_rating(struct affect_station *state, double start, double end,
                   const struct rating *rating)
{
    const double *felt = rating->felt, *level = rating->level;
    const double values[] = {start, end, felt[0], felt[1], level[0], level[1], level[2], level[3]};
    write_row(state, "INSERT INTO affect_ratings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
              json_numbers(values, sizeof values / sizeof *values));
}

void record_reaction(struct affect_station *state, const struct reaction *reaction)
{
    const struct tracker *tracker = &state->tracker;
    const struct reading_plan *plan = &tracker->clusters->plan;
    double prior[AFFECT_COUNT] = {NAN, NAN}, change[AFFECT_COUNT] = {NAN, NAN};
    for (int d = 0; d < plan->dimension_count; d++) {
        prior[plan->source[d]] = reaction->prior[d];
        change[plan->source[d]] = reaction->change[d];
    }
    write_row(state, "INSERT INTO affect_reactions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
              json_pack("[f s o o o o i i o]", reaction->time,
                        tracker->clusters->events[reaction->event].name, json_measure(prior[0]),
                        json_measure(prior[1]), json_measure(change[0]), json_measure(change[1]),
                        plan->proxy, (int)tracker->cluster,
                        json_numbers(tracker->membership, tracker->clusters->count)));
}

static void restore_range(struct tracker *tracker, const json_t *row)
{
    const char *name = row_text(row, "level");
    int level = name ? name_find(name, meter_level_names, LEVEL_COUNT) : -1;
    if (level >= 0)
        tracker_widen(tracker, level, row_number(row, "lowest"), row_number(row, "highest"));
}

static void restore_rating(struct tracker *tracker, const json_t *row)
{
    struct rating rating = {{row_number(row, "arousal"), row_number(row, "valence")}};
    for (int level = 0; level < LEVEL_COUNT; level++)
        rating.level[level] = row_number(row, meter_level_names[level]);
    tracker_rate(tracker, &rating);
}

static void restore_reaction(struct tracker *tracker, const json_t *row)
{
    static const char *const priors[AFFECT_COUNT] = {"prior_arousal", "prior_valence"};
    static const char *const changes[AFFECT_COUNT] = {"change_arousal", "change_valence"};
    const struct reading_plan *plan = &tracker->clusters->plan;
    if (!row_text(row, "event") || row_integer(row, "valence_is_proxy") != plan->proxy)
        return;
    struct reaction reaction = {0};
    for (int d = 0; d < plan->dimension_count; d++) {
        reaction.prior[d] = row_number(row, priors[plan->source[d]]);
        reaction.change[d] = row_number(row, changes[plan->source[d]]);
    }
    tracker_remember(tracker, row_text(row, "event"), &reaction);
}

static void restore_each(struct affect_station *state, sqlite3 *database, const char *sql,
                         void (*restore)(struct tracker *tracker, const json_t *row))
{
    struct problem problem;
    long previous = state->station->session.previous;
    json_t *rows = database_query(database, sql, session_parameter(previous), &problem), *row;
    if (!rows)
        log_warning("%s: the player's scale and cluster start afresh: %s",
                    state->station->config->name, problem.text);
    size_t index;
    json_array_foreach (rows, index, row)
        restore(&state->tracker, row);
    json_decref(rows);
}

void records_restore(struct affect_station *state, sqlite3 *database)
{
    restore_each(state, database,
                 EARLIER_SESSIONS "SELECT level, min(lowest) AS lowest, max(highest) AS highest"
                                  " FROM affect_calibrations WHERE session IN earlier"
                                  " GROUP BY level",
                 restore_range);
    restore_each(state, database,
                 EARLIER_SESSIONS "SELECT * FROM affect_ratings WHERE session IN earlier"
                                  " ORDER BY session, end_time",
                 restore_rating);
    if (state->tracker.clusters)
        restore_each(state, database,
                     EARLIER_SESSIONS "SELECT * FROM affect_reactions WHERE session IN earlier"
                                      " ORDER BY session, time",
                     restore_reaction);
    tracker_place(&state->tracker);
}
