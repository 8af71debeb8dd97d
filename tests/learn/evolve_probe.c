/* Times evolution on pairs given as raw doubles: per pair, the preferred object's inputs, then the
 * other's. Prints one line per run: CPU seconds, fitness and weights. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "model/analysis/learn/evolve.h"
#include "model/base/memory.h"
#include "proto/json/file.h"

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static struct design_matrix design_matrix_of(const double *values, size_t pairs, size_t inputs)
{
    struct design_matrix design_matrix = {.pair_count = pairs,
                                          .training_count = pairs,
                                          .differences = allocate(pairs * inputs, sizeof(double)),
                                          .others = allocate(pairs * inputs, sizeof(double))};
    for (size_t pair = 0; pair < pairs; pair++)
        for (size_t input = 0; input < inputs; input++) {
            const double *preferred = &values[2 * pair * inputs + input];
            design_matrix.others[input * pairs + pair] = preferred[inputs];
            design_matrix.differences[input * pairs + pair] = *preferred - preferred[inputs];
        }
    return design_matrix;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        errx(2, "usage: evolve_probe FILE INPUTS RUNS VECTORS logistic|linear");
    struct problem problem;
    size_t size, count = strtoul(argv[2], NULL, 10), runs = strtoul(argv[3], NULL, 10);
    char *bytes = file_read(argv[1], 1 << 30, &size, &problem);
    int vectors = name_choose("vector set", argv[4], vectors_names, VECTORS_COUNT, &problem);
    if (!bytes || vectors < 0)
        errx(1, "%s", problem.text);
    struct evolution evolution = EVOLUTION_OF_PAPER;
    if (vectors > (int)evolution.vectors)
        runs = 0;
    evolution.vectors = vectors;
    evolution.linear = name_find("linear", (const char *const *)&argv[5], 1) == 0;

    struct design_matrix design_matrix =
        design_matrix_of((double *)bytes, size / (2 * count * sizeof(double)), count);
    size_t *inputs = allocate(count, sizeof *inputs);
    double *weights = allocate(count, sizeof *weights);
    for (size_t i = 0; i < count; i++)
        inputs[i] = i;
    for (size_t run = 0; run < runs; run++) {
        struct random random = random_seeded(1, run);
        double start = cpu_seconds();
        double fitness = evolve(&design_matrix, inputs, count, &evolution, &random, weights);
        printf("%.9f %.17g", cpu_seconds() - start, fitness);
        for (size_t i = 0; i < count; i++)
            printf(" %.17g", weights[i]);
        putchar('\n');
    }
    free(weights);
    free(inputs);
    design_matrix_release(&design_matrix);
    free(bytes);
    return 0;
}
