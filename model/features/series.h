/* Statistics of evenly spaced values. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum statistic {
    STAT_MEAN,
    STAT_SD,
    STAT_MAX,
    STAT_MIN,
    STAT_RANGE,
    STAT_TIME_CORR,
    STAT_AUTOCORR,
    STAT_FIRST,
    STAT_LAST,
    STAT_T_MAX,
    STAT_T_MIN,
    STAT_T_DIFF,
    STAT_SLOPE,
    STAT_QUAD_BETA,
    STAT_QUAD_GAMMA,
    STAT_DIFF1,
    STAT_DIFF2,
    STAT_ABSDIFF1,
    STAT_ABSDIFF2,
    STAT_DIFF1_NORM,
    STAT_DIFF2_NORM,
    STAT_COUNT,
};

struct series {
    const double *values;
    const bool *poor; /* values to leave out, among them every NaN */
    size_t count;
    double first_time_s; /* of values[0], from the window's start */
    double period_s;
};

/* Returns how many values were used. What they do not define is NaN. No difference or lagged pair
 * spans a value that is missing or left out. */
size_t series_describe(const struct series *series, double statistics[STAT_COUNT]);
