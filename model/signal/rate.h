/* Watches a stream of ready heart rates, as a watch gives. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/signal/verdict.h"

/* Starts zeroed. Times are grid indices. */
struct rate {
    bool seen;
    double bpm; /* the newest reading */
    int64_t read_at, period;
};

/* One grid step. `bpm` is NaN unless a reading has arrived. */
struct verdict rate_step(struct rate *rate, int64_t index, double bpm);
