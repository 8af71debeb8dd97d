/* Whether reactions are due to their events, by a comparison with shifted times. */
#pragma once

#include "model/analysis/events/timed_events.h"
#include "model/estimate/clusters.h"

/* Starts zeroed. */
struct shifts {
    /* The sum, over recordings, kinds of event and dimensions, of the squared standard score of the
     * mean change. The first is at the real times. */
    double strength[TIMING_COUNT];
    struct tally real[EVENT_KINDS_MOST][DIMENSIONS_MOST];
    struct tally shifted[EVENT_KINDS_MOST][DIMENSIONS_MOST];
};

/* Adds a recording. The arguments are reaction_extract's. */
void shifts_add(struct shifts *shifts, const struct reading_plan *plan,
                const struct calibration *calibration, const struct point *points,
                size_t point_count, const struct timed_event *events, size_t event_count,
                struct random *random);
/* The chance of reactions this strong if events did nothing. */
double shifts_p(const struct shifts *shifts);
/* The real times' strength over the shifted ones' mean; NaN without any. */
double shifts_ratio(const struct shifts *shifts);
