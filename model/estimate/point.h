/* Waveforms of a few dimensions, at no more than four points a second. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define DIMENSIONS_MOST 6
#define POINT_RATE_HZ 4

struct point {
    double time;
    float value[DIMENSIONS_MOST]; /* NaN where missing */
};

/* With every value missing. */
struct point point_empty(double time);
/* The index of the first point at or after `time`, among points in rising time. */
size_t point_search(const struct point *points, size_t count, double time);

/* Averages faster input. Starts zeroed. */
struct averager {
    double sum[DIMENSIONS_MOST];
    unsigned count[DIMENSIONS_MOST];
    double last_time;
    bool begun;
};

/* True when `input` lies in a later quarter second, and `finished` holds the mean of the one
 * before. It bears the time of its last input, so that it never shows the future. */
bool averager_push(struct averager *averager, const struct point *input, struct point *finished);
/* Finishes the quarter second in hand, if there is one. */
bool averager_flush(struct averager *averager, struct point *finished);
