/* Tests the predictions on reactions that no part of the model has seen. */
#pragma once

#include "model/analysis/cluster/grouping.h"
#include "model/analysis/learn/statistics.h"

#define HELD_OUT_FOLDS 5

enum predictor {
    PREDICTOR_FUZZY,
    PREDICTOR_FUZZY_PAPER, /* with the paper's exponent, 1 */
    PREDICTOR_OWN,
    PREDICTOR_POOLED,
    PREDICTOR_NO_CHANGE,
    PREDICTOR_COUNT,
};

extern const char *const predictor_names[PREDICTOR_COUNT];

struct held_out {
    size_t reactions;
    double rmse[PREDICTOR_COUNT];
    /* Mean squared error less the fuzzy model's, with players as the independent units. */
    struct interval excess[PREDICTOR_COUNT];
    enum predictor best; /* among equals, the simplest */
};

/* Models, tree, count and memberships are all found afresh in each fold. */
struct held_out held_out_test(const struct clusters *outline, const struct population *population,
                              const struct grouping_options *options);
