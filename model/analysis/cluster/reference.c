#include "model/analysis/cluster/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/analysis/cluster/distances.h"
#include "model/analysis/cluster/tree.h"
#include "model/analysis/learn/parallel.h"
#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"
#include "model/base/random.h"

#define AXES_MOST 32
#define POWER_STEPS 40
#define FAR_APART 1e3F /* beside axes whose squares add up to 1 */
#define FIRST_STREAM 2000

struct trial {
    const struct split_question *question;
    size_t axis_count;
    double length[AXES_MOST];
    double curves[REFERENCE_DRAWS + 1][CURVE_MOST + 1]; /* the last is the players' own */
};

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static void centre_in_clusters(const struct split_question *question, double *values)
{
    double sums[CURVE_MOST] = {0}, sizes[CURVE_MOST] = {0};
    for (size_t i = 0; i < question->players; i++) {
        sums[question->labels[i]] += values[i];
        sizes[question->labels[i]]++;
    }
    for (size_t i = 0; i < question->players; i++)
        values[i] -= sums[question->labels[i]] / sizes[question->labels[i]];
}

/* Gram-Schmidt. An axis with nothing of its own becomes zero. */
static void orthonormalise(const struct trial *trial, double *axes)
{
    size_t n = trial->question->players;
    for (double *axis = axes; axis < axes + trial->axis_count * n; axis += n) {
        double whole = sqrt(dot(axis, axis, n));
        centre_in_clusters(trial->question, axis);
        for (const double *earlier = axes; earlier < axis; earlier += n) {
            double shared = dot(axis, earlier, n);
            for (size_t i = 0; i < n; i++)
                axis[i] -= shared * earlier[i];
        }
        double own = sqrt(dot(axis, axis, n)), factor = own > 1e-9 * whole ? 1 / own : 0;
        for (size_t i = 0; i < n; i++)
            axis[i] *= factor;
    }
}

static double *random_axes(const struct trial *trial, size_t draw)
{
    const struct split_question *question = trial->question;
    struct random random = random_seeded(question->seed, FIRST_STREAM + draw);
    size_t cells = trial->axis_count * question->players;
    double *axes = allocate(cells, sizeof *axes);
    for (size_t i = 0; i < cells; i++)
        axes[i] = random_uniform(&random);
    orthonormalise(trial, axes);
    return axes;
}

/* Classical scaling of what the clusters leave unexplained, by orthogonal iteration. */
static double *principal_axes(struct trial *trial)
{
    size_t n = trial->question->players;
    double *gram = allocate(n * n, sizeof *gram), *product = allocate(n, sizeof *product);
    for (size_t i = 0; i < n * n; i++)
        gram[i] = -0.5 * trial->question->matrix[i] * trial->question->matrix[i];
    double *axes = random_axes(trial, REFERENCE_DRAWS);
    for (int step = 0; step < POWER_STEPS; step++) {
        for (size_t a = 0; a < trial->axis_count; a++) {
            for (size_t i = 0; i < n; i++)
                product[i] = dot(gram + i * n, axes + a * n, n);
            trial->length[a] = sqrt(fmax(dot(product, axes + a * n, n), 0));
            memcpy(axes + a * n, product, n * sizeof *product);
        }
        orthonormalise(trial, axes);
    }
    free(gram);
    free(product);
    return axes;
}

/* Ward's tree within the granted clusters. Its squared heights are twice the steps of the SSE. */
static void trace_curve(const struct trial *trial, const double *axes, double *curve)
{
    const struct split_question *question = trial->question;
    size_t n = question->players;
    float *points = allocate(trial->axis_count * n, sizeof *points);
    float *matrix = allocate(n * n, sizeof *matrix);
    for (size_t a = 0; a < trial->axis_count; a++)
        for (size_t i = 0; i < n; i++)
            points[a * n + i] = axes[a * n + i] * trial->length[a];
    distances_euclidean(points, trial->axis_count, n, matrix);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            if (question->labels[i] != question->labels[j])
                matrix[i * n + j] = FAR_APART;
    struct merge *merges = tree_build(matrix, n, LINKAGE_WARD);
    double left = 1;
    for (size_t count = question->count + 1; count <= question->most; count++) {
        left -= merges[n - count].height * merges[n - count].height / 2;
        curve[count] = log(fmax(left, 1e-4));
    }
    free(points);
    free(matrix);
    free(merges);
}

static void draw_reference(void *context, size_t draw)
{
    struct trial *trial = context;
    double *axes = random_axes(trial, draw);
    trace_curve(trial, axes, trial->curves[draw]);
    free(axes);
}

/* Each curve is scored by its deepest dip below the others, in standard deviations. */
static void compare_curves(const struct trial *trial, struct split_answer *answer)
{
    double dip[REFERENCE_DRAWS + 1], values[REFERENCE_DRAWS + 1];
    for (size_t draw = 0; draw <= REFERENCE_DRAWS; draw++)
        dip[draw] = -INFINITY;
    for (size_t count = trial->question->count + 1; count <= trial->question->most; count++) {
        for (size_t draw = 0; draw <= REFERENCE_DRAWS; draw++)
            values[draw] = trial->curves[draw][count];
        double mean = sample_mean(values, REFERENCE_DRAWS + 1);
        double sd = fmax(sample_sd(values, REFERENCE_DRAWS + 1), 1e-4);
        for (size_t draw = 0; draw <= REFERENCE_DRAWS; draw++)
            dip[draw] = fmax(dip[draw], (mean - values[draw]) / sd);
        answer->expected[count] = mean;
        answer->observed[count] = values[REFERENCE_DRAWS];
    }
    size_t as_deep = 0;
    for (size_t draw = 0; draw <= REFERENCE_DRAWS; draw++)
        as_deep += dip[draw] >= dip[REFERENCE_DRAWS];
    answer->p = as_deep / (REFERENCE_DRAWS + 1.0);
}

struct split_answer reference_test(const struct split_question *question)
{
    struct split_answer answer = {.p = 1};
    struct trial *trial = allocate(1, sizeof *trial);
    size_t freedom = question->players - question->count;
    trial->question = question;
    trial->axis_count = freedom < AXES_MOST ? freedom : AXES_MOST;
    double *axes = principal_axes(trial);
    double whole = sqrt(dot(trial->length, trial->length, trial->axis_count));
    if (whole > 1e-4) {
        for (size_t a = 0; a < trial->axis_count; a++)
            trial->length[a] /= whole;
        trace_curve(trial, axes, trial->curves[REFERENCE_DRAWS]);
        parallel_for(REFERENCE_DRAWS, question->threads, draw_reference, trial);
        compare_curves(trial, &answer);
    }
    free(axes);
    free(trial);
    return answer;
}
