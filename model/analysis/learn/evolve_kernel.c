#include "model/analysis/learn/evolve_kernel.h"

#include <math.h>
#include <string.h>

#include "model/analysis/learn/evolve.h"

#ifdef __SSE2__
#include <immintrin.h>
#endif

#if defined(__AVX512VNNI__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

#define INLINE static inline __attribute__((always_inline))
/* Pairs go through each stage in batches, since one long chain would leave the processor idle. */
#define BATCH_BLOCKS 16
#define MUTATION_BATCH 512
#define GENE_LIMIT ((int32_t)WEIGHT_LIMIT << WEIGHT_BITS)
#define POWER_UNIT ((double)(1 << POWER_BITS))

typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t integers __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef uint32_t words __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

/* Adds the products of both twins. */
INLINE integers weigh(integers sum, words weights, words inputs)
{
#if defined(__AVX512VNNI__)
    return (integers)_mm512_dpwssd_epi32((__m512i)sum, (__m512i)weights, (__m512i)inputs);
#elif defined(__AVX2__)
    return sum + (integers)_mm256_madd_epi16((__m256i)weights, (__m256i)inputs);
#elif defined(__SSE2__)
    return sum + (integers)_mm_madd_epi16((__m128i)weights, (__m128i)inputs);
#else
    return sum + ((integers)weights >> 16) * ((integers)inputs >> 16) +
           ((integers)(weights << 16) >> 16) * ((integers)(inputs << 16) >> 16);
#endif
}

INLINE floats lesser(floats a, floats b)
{
#if defined(__AVX512VNNI__)
    return _mm512_min_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_min_ps(a, b);
#else
    integers less = a < b;
    return (floats)(((integers)a & less) | ((integers)b & ~less));
#endif
}

INLINE integers clamped(integers value, int32_t least, int32_t most)
{
    integers under = value<least, over = value> most;
    return (value & ~(under | over)) | (least & under) | (most & over);
}

/* Only for a value of 12 significant bits. Its square is exact, so fusing changes nothing. */
INLINE floats square_plus_two(floats value)
{
#if defined(__AVX512VNNI__)
    return _mm512_fmadd_ps(value, value, _mm512_set1_ps(2));
#elif defined(__AVX2__)
    return _mm256_fmadd_ps(value, value, _mm256_set1_ps(2));
#else
    return value * value + 2;
#endif
}

#define ONE 3.0F

/* ONE * (1 + 2^power): the logistic's denominator. A power has its fraction where a float has its
 * mantissa m, and its whole part where a float has its exponent. (m^2 + 2) / 3 stands for
 * 2^(m - 1). That keeps the logistic within 0.001 and never falling, so no pair changes order. */
INLINE floats denominator(integers power)
{
    floats mantissa = (floats)((power & 0x007ff000) | 0x3f800000);
    return ONE + (floats)((words)square_plus_two(mantissa) + ((words)power & 0xff800000));
}

INLINE void sum_block(const union twins *inputs, const union twins *weights, size_t rows,
                      size_t stride, integers *sums)
{
    for (int object = 0; object < BLOCK_OBJECTS; object++)
        sums[object] =
            weigh((integers){0}, *(const words *)weights, (words){0} + inputs[object].both);
    for (size_t row = 1; row < rows; row++) {
        weights += stride;
        inputs += BLOCK_OBJECTS;
        for (int object = 0; object < BLOCK_OBJECTS; object++)
            sums[object] =
                weigh(sums[object], *(const words *)weights, (words){0} + inputs[object].both);
    }
}

enum output {
    OUTPUT_LOGISTIC,
    OUTPUT_LOGISTIC_LIMITED,
    OUTPUT_LINEAR,
};

/* The preferred object's output less the other's, over ONE. */
INLINE floats lead_of(integers preferred, integers other, enum output output, int shift)
{
    if (output == OUTPUT_LINEAR) {
        /* This lead is unbounded, but below -6 or above 1 its fitness is 0 or 1. */
        const int32_t unit = (int32_t)(M_LOG2E * POWER_UNIT) >> shift;
        return __builtin_convertvector(clamped(other - preferred, -6 * unit, unit), floats) *
               (1 / (ONE * (float)unit));
    }
    if (output == OUTPUT_LOGISTIC_LIMITED) {
        const int32_t limit = POWER_LIMIT >> shift;
        preferred = (integers)((words)clamped(preferred, -limit, limit) << shift);
        other = (integers)((words)clamped(other, -limit, limit) << shift);
    }
    floats first = denominator(preferred), second = denominator(other);
    return (second - first) / (first * second);
}

INLINE floats fitness_denominator(floats lead)
{
    const double to_power = -M_LOG2E * POWER_UNIT * ONE;
    floats right = lead * (float)(to_power * STEEPNESS_RIGHT);
    floats wrong = lead * (float)(to_power * STEEPNESS_WRONG);
    return denominator(__builtin_convertvector(lesser(right, wrong), integers));
}

/* Division is the slowest step, so two pairs share one. */
INLINE floats fitness_of_leads(const floats *leads, size_t count)
{
    floats fitness = {0};
    for (size_t pair = 0; pair < count; pair += 2) {
        floats first = fitness_denominator(leads[pair]);
        floats second = fitness_denominator(leads[pair + 1]);
        fitness += (first + second) / (first * second);
    }
    return fitness * ONE;
}

/* Fitness is positive, so its bits sort as it does; a maximum of integers vectorises. */
static size_t fittest(const struct population *population)
{
    int32_t highest = 0, bits;
    for (size_t i = 0; i < population->size; i++) {
        memcpy(&bits, &population->fitness[i], sizeof bits);
        highest = bits > highest ? bits : highest;
    }
    for (size_t i = 0;; i++) {
        memcpy(&bits, &population->fitness[i], sizeof bits);
        if (bits == highest)
            return i;
    }
}

INLINE void score_batch(const struct packed_pairs *pairs, size_t start, size_t blocks,
                        const struct population *population, enum output output)
{
    floats leads[BATCH_BLOCKS * BLOCK_PAIRS] __attribute__((aligned(4 * LANES)));
    const size_t rows = population->rows, stride = population->stride;
    const union twins *inputs = pairs->inputs + start * rows * BLOCK_OBJECTS;
    const int shift = pairs->shift;
    for (size_t first = 0; first < population->size; first += LANES) {
        const union twins *weights = population->weights + first;
        for (size_t block = 0; block < blocks; block++) {
            integers sums[BLOCK_OBJECTS];
            sum_block(inputs + block * rows * BLOCK_OBJECTS, weights, rows, stride, sums);
            for (size_t pair = 0; pair < BLOCK_PAIRS; pair++)
                leads[block * BLOCK_PAIRS + pair] =
                    lead_of(sums[2 * pair], sums[2 * pair + 1], output, shift);
        }
        *(floats *)(population->fitness + first) += fitness_of_leads(leads, blocks * BLOCK_PAIRS);
    }
}

static size_t score(const struct packed_pairs *pairs, const struct population *population)
{
    memset(population->fitness, 0, population->stride * sizeof *population->fitness);
    for (size_t start = 0; start < pairs->blocks; start += BATCH_BLOCKS) {
        size_t blocks = pairs->blocks - start < BATCH_BLOCKS ? pairs->blocks - start : BATCH_BLOCKS;
        /* A constant in each call, so that each gets a loop of its own. */
        if (pairs->linear)
            score_batch(pairs, start, blocks, population, OUTPUT_LINEAR);
        else if (pairs->may_pass_limit)
            score_batch(pairs, start, blocks, population, OUTPUT_LOGISTIC_LIMITED);
        else
            score_batch(pairs, start, blocks, population, OUTPUT_LOGISTIC);
    }
    return fittest(population);
}

/* Random bits by counter (Wellons's lowbias32), which needs no state and so vectorises. */
INLINE uint32_t hash(uint32_t bits)
{
    bits = (bits ^ bits >> 16) * 0x7feb352dU;
    bits = (bits ^ bits >> 15) * 0x846ca68bU;
    return bits ^ bits >> 16;
}

INLINE float uniform(uint32_t bits)
{
    return (float)(int32_t)(bits >> 9) * 0x1p-23F;
}

/* The sum of eight random nibbles and a fraction: within 0.004 of the normal distribution. */
INLINE int32_t mutation_step(uint32_t bits, uint32_t fraction)
{
    uint32_t sum = ((bits & 0x0f0f0f0f) + (bits >> 4 & 0x0f0f0f0f)) * 0x01010101 >> 24;
    float centred = (float)(int32_t)(sum << 8 | (fraction & 0xff)) - (60 * 256 + 127.5F);
    return (int32_t)(centred * (float)(MUTATION_SD * (1 << WEIGHT_BITS) / (13.0416 * 256)));
}

static void scatter(const struct population *population, uint32_t key)
{
    uint32_t count = population->rows * population->stride;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t twin = 0; twin < 2; twin++)
            population->weights[i].gene[twin] =
                (int16_t)((2 * uniform(hash(key + 2 * i + twin)) - 1) * GENE_LIMIT);
}

/* The fitter of two drawn at random. That is linear rank selection, without the sort. */
static void choose_parents(const struct population *population, uint32_t key,
                           uint32_t *restrict chosen, uint32_t *restrict rivals)
{
    uint32_t count = population->stride;
    const float size = (float)population->size, *fitness = population->fitness;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t bits = hash(key + i);
        chosen[i] = (int32_t)(uniform(bits) * size);
        rivals[i] = (int32_t)(uniform(bits * 0x9e3779b1U) * size);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t beaten = -(uint32_t)(fitness[rivals[i]] > fitness[chosen[i]]);
        chosen[i] ^= (chosen[i] ^ rivals[i]) & beaten;
    }
}

INLINE void copy_parents(const union twins *restrict parents, const uint32_t *restrict chosen,
                         uint32_t count, union twins *restrict children)
{
    for (uint32_t i = 0; i < count; i++)
        children[i].both = parents[chosen[i]].both;
}

/* Uniform crossover: a couple's two children swap each gene or not, by one bit of its coins. */
INLINE void cross(union twins *restrict first, union twins *restrict second, uint32_t couples,
                  const uint32_t *restrict coins, uint32_t bit)
{
    for (uint32_t i = 0; i < couples; i++) {
        uint32_t swap = (first[i].both ^ second[i].both) & (coins[i] >> bit & 0x00010001) * 0xffff;
        first[i].both ^= swap;
        second[i].both ^= swap;
    }
}

static void mutate(const struct population *population, uint32_t key)
{
    const uint32_t genes = 2 * population->rows * population->stride;
    /* Rounding at random keeps the rate right for a small population. */
    uint32_t left = (uint32_t)(MUTATION_CHANCE * genes + uniform(hash(key++)));
    while (left) {
        int32_t steps[MUTATION_BATCH];
        uint32_t places[MUTATION_BATCH], count = left < MUTATION_BATCH ? left : MUTATION_BATCH;
        for (uint32_t i = 0; i < count; i++) {
            places[i] = hash(key + i);
            steps[i] = mutation_step(hash(key + count + i), places[i]);
        }
        for (uint32_t i = 0; i < count; i++) {
            uint32_t place = (uint64_t)places[i] * genes >> 32;
            int16_t *gene = &population->weights[place / 2].gene[place % 2];
            int32_t moved = *gene + steps[i], capped = moved < GENE_LIMIT ? moved : GENE_LIMIT;
            *gene = (int16_t)(capped > -GENE_LIMIT ? capped : -GENE_LIMIT);
        }
        key += 2 * count;
        left -= count;
    }
}

static void breed(const struct population *parents, const struct population *children, uint32_t key,
                  uint32_t *scratch)
{
    uint32_t stride = parents->stride, couples = stride / 2, *coins = scratch + stride;
    choose_parents(parents, key, scratch, coins);
    key += stride;
    for (uint32_t row = 0; row < parents->rows; row++) {
        if (row % 16 == 0)
            for (uint32_t i = 0; i < couples; i++)
                coins[i] = hash(key++);
        union twins *born = children->weights + row * stride;
        copy_parents(parents->weights + row * stride, scratch, stride, born);
        cross(born, born + couples, couples, coins, row % 16);
    }
    mutate(children, key);
}

const struct evolve_kernel KERNEL = {score, scatter, breed};
