/* Whether the wave from one beat to the next is one heartbeat. Two things repeat as faithfully, and
 * are not: the swell of a rhythmic movement, and a strong beat with a weak one. */
#pragma once

#include <stdbool.h>

#include "model/signal/wave.h"

#define CYCLE_HARMONICS 3

/* Starts zeroed. Means over recent cycles. */
struct cycle {
    int count;
    double harmonics[CYCLE_HARMONICS][2]; /* of the slope, with phase counted from the beat */
    double weak_beats;                    /* the share of cycles that hold one */
    double last_weak;
};

/* Takes the cycle between two beats, at most 2 s apart, and judges the recent ones. */
bool cycle_is_heartbeat(struct cycle *cycle, const struct wave *wave, const struct upstroke *from,
                        const struct upstroke *to);
