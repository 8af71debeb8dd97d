/* Summaries, intervals and tests. Safe to call from any thread. */
#pragma once

#include <stddef.h>

#include "model/base/distributions.h"
#include "model/base/quantile.h"

#define SIGNIFICANCE 0.05

/* A 95% confidence interval. The ends are NaN where the data cannot give them. */
struct interval {
    double estimate, low, high;
};

/* One-sided, in the direction observed. Double it, up to 1, for a two-sided test. */
double sign_test(size_t positive, size_t negative);

/* NaN for no values. */
double sample_mean(const double *values, size_t count);
/* Divides by count - 1; NaN for fewer than two values. */
double sample_sd(const double *values, size_t count);

/* Student's interval for the mean. */
struct interval mean_interval(const double *values, size_t count);
/* Of sum(totals) / sum(sizes), where groups are independent but their members need not be. */
double grouped_variance(const double *totals, const double *sizes, size_t groups);
struct interval grouped_mean_interval(const double *totals, const double *sizes, size_t groups);
/* Likewise for a share: Wilson's interval at the sample size that the groups are worth. */
struct interval grouped_share_interval(const double *successes, const double *sizes, size_t groups);
/* Welch's two-sided p-value for a difference in means. */
double welch_test(const double *first, size_t first_count, const double *second,
                  size_t second_count);

/* Corrections for multiple tests: family-wise (Holm) and false discovery rate
 * (Benjamini-Hochberg). NaN entries are not tests and stay NaN. */
void adjust_holm(const double *p, size_t count, double *adjusted);
void adjust_false_discovery(const double *p, size_t count, double *adjusted);
