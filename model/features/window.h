/* What the features of a window are computed from. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/features/features.h"
#include "model/features/series.h"
#include "model/features/variability.h"
#include "model/signal/beat.h"
#include "model/signal/responses.h"

/* A source's measures are its `enum statistic` and these; for beats, `enum variability`. */
enum {
    PULSE_AMPLITUDE = STAT_COUNT
};
enum {
    SKIN_TONIC = STAT_COUNT,
    SKIN_RESPONSES,
    SKIN_AMPLITUDE,
    MEASURES_MOST
};

/* The streams that tell of the heart, the most exact first. */
enum heart_stream {
    HEART_RR,
    HEART_PULSE,
    HEART_HR,
    HEART_STREAM_COUNT
};

struct heart_window {
    bool exists;
    size_t good; /* grid samples */
    struct series rates;
    const struct beat *beats;
    size_t beat_count;
    enum feature_gap flaw; /* why it cannot give variability at all; or FEATURE_PRESENT */
};

struct window {
    size_t samples; /* its length on the grid */
    struct heart_window heart[HEART_STREAM_COUNT];
    struct series bvp, sc;
    bool has_sc;
    const struct skin_response *responses;
    size_t response_count;
    bool young; /* so little time has passed that nothing is wrong yet */
};

/* Fills in the shares of good signal, and the first WINDOW_FEATURE_COUNT values and gaps. */
void window_describe(const struct window *window, struct feature_set *features);
