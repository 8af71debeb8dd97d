/* Tells a pulse that is upside down. A pulse rises faster than it falls, and a narrow one points
 * upwards. Nothing here depends on beats, which may not be found in such a wave. */
#pragma once

#include <stdbool.h>

#include "model/signal/wave.h"

/* Starts zeroed. */
struct polarity {
    int windows;                  /* that repeated like a pulse, up to the memory */
    double slope_skew, wave_skew; /* their means */
    bool inverted;                /* false also for a pulse that is too symmetric to tell */
};

/* Call after each value is added to `wave`. */
void polarity_step(struct polarity *polarity, const struct wave *wave);
