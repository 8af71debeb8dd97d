#include "model/clock/spike_guard.h"

#include <math.h>
#include <string.h>

#define FIRST_SAMPLES 8 /* to learn a usual step */
#define LEARNING_S 1.5  /* to learn the range: a whole beat, at the slowest */
#define MEMORY_S 8.0
#define GROWTH_MOST 1.3 /* a sample, so that one wild value that passes admits no others */

/* A flat or coarse signal has no usual step, so a share of its level stands in. */
static double least_leap(const struct guarded_channel *past, int channel, bool noisy)
{
    return fabs(past->value) * (noisy ? 0.02 : 0.1) + (channel == CHANNEL_SC ? 0.1 : 0);
}

static bool leaps(const struct spike_guard *guard, int channel, double value, bool noisy)
{
    const struct guarded_channel *past = &guard->channels[channel];
    double step = fabs(value - past->value);
    if (past->seen < (noisy ? 1 : FIRST_SAMPLES) || !(step > least_leap(past, channel, noisy)))
        return false;
    double outside = fmax(value - past->high, past->low - value);
    if (past->time >= past->learnt_at && outside > (past->high - past->low) * (noisy ? 0.25 : 0.75))
        return step > past->usual_step * (noisy ? 1.5 : 3);
    return step > past->usual_step * (noisy ? 3 : 10);
}

static void learn(struct guarded_channel *past, int channel, double time, double value)
{
    if (!past->seen)
        *past = (struct guarded_channel){0, time + LEARNING_S, value, time, 0, value, value};
    double kept = 1 / (1 + (time - past->time) / MEMORY_S);
    double step = fabs(value - past->value);
    double step_most = fmax(GROWTH_MOST * past->usual_step, least_leap(past, channel, true));
    if (past->seen++ >= FIRST_SAMPLES && step_most > 0)
        step = fmin(step, step_most);
    past->usual_step = fmax(past->usual_step * kept, step);
    past->high = fmin(fmax(value + (past->high - value) * kept, value), past->high + step);
    past->low = fmax(fmin(value + (past->low - value) * kept, value), past->low - step);
    past->value = value;
    past->time = time;
}

static struct reading pass_oldest(struct spike_guard *guard)
{
    struct reading reading = guard->held[0];
    memmove(guard->held, guard->held + 1, --guard->held_count * sizeof reading);
    for (int channel = 0; channel < GUARDED_CHANNELS; channel++)
        if (!isnan(reading.sample.value[channel]))
            learn(&guard->channels[channel], channel, reading.sample.time,
                  reading.sample.value[channel]);
    return reading;
}

/* Whether a later value is at least half the way back from the oldest. */
static bool comes_back(const struct spike_guard *guard, int channel)
{
    double value = guard->held[0].sample.value[channel];
    double leap = value - guard->channels[channel].value;
    for (size_t i = 1; i < guard->held_count; i++)
        if ((value - guard->held[i].sample.value[channel]) / leap > 0.5)
            return true;
    return false;
}

/* Blanks the oldest reading's spikes. False while one of its leaps may yet prove to be one. */
static bool judge_oldest(struct spike_guard *guard, bool noisy, bool presume_spike)
{
    bool settled = true;
    for (int channel = 0; channel < GUARDED_CHANNELS; channel++) {
        double *value = &guard->held[0].sample.value[channel];
        if (!leaps(guard, channel, *value, noisy))
            continue;
        if (presume_spike || comes_back(guard, channel)) {
            *value = NAN;
            guard->blanked++;
        } else {
            settled = false;
        }
    }
    return settled;
}

void spike_guard_push(struct spike_guard *guard, const struct reading *reading)
{
    guard->held[guard->held_count++] = *reading;
}

bool spike_guard_next(struct spike_guard *guard, bool noisy, bool flushing, struct reading *reading)
{
    if (guard->held_count == 0)
        return false;
    bool settled = judge_oldest(guard, noisy, flushing && noisy);
    if (!settled && !flushing && guard->held_count <= GUARD_HOLDS_MOST)
        return false;
    *reading = pass_oldest(guard);
    return true;
}
