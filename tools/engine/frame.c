/* What a game calls each frame. Samples wait here until an update puts them in order of time. */
#include <math.h>
#include <string.h>

#include "tools/engine/handle.h"

#define TIME_MOST_S 1e12
#define VALUE_MOST 1e14
/* A waveform that is silent for longer is no longer waited for. */
#define WAVEFORM_AWAITED_S 3.0
/* By then the engine has called it a gap, and stopped stepping. */
#define READING_AWAITED_S 16.0
/* Intervals that arrive together get a row each, as they would in a recording. */
#define READINGS_APART_S 1e-3
#define EASING_S 0.25

_Static_assert((int)AFFECT_ENGINE_HR == CHANNEL_HR && CHANNEL_HR == CHANNEL_COUNT - 1 &&
                   (int)AFFECT_ENGINE_OFFLINE == CAMERA_OFFLINE,
               "the header's signals and states are the engine's");

static void give(struct affect_engine *engine, const struct sample *sample)
{
    if (recorder_add(&engine->recorder, sample, engine_latest(engine->core)->game) ||
        !sample_is_empty(sample))
        engine->row_time = sample->time;
    engine->reached_time = sample->time;
    engine_push(engine->core, sample, NULL, NULL);
}

static void give_until(struct affect_engine *engine, double time)
{
    size_t given = 0;
    while (given < engine->waiting_count && engine->waiting[given].time <= time)
        give(engine, &engine->waiting[given++]);
    engine->waiting_count -= given;
    if (given > 0)
        memmove(engine->waiting, engine->waiting + given,
                engine->waiting_count * sizeof *engine->waiting);
}

static struct sample *row_at(struct affect_engine *engine, double time)
{
    struct sample *end = engine->waiting + engine->waiting_count, *row = end;
    while (row > engine->waiting && row[-1].time >= time)
        row--;
    if (row == end || row->time != time) {
        memmove(row + 1, row, (size_t)(end - row) * sizeof *row);
        *row = sample_empty(time);
        engine->waiting_count++;
    }
    return row;
}

static int backwards(struct affect_engine *engine, int channel, double time, double latest)
{
    problem_set(&engine->problem, "%s at %.6f s is not later than %.6f s, which has been reached",
                channel_names[channel], time, latest);
    return AFFECT_ENGINE_BACKWARDS;
}

int affect_engine_push(struct affect_engine *engine, enum affect_engine_signal signal, double time,
                       double value)
{
    if (!engine)
        return AFFECT_ENGINE_INVALID;
    if ((unsigned)signal >= CHANNEL_COUNT)
        return problem_set(&engine->problem, "there is no signal %d", (int)signal);
    int channel = (int)signal;
    bool waveform = channel < WAVEFORM_COUNT;
    if (!(fabs(time) <= TIME_MOST_S && fabs(value) <= VALUE_MOST && (waveform || value > 0)))
        return problem_set(&engine->problem, "%g at %g s cannot be a sample of %s", value, time,
                           channel_names[channel]);
    struct stream *stream = &engine->streams[channel];
    if (time < stream->newest_time || (waveform && time == stream->newest_time))
        return backwards(engine, channel, time, stream->newest_time);
    if (waveform && time < engine->reached_time - WAVEFORM_AWAITED_S)
        return backwards(engine, channel, time, engine->reached_time);
    if (engine->waiting_count == WAITING_MOST)
        give_until(engine, engine->waiting[WAITING_MOST / 8].time);
    stream->newest_time = time;
    stream->pushed = true;
    /* A waveform that joins late misses what has been stepped, and is waited for from now on. */
    if (waveform && (time < engine->reached_time || time == engine->row_time))
        return AFFECT_ENGINE_OK;
    if (!waveform) {
        /* A beat's time is only when it was heard of, so a late one still counts. */
        double taken = fmax(stream->placed_time, engine->row_time);
        time = fmax(time, engine->reached_time);
        time = stream->placed_time = time > taken ? time : taken + READINGS_APART_S;
        engine->no_contact = false;
    }
    row_at(engine, time)->value[channel] = value;
    return AFFECT_ENGINE_OK;
}

int affect_engine_push_packet(struct affect_engine *engine, const void *packet, size_t size)
{
    if (!engine)
        return AFFECT_ENGINE_INVALID;
    struct heart_rate_reading reading;
    if (!packet || !heart_rate_decode(&engine->decoder, packet, size, engine->clock, &reading))
        return problem_set(&engine->problem, "these bytes are no Heart Rate Measurement");
    engine->no_contact = isnan(reading.bpm) && reading.interval_count == 0;
    if (engine->no_contact)
        heart_rate_interrupt(&engine->decoder);
    int result = AFFECT_ENGINE_OK;
    if (reading.bpm > 0)
        result = affect_engine_push(engine, AFFECT_ENGINE_HR, engine->clock, reading.bpm);
    for (size_t i = 0; i < reading.interval_count && result == AFFECT_ENGINE_OK; i++)
        if (reading.interval_ms[i] > 0)
            result =
                affect_engine_push(engine, AFFECT_ENGINE_RR, engine->clock, reading.interval_ms[i]);
    return result;
}

int affect_engine_input(struct affect_engine *engine, const char *name, double value)
{
    if (!engine)
        return AFFECT_ENGINE_INVALID;
    if (!name || isnan(value))
        return problem_set(&engine->problem, "an input needs a name and a number");
    const struct update *latest = engine_latest(engine->core);
    bool changed = game_inputs_value(latest->game, name) != value;
    if (game_inputs_set(engine_game_inputs(engine->core), name, value,
                        latest->body ? latest->time : NAN, &engine->problem))
        return AFFECT_ENGINE_INVALID;
    if (changed)
        engine_refresh(engine->core);
    return AFFECT_ENGINE_OK;
}

static bool is_live(const struct affect_engine *engine, int channel)
{
    double silent_s = engine->streams[channel].silent_s;
    return channel < WAVEFORM_COUNT ? silent_s <= WAVEFORM_AWAITED_S
                                    : silent_s <= READING_AWAITED_S && !engine->no_contact;
}

/* Waveforms come late and in batches, so the slowest sets the pace. Beats are too far apart for
 * that, and between them the game's frames do. */
static void step(struct affect_engine *engine)
{
    double until = INFINITY;
    for (int channel = 0; channel < WAVEFORM_COUNT; channel++)
        if (is_live(engine, channel))
            until = fmin(until, engine->streams[channel].newest_time);
    give_until(engine, fmin(until, engine->clock));
    bool has_readings = isfinite(engine->streams[CHANNEL_RR].placed_time) ||
                        isfinite(engine->streams[CHANNEL_HR].placed_time);
    if (until == INFINITY && has_readings && engine->clock > engine->reached_time) {
        struct sample tick = sample_empty(engine->clock);
        give(engine, &tick);
    }
}

int affect_engine_update(struct affect_engine *engine, double seconds)
{
    if (!engine)
        return AFFECT_ENGINE_INVALID;
    if (!(seconds >= 0 && engine->clock + seconds <= TIME_MOST_S)) {
        problem_set(&engine->problem, "a frame cannot last %g s", seconds);
        return seconds < 0 ? AFFECT_ENGINE_BACKWARDS : AFFECT_ENGINE_INVALID;
    }
    engine->clock += seconds;
    for (struct stream *each = engine->streams; each < engine->streams + CHANNEL_COUNT; each++) {
        engine->clock = fmax(engine->clock, each->newest_time);
        each->silent_s = each->pushed ? 0 : each->silent_s + seconds;
        each->pushed = false;
    }
    step(engine);

    const struct camera *camera = &engine_latest(engine->core)->camera;
    double kept = exp(-seconds / EASING_S);
    for (size_t i = 0; i < camera->count; i++)
        engine->eased[i] = camera->value[i] + kept * (engine->eased[i] - camera->value[i]);
    if (!engine->recorder.lost)
        return AFFECT_ENGINE_OK;
    engine->recorder.lost = false;
    problem_set(&engine->problem, "the recording has lost a row: no memory is left for it");
    return AFFECT_ENGINE_NO_MEMORY;
}

double affect_engine_time(const struct affect_engine *engine)
{
    return engine ? engine->clock : NAN;
}

static int find_control(struct affect_engine *engine, const char *name)
{
    if (!engine)
        return -1;
    const struct camera *camera = &engine_latest(engine->core)->camera;
    return name_choose("control", name ? name : "", camera->names, camera->count, &engine->problem);
}

double affect_engine_control(struct affect_engine *engine, const char *name)
{
    int index = find_control(engine, name);
    return index < 0 ? NAN : engine_latest(engine->core)->camera.value[index];
}

double affect_engine_eased(struct affect_engine *engine, const char *name)
{
    int index = find_control(engine, name);
    return index < 0 ? NAN : engine->eased[index];
}

/* NULL while no signal is arriving, since the engine's numbers are then stale. */
static const struct update *live_update(const struct affect_engine *engine)
{
    for (int channel = 0; engine && channel < CHANNEL_COUNT; channel++)
        if (is_live(engine, channel))
            return engine_latest(engine->core);
    return NULL;
}

static const struct estimate *live_estimate(const struct affect_engine *engine, const char *state)
{
    static const struct estimate none = {.value = NAN, .body_part = NAN};
    const struct update *update = live_update(engine);
    const struct estimate *estimate = update && state ? update_estimate(update, state) : NULL;
    return estimate ? estimate : &none;
}

double affect_engine_estimate(const struct affect_engine *engine, const char *state)
{
    return live_estimate(engine, state)->value;
}

double affect_engine_tension(const struct affect_engine *engine)
{
    return live_estimate(engine, TENSION_STATE)->value;
}

double affect_engine_body_tension(const struct affect_engine *engine)
{
    return logistic(live_estimate(engine, TENSION_STATE)->body_part);
}

double affect_engine_heart_rate(const struct affect_engine *engine)
{
    const struct update *update = live_update(engine);
    return update && update->body ? update->body->heart_rate_bpm : NAN;
}

enum affect_engine_state affect_engine_state(const struct affect_engine *engine)
{
    const struct update *update = live_update(engine);
    return update ? (enum affect_engine_state)update->state : AFFECT_ENGINE_OFFLINE;
}

const char *affect_engine_reason(const struct affect_engine *engine)
{
    const struct update *update = live_update(engine);
    if (update)
        return update->reason ? update->reason : "";
    return engine && engine->no_contact ? HEART_RATE_NO_CONTACT : "no signal is arriving";
}

int affect_engine_record(struct affect_engine *engine, bool record)
{
    if (!engine)
        return AFFECT_ENGINE_INVALID;
    engine->recorder.on = false;
    if (!record || recorder_start(&engine->recorder, engine_setup(engine->core),
                                  engine_latest(engine->core)->game))
        return AFFECT_ENGINE_OK;
    problem_set(&engine->problem, OUT_OF_MEMORY);
    return AFFECT_ENGINE_NO_MEMORY;
}

const char *affect_engine_take_recording(struct affect_engine *engine)
{
    if (!engine || engine->recorder.size == 0)
        return "";
    engine->recorder.size = 0;
    return engine->recorder.text;
}
