#include "model/signal/polarity.h"

#include <math.h>

#include "model/signal/rhythm.h"

#define WINDOW 64
#define REPEATS 0.8 /* correlation of the slope with itself, a beat or two earlier */
#define MEMORY_WINDOWS 30
#define FEWEST_WINDOWS 3
#define SKEW_MOST 1.5 /* so that one jolt decides nothing */
/* Broad pulses lean either way by this much, so only the wave's skew beyond it is evidence. */
#define BROAD_SKEW 0.7
#define NARROW_WEIGHT 2
/* A verdict needs CLEAR, and DOUBT over the root of the number of windows. */
#define CLEAR 0.22
#define DOUBT 0.6

static bool repeats(const struct wave *wave, int64_t first)
{
    double slopes[RHYTHM_LAG_MOST + WINDOW], squares = 0;
    for (int i = 0; i < RHYTHM_LAG_MOST + WINDOW; i++)
        slopes[i] = wave_slope(wave, (double)(first - RHYTHM_LAG_MOST + i));
    const double *now = slopes + RHYTHM_LAG_MOST;
    for (int i = 0; i < WINDOW; i++)
        squares += now[i] * now[i];
    for (int lag = RHYTHM_LAG_LEAST; lag <= RHYTHM_LAG_MOST; lag++) {
        double product = 0, earlier_squares = 0;
        for (int i = 0; i < WINDOW; i++) {
            product += now[i] * now[i - lag];
            earlier_squares += now[i - lag] * now[i - lag];
        }
        if (product > REPEATS * sqrt(squares) * sqrt(earlier_squares))
            return true;
    }
    return false;
}

/* About the straight line through the values. NaN if they lie on it. */
static double skew(const double values[WINDOW])
{
    double middle = (WINDOW - 1) / 2.0, mean = 0, trend = 0, squares = 0, cubes = 0;
    for (int i = 0; i < WINDOW; i++) {
        mean += values[i] / WINDOW;
        trend += values[i] * (i - middle) * 12 / (WINDOW * (WINDOW * WINDOW - 1));
    }
    for (int i = 0; i < WINDOW; i++) {
        double rest = values[i] - mean - trend * (i - middle);
        squares += rest * rest / WINDOW;
        cubes += rest * rest * rest / WINDOW;
    }
    return cubes / (squares * sqrt(squares));
}

static double within(double value, double most)
{
    return fmax(-most, fmin(most, value));
}

void polarity_step(struct polarity *polarity, const struct wave *wave)
{
    /* The derivative of a Gaussian one sample wide, which keeps more of the asymmetry. */
    static const double taps[] = {0.2420, 0.1080, 0.0133};
    int64_t first = wave->count - WAVE_DELAY - WINDOW;
    if (wave->count % WINDOW != 0 || first < RHYTHM_LAG_MOST || !repeats(wave, first))
        return;
    double values[WINDOW], slopes[WINDOW] = {0};
    for (int i = 0; i < WINDOW; i++) {
        values[i] = wave_value(wave, first + i);
        for (int k = 1; k <= 3; k++)
            slopes[i] +=
                taps[k - 1] * (wave_value(wave, first + i + k) - wave_value(wave, first + i - k));
    }
    double slope_skew = skew(slopes), wave_skew = skew(values);
    if (!isfinite(slope_skew + wave_skew))
        return;
    int windows = polarity->windows += polarity->windows < MEMORY_WINDOWS;
    polarity->slope_skew += (within(slope_skew, SKEW_MOST) - polarity->slope_skew) / windows;
    polarity->wave_skew += (within(wave_skew, SKEW_MOST) - polarity->wave_skew) / windows;

    double narrow = polarity->wave_skew - within(polarity->wave_skew, BROAD_SKEW);
    double upright = polarity->slope_skew + NARROW_WEIGHT * narrow;
    if (windows >= FEWEST_WINDOWS && upright < -CLEAR - DOUBT / sqrt(windows))
        polarity->inverted = true;
    else if (upright > 0)
        polarity->inverted = false;
}
