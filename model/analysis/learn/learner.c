#include "model/analysis/learn/learner.h"

#include <stdlib.h>
#include <string.h>

#include "model/analysis/learn/pairwise.h"
#include "model/base/memory.h"

const char *const learner_names[LEARNER_COUNT] = {"logistic", "evolve"};
const char *const selection_names[SELECTION_COUNT] = {"none", "nbest", "sfs", "pfs"};
const char *const criterion_names[CRITERION_COUNT] = {"accuracy", "likelihood"};

static void evolve_best(const struct method *method, int runs,
                        const struct design_matrix *design_matrix, const size_t *inputs,
                        size_t count, struct random *random, double *weights)
{
    double *tried = allocate(count, sizeof *tried), best = -1;
    for (int run = 0; run < runs; run++) {
        double fitness = evolve(design_matrix, inputs, count, &method->evolution, random, tried);
        if (fitness > best) {
            best = fitness;
            memcpy(weights, tried, count * sizeof *weights);
        }
    }
    free(tried);
}

static void regress(const struct method *method, const struct design_matrix *design_matrix,
                    const size_t *inputs, size_t count, double *weights)
{
    size_t held = method->camera_first ? design_matrix->camera_count : 0;
    if (held)
        pairwise_fit(design_matrix, inputs, held, 0, weights);
    pairwise_fit(design_matrix, inputs, count, held, weights);
}

static void fit(const struct method *method, int runs, const struct design_matrix *design_matrix,
                const size_t *inputs, size_t count, struct random *random, double *weights)
{
    if (method->learner == LEARNER_LOGISTIC)
        regress(method, design_matrix, inputs, count, weights);
    else
        evolve_best(method, runs, design_matrix, inputs, count, random, weights);
    for (size_t i = 0; i < count; i++)
        if (design_matrix->spreads[inputs[i]] == 0)
            weights[i] = 0;
}

void learner_fit(const struct method *method, const struct design_matrix *design_matrix,
                 const size_t *inputs, size_t count, struct random *random, double *weights)
{
    fit(method, 1, design_matrix, inputs, count, random, weights);
}

void learner_fit_best(const struct method *method, const struct design_matrix *design_matrix,
                      const size_t *inputs, size_t count, struct random *random, double *weights)
{
    fit(method, method->runs, design_matrix, inputs, count, random, weights);
}
