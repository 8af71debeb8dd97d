/* The last seconds of the pulse wave and of its smoothed slope. Positions count grid samples from
 * the first one added. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define WAVE_KEPT 128
#define WAVE_DELAY 5 /* the slope is known this many samples late */

/* Starts zeroed. */
struct wave {
    int64_t count;
    double values[WAVE_KEPT], slopes[WAVE_KEPT];
};

/* A local maximum of the slope: a beat, a dicrotic wave or noise. */
struct upstroke {
    double position; /* between samples */
    double steepness;
};

/* True when the value completes an upstroke. */
bool wave_add(struct wave *wave, double value, struct upstroke *upstroke);
/* One of the last WAVE_KEPT. */
static inline double wave_value(const struct wave *wave, int64_t position)
{
    return wave->values[(uint64_t)position % WAVE_KEPT];
}
/* Interpolated; 0 where it is not known. */
double wave_slope(const struct wave *wave, double position);
/* How far the unfiltered wave rises, from the foot before an upstroke to the peak after it. */
double wave_rise(const struct wave *wave, double position);
