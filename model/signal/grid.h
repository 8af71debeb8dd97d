/* Puts device samples of any rate on the 32 Hz grid, from their times alone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/signal/filter.h"
#include "model/signal/sample.h"

struct grid_point {
    double time, value;
};

struct grid_channel {
    bool seen;
    bool joined; /* no gap lies between `before` and `last` */
    struct grid_point before, last;
    double period_s;    /* 0 until known */
    double intervals;   /* how many the period averages */
    int surprises;      /* intervals in a row that do not fit the period */
    double tuned_for_s; /* the period that the filters are set to */
    bool filtering;
    double delay_s; /* a slow channel is played late beside a faster one */
    struct filter offset, smooth[2];
};

#define GRID_READINGS_MOST 32

/* Beat intervals or heart rates, which wait for their place on the grid and are not resampled. */
struct grid_readings {
    struct grid_point waiting[GRID_READINGS_MOST];
    int count;
    double given_time; /* the own time of the last one that was put on the grid */
};

/* Starts zeroed. */
struct grid {
    bool started;
    double start_time, newest_time;
    int64_t next_index;
    struct grid_channel channel[WAVEFORM_COUNT];
    struct grid_readings rr, hr;
    double steps_until; /* they keep the grid going until then, even with no waveform */
};

/* `index` counts grid periods from the first sample, and jumps over a long gap. `rr` and `hr`
 * are NaN except where a reading falls. */
typedef void grid_listener(void *context, int64_t index, const struct sample *sample);

/* Ignores a sample that goes back in time, values that are not finite, and an `rr` or `hr` that is
 * not positive. An empty sample only brings forward calls that the next one would have made. */
void grid_push(struct grid *grid, const struct sample *sample, grid_listener *listener,
               void *context);
/* Of the first channel that has one; NaN until known. */
double grid_input_rate_hz(const struct grid *grid);
