#include "model/estimate/meter.h"

#include <math.h>

const char *const meter_level_names[LEVEL_COUNT] = {"hr", "sc", "emg_smile", "emg_frown"};

/* The heart's is about one breath, which would otherwise pass for a reaction. */
static const double smoothing_s[LEVEL_COUNT] = {4, 5, 1, 1};

static double smoothed(const struct meter *meter, int level, double now)
{
    double sum = 0, count = 0;
    for (size_t i = 0; i < METER_KEPT && i < meter->made; i++) {
        const struct point *point = &meter->recent[i];
        if (now - point->time < smoothing_s[level] && !isnan(point->value[level])) {
            sum += point->value[level];
            count++;
        }
    }
    if (!count)
        return NAN;
    return level >= LEVEL_SMILE ? sqrt(sum / count) : sum / count;
}

/* The muscles' values are squares. */
static bool advance(struct meter *meter, const struct point *input, struct point *levels)
{
    struct point mean;
    if (!averager_push(&meter->averager, input, &mean))
        return false;
    meter->recent[meter->made++ % (size_t)METER_KEPT] = mean;
    *levels = point_empty(mean.time);
    for (int level = 0; level < LEVEL_COUNT; level++)
        levels->value[level] = smoothed(meter, level, mean.time);
    if (meter->response.amplitude_us > 0) {
        levels->value[LEVEL_RESPONSE_US] = meter->response.amplitude_us;
        levels->value[LEVEL_RESPONSE_AGE_S] = mean.time - meter->response.onset_time;
        meter->response.amplitude_us = 0;
    }
    return true;
}

void meter_sample(struct meter *meter, const struct sample *sample)
{
    for (int muscle = 0; muscle < 2; muscle++) {
        double value = sample->value[CHANNEL_EMG_SMILE + muscle];
        if (isfinite(value)) {
            meter->muscle_squares[muscle] += value * value;
            meter->muscle_samples[muscle]++;
        }
    }
}

bool meter_update(struct meter *meter, const struct body_update *update, struct point *levels)
{
    struct point input = point_empty(update->sample.time);
    input.value[LEVEL_HEART] = update->beat_rate_bpm;
    if (update->response)
        meter->response = *update->response;
    if (update->quality.sc == SIGNAL_GOOD)
        input.value[LEVEL_SKIN] = update->sample.value[CHANNEL_SC];
    for (int muscle = 0; muscle < 2; muscle++) {
        if (meter->muscle_samples[muscle])
            input.value[LEVEL_SMILE + muscle] =
                meter->muscle_squares[muscle] / meter->muscle_samples[muscle];
        meter->muscle_squares[muscle] = meter->muscle_samples[muscle] = 0;
    }
    return advance(meter, &input, levels);
}
