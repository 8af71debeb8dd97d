/* Choosing a model's inputs by cross-validation: nBest, SFS and PFS (the paper's section 5.2). */
#pragma once

#include "model/analysis/learn/groups.h"
#include "model/analysis/learn/learner.h"

/* Selection adds no more than this to the camera's inputs. */
#define SELECTED_MOST 64

struct choice {
    size_t *inputs; /* candidates: the camera's, then the rest in the order chosen. Free it. */
    size_t count;
};

/* The folds are the first thing drawn from `random`, so equal streams give equal folds. If
 * `accuracy` is not NULL it gets the choice's score on the very folds that chose it. */
struct choice select_inputs(const struct preferences *data, const struct method *method,
                            enum grouping grouping, struct random *random, double *accuracy);
