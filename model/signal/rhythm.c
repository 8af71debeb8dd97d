#include "model/signal/rhythm.h"

#include <math.h>
#include <string.h>

#include "model/signal/median.h"
#include "model/signal/sample.h"

#define MEMORY (8.0F * GRID_RATE_HZ)
#define BLOCK_LONGEST 52 /* holds a beat at any rate */
#define BLOCK_PERIODS 1.25
#define ENVELOPE_KEPT 0.98
#define RETUNED_EVERY 8
#define CLEAR_PEAK 0.4  /* of the variance; with less, the old period stands */
#define FAINTEST 1e-15F /* keeps a flat line from decaying into slow, subnormal numbers */
/* The best peak may be a multiple of the period, so an earlier one needs only a share of its
 * height: a larger share where it could be a dicrotic wave. */
#define FUNDAMENTAL_SHARE 0.65
#define DICROTIC_SHARE 0.85
#define DICROTIC_LAG_MOST 15

/* The median of the steepest slopes in the last few stretches, each a little over a beat long. */
static void follow_steepness(struct rhythm *rhythm, double slope)
{
    double *open = &rhythm->block_steepest[rhythm->blocks % RHYTHM_BLOCKS];
    *open = rhythm->block_filled++ == 0 ? slope : fmax(*open, slope);
    if (rhythm->blocks == 0)
        rhythm->steepness = *open;
    double length = rhythm->period > 0 ? BLOCK_PERIODS * rhythm->period : BLOCK_LONGEST;
    if (rhythm->block_filled < length)
        return;
    rhythm->block_filled = 0;
    rhythm->blocks = rhythm->blocks + 1 < 2 * RHYTHM_BLOCKS ? rhythm->blocks + 1 : RHYTHM_BLOCKS;
    int known = rhythm->blocks < RHYTHM_BLOCKS ? rhythm->blocks : RHYTHM_BLOCKS;
    rhythm->steepness = median_of_few(rhythm->block_steepest, (size_t)known);
}

/* Squaring plays down dicrotic waves, and the envelope plays down movement. */
static void correlate(struct rhythm *rhythm, double slope)
{
    double share = slope > 0 ? slope / rhythm->envelope : 0;
    share *= share;
    rhythm->mean +=
        ((float)share - rhythm->mean) / (float)fmin((double)rhythm->count + 1, RHYTHM_LAGS);
    rhythm->mean = fmaxf(rhythm->mean, FAINTEST);
    float now = (float)share - rhythm->mean;
    int newest = RHYTHM_LAGS - 1 - (int)(rhythm->count % RHYTHM_LAGS);
    rhythm->recent[newest] = rhythm->recent[newest + RHYTHM_LAGS] = now;
    float past[RHYTHM_LAGS];
    memcpy(past, rhythm->recent + newest, sizeof past);
    for (int lag = 0; lag < RHYTHM_LAGS; lag++)
        rhythm->correlation[lag] += (now * past[lag] - rhythm->correlation[lag]) * (1 / MEMORY);
}

/* Two lags are summed, since a period may fall between them. */
static double peak_height(const float *correlation, int lag)
{
    double before = correlation[lag - 1], top = correlation[lag], after = correlation[lag + 1];
    return top > before && top >= after ? top + fmax(before, after) : 0;
}

static void find_period(struct rhythm *rhythm)
{
    const float *correlation = rhythm->correlation;
    double best = 0;
    for (int lag = RHYTHM_LAG_LEAST; lag <= RHYTHM_LAG_MOST; lag++)
        best = fmax(best, peak_height(correlation, lag));
    if (!(best > CLEAR_PEAK * correlation[0] + FAINTEST))
        return;
    int lag = RHYTHM_LAG_LEAST;
    while (peak_height(correlation, lag) <
           (lag < DICROTIC_LAG_MOST ? DICROTIC_SHARE : FUNDAMENTAL_SHARE) * best)
        lag++;
    rhythm->period = lag;
}

void rhythm_add(struct rhythm *rhythm, double slope)
{
    follow_steepness(rhythm, slope);
    rhythm->envelope = fmax(fmax(slope, rhythm->steepness), rhythm->envelope * ENVELOPE_KEPT);
    if (rhythm->blocks == 0)
        return;
    correlate(rhythm, slope);
    if (++rhythm->count % RETUNED_EVERY == 0 && rhythm->count >= RHYTHM_LAGS)
        find_period(rhythm);
}
