/* Learning a model from start to finish, and measuring that whole procedure on participants whom
 * it has not seen. */
#pragma once

#include "model/analysis/learn/selection.h"

/* Shared by the threads of a run. */
struct effort {
    uint64_t seed;
    int threads;
    /* Told of each finished or skipped search for inputs, from any thread; or NULL. */
    void (*advance)(void *context, double searches);
    void *context;
};

/* Each piece of work draws from its own stream, whichever thread takes it. */
enum purpose {
    FOR_MODEL,
    FOR_FOLDS,
    FOR_FOLD_MODEL,
    FOR_PERMUTATION,
    FOR_BOOTSTRAP,
    FOR_PAPER_RUN,
    FOR_RANDOM_WEIGHTS,
};

struct random effort_stream(const struct effort *effort, enum purpose purpose, size_t index);
void effort_advance(const struct effort *effort, double searches);

struct fitted {
    struct perceptron *model; /* its inputs alone; unnamed, with no bias or spread */
    struct choice choice;
    struct candidate *sources; /* per input */
};

/* Selects inputs by folds of participants, then fits them to every pair. */
struct fitted fitted_learn(const struct preferences *data, const struct method *method,
                           struct random *random);
void fitted_release(struct fitted *fitted);

/* Each pair's credit from a model that was scaled, selected and fitted without its participant.
 * The folds depend only on the seed and on who answered. Free the result. */
double *nested_credits(const struct preferences *data, const struct method *method,
                       const struct effort *effort);

/* With fewer, reversing whole participants gives too few arrangements for a small p-value. */
#define REVERSAL_LEAST_PARTICIPANTS 10
/* The test ends once this many permutations have done as well (Besag and Clifford's rule). */
#define PERMUTATION_MATCHES_ENOUGH 10

struct permutation_test {
    double p; /* NaN for no permutations */
    enum grouping grouping;
    double *accuracies; /* free it */
    size_t count;
};

/* Repeats the whole nested procedure on permuted answers, `most` times at most. */
struct permutation_test permutation_test(const struct preferences *data,
                                         const struct method *method, const struct effort *effort,
                                         double accuracy, size_t most);
