/* Whether clusters go with something else that is known about the players. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ATTRIBUTE_SHUFFLES 1999

/* A permutation test. With `categories` above 0 the values are category numbers and the statistic
 * is chi-square; with 0 they are measurements, and it is the sum of squares between clusters. */
double attribute_test(const double *values, size_t categories, const size_t *labels, size_t players,
                      size_t clusters, uint64_t seed);
