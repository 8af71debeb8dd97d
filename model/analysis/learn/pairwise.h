/* Pairwise logistic regression: the chance of a preference is the logistic of the difference
 * between the two sums. */
#pragma once

#include "model/analysis/learn/design_matrix.h"

/* The ridge penalty is a normal prior, shared evenly among the inputs, under which a typical pair's
 * log odds have this standard deviation. */
#define PRIOR_LOG_ODDS_SD 2.0

/* Fits the training pairs by Newton's method, starting from what `weights` holds. The first `held`
 * weights stay as they are. */
void pairwise_fit(const struct design_matrix *design_matrix, const size_t *inputs, size_t count,
                  size_t held, double *weights);
