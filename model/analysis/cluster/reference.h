/* Would players spread as these are, but with no gaps between them, divide as well? The reference
 * populations have the same principal axes and variances, and are uniform along each. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CURVE_MOST 21 /* counts of clusters that are looked at */
#define REFERENCE_DRAWS 399

struct split_question {
    const float *matrix; /* square */
    size_t players;
    const size_t *labels; /* the clusters granted so far, 0 to count - 1 */
    size_t count, most;   /* counts from count + 1 to `most` are tried */
    uint64_t seed;
    int threads;
};

struct split_answer {
    double p; /* for the best of the counts tried, allowing for that choice */
    /* By count: the log of the share of SSE left, in the references' mean and in these players. */
    double expected[CURVE_MOST + 1], observed[CURVE_MOST + 1];
};

struct split_answer reference_test(const struct split_question *question);
