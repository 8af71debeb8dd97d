#include "model/analysis/learn/pairwise.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

#define STEPS_MOST 100
/* Newton's decrement. The step that meets it is still taken, which about squares the error. */
#define CLOSE_ENOUGH 1e-3
#define PARTIAL_SUMS 4

struct newton {
    const struct design_matrix *design_matrix;
    const size_t *inputs;
    size_t count, pairs;
    double *penalties, *gradient, *step, *hessian;    /* per input */
    double *offsets, *errors, *curvatures, *weighted; /* per pair */
};

/* Within 1e-12. libm's exp picks its code by processor, so its last bit would vary. */
static double portable_exp(double x)
{
    const double rounder = 0x1.8p52;
    x = x < -100 ? -100 : x;
    x = x > 100 ? 100 : x;
    double rounded = x * M_LOG2E + rounder, rest = x - (rounded - rounder) * M_LN2;
    double square = rest * rest, even = 1680 + square * (180 + square);
    double odd = rest * (840 + 20 * square), power;
    uint64_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    bits = (bits + 1023) << 52;
    memcpy(&power, &bits, sizeof power);
    return power * (even + odd) / (even - odd);
}

static double dot(const double *first, const double *second, size_t count)
{
    double sums[PARTIAL_SUMS] = {0};
    size_t i = 0;
    for (; i + PARTIAL_SUMS <= count; i += PARTIAL_SUMS)
        for (size_t lane = 0; lane < PARTIAL_SUMS; lane++)
            sums[lane] += first[i + lane] * second[i + lane];
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; i < count; i++)
        sum += first[i] * second[i];
    return sum;
}

static const double *column(const struct newton *newton, size_t input)
{
    return design_matrix_differences(newton->design_matrix, newton->inputs[input]);
}

static void add_margins(const struct design_matrix *design_matrix, const size_t *inputs,
                        size_t count, const double *weights, double *restrict margins)
{
    for (size_t input = 0; input < count; input++) {
        const double *differences = design_matrix_differences(design_matrix, inputs[input]),
                     weight = weights[input];
        for (size_t pair = 0; pair < design_matrix->training_count; pair++)
            margins[pair] += weight * differences[pair];
    }
}

static void find_gradient(const struct newton *newton, const double *weights)
{
    double *restrict errors = newton->errors, *restrict curvatures = newton->curvatures;
    size_t pairs = newton->pairs;
    memcpy(errors, newton->offsets, pairs * sizeof *errors);
    add_margins(newton->design_matrix, newton->inputs, newton->count, weights, errors);
    for (size_t pair = 0; pair < pairs; pair++) {
        errors[pair] = 1 / (1 + portable_exp(errors[pair]));
        curvatures[pair] = errors[pair] * (1 - errors[pair]);
    }
    for (size_t input = 0; input < newton->count; input++)
        newton->gradient[input] =
            dot(errors, column(newton, input), pairs) - newton->penalties[input] * weights[input];
}

/* Leaves the Hessian's Cholesky factor in its lower triangle. */
static void factor_hessian(const struct newton *newton)
{
    size_t count = newton->count;
    for (size_t row = 0; row < count; row++) {
        const double *differences = column(newton, row);
        double *restrict weighted = newton->weighted, *lower = newton->hessian + row * count;
        for (size_t pair = 0; pair < newton->pairs; pair++)
            weighted[pair] = newton->curvatures[pair] * differences[pair];
        for (size_t other = 0; other <= row; other++) {
            const double *above = newton->hessian + other * count;
            double entry =
                dot(weighted, column(newton, other), newton->pairs) - dot(lower, above, other);
            lower[other] =
                other < row ? entry / above[other] : sqrt(entry + newton->penalties[row]);
        }
    }
}

static void find_step(const struct newton *newton)
{
    size_t count = newton->count;
    double *step = newton->step;
    factor_hessian(newton);
    for (size_t row = 0; row < count; row++) {
        const double *lower = newton->hessian + row * count;
        step[row] = (newton->gradient[row] - dot(lower, step, row)) / lower[row];
    }
    for (size_t row = count; row-- > 0;) {
        const double *lower = newton->hessian + row * count;
        step[row] /= lower[row];
        for (size_t other = 0; other < row; other++)
            step[other] -= lower[other] * step[row];
    }
}

static void descend(const struct newton *newton, double *weights)
{
    double decrement = 0;
    for (int steps = 0; steps < STEPS_MOST; steps++) {
        find_gradient(newton, weights);
        bool overshot = dot(newton->gradient, newton->step, newton->count) < -decrement / 2;
        if (overshot) {
            decrement /= 2;
            for (size_t input = 0; input < newton->count; input++)
                weights[input] -= newton->step[input] /= 2;
            continue;
        }
        find_step(newton);
        decrement = dot(newton->gradient, newton->step, newton->count);
        for (size_t input = 0; input < newton->count; input++)
            weights[input] += newton->step[input];
        if (decrement < CLOSE_ENOUGH)
            return;
    }
}

void pairwise_fit(const struct design_matrix *design_matrix, const size_t *inputs, size_t count,
                  size_t held, double *weights)
{
    size_t pairs = design_matrix->training_count, loose = count - held;
    double *room = allocate(loose * (loose + 3) + 4 * pairs, sizeof *room);
    double *per_pair = room + loose * (loose + 3);
    struct newton newton = {.design_matrix = design_matrix,
                            .inputs = inputs + held,
                            .count = loose,
                            .pairs = pairs,
                            .penalties = room,
                            .gradient = room + loose,
                            .step = room + 2 * loose,
                            .hessian = room + 3 * loose,
                            .offsets = per_pair,
                            .errors = per_pair + pairs,
                            .curvatures = per_pair + 2 * pairs,
                            .weighted = per_pair + 3 * pairs};
    add_margins(design_matrix, inputs, held, weights, newton.offsets);
    for (size_t input = 0; input < loose; input++) {
        double spread = design_matrix->spreads[newton.inputs[input]] / PRIOR_LOG_ODDS_SD;
        newton.penalties[input] = spread > 0 ? count * spread * spread : 1;
    }
    descend(&newton, weights + held);
    free(room);
}
