/* Pairs as the numbers that a learner sees. Scaling comes from the training pairs alone. */
#pragma once

#include "model/analysis/learn/preferences.h"

struct scale {
    double low, high; /* become 0 and 1; equal if the training pairs never vary */
    double least, most, mean;
};

struct design_matrix {
    size_t pair_count;
    size_t camera_count;   /* the first candidates, and the first inputs of any model */
    size_t training_count; /* the first pairs; the rest are held out */
    struct scale *scales;
    double *differences; /* per candidate and pair: the preferred object less the other */
    double *others;      /* likewise, the other object */
    double *spreads;     /* per candidate: the root mean square of its training differences */
};

/* A missing value takes its partner's, so that it says nothing about the pair. */
struct design_matrix design_matrix_create(const struct preferences *data, size_t training_count);
/* Some candidates and pairs of another design_matrix, all for training. Scaling is kept but not
 * listed. */
struct design_matrix design_matrix_extract(const struct design_matrix *design_matrix,
                                           const size_t *inputs, size_t input_count,
                                           const size_t *pairs, size_t pair_count);
void design_matrix_release(struct design_matrix *design_matrix);

static inline const double *design_matrix_differences(const struct design_matrix *design_matrix,
                                                      size_t candidate)
{
    return design_matrix->differences + candidate * design_matrix->pair_count;
}

static inline const double *design_matrix_others(const struct design_matrix *design_matrix,
                                                 size_t candidate)
{
    return design_matrix->others + candidate * design_matrix->pair_count;
}
