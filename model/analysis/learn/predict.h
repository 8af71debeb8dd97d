/* A finished perceptron on objects and pairs, through the same functions as live. `sources[i]`
 * holds the values of the model's input i. */
#pragma once

#include "model/analysis/learn/preferences.h"

/* NaN if an input is missing. Sets `*outside` to the first input beyond the training range, or -1;
 * it may be NULL. */
double predict_sum(const struct perceptron *model, const struct candidate *sources, size_t object,
                   int *outside);
/* As pair_credit. A missing value takes its partner's, as in training. */
double predict_credit(const struct perceptron *model, const struct candidate *sources,
                      const struct pair *pair);
