/* What a preference model learns from. Everything here is borrowed, so a copy with fewer pairs or
 * candidates is a view of part of the data. */
#pragma once

#include <math.h>
#include <stddef.h>

#include "model/estimate/perceptron.h"

struct pair {
    size_t preferred, other; /* objects */
    size_t participant;
    size_t cluster; /* the same for pairs linked by shared objects; see pairs_link */
};

/* An input that a model may take, with its value for each object. */
struct candidate {
    struct input input;
    const double *values; /* related to the baseline, NaN where missing; NULL for a control alone */
    /* The control from 0 to 1, NaN where it was not assigned; NULL for a feature alone. */
    const double *units;
    const char *control; /* its name */
};

struct preferences {
    const struct candidate *candidates; /* controls, then features, then products */
    size_t candidate_count;
    size_t camera_count; /* these are forced into every model */
    const struct pair *pairs;
    size_t pair_count, object_count;
    const struct controls *controls; /* what the inputs' `axis` counts in; NULL for the paper's */
};

/* A control that is unknown for either object of a pair stands at its middle for both. */
static inline double candidate_unit(const struct candidate *candidate, size_t object,
                                    size_t partner)
{
    return isnan(candidate->units[object] + candidate->units[partner]) ? 0.5
                                                                       : candidate->units[object];
}

static inline struct preferences preferences_of_camera(const struct preferences *data)
{
    struct preferences view = *data;
    view.candidate_count = data->camera_count;
    return view;
}

static inline struct preferences preferences_of_pairs(const struct preferences *data,
                                                      const struct pair *pairs, size_t count)
{
    struct preferences view = *data;
    view.pairs = pairs;
    view.pair_count = count;
    return view;
}

/* What a model earns for a pair, from the preferred object's sum less the other's. */
static inline double pair_credit(double margin)
{
    return margin > 0 ? 1 : margin < 0 ? 0 : 0.5;
}
