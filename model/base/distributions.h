/* The normal, Student's and the binomial distribution. Nothing here allocates or keeps state. */
#pragma once

#include <stddef.h>

double normal_density(double z);
double normal_cdf(double z);
double normal_quantile(double probability);
double student_cdf(double t, double degrees);
/* The two-sided p-value. */
double student_test(double t, double degrees);
double student_quantile(double probability, double degrees);
/* P(X >= successes) for X ~ Binomial(trials, chance). */
double binomial_at_least(size_t successes, size_t trials, double chance);
