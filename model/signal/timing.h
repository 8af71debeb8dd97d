/* The moment of a beat. A broad pulse is timed best by its steepest rise, since reflections move
 * its peak. A narrow one falls as sharply as it rises, and its peak draws on both edges. */
#pragma once

#include "model/signal/wave.h"

/* Starts zeroed. Means over recent beats. */
struct timing {
    int beats;
    double to_peak; /* samples from the steepest rise */
    double fall;    /* its steepness, as a share of the rise's */
};

/* The beat's position. On average it is the steepest rise, whichever is used, so that a change of
 * shape shifts no beat. */
double timing_place(struct timing *timing, const struct wave *wave, const struct upstroke *beat);
