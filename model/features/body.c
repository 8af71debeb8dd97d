#include "model/features/body.h"

#include <math.h>
#include <stdlib.h>

#include "model/features/history.h"
#include "model/features/tension.h"
#include "model/signal/grid.h"
#include "model/signal/heart.h"
#include "model/signal/intervals.h"
#include "model/signal/rate.h"
#include "model/signal/skin.h"

#define HEART_RATE_COVERED_S 1.5 /* by sound intervals, or the period has no value */
#define YOUNG_S 20               /* four heart rates, which every statistic of them needs */
#define PROVISIONAL_GOOD_S 15    /* leaves 15 s of the first 30 for a fault to clear */
#define PROVISIONAL_WITHIN_S 60
#define REST_GOOD_SHARE 0.6
#define VARIABILITY_LEAST_HZ 15 /* a slower pulse's beats are timed too coarsely */
#define SAME_BEAT_S 0.25
#define BEAT_STANDS SAMPLES(5)

/* What one of the heart's streams says at this grid sample, and in this heart rate period. */
struct heart_news {
    struct verdict verdict;
    struct beat beats[INTERVALS_BEATS_MOST];
    size_t beat_count;
    double period_beats, period_s;
    double rate_bpm;   /* of the last period */
    double newest_bpm; /* of the last sound beat or reading */
    int64_t newest_at;
};

struct body {
    struct grid grid;
    struct heart pulse;
    struct intervals intervals;
    struct rate rate;
    struct heart_news heart[HEART_STREAM_COUNT];
    enum heart_stream beats_from; /* whose beats were last announced */
    double beat_time;
    struct skin skin;
    struct response_finder finder;
    struct skin_response response;
    struct tension tension;
    struct tension_reading reading;
    struct history history;
    int64_t index;
    double time;
    bool pulse_was_good, heart_was_good, skin_was_good;
    bool has_baseline, baseline_unannounced;
    struct baseline baseline;
    body_listener *listener;
    void *context;
};

struct body *body_create(void)
{
    struct body *body = calloc(1, sizeof *body);
    if (!body || !body_keep(body, WINDOW_DEFAULT_S)) {
        body_destroy(body);
        return NULL;
    }
    for (int i = 0; i < HEART_STREAM_COUNT; i++)
        body->heart[i].rate_bpm = body->heart[i].newest_bpm = NAN;
    body->beat_time = -INFINITY;
    heart_start(&body->pulse);
    skin_start(&body->skin);
    return body;
}

void body_destroy(struct body *body)
{
    if (body)
        history_release(&body->history);
    free(body);
}

bool body_keep(struct body *body, double window_s)
{
    return history_keep(&body->history, fmin(window_s, WINDOW_LONGEST_S));
}

static void record(struct trace *trace, int64_t index, double value, const struct verdict *verdict)
{
    if (verdict->state == SIGNAL_ABSENT)
        return;
    trace_spoil(trace, (size_t)verdict->spoiled);
    trace_add(trace, index, value, signal_is_faulty(verdict->state));
}

static void watch_pulse(struct body *body, int64_t index, const struct sample *sample)
{
    struct heart_news *news = &body->heart[HEART_PULSE];
    struct verdict *verdict = &news->verdict;
    news->beat_count = heart_step(&body->pulse, index, sample->time, sample->value[CHANNEL_BVP],
                                  verdict, news->beats);
    if (!body->grid.channel[CHANNEL_BVP].seen)
        verdict->state = SIGNAL_ABSENT;
    /* Noise is all that an empty sensor gives, but only the skin can tell that it is empty. */
    if (verdict->state == SIGNAL_NOISY && !body->pulse_was_good &&
        sample->value[CHANNEL_SC] < SKIN_BARE_US)
        verdict->state = SIGNAL_NO_CONTACT;
    body->pulse_was_good |= verdict->state == SIGNAL_GOOD;
    if (verdict->spoiled > 0) {
        history_retract_beats(&body->history.heart[HEART_PULSE], verdict->spoiled, sample->time);
        news->period_beats = news->period_s = 0;
    }
}

static void watch_readings(struct body *body, int64_t index, const struct sample *sample)
{
    struct heart_news *rr = &body->heart[HEART_RR], *hr = &body->heart[HEART_HR];
    rr->beat_count = intervals_step(&body->intervals, index, body->grid.rr.given_time,
                                    sample->value[CHANNEL_RR], &rr->verdict, rr->beats);
    hr->verdict = rate_step(&body->rate, index, sample->value[CHANNEL_HR]);
    /* Each reading counts as one minute of beats, so that they are averaged. */
    if (hr->verdict.state == SIGNAL_GOOD && !isnan(sample->value[CHANNEL_HR])) {
        hr->period_beats += sample->value[CHANNEL_HR];
        hr->period_s += 60;
    }
    hr->newest_bpm = body->rate.bpm;
    hr->newest_at = index;
}

static void add_beats(struct heart_news *news, struct heart_history *history, int64_t index)
{
    for (const struct beat *beat = news->beats; beat < news->beats + news->beat_count; beat++) {
        if (!beat->doubtful)
            event_list_add(&history->beats, beat);
        if (!beat->doubtful && !isnan(beat->interval_s)) {
            news->period_beats++;
            news->period_s += beat->interval_s;
            news->newest_bpm = 60 / beat->interval_s;
            news->newest_at = index;
        }
    }
}

static void close_heart_rate(struct body *body, enum heart_stream stream, int64_t index)
{
    struct heart_news *news = &body->heart[stream];
    bool sound = index % HEART_RATE_SAMPLES == 0 && index - body->index < HEART_RATE_SAMPLES &&
                 news->period_s >= HEART_RATE_COVERED_S;
    /* While it settles the pulse may yet prove to be noise. */
    if (stream == HEART_PULSE && news->verdict.state == SIGNAL_SETTLING)
        sound &= body->pulse.trust >= HEART_TRUST_LOST;
    news->rate_bpm = sound ? 60 * news->period_beats / news->period_s : NAN;
    /* A slow watch's last reading stands until its next. */
    if (stream == HEART_HR && !sound && news->verdict.state == SIGNAL_GOOD)
        news->rate_bpm = body->rate.bpm;
    trace_add(&body->history.heart[stream].rates, index / HEART_RATE_SAMPLES, news->rate_bpm,
              false);
    news->period_beats = news->period_s = 0;
}

/* Of one stream at a time, and never the same beat from two. */
static void announce_beats(struct body *body, struct body_update *update)
{
    enum signal_state rr = body->heart[HEART_RR].verdict.state;
    bool by_rr = rr != SIGNAL_ABSENT && !signal_is_better(update->quality.bvp, rr);
    enum heart_stream stream = by_rr ? HEART_RR : HEART_PULSE;
    update->beats = body->heart[stream].beats;
    update->beat_count = body->heart[stream].beat_count;
    while (stream != body->beats_from && update->beat_count > 0 &&
           update->beats->time < body->beat_time + SAME_BEAT_S) {
        update->beats++;
        update->beat_count--;
    }
    if (update->beat_count > 0) {
        body->beats_from = stream;
        body->beat_time = update->beats[update->beat_count - 1].time;
    }
}

/* Returns the score of the best stream; NaN without any. */
static double watch_heart(struct body *body, int64_t index, struct body_update *update)
{
    struct quality *quality = &update->quality;
    watch_pulse(body, index, &update->sample);
    watch_readings(body, index, &update->sample);
    quality->bvp = body->heart[HEART_PULSE].verdict.state;
    quality->rr = body->heart[HEART_RR].verdict.state;
    quality->hr = body->heart[HEART_HR].verdict.state;
    quality->heart = SIGNAL_ABSENT;
    quality->inverted = body->pulse.polarity.inverted;
    update->heart_rate_bpm = NAN;
    double score = NAN;
    for (int i = 0; i < HEART_STREAM_COUNT; i++) {
        struct heart_news *news = &body->heart[i];
        if (news->verdict.state == SIGNAL_ABSENT)
            continue;
        double value = i == HEART_PULSE ? update->sample.value[CHANNEL_BVP] : 0;
        record(&body->history.heart[i].signal, index, value, &news->verdict);
        add_beats(news, &body->history.heart[i], index);
        if (index / HEART_RATE_SAMPLES != body->index / HEART_RATE_SAMPLES)
            close_heart_rate(body, i, index);
        if (isnan(update->heart_rate_bpm) && !signal_is_faulty(news->verdict.state))
            update->heart_rate_bpm = news->rate_bpm;
        if (signal_is_better(news->verdict.state, quality->heart))
            quality->heart = news->verdict.state;
        score = fmax(score, news->verdict.score);
    }
    body->heart_was_good |= quality->heart == SIGNAL_GOOD;
    announce_beats(body, update);
    return score;
}

/* Returns its score; NaN without the signal. */
static double watch_skin(struct body *body, int64_t index, struct body_update *update)
{
    const struct grid_channel *channel = &body->grid.channel[CHANNEL_SC];
    update->quality.sc = SIGNAL_ABSENT;
    if (!channel->seen)
        return NAN;
    double time = update->sample.time, value_us = update->sample.value[CHANNEL_SC];
    bool no_finger = update->quality.bvp == SIGNAL_NO_CONTACT || update->quality.bvp == SIGNAL_FLAT;
    struct verdict verdict = skin_step(&body->skin, index, value_us, no_finger);
    record(&body->history.sc, index, value_us, &verdict);
    update->quality.sc = verdict.state;
    body->skin_was_good |= verdict.state == SIGNAL_GOOD;
    if (verdict.shifted && body->has_baseline && body->baseline.provisional) {
        baseline_forget(&body->baseline, FROM_SKIN);
        update->new_baseline = true;
    }

    if (verdict.spoiled > 0)
        event_list_retract(&body->history.responses, time - (double)verdict.spoiled / GRID_RATE_HZ);
    if (responses_step(&body->finder, index, time - channel->delay_s,
                       signal_is_faulty(verdict.state) ? NAN : value_us, &body->response)) {
        event_list_add(&body->history.responses, &body->response);
        update->response = &body->response;
    }
    body->reading.skin_shifted |= verdict.shifted;
    body->reading.contact_lost |= verdict.state == SIGNAL_NO_CONTACT;
    return verdict.score;
}

/* Of the most exact stream that is sound; NaN without one. */
static double newest_heart_bpm(const struct body *body)
{
    for (const struct heart_news *news = body->heart; news < body->heart + HEART_STREAM_COUNT;
         news++)
        if (news->verdict.state == SIGNAL_GOOD && body->index - news->newest_at < BEAT_STANDS)
            return news->newest_bpm;
    return NAN;
}

static void renew_tension(struct body *body, const struct body_update *update)
{
    const struct quality *quality = &update->quality;
    struct tension_reading *reading = &body->reading;
    double before_us = reading->skin_us;
    reading->heart_bpm = update->beat_rate_bpm;
    reading->skin_us = quality->sc == SIGNAL_GOOD ? responses_level_us(&body->finder) : NAN;
    reading->rise_us =
        responses_under_way(&body->finder) ? fmax(reading->skin_us - before_us, 0) : 0;
    tension_step(&body->tension, reading);
    if (quality->sc == SIGNAL_GOOD)
        reading->skin_shifted = reading->contact_lost = false;
}

static bool is_covered(const struct body *body, enum feature_source source)
{
    return body->has_baseline && baseline_covers(&body->baseline, source);
}

/* Takes the provisional baseline, or adds a source that the baseline lacks. */
static void complete_baseline(struct body *body, enum feature_source source,
                              const struct trace *trace)
{
    if (is_covered(body, source))
        return;
    size_t span = trace_span_of_good(trace, SAMPLES(PROVISIONAL_GOOD_S));
    if (span > SAMPLES(PROVISIONAL_WITHIN_S) || body->index < SAMPLES(YOUNG_S))
        return;
    span = span > SAMPLES(YOUNG_S) ? span : SAMPLES(YOUNG_S);
    struct baseline fresh = {body->time - (double)span / GRID_RATE_HZ, body->time, true};
    body_features(body, (double)span / GRID_RATE_HZ, &fresh.features);
    if (!baseline_covers(&fresh, source))
        return;
    for (enum feature_source other = 0; other < FROM_ANY; other++) {
        if (is_covered(body, other))
            baseline_adopt(&fresh, other, &body->baseline);
        else if ((other == FROM_SKIN) != (source == FROM_SKIN))
            baseline_forget(&fresh, other);
    }
    body_set_baseline(body, &fresh);
}

static void complete_baselines(struct body *body, const struct quality *quality)
{
    const struct heart_history *heart = body->history.heart;
    for (int i = 0; i < HEART_STREAM_COUNT; i++)
        if (body->heart[i].verdict.state == SIGNAL_GOOD)
            complete_baseline(body, FROM_RATE, &heart[i].signal);
    if (quality->bvp == SIGNAL_GOOD && is_covered(body, FROM_RATE))
        complete_baseline(body, FROM_PULSE, &heart[HEART_PULSE].signal);
    if (quality->sc == SIGNAL_GOOD)
        complete_baseline(body, FROM_SKIN, &body->history.sc);
}

static void on_grid(void *context, int64_t index, const struct sample *sample)
{
    struct body *body = context;
    struct body_update update = {.sample = *sample};
    double heart_score = watch_heart(body, index, &update);
    double skin_score = watch_skin(body, index, &update);
    update.quality.score = fmax(fmin(heart_score, skin_score), 0);
    update.new_second = index / GRID_RATE_HZ != body->index / GRID_RATE_HZ;
    update.new_moment = index / TENSION_PERIOD != body->index / TENSION_PERIOD;
    body->index = index;
    body->time = sample->time;
    update.beat_rate_bpm = newest_heart_bpm(body);
    if (update.new_moment)
        renew_tension(body, &update);
    if (update.new_second)
        complete_baselines(body, &update.quality);
    update.new_baseline |= body->baseline_unannounced;
    body->baseline_unannounced = false;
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
    struct window window = history_window(&body->history, samples, body->index, body->time);
    window.young = body->index < SAMPLES(YOUNG_S);
    window.heart[HEART_HR].flaw = FEATURE_NO_INTERVALS;
    if (body->grid.channel[CHANNEL_BVP].period_s * VARIABILITY_LEAST_HZ > 1)
        window.heart[HEART_PULSE].flaw = FEATURE_SLOW_PULSE;
    else if (body->pulse.polarity.inverted)
        window.heart[HEART_PULSE].flaw = FEATURE_INVERTED_PULSE;
    *features = (struct feature_set){body->time, window_s, (double)samples / GRID_RATE_HZ};
    window_describe(&window, features);
    body_moment_features(body, features);
}

void body_moment_features(const struct body *body, struct feature_set *features)
{
    const struct tension *tension = &body->tension;
    enum feature_gap gap = body->index < SAMPLES(YOUNG_S) ? FEATURE_TOO_SHORT : FEATURE_POOR_SIGNAL;
    for (int i = WINDOW_FEATURE_COUNT; i < FEATURE_COUNT; i++) {
        features->value[i] = tension->present ? tension->input[feature_table[i].measure] : NAN;
        features->gap[i] = tension->present ? FEATURE_PRESENT : gap;
    }
}

const struct baseline *body_baseline(const struct body *body)
{
    return body->has_baseline ? &body->baseline : NULL;
}

static int check_rest(const char *signal, size_t good, size_t samples, struct problem *problem)
{
    double share = (double)good / (double)samples;
    if (share >= REST_GOOD_SHARE)
        return 0;
    return problem_set(problem,
                       "the %s was good for only %.0f%% of the rest period, and %.0f%% is needed",
                       signal, floor(100 * share), 100 * REST_GOOD_SHARE);
}

int body_rest(struct body *body, double length_s, struct problem *problem)
{
    if (!(length_s >= WINDOW_SHORTEST_S))
        return problem_set(problem, "a rest period lasts at least %g s", WINDOW_SHORTEST_S);
    if (!body->heart_was_good && !body->skin_was_good)
        return problem_set(problem, "there has been no good signal to take a baseline from");
    length_s = fmin(length_s, (double)body->history.sc.kept / GRID_RATE_HZ);
    size_t samples = (size_t)ceil(length_s * GRID_RATE_HZ), heart_good = 0;
    for (int i = 0; i < HEART_STREAM_COUNT; i++) {
        size_t good = trace_good_among(&body->history.heart[i].signal, samples);
        heart_good = good > heart_good ? good : heart_good;
    }
    size_t skin_good = trace_good_among(&body->history.sc, samples);
    const char *heart = body->pulse_was_good ? "pulse" : "heart rate";
    if ((body->heart_was_good && check_rest(heart, heart_good, samples, problem)) ||
        (body->skin_was_good && check_rest("skin conductance", skin_good, samples, problem)))
        return -1;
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
