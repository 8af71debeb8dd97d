/* Sorting numbers, and reading shares off them. */
#pragma once

#include <stddef.h>

/* For qsort, of doubles or of structs that start with one. */
int compare_doubles(const void *left, const void *right);
/* Ascending. No value may be NaN. */
void sample_sort(double *values, size_t count);
/* Interpolated, as NumPy's and R's default. */
double sorted_quantile(const double *sorted, size_t count, double probability);
/* Reorders the values, none of which may be NaN, and allocates nothing. NaN for no values. */
double sample_median(double *values, size_t count);
