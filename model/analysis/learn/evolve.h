/* The camera paper's neuro-evolution (its section 5.1). A seed gives the same weights with every
 * instruction set. */
#pragma once

#include "model/analysis/learn/design_matrix.h"
#include "model/base/random.h"

#define WEIGHT_LIMIT 5.0
#define STEEPNESS_RIGHT 30.0
#define STEEPNESS_WRONG 5.0
#define MUTATION_CHANCE 0.05
#define MUTATION_SD 1.0
#define POPULATION_MOST 100000

enum vectors {
    VECTORS_PLAIN, /* what every processor of the family has */
    VECTORS_AVX2,
    VECTORS_AVX512, /* with VNNI */
    VECTORS_COUNT,
};

extern const char *const vectors_names[VECTORS_COUNT];
/* The widest that this processor runs; it runs the narrower ones too. */
enum vectors vectors_widest(void);

struct evolution {
    int population, generations;
    bool linear; /* no logistic on the output: the paper's P_l */
    enum vectors vectors;
};

#define EVOLUTION_OF_PAPER ((struct evolution){1000, 100, false, vectors_widest()})

/* Gives the fittest weights for the training pairs, and returns their mean fitness per pair. */
double evolve(const struct design_matrix *design_matrix, const size_t *inputs, size_t count,
              const struct evolution *evolution, struct random *random, double *weights);
