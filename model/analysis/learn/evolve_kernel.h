/* The inner loops of evolution. Each vector lane is one individual, sums are whole numbers, and
 * the rest uses only exactly rounded operations, so the instruction set cannot change a result. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STRIDE_STEP 16
#define BLOCK_PAIRS 4
#define BLOCK_OBJECTS (2 * BLOCK_PAIRS)
#define BREEDING_ROWS 2

/* Weights and inputs are 16-bit, since processors multiply and add those two at a time. A sum is
 * a power of two, with as many bits of fraction as a float has of mantissa. */
#define WEIGHT_BITS 11
#define POWER_BITS 23
/* Powers within this keep the product of two a normal float. */
#define POWER_LIMIT (56 << POWER_BITS)

/* Two neighbouring genes, or the inputs that they weigh. */
union twins {
    int16_t gene[2];
    uint32_t both;
};

struct packed_pairs {
    /* Per block, row of twins and object (preferred, other, preferred, ...), times -log2(e). */
    const union twins *inputs;
    size_t blocks;
    int shift; /* bits of fraction given up so that no sum overflows */
    bool may_pass_limit;
    bool linear;
};

struct population {
    size_t size, rows;
    size_t stride;        /* size, rounded up to STRIDE_STEP */
    union twins *weights; /* per row and individual */
    float *fitness;
};

struct evolve_kernel {
    /* Returns the fittest individual: the first, if several are as fit. */
    size_t (*score)(const struct packed_pairs *pairs, const struct population *population);
    void (*scatter)(const struct population *population, uint32_t key);
    /* `scratch` has BREEDING_ROWS times the stride. */
    void (*breed)(const struct population *parents, const struct population *children, uint32_t key,
                  uint32_t *scratch);
};

extern const struct evolve_kernel evolve_kernel_plain, evolve_kernel_avx2, evolve_kernel_avx512;
