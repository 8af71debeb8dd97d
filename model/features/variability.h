/* Heart rate variability, from the beats of one window. */
#pragma once

#include <stddef.h>

#include "model/signal/beat.h"

enum variability {
    RR_SD,
    RR_RMSSD,
    RR_PRR50,
    RR_ULF,
    RR_VLF,
    RR_LF,
    RR_HF,
    RR_LF_HF,
    RR_SD1,
    RR_SD2,
    RR_COUNT,
};

/* NaN where there are too few intervals. */
void variability_describe(const struct beat *beats, size_t count, double measures[RR_COUNT]);
