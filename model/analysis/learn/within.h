/* Conditions compared within participants. Each participant gives one value for each condition,
 * or NaN. */
#pragma once

#include <stdbool.h>

#include "model/analysis/learn/statistics.h"

struct paired_test {
    size_t count; /* of participants with both */
    double first_mean, second_mean;
    struct interval difference;
    struct interval effect_size; /* Cohen's d_z: the mean difference over its standard deviation */
    double p;                    /* Student's, two-sided; NaN if there is nothing to test */
};

/* Participant i's values are first[i * stride] and second[i * stride]. */
struct paired_test paired_test(const double *first, const double *second, size_t stride,
                               size_t participants);

/* The p-value of any difference among conditions, from shuffling each participant's values; or NaN.
 * `values` has a row for each participant. `as_ratios` divides each row by its mean, for a measure
 * whose scale differs from one person to the next. */
double conditions_test(const double *values, size_t participants, size_t conditions,
                       bool as_ratios);
