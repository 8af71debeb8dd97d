#include "model/signal/timing.h"

#include <math.h>

#define MEMORY_BEATS 20
#define PEAK_WITHIN 8 /* samples */
#define SHIFT_MOST 1.0
/* The peak's share of the timing goes from none to all between each pair. */
#define FALL_GENTLE 0.6
#define FALL_SHARP 0.8
#define PEAK_LATE 3.0
#define PEAK_SOON 2.6

static double ramp(double value, double none, double all)
{
    return fmax(0, fmin(1, (value - none) / (all - none)));
}

double timing_place(struct timing *timing, const struct wave *wave, const struct upstroke *beat)
{
    double start = floor(beat->position), to_peak = PEAK_WITHIN, fall = 0;
    double before = wave_slope(wave, start);
    for (int i = 1; i <= PEAK_WITHIN; i++) {
        double slope = wave_slope(wave, start + i);
        if (before > 0 && slope <= 0)
            to_peak = fmin(to_peak, start + i - slope / (slope - before) - beat->position);
        fall = fmax(fall, fmin(-slope / beat->steepness, 2));
        before = slope;
    }
    timing->beats += timing->beats < MEMORY_BEATS;
    timing->to_peak += (to_peak - timing->to_peak) / timing->beats;
    timing->fall += (fall - timing->fall) / timing->beats;
    if (timing->beats < MEMORY_BEATS / 2)
        return beat->position;
    double share =
        ramp(timing->fall, FALL_GENTLE, FALL_SHARP) * ramp(timing->to_peak, PEAK_LATE, PEAK_SOON);
    return beat->position + share * fmax(-SHIFT_MOST, fmin(SHIFT_MOST, to_peak - timing->to_peak));
}
