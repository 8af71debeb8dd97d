/* Finds skin conductance responses as they happen, and measures each from its own onset. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/signal/filter.h"
#include "model/signal/sample.h"

/* A response that an event caused begins this long after it. */
#define RESPONSE_LATENCY_LEAST_S 1.0
#define RESPONSE_LATENCY_MOST_S 4.0

#define RESPONSE_RISE_KEPT (8 * GRID_RATE_HZ)

struct skin_response {
    double peak_time, onset_time;
    double amplitude_us; /* from onset to peak */
    double onset_us;
};

/* Starts zeroed. Times are grid indices. */
struct response_finder {
    struct filter filter;
    int64_t next, resumed_at;
    double smooth_us[RESPONSE_RISE_KEPT]; /* the recent past, low-passed */
    double noise_us, noise_samples;       /* of what the filter removes */
    double last_us;
    bool rising;
    int64_t start_at, steepest_at, top_at; /* of the rise that is under way */
    int64_t slack_at;                      /* where it was least steep since its steepest */
    double largest_jump_us;                /* between two samples of it */
};

/* `value_us` is NaN unless the skin is sound. True when `response` has been filled in. */
bool responses_step(struct response_finder *finder, int64_t index, double time, double value_us,
                    struct skin_response *response);
/* The newest sound value, low-passed. */
double responses_level_us(const struct response_finder *finder);
/* Whether the skin is rising, and has already risen by more than its noise. */
bool responses_under_way(const struct response_finder *finder);
