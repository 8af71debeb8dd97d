#include "model/features/body.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "model/features/history.h"
#include "model/signal/grid.h"
#include "model/signal/heart.h"
#include "model/signal/skin.h"

#define HEART_RATE_COVERED_S 1.5 /* by sound intervals, or the period has no value */
#define YOUNG_S 20               /* four heart rates, which every statistic of them needs */
#define PROVISIONAL_GOOD_S 15    /* leaves 15 s of the first 30 for a fault to clear */
#define PROVISIONAL_WITHIN_S 60
#define REST_GOOD_SHARE 0.6

/* What the watchers judge; the first channels, in their order. */
#define WATCHED_COUNT 2

struct body {
    struct grid grid;
    struct heart heart;
    struct skin skin;
    struct history history;
    int64_t index;
    double time;
    bool ever_good[WATCHED_COUNT];
    double intervals, interval_sum_s, heart_rate_bpm;
    bool has_baseline, baseline_unannounced;
    struct baseline baseline;
    body_listener *listener;
    void *context;
};

struct body *body_create(void)
{
    struct body *body = allocate(1, sizeof *body);
    body->heart_rate_bpm = NAN;
    heart_start(&body->heart);
    skin_start(&body->skin);
    history_keep(&body->history, WINDOW_DEFAULT_S);
    return body;
}

void body_destroy(struct body *body)
{
    if (body)
        history_release(&body->history);
    free(body);
}

void body_keep(struct body *body, double window_s)
{
    history_keep(&body->history, fmin(window_s, WINDOW_LONGEST_S));
}

static bool has_channel(const struct body *body, enum channel channel)
{
    return body->grid.channel[channel].seen;
}

static struct trace *trace_of(struct body *body, enum channel channel)
{
    return channel == CHANNEL_BVP ? &body->history.bvp : &body->history.sc;
}

static void record(struct body *body, enum channel channel, const struct sample *sample,
                   int64_t index, struct verdict *verdict)
{
    struct trace *trace = trace_of(body, channel);
    if (!has_channel(body, channel))
        *verdict = (struct verdict){SIGNAL_ABSENT, .score = NAN};
    trace_spoil(trace, (size_t)verdict->spoiled);
    trace_add(trace, index, sample->value[channel], signal_is_faulty(verdict->state));
    body->ever_good[channel] |= verdict->state == SIGNAL_GOOD;
}

static void watch(struct body *body, int64_t index, struct body_update *update, struct beat *beat)
{
    const struct sample *sample = &update->sample;
    struct verdict bvp;
    update->beat_count =
        heart_step(&body->heart, index, sample->time, sample->value[CHANNEL_BVP], &bvp, beat);
    /* Noise is all that an empty sensor gives, but only the skin can tell that it is empty. */
    if (bvp.state == SIGNAL_NOISY && !body->ever_good[CHANNEL_BVP] &&
        sample->value[CHANNEL_SC] < SKIN_BARE_US)
        bvp.state = SIGNAL_NO_CONTACT;
    bool no_finger = bvp.state == SIGNAL_NO_CONTACT || bvp.state == SIGNAL_FLAT;
    struct verdict sc = skin_step(&body->skin, index, sample->value[CHANNEL_SC], no_finger);
    if (bvp.spoiled > 0) {
        history_retract_beats(&body->history, bvp.spoiled, sample->time);
        body->intervals = body->interval_sum_s = 0;
    }
    record(body, CHANNEL_BVP, sample, index, &bvp);
    record(body, CHANNEL_SC, sample, index, &sc);
    update->quality =
        (struct quality){bvp.state,     sc.state,      fmax(fmin(bvp.score, sc.score), 0),
                         SIGNAL_ABSENT, SIGNAL_ABSENT, bvp.state};
    if (sc.shifted && body->has_baseline && body->baseline.provisional) {
        baseline_forget(&body->baseline, CHANNEL_SC);
        update->new_baseline = true;
    }
}

static void add_beat(struct body *body, const struct beat *beat)
{
    if (beat->doubtful)
        return;
    history_add_beat(&body->history, beat);
    if (!isnan(beat->interval_s)) {
        body->intervals++;
        body->interval_sum_s += beat->interval_s;
    }
}

static void close_heart_rate(struct body *body, int64_t index, enum signal_state state)
{
    bool sound = index % HEART_RATE_SAMPLES == 0 && index - body->index < HEART_RATE_SAMPLES &&
                 body->interval_sum_s >= HEART_RATE_COVERED_S;
    /* While it settles the pulse may yet prove to be noise. */
    sound &= state != SIGNAL_SETTLING || body->heart.trust >= HEART_TRUST_LOST;
    body->heart_rate_bpm = sound ? 60 * body->intervals / body->interval_sum_s : NAN;
    trace_add(&body->history.hr, index / HEART_RATE_SAMPLES, body->heart_rate_bpm, false);
    body->intervals = body->interval_sum_s = 0;
}

/* Takes the provisional baseline, or adds a channel that the baseline lacks. */
static bool complete_baseline(struct body *body, enum channel channel)
{
    if (body->has_baseline && baseline_covers(&body->baseline, channel))
        return false;
    size_t span = trace_span_of_good(trace_of(body, channel), SAMPLES(PROVISIONAL_GOOD_S));
    if (span > SAMPLES(PROVISIONAL_WITHIN_S) || body->index < SAMPLES(YOUNG_S))
        return false;
    span = span > SAMPLES(YOUNG_S) ? span : SAMPLES(YOUNG_S);
    struct baseline fresh = {body->time - (double)span / GRID_RATE_HZ, body->time, true};
    body_features(body, (double)span / GRID_RATE_HZ, &fresh.features);
    if (!baseline_covers(&fresh, channel))
        return false;
    enum channel other = channel == CHANNEL_BVP ? CHANNEL_SC : CHANNEL_BVP;
    if (body->has_baseline && baseline_covers(&body->baseline, other))
        baseline_adopt(&fresh, other, &body->baseline);
    else if (has_channel(body, other))
        baseline_forget(&fresh, other);
    body_set_baseline(body, &fresh);
    return true;
}

static void on_grid(void *context, int64_t index, const struct sample *sample)
{
    struct body *body = context;
    struct beat beat;
    struct body_update update = {.sample = *sample, .beats = &beat};
    watch(body, index, &update, &beat);
    if (update.beat_count > 0)
        add_beat(body, &beat);
    if (index / HEART_RATE_SAMPLES != body->index / HEART_RATE_SAMPLES)
        close_heart_rate(body, index, update.quality.bvp);
    update.new_second = index / GRID_RATE_HZ != body->index / GRID_RATE_HZ;
    body->index = index;
    body->time = sample->time;
    if (update.new_second && update.quality.bvp == SIGNAL_GOOD)
        update.new_baseline |= complete_baseline(body, CHANNEL_BVP);
    if (update.new_second && update.quality.sc == SIGNAL_GOOD)
        update.new_baseline |= complete_baseline(body, CHANNEL_SC);
    update.new_baseline |= body->baseline_unannounced;
    body->baseline_unannounced = false;
    update.heart_rate_bpm = signal_is_faulty(update.quality.bvp) ? NAN : body->heart_rate_bpm;
    update.input_rate_hz = grid_input_rate_hz(&body->grid);
    body->listener(body->context, &update);
}

void body_push(struct body *body, const struct sample *sample, body_listener *listener,
               void *context)
{
    body->listener = listener;
    body->context = context;
    grid_push(&body->grid, sample, on_grid, body);
}

static int64_t samples_of(const struct body *body, double window_s)
{
    return (int64_t)fmin(ceil(fmax(window_s, 0) * GRID_RATE_HZ), (double)body->index);
}

void body_features(struct body *body, double window_s, struct feature_set *features)
{
    int64_t samples = samples_of(body, window_s);
    struct window window = history_window(&body->history, samples, body->time);
    window.has_bvp = has_channel(body, CHANNEL_BVP);
    window.has_sc = has_channel(body, CHANNEL_SC);
    window.young = body->index < SAMPLES(YOUNG_S);
    *features = (struct feature_set){body->time, window_s, (double)samples / GRID_RATE_HZ};
    window_describe(&window, features);
}

const struct baseline *body_baseline(const struct body *body)
{
    return body->has_baseline ? &body->baseline : NULL;
}

int body_rest(struct body *body, double length_s, struct problem *problem)
{
    static const char *const names[WATCHED_COUNT] = {"pulse", "skin conductance"};
    if (!(length_s >= WINDOW_SHORTEST_S))
        return problem_set(problem, "a rest period lasts at least %g s", WINDOW_SHORTEST_S);
    if (!body->ever_good[CHANNEL_BVP] && !body->ever_good[CHANNEL_SC])
        return problem_set(problem, "there has been no good signal to take a baseline from");
    length_s = fmin(length_s, (double)body->history.bvp.kept / GRID_RATE_HZ);
    size_t samples = (size_t)ceil(length_s * GRID_RATE_HZ);
    for (int c = 0; c < WATCHED_COUNT; c++) {
        double share = (double)trace_good_among(trace_of(body, c), samples) / (double)samples;
        if (body->ever_good[c] && share < REST_GOOD_SHARE)
            return problem_set(
                problem, "the %s was good for only %.0f%% of the rest period, and %.0f%% is needed",
                names[c], floor(100 * share), 100 * REST_GOOD_SHARE);
    }
    struct baseline baseline = {.end_time = body->time};
    body_features(body, length_s, &baseline.features);
    baseline.start_time = body->time - baseline.features.filled_s;
    body_set_baseline(body, &baseline);
    return 0;
}

void body_set_baseline(struct body *body, const struct baseline *baseline)
{
    body->has_baseline = body->baseline_unannounced = true;
    body->baseline = *baseline;
}
