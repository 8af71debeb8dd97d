/* How a model is to be learned, and fitting its weights by either learner. */
#pragma once

#include "model/analysis/learn/evolve.h"

enum learner {
    LEARNER_LOGISTIC,
    LEARNER_EVOLVE,
    LEARNER_COUNT,
};

enum selection {
    SELECT_NONE, /* every candidate is an input */
    SELECT_NBEST,
    SELECT_SFS,
    SELECT_PFS,
    SELECTION_COUNT,
};

/* What selection tries to raise on held-out pairs. */
enum criterion {
    CRITERION_ACCURACY,
    CRITERION_LIKELIHOOD, /* only for the logistic learner, whose margins are log odds */
    CRITERION_COUNT,
};

extern const char *const learner_names[LEARNER_COUNT];
extern const char *const selection_names[SELECTION_COUNT];
extern const char *const criterion_names[CRITERION_COUNT];

struct method {
    enum learner learner;
    enum selection selection;
    enum criterion criterion;
    int folds; /* of selection */
    int runs;  /* of evolution for a model's weights, and of each of the paper's analyses */
    struct evolution evolution;
    /* Logistic only: the camera keeps its camera-only weights, and physiology is fitted to what
     * they leave, so that it cannot absorb them. */
    bool camera_first;
    int test_folds; /* of the nested accuracy; 0 for as many as `folds` */
};

static inline int method_test_folds(const struct method *method)
{
    return method->test_folds ? method->test_folds : method->folds;
}

/* How often participants are dealt into those folds. Where pairs share trials, the luck of one deal
 * is worth points of accuracy. Evolution takes too long to repeat. */
static inline int method_deals(const struct method *method)
{
    return method->test_folds && method->learner == LEARNER_LOGISTIC ? 5 : 1;
}

/* One fit to the training pairs. `weights` holds a first guess, or zeros. An input that never
 * differs within those pairs gets no weight. */
void learner_fit(const struct method *method, const struct design_matrix *design_matrix,
                 const size_t *inputs, size_t count, struct random *random, double *weights);
/* Likewise, but evolution keeps the fittest of its runs. */
void learner_fit_best(const struct method *method, const struct design_matrix *design_matrix,
                      const size_t *inputs, size_t count, struct random *random, double *weights);
