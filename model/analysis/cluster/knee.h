/* How many clusters there are: the last knee of the SSE curve that chance does not explain. */
#pragma once

#include <stdbool.h>

#include "model/analysis/cluster/reference.h"
#include "model/analysis/cluster/tree.h"

#define KNEE_PLAYERS_LEAST 6
#define KNEE_SIGNIFICANCE 0.05
#define UNASSIGNED ((size_t)-1)

struct grouping_options {
    enum linkage linkage;
    size_t count; /* 0 takes the knee */
    double exponent;
    uint64_t seed;
    int threads;
};

struct knee {
    size_t count; /* 1 when there are no clear clusters */
    double p;     /* of there being no clusters; NaN with too few players to ask */
    size_t length;
    /* By count, from 1 to `length`: Equations 7 and 8, and the SSE to expect without clusters. */
    double sse[CURVE_MOST + 1], separation[CURVE_MOST + 1], expected_sse[CURVE_MOST + 1];
};

/* Also cuts the tree, at the knee or the count asked for. Players far from everybody would each
 * take a cluster, so they stay out and are labelled UNASSIGNED. */
struct knee knee_find(const float *matrix, size_t players, const struct grouping_options *options,
                      size_t *labels);
