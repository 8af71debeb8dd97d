/* Distances between players (the cluster paper's Equation 5), kept row by row so that the rows can
 * be resampled. Pairs are in the order (1,0), (2,0), (2,1), (3,0), ... */
#pragma once

#include <stddef.h>

struct distances {
    size_t players, rows, pairs;
    /* Per row: each pair's distance times its weight, then the weights, which are 0 where one of
     * the two never met the event. */
    float *cells;
    float typical; /* stands in for a pair with no event in common */
};

static inline size_t pair_count(size_t players)
{
    return players * (players - 1) / 2;
}

/* With no weight anywhere. */
struct distances distances_create(size_t players, size_t rows);
void distances_release(struct distances *distances);
void distances_set(struct distances *distances, size_t row, size_t pair, float distance,
                   float weight);
/* Call it once all are set. */
void distances_finish(struct distances *distances);
/* Then this allows for the rows that a pair lacks: a pair who only met events on which everybody
 * is alike would seem near. It rescales each row to the typical distance, and its weights the other
 * way, which leaves the order of pairs alone where all have the same weights. */
void distances_balance(struct distances *distances);

/* The weighted means, with each row counted `times[row]` times (once if NULL), as a square matrix.
 * `scratch` has room for 2 * pairs. */
void distances_combine(const struct distances *distances, const unsigned *times, float *scratch,
                       float *matrix);
/* With each row once. Free it. */
float *distances_matrix(const struct distances *distances);
/* Between points, given one axis after another. */
void distances_euclidean(const float *axes, size_t axis_count, size_t players, float *matrix);
