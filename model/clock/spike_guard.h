/* Line noise can turn one digit into another, and few sensors send a checksum that would show it.
 * The guard blanks a pulse or skin value that leaps far away and comes straight back. Only a sample
 * that leaps is kept waiting, until one of the next three shows which it was. Raw values are never
 * touched. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/clock/reading.h"

#define GUARDED_CHANNELS 2 /* EMG is spiky by nature */
#define GUARD_HOLDS_MOST 3

/* Starts zeroed. */
struct spike_guard {
    long blanked;

    struct guarded_channel {
        long seen;
        double learnt_at;
        double value, time; /* the last that passed */
        double usual_step;  /* the largest of late */
        double low, high;   /* the range of late */
    } channels[GUARDED_CHANNELS];
    struct reading held[GUARD_HOLDS_MOST + 1];
    size_t held_count;
};

void spike_guard_push(struct spike_guard *guard, const struct reading *reading);
/* After each push, call it until it is false. On a line known to be `noisy` it is stricter. With
 * `flushing` it keeps nothing waiting, for when no next sample will come. */
bool spike_guard_next(struct spike_guard *guard, bool noisy, bool flushing,
                      struct reading *reading);
