#include "daemon/lib/store/rows.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/lib/os/places.h"
#include "daemon/lib/store/database.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"

#define CAMERA_RATE_HZ 4
/* They are for looking over a session; a replay gives them at any moment. */
#define OTHER_FEATURES_EVERY_S 30
#define TEN_MORE ",?,?,?,?,?,?,?,?,?,?"

/* The table's feature columns are in the order of feature_names. */
static const char insert_features[] =
    "INSERT INTO features VALUES (?,?" TEN_MORE TEN_MORE TEN_MORE TEN_MORE TEN_MORE TEN_MORE ")";
_Static_assert(5 + PAPER_FEATURE_COUNT == 62, "one parameter per column of features");

/* The controls that have columns in `camera` and `shown_camera`. */
static const char *const camera_columns[] = {"distance", "height", "coherence"};

static void put_json(struct batch *batch, const json_t *value)
{
    char *text = value ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    batch_text(batch, text);
    free(text);
}

/* Sessions and trials count from 1, so 0 is none. */
static void put_reference(struct batch *batch, int64_t number)
{
    if (number > 0)
        batch_integer(batch, number);
    else
        batch_text(batch, NULL);
}

/* Begins a statement whose first two parameters are the session and a time. */
static struct batch *begin(struct session_rows *rows, const char *sql, double time)
{
    batch_begin(rows->batch, sql);
    batch_integer(rows->batch, rows->session);
    batch_number(rows->batch, time);
    return rows->batch;
}

static struct batch *begin_series(struct session_rows *rows, const char *sql, double time)
{
    batch_begin_series(rows->batch, sql, rows->session, time);
    return rows->batch;
}

int64_t rows_next_session(sqlite3 *database, struct problem *problem)
{
    json_t *found = database_query(
        database, "SELECT coalesce(max(seq), 0) + 1 AS next FROM sqlite_sequence WHERE name = ?",
        json_pack("[s]", "sessions"), problem);
    json_int_t next = -1;
    json_unpack(found, "[{s:I}]", "next", &next);
    json_decref(found);
    return next;
}

struct session_rows rows_begin_session(struct batch *batch, int64_t session,
                                       const struct session_facts *facts)
{
    struct session_rows rows = {batch, session, .last_sample_time = NAN, .camera_state = -1};
    database_new_uuid(rows.uuid);
    database_format_utc(facts->started, rows.started_utc);
    begin(&rows,
          "INSERT INTO sessions (session, clock_origin, uuid, started_utc, software, station,"
          " participant, notes, driver, config, boot_id, device, previous_session, simulated,"
          " status) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?,'open')",
          facts->clock_origin);
    const char *texts[] = {rows.uuid,      rows.started_utc,   affectd_version,
                           facts->station, facts->participant, facts->notes,
                           facts->driver,  facts->config,      facts->boot_id};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        batch_text(batch, texts[i]);
    put_json(batch, facts->device);
    put_reference(batch, facts->previous);
    batch_integer(batch, facts->simulated);
    batch_begin(batch, "INSERT INTO engine_revisions VALUES (?,?)");
    batch_integer(batch, session);
    batch_integer(batch, ENGINE_REVISION);
    return rows;
}

void rows_end_session(struct session_rows *rows, double duration, const char *status,
                      const char *ended_by)
{
    /* If the last sample only advanced time, a row with no values takes a replay as far. */
    if (rows->last_sample_unstored)
        begin(rows, "INSERT OR IGNORE INTO heart_samples (session, time, number) VALUES (?,?,0)",
              rows->last_sample_time);
    struct batch *batch = begin(
        rows, "UPDATE sessions SET duration = ?2, status = ?3, ended_by = ?4 WHERE session = ?1",
        duration);
    batch_text(batch, status);
    batch_text(batch, ended_by);
}

static bool any_finite(const double *values, size_t count)
{
    for (size_t i = 0; values && i < count; i++)
        if (isfinite(values[i]))
            return true;
    return false;
}

void rows_add_sample(struct session_rows *rows, const struct sample *sample, double arrival,
                     const double raw[CHANNEL_COUNT])
{
    rows->sample_number = sample->time == rows->last_sample_time ? rows->sample_number + 1 : 0;
    rows->last_sample_time = sample->time;
    rows->last_sample_unstored = sample_is_empty(sample) && !any_finite(raw, WAVEFORM_COUNT);
    if (any_finite(sample->value, WAVEFORM_COUNT) || any_finite(raw, WAVEFORM_COUNT)) {
        struct batch *batch =
            begin_series(rows, "INSERT INTO samples VALUES (?,?,?,?,?,?,?,?,?,?,?)", sample->time);
        batch_numbers(batch, sample->value, WAVEFORM_COUNT);
        batch_number(batch, arrival);
        if (raw)
            batch_numbers(batch, raw, WAVEFORM_COUNT);
    }
    double heart[] = {sample->value[CHANNEL_RR], sample->value[CHANNEL_HR]};
    if (any_finite(heart, COUNT_OF(heart))) {
        struct batch *batch =
            begin_series(rows, "INSERT INTO heart_samples VALUES (?,?,?,?,?,?)", sample->time);
        batch_integer(batch, rows->sample_number);
        batch_numbers(batch, heart, COUNT_OF(heart));
        batch_number(batch, arrival);
    }
}

void rows_add_gap(struct session_rows *rows, double start, double end, long lost,
                  const char *reason)
{
    struct batch *batch = begin(rows, "INSERT INTO gaps VALUES (?,?,?,?,?)", start);
    batch_number(batch, end);
    batch_number(batch, lost < 0 ? NAN : (double)lost);
    batch_text(batch, reason);
}

/* A statement whose parameters are the session, a time, a name and a value. */
static void add_named(struct session_rows *rows, const char *sql, double time, const char *name,
                      double value)
{
    if (!isfinite(value))
        return;
    batch_text(begin_series(rows, sql, time), name);
    batch_number(rows->batch, value);
}

static void add_features(struct session_rows *rows, double time, const struct feature_set *features)
{
    struct batch *batch = begin_series(rows, insert_features, time);
    batch_numbers(batch, (double[]){features->window_s, features->filled_s}, 2);
    batch_number(batch, features->good_share);
    batch_numbers(batch, features->value, PAPER_FEATURE_COUNT);
    if (fmod(floor(time), OTHER_FEATURES_EVERY_S) != 0)
        return;
    for (int i = PAPER_FEATURE_COUNT; i < FEATURE_COUNT; i++)
        add_named(rows, "INSERT OR REPLACE INTO other_features VALUES (?,?,?,?)", time,
                  feature_names[i], features->value[i]);
}

static void add_second(struct session_rows *rows, const struct update *update)
{
    const struct quality *quality = &update->body->quality;
    struct batch *batch =
        begin_series(rows, "INSERT INTO quality VALUES (?,?,?,?,?,?)", update->time);
    batch_number(batch, quality->score);
    batch_text(batch, signal_state_name(quality->bvp));
    batch_text(batch, signal_state_name(quality->sc));
    batch_number(batch, update->body->heart_rate_bpm);
    if (quality->rr != SIGNAL_ABSENT || quality->hr != SIGNAL_ABSENT) {
        begin_series(rows, "INSERT INTO heart_quality VALUES (?,?,?,?)", update->time);
        batch_text(batch, signal_state_name(quality->rr));
        batch_text(batch, signal_state_name(quality->hr));
    }
    if (update->features)
        add_features(rows, update->time, update->features);

    for (size_t i = 0; i < update->estimate_count; i++) {
        const struct estimate *estimate = &update->estimates[i];
        begin_series(rows, "INSERT INTO estimates VALUES (?,?,?,?,?,?,?)", update->time);
        batch_text(batch, estimate->state);
        batch_number(batch, estimate->value);
        batch_numbers(batch, (double[]){estimate->body_part, estimate->camera_part}, 2);
        batch_number(batch, estimate->target);
    }
}

/* Ends a statement with the camera's columns, and gives each other control a row by `other_sql`. */
static void put_controls(struct session_rows *rows, const char *other_sql, double time,
                         const struct camera *camera, const double *values)
{
    const char *const *names = camera->names;
    for (size_t i = 0; i < COUNT_OF(camera_columns); i++) {
        int index = name_find(camera_columns[i], names, camera->count);
        batch_number(rows->batch, index < 0 ? NAN : values[index]);
    }
    for (size_t i = 0; i < camera->count; i++)
        if (name_find(names[i], camera_columns, COUNT_OF(camera_columns)) < 0)
            add_named(rows, other_sql, time, names[i], values[i]);
}

static void add_camera(struct session_rows *rows, const struct update *update)
{
    const struct camera *camera = &update->camera;
    struct batch *batch =
        begin_series(rows, "INSERT INTO camera VALUES (?,?,?,?,?,?,?)", update->time);
    batch_text(batch, camera_state_names[update->state]);
    batch_text(batch, update->reason);
    put_controls(rows, "INSERT INTO other_controls VALUES (?,?,?,?)", update->time, camera,
                 camera->value);
    rows->camera_state = update->state;
    rows->camera_due_time = (floor(update->time * CAMERA_RATE_HZ) + 1) / CAMERA_RATE_HZ;
}

static void add_probes(struct session_rows *rows, double time, const struct prober *prober)
{
    for (size_t i = 0; i < prober->controls.count; i++) {
        const struct control *control = &prober->controls.items[i];
        const struct learned_control *item = &prober->items[i];
        if (item->drawn == 0)
            continue;
        struct batch *batch = begin(rows, "INSERT INTO probes VALUES (?,?,?,?,?,?,?,?)", time);
        batch_text(batch, control->name);
        const double numbers[] = {item->drawn, control->range.low, control->range.high,
                                  item->belief.effect, item->belief.sd};
        batch_numbers(batch, numbers, COUNT_OF(numbers));
    }
}

void rows_add_baseline(struct session_rows *rows, double time, const struct baseline *baseline)
{
    struct batch *batch = begin(rows, "INSERT INTO baselines VALUES (?,?,?,?,?,?,?)", time);
    batch_numbers(batch, (double[]){baseline->start_time, baseline->end_time}, 2);
    batch_integer(batch, baseline->provisional);
    batch_number(batch, baseline->features.good_share);
    json_t *value = baseline_to_json(baseline);
    put_json(batch, value);
    json_decref(value);
}

void rows_add_update(struct session_rows *rows, const struct update *update,
                     const struct body *body)
{
    for (size_t i = 0; i < update->body->beat_count; i++) {
        const struct beat *beat = &update->body->beats[i];
        if (beat->doubtful)
            continue;
        struct batch *batch = begin_series(rows, "INSERT INTO beats VALUES (?,?,?,?)", beat->time);
        batch_numbers(batch, (double[]){beat->interval_s, beat->amplitude}, 2);
    }
    if (update->body->new_second)
        add_second(rows, update);
    if (update->time >= rows->camera_due_time || (int)update->state != rows->camera_state)
        add_camera(rows, update);
    if (update->prober->drew)
        add_probes(rows, update->time, update->prober);
    if (update->body->new_baseline && body_baseline(body))
        rows_add_baseline(rows, update->time, body_baseline(body));
}

void rows_add_change(struct session_rows *rows, double time, const char *kind, const json_t *value,
                     const char *origin)
{
    struct batch *batch = begin(rows,
                                "INSERT INTO changes (session, time, number, after_time, kind,"
                                " value, origin) VALUES (?,?,?,?,?,?,?)",
                                time);
    batch_integer(batch, ++rows->change_count);
    batch_number(batch, rows->last_sample_time);
    batch_text(batch, kind);
    put_json(batch, value ? value : json_null());
    batch_text(batch, origin);
}

void rows_add_event(struct session_rows *rows, double time, const char *name, double value,
                    const json_t *data, const char *origin)
{
    struct batch *batch = begin(rows, "INSERT INTO events VALUES (?,?,?,?,?,?)", time);
    batch_text(batch, name);
    batch_number(batch, value);
    put_json(batch, data);
    batch_text(batch, origin);
}

void rows_add_shown(struct session_rows *rows, double time, const struct camera *camera,
                    const double *values)
{
    begin_series(rows, "INSERT OR REPLACE INTO shown_camera VALUES (?,?,?,?,?)", time);
    put_controls(rows, "INSERT OR REPLACE INTO other_shown_controls VALUES (?,?,?,?)", time, camera,
                 values);
}

void rows_start_trial(struct session_rows *rows, int64_t trial, double time, const char *name,
                      const char *condition, const json_t *data)
{
    struct batch *batch = begin(rows,
                                "INSERT INTO trials (session, start_time, trial, name, condition,"
                                " data, status) VALUES (?,?,?,?,?,?,'open')",
                                time);
    batch_integer(batch, trial);
    batch_text(batch, name);
    batch_text(batch, condition);
    put_json(batch, data);
}

void rows_end_trial(struct session_rows *rows, int64_t trial, double time,
                    const char *spoiled_because, const json_t *data)
{
    struct batch *batch = begin(rows,
                                "UPDATE trials SET end_time = max(?2, start_time), reason = ?4,"
                                " status = iif(?4 IS NULL, 'complete', 'spoiled'),"
                                " data = coalesce(json_patch(data, ?5), data, ?5)"
                                " WHERE session = ?1 AND trial = ?3",
                                time);
    batch_integer(batch, trial);
    batch_text(batch, spoiled_because);
    put_json(batch, data);
}

void rows_add_answer(struct session_rows *rows, double time, const struct answer_row *answer)
{
    struct batch *batch = begin(rows, "INSERT INTO answers VALUES (?,?,?,?,?,?,?,?,?)", time);
    batch_text(batch, answer->question);
    batch_text(batch, answer->choice);
    batch_number(batch, answer->rating);
    put_reference(batch, answer->first_session);
    put_reference(batch, answer->first_trial);
    put_reference(batch, answer->second_session);
    put_reference(batch, answer->second_trial);
}

int rows_flush(sqlite3 *database, struct batch *batch, struct problem *problem)
{
    struct batch_runner *runner = batch_runner_create(database);
    size_t offset = 0;
    int result = batch_run(runner, batch, &offset) == SQLITE_OK
                     ? 0
                     : problem_set(problem, "%s", sqlite3_errmsg(database));
    batch_runner_destroy(runner);
    batch->size = 0;
    return result;
}
