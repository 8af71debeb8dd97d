#include "model/signal/responses.h"

#include <math.h>

#include "model/signal/verdict.h"

#define CUTOFF_HZ 1.0
#define FILTER_DELAY_S (DAMPING_BUTTERWORTH / (2 * M_PI * CUTOFF_HZ))
#define ONSET_DELAY_S (FILTER_DELAY_S / 2) /* the filter also spreads a rise's foot */
#define SETTLING SAMPLES(1)
#define NOISE_MEMORY SAMPLES(20)

#define AMPLITUDE_LEAST_US 0.01
#define AMPLITUDE_LEAST_SHARE 0.002 /* of the level */
#define AMPLITUDE_LEAST_NOISES 3
#define STEEPNESS_LEAST 0.25 /* amplitudes a second; anything slower is drift */
#define RISE_SHORTEST SAMPLES(0.5)
#define JUMP_MOST 0.6 /* of the amplitude; more is one step of a coarse converter */

#define LEVEL_SHARE 0.05 /* of the steepest slope: less counts as level */
#define PEAK_STANDS SAMPLES(0.4)
/* A second response may start on the rise of the first. */
#define SLACK_SHARE 0.3
#define RENEWED_SHARE 0.4
#define SLACK_STANDS SAMPLES(0.7) /* then it is reported, so that none is known over 1 s late */

static double level_at(const struct response_finder *finder, int64_t index)
{
    return finder->smooth_us[(uint64_t)index % RESPONSE_RISE_KEPT];
}

static double slope_at(const struct response_finder *finder, int64_t index)
{
    return (level_at(finder, index) - level_at(finder, index - 1)) * GRID_RATE_HZ;
}

static void smooth(struct response_finder *finder, int64_t index, double value_us)
{
    if (index != finder->next || finder->noise_samples == 0) {
        filter_tune(&finder->filter, CUTOFF_HZ / GRID_RATE_HZ, DAMPING_BUTTERWORTH);
        filter_settle(&finder->filter, value_us);
        finder->resumed_at = index;
        finder->last_us = value_us;
        finder->rising = false;
    }
    finder->next = index + 1;
    struct filtered filtered = filter_step(&finder->filter, value_us);
    finder->smooth_us[(uint64_t)index % RESPONSE_RISE_KEPT] = filtered.low;
    finder->noise_samples = fmin(finder->noise_samples + 1, NOISE_MEMORY);
    finder->noise_us += (fabs(filtered.high) - finder->noise_us) / finder->noise_samples;
    finder->largest_jump_us = fmax(finder->largest_jump_us, value_us - finder->last_us);
    finder->last_us = value_us;
}

static void start_rise(struct response_finder *finder, int64_t start, int64_t index)
{
    finder->rising = true;
    finder->start_at = start;
    finder->steepest_at = finder->top_at = finder->slack_at = index;
}

static double least_amplitude_us(const struct response_finder *finder, double onset_us)
{
    return fmax(fmax(AMPLITUDE_LEAST_US, AMPLITUDE_LEAST_SHARE * onset_us),
                AMPLITUDE_LEAST_NOISES * finder->noise_us);
}

/* Of the rise that ended at `peak`, as seen at `index`. */
static bool measure(const struct response_finder *finder, int64_t peak, int64_t index, double time,
                    struct skin_response *response)
{
    double steepest = slope_at(finder, finder->steepest_at);
    int64_t onset = finder->steepest_at;
    while (onset > finder->start_at && slope_at(finder, onset) > LEVEL_SHARE * steepest)
        onset--;
    double onset_us = level_at(finder, onset), amplitude_us = level_at(finder, peak) - onset_us;
    *response = (struct skin_response){
        .peak_time = time - (double)(index - peak) / GRID_RATE_HZ - FILTER_DELAY_S,
        .onset_time = time - (double)(index - onset) / GRID_RATE_HZ - ONSET_DELAY_S,
        .amplitude_us = amplitude_us,
        .onset_us = onset_us,
    };
    return amplitude_us >= least_amplitude_us(finder, onset_us) && peak - onset >= RISE_SHORTEST &&
           steepest >= STEEPNESS_LEAST * amplitude_us &&
           finder->largest_jump_us <= JUMP_MOST * amplitude_us;
}

bool responses_step(struct response_finder *finder, int64_t index, double time, double value_us,
                    struct skin_response *response)
{
    if (isnan(value_us))
        return false;
    smooth(finder, index, value_us);
    if (index - finder->resumed_at < SETTLING)
        return false;
    double slope = slope_at(finder, index);
    if (!finder->rising) {
        if (slope > 0)
            start_rise(finder, index - 1, index);
        else
            finder->largest_jump_us = 0;
        return false;
    }
    if (index - finder->start_at > RESPONSE_RISE_KEPT - 2)
        finder->start_at++;
    if (finder->steepest_at <= finder->start_at) {
        start_rise(finder, index - 1, index);
        return false;
    }

    double steepest = slope_at(finder, finder->steepest_at);
    double slackest = slope_at(finder, finder->slack_at);
    bool renewed = slope > slackest + RENEWED_SHARE * steepest;
    bool lingers = slope >= slackest && index - finder->slack_at >= SLACK_STANDS;
    if (slackest < SLACK_SHARE * steepest && (renewed || lingers)) {
        bool found = measure(finder, finder->slack_at, index, time, response);
        start_rise(finder, finder->slack_at, index);
        return found;
    }
    if (slope > steepest)
        finder->steepest_at = finder->slack_at = index;
    else if (slope < slackest)
        finder->slack_at = index;
    if (slope > LEVEL_SHARE * steepest &&
        level_at(finder, index) > level_at(finder, finder->top_at))
        finder->top_at = index;
    if (index - finder->top_at < PEAK_STANDS)
        return false;
    finder->rising = false;
    return measure(finder, finder->top_at, index, time, response);
}

double responses_level_us(const struct response_finder *finder)
{
    return level_at(finder, finder->next - 1);
}

bool responses_under_way(const struct response_finder *finder)
{
    double start_us = level_at(finder, finder->start_at);
    return finder->rising &&
           responses_level_us(finder) - start_us >= AMPLITUDE_LEAST_NOISES * finder->noise_us;
}
