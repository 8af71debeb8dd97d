#include "model/analysis/cluster/attributes.h"

#include <stdlib.h>
#include <string.h>

#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"
#include "model/base/random.h"

#define SHUFFLE_STREAM 4000

/* Both statistics, less what no shuffle changes, are a sum of cell^2 / (row total * column total).
 * A measurement has one column. */
static double association(const double *values, size_t categories, const size_t *labels,
                          size_t players, size_t clusters)
{
    size_t columns = categories ? categories : 1;
    double *cells = allocate(clusters * columns + clusters + columns, sizeof *cells);
    double *sizes = cells + clusters * columns, *totals = sizes + clusters;
    double mean = sample_mean(values, players), sum = 0;
    for (size_t i = 0; i < players; i++) {
        size_t column = categories ? (size_t)values[i] : 0;
        cells[labels[i] * columns + column] += categories ? 1 : values[i] - mean;
        sizes[labels[i]]++;
        totals[column]++;
    }
    for (size_t i = 0; i < clusters * columns; i++)
        if (cells[i])
            sum += cells[i] * cells[i] / (sizes[i / columns] * totals[i % columns]);
    free(cells);
    return sum;
}

double attribute_test(const double *values, size_t categories, const size_t *labels, size_t players,
                      size_t clusters, uint64_t seed)
{
    struct random random = random_seeded(seed, SHUFFLE_STREAM);
    size_t *shuffled = allocate(players + 1, sizeof *shuffled), as_strong = 1;
    memcpy(shuffled, labels, players * sizeof *labels);
    double observed = association(values, categories, labels, players, clusters);
    for (int i = 0; i < ATTRIBUTE_SHUFFLES; i++) {
        random_shuffle(&random, shuffled, players);
        as_strong +=
            association(values, categories, shuffled, players, clusters) >= observed * (1 - 1e-9);
    }
    free(shuffled);
    return as_strong / (ATTRIBUTE_SHUFFLES + 1.0);
}
