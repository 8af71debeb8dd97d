#include "model/analysis/learn/evolve.h"

#include <math.h>
#include <stdlib.h>

#include "model/analysis/learn/evolve_kernel.h"
#include "model/base/memory.h"

const char *const vectors_names[VECTORS_COUNT] = {"plain", "avx2", "avx512"};

static const struct evolve_kernel *const kernels[VECTORS_COUNT] = {
    &evolve_kernel_plain,
#ifdef __x86_64__
    &evolve_kernel_avx2,
    &evolve_kernel_avx512,
#endif
};

enum vectors vectors_widest(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni"))
        return VECTORS_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return VECTORS_AVX2;
#endif
    return VECTORS_PLAIN;
}

/* Scaled inputs lie within 0..1, unless the camera went far beyond its stated range. */
#define INPUT_LIMIT 5.0

/* `side` is 0 for the preferred object and 1 for the other. */
static double power_of(const struct design_matrix *design_matrix, size_t input, size_t pair,
                       int side)
{
    double value = design_matrix_others(design_matrix, input)[pair];
    if (side == 0)
        value += design_matrix_differences(design_matrix, input)[pair];
    return -M_LOG2E * clamp(value, -INPUT_LIMIT, INPUT_LIMIT);
}

static void fit_range(const struct design_matrix *design_matrix, const size_t *inputs, size_t count,
                      struct packed_pairs *packed)
{
    double furthest = 0;
    for (size_t object = 0; object < 2 * design_matrix->training_count; object++) {
        double reach = 0;
        for (size_t gene = 0; gene < count; gene++)
            reach += fabs(power_of(design_matrix, inputs[gene], object / 2, object % 2));
        furthest = reach > furthest ? reach : furthest;
    }
    furthest *= WEIGHT_LIMIT * (1 << POWER_BITS);
    packed->may_pass_limit = furthest > POWER_LIMIT;
    /* The difference of two sums must fit too, with room for rounding. */
    while (furthest / (1 << packed->shift) > 0.45 * INT32_MAX)
        packed->shift++;
}

/* The last block is filled with pairs of zeros, which earn everyone a half. */
static union twins *pack(const struct design_matrix *design_matrix, const size_t *inputs,
                         size_t count, struct packed_pairs *packed)
{
    fit_range(design_matrix, inputs, count, packed);
    packed->blocks = (design_matrix->training_count + BLOCK_PAIRS - 1) / BLOCK_PAIRS;
    size_t rows = (count + 1) / 2;
    double unit = 1 << (POWER_BITS - WEIGHT_BITS - packed->shift);
    union twins *values = allocate(packed->blocks * rows * BLOCK_OBJECTS, sizeof *values);
    for (size_t object = 0; object < 2 * design_matrix->training_count; object++)
        for (size_t gene = 0; gene < count; gene++) {
            size_t row = object / BLOCK_OBJECTS * rows + gene / 2;
            values[row * BLOCK_OBJECTS + object % BLOCK_OBJECTS].gene[gene % 2] = (int16_t)lrint(
                unit * power_of(design_matrix, inputs[gene], object / 2, object % 2));
        }
    packed->inputs = values;
    return values;
}

static size_t run_generations(const struct evolution *evolution, const struct packed_pairs *pairs,
                              struct population *living, union twins *nursery,
                              struct random *random)
{
    const struct evolve_kernel *kernel = kernels[evolution->vectors];
    size_t stride = living->stride;
    uint32_t *scratch = allocate(BREEDING_ROWS * stride, sizeof *scratch);
    kernel->scatter(living, (uint32_t)random_bits(random));
    size_t best = kernel->score(pairs, living);
    for (int generation = 1; generation < evolution->generations; generation++) {
        struct population parents = *living;
        living->weights = nursery;
        nursery = parents.weights;
        kernel->breed(&parents, living, (uint32_t)random_bits(random), scratch);
        /* The fittest survives unchanged, so the last generation holds the best of all. */
        for (size_t row = 0; row < living->rows; row++)
            living->weights[row * stride] = parents.weights[row * stride + best];
        best = kernel->score(pairs, living);
    }
    free(scratch);
    return best;
}

double evolve(const struct design_matrix *design_matrix, const size_t *inputs, size_t count,
              const struct evolution *evolution, struct random *random, double *weights)
{
    if (!count || !design_matrix->training_count)
        return 0.5;
    struct packed_pairs pairs = {.linear = evolution->linear};
    union twins *packed = pack(design_matrix, inputs, count, &pairs);
    size_t size = evolution->population, rows = (count + 1) / 2;
    size_t stride = (size + STRIDE_STEP - 1) / STRIDE_STEP * STRIDE_STEP;
    union twins *room = allocate(2 * rows * stride + STRIDE_STEP, sizeof *room);
    union twins *aligned = room + -((uintptr_t)room / sizeof *room) % STRIDE_STEP;
    struct population living = {size, rows, stride, aligned, allocate(stride, sizeof(float))};

    size_t best = run_generations(evolution, &pairs, &living, aligned + rows * stride, random);
    for (size_t gene = 0; gene < count; gene++) {
        union twins twins = living.weights[gene / 2 * stride + best];
        weights[gene] = ldexp(twins.gene[gene % 2], -WEIGHT_BITS);
    }
    double padding = (double)(pairs.blocks * BLOCK_PAIRS - design_matrix->training_count) / 2;
    double mean_fitness = (living.fitness[best] - padding) / design_matrix->training_count;
    free(living.fitness);
    free(room);
    free(packed);
    return mean_fitness;
}
