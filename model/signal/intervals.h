/* Turns a stream of beat intervals, as a chest strap gives, into screened beats. Intervals may come
 * late and in batches, so beat times are their running sum, tied loosely to the clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/signal/beat.h"
#include "model/signal/verdict.h"

#define INTERVALS_RECENT 9
#define INTERVALS_WAITING_MOST 3
#define INTERVALS_BEATS_MOST (2 * INTERVALS_WAITING_MOST) /* from one step */

struct chain_link {
    double end_time, interval_s;
    bool follows; /* no beat was lost since the link before */
};

/* Starts zeroed. */
struct intervals {
    enum signal_state state;
    bool seen;
    int64_t read_at;                                   /* a grid index */
    struct chain_link waiting[INTERVALS_WAITING_MOST]; /* not yet judged */
    size_t waiting_count;
    double recent_s[INTERVALS_RECENT];
    size_t count;
    double chain_time, beat_time; /* the end of the newest link, and the newest beat given out */
    double lateness_s;            /* how late intervals have been seen to come */
    double break_s;               /* how late the one was that last broke the chain */
    double pulled_s;              /* how far the chain has lately run ahead of the clock */
    double last_sound_s;          /* 0 after a rejected interval */
    double usual_step_s;          /* between successive sound intervals */
    double trust;                 /* 0..1: the recent share of sound intervals */
};

/* One grid step. `interval_ms` is NaN unless one has arrived, at `arrival`. Returns how many of
 * `beats` have been filled in. */
size_t intervals_step(struct intervals *intervals, int64_t index, double arrival,
                      double interval_ms, struct verdict *verdict,
                      struct beat beats[INTERVALS_BEATS_MOST]);
