#include "model/signal/cycle.h"

#include <math.h>

#include "model/signal/sample.h"

#define HARMONIC_MEMORY 14   /* cycles */
#define OVERTONES_LEAST 0.27 /* the second and third harmonics, against the first */
#define WEAK_MEMORY 8
#define WEAK_MOST 0.7
#define WEAK_PLAIN 3 /* two cycles in a row are then enough */
/* A dicrotic wave can be steep, but comes early. These are shares of the beat's steepness. */
#define DICROTIC_UNTIL_S 0.32
#define DICROTIC_STEEPEST 0.6
#define DIASTOLE_FROM_S 0.40
#define DIASTOLE_STEEPEST 0.12
#define BEATS_APART_S 0.28

/* Noise in a narrow band has harmonics too, but none that keep their phase from beat to beat. Each
 * cycle counts the same, however large. */
static bool has_overtones(struct cycle *cycle, const struct wave *wave, double from, double to)
{
    double sums[CYCLE_HARMONICS][2] = {0}, squares = 0, length = to - from;
    double drift = (wave_value(wave, (int64_t)to) - wave_value(wave, (int64_t)from)) / length;
    for (int64_t i = (int64_t)from; i <= (int64_t)to; i++) {
        double start = fmax((double)i, from), end = fmin((double)i + 1, to);
        double rise = (wave_value(wave, i + 1) - wave_value(wave, i) - drift) * (end - start);
        double phase = 2 * M_PI * ((start + end) / 2 - from) / length;
        double turn[2] = {cos(phase), sin(phase)}, x = rise, y = 0;
        for (int h = 0; h < CYCLE_HARMONICS; h++) {
            double turned = x * turn[0] - y * turn[1];
            sums[h][1] += y = x * turn[1] + y * turn[0];
            sums[h][0] += x = turned;
        }
        squares += rise * rise;
    }
    double size = sqrt(squares * length), sizes[CYCLE_HARMONICS];
    for (int h = 0; h < CYCLE_HARMONICS; h++) {
        double *mean = cycle->harmonics[h];
        for (int k = 0; k < 2 && isnormal(size); k++)
            mean[k] += (sums[h][k] / size - mean[k]) / cycle->count;
        sizes[h] = mean[0] * mean[0] + mean[1] * mean[1];
    }
    return sizes[1] + sizes[2] >= OVERTONES_LEAST * OVERTONES_LEAST * sizes[0];
}

/* The steepest rise in between, over the steepest that a single beat could have there. */
static double weak_beat(const struct wave *wave, const struct upstroke *from,
                        const struct upstroke *to)
{
    double steepness = (from->steepness + to->steepness) / 2, most = 0;
    int64_t last = llround(to->position - BEATS_APART_S * GRID_RATE_HZ);
    for (int64_t i = llround(from->position + DICROTIC_UNTIL_S * GRID_RATE_HZ); i <= last; i++) {
        double at = (double)i, slope = wave_slope(wave, at);
        double early = fmax(DIASTOLE_FROM_S - (at - from->position) / GRID_RATE_HZ, 0) /
                       (DIASTOLE_FROM_S - DICROTIC_UNTIL_S);
        double share = DIASTOLE_STEEPEST + early * (DICROTIC_STEEPEST - DIASTOLE_STEEPEST);
        if (slope > wave_slope(wave, at - 1) && slope >= wave_slope(wave, at + 1))
            most = fmax(most, slope / (share * steepness));
    }
    return most;
}

bool cycle_is_heartbeat(struct cycle *cycle, const struct wave *wave, const struct upstroke *from,
                        const struct upstroke *to)
{
    double weak = weak_beat(wave, from, to);
    bool twice = fmin(weak, cycle->last_weak) > WEAK_PLAIN;
    cycle->last_weak = weak;
    cycle->count += cycle->count < HARMONIC_MEMORY;
    cycle->weak_beats += ((weak > 1) - cycle->weak_beats) / fmin(cycle->count, WEAK_MEMORY);
    return has_overtones(cycle, wave, from->position, to->position) && !twice &&
           cycle->weak_beats < WEAK_MOST;
}
