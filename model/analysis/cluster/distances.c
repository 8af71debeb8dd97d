#include "model/analysis/cluster/distances.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

/* Lost in rounding beside any real weight. */
#define FALLBACK_WEIGHT 1e-12F
#define ROWS_AT_ONCE 4

struct distances distances_create(size_t players, size_t rows)
{
    size_t pairs = pair_count(players);
    return (struct distances){players, rows, pairs, allocate(2 * pairs * rows + 1, sizeof(float))};
}

void distances_release(struct distances *distances)
{
    free(distances->cells);
    *distances = (struct distances){0};
}

void distances_set(struct distances *distances, size_t row, size_t pair, float distance,
                   float weight)
{
    float *cells = distances->cells + 2 * distances->pairs * row;
    cells[pair] = distance * weight;
    cells[distances->pairs + pair] = weight;
}

static double mean_of_rows(const struct distances *distances, size_t first, size_t count)
{
    double sum = 0, weights = 0;
    for (size_t row = first; row < first + count; row++) {
        const float *cells = distances->cells + 2 * distances->pairs * row;
        for (size_t pair = 0; pair < distances->pairs; pair++) {
            sum += cells[pair];
            weights += cells[distances->pairs + pair];
        }
    }
    return weights > 0 ? sum / weights : 0;
}

void distances_finish(struct distances *distances)
{
    distances->typical = mean_of_rows(distances, 0, distances->rows);
}

void distances_balance(struct distances *distances)
{
    for (size_t row = 0; row < distances->rows && distances->typical > 0; row++) {
        float factor = mean_of_rows(distances, row, 1) / distances->typical;
        float *weights = distances->cells + distances->pairs * (2 * row + 1);
        for (size_t pair = 0; pair < distances->pairs; pair++)
            weights[pair] *= factor;
    }
}

static void add_rows(float *restrict sums, size_t length, const float *const *rows,
                     const float *times)
{
    const float *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
    for (size_t i = 0; i < length; i++)
        sums[i] += (times[0] * a[i] + times[1] * b[i]) + (times[2] * c[i] + times[3] * d[i]);
}

void distances_combine(const struct distances *distances, const unsigned *times, float *scratch,
                       float *matrix)
{
    size_t pairs = distances->pairs, players = distances->players;
    float *weights = scratch + pairs, fallback = FALLBACK_WEIGHT * distances->typical;
    for (size_t pair = 0; pair < pairs; pair++) {
        scratch[pair] = fallback;
        weights[pair] = FALLBACK_WEIGHT;
    }
    for (size_t row = 0; row < distances->rows;) {
        const float *rows[ROWS_AT_ONCE] = {distances->cells, distances->cells, distances->cells,
                                           distances->cells};
        float factors[ROWS_AT_ONCE] = {0};
        for (size_t taken = 0; taken < ROWS_AT_ONCE && row < distances->rows; row++) {
            rows[taken] = distances->cells + 2 * pairs * row;
            factors[taken] = times ? times[row] : 1;
            taken += !times || times[row];
        }
        add_rows(scratch, 2 * pairs, rows, factors);
    }
    for (size_t pair = 0; pair < pairs; pair++)
        scratch[pair] /= weights[pair];
    for (size_t i = 0; i < players; i++) {
        for (size_t j = 0; j < i; j++)
            matrix[i * players + j] = matrix[j * players + i] = *scratch++;
        matrix[i * players + i] = 0;
    }
}

float *distances_matrix(const struct distances *distances)
{
    float *scratch = allocate(2 * distances->pairs + 1, sizeof *scratch);
    float *matrix = allocate(distances->players * distances->players, sizeof *matrix);
    distances_combine(distances, NULL, scratch, matrix);
    free(scratch);
    return matrix;
}

void distances_euclidean(const float *axes, size_t axis_count, size_t players, float *matrix)
{
    for (size_t i = 0; i < players; i++) {
        float *restrict row = matrix + i * players;
        memset(row, 0, players * sizeof *row);
        for (const float *axis = axes; axis < axes + axis_count * players; axis += players)
            for (size_t j = 0; j < players; j++)
                row[j] += (axis[i] - axis[j]) * (axis[i] - axis[j]);
        for (size_t j = 0; j < players; j++)
            row[j] = sqrtf(row[j]);
    }
}
