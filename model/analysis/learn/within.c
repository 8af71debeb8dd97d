#include "model/analysis/learn/within.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "model/base/random.h"

#define NODES 100
#define REACH_SD 7.0
#define HALVINGS 24
#define SHUFFLES 1999
/* Variation smaller than this share of a value is rounding. */
#define ROUNDING 1e-10

/* The true effects under which `t` lies in the upper and the lower tail of the noncentral t
 * distribution. That is a normal one averaged over the sample's standard deviation. */
static struct interval effect_interval(double t, double count)
{
    double degrees = count - 1, reach = REACH_SD / sqrt(2 * degrees), least = fmax(0, 1 - reach);
    double sds[NODES], weights[NODES], total = 0, ends[2];
    for (int i = 0; i < NODES; i++) {
        sds[i] = least + (1 + reach - least) * (i + 0.5) / NODES;
        total += weights[i] =
            exp((degrees - 1) * log(sds[i]) - degrees * (sds[i] * sds[i] - 1) / 2);
    }
    for (int end = 0; end < 2; end++) {
        double wanted = end ? SIGNIFICANCE / 2 : 1 - SIGNIFICANCE / 2;
        double centre = t, step = REACH_SD + fabs(t) * reach;
        for (int halving = 0; halving < HALVINGS; halving++) {
            double below = 0;
            for (int i = 0; i < NODES; i++)
                below += weights[i] * normal_cdf(t * sds[i] - centre);
            step /= 2;
            centre += below > wanted * total ? step : -step;
        }
        ends[end] = centre / sqrt(count);
    }
    return (struct interval){t / sqrt(count), ends[0], ends[1]};
}

struct paired_test paired_test(const double *first, const double *second, size_t stride,
                               size_t participants)
{
    struct paired_test test = {.effect_size = {NAN, NAN, NAN}, .p = NAN};
    double *differences = allocate(participants, sizeof *differences), size = 0;
    for (size_t i = 0; i < participants * stride; i += stride) {
        if (isnan(first[i] + second[i]))
            continue;
        differences[test.count++] = first[i] - second[i];
        test.first_mean += first[i];
        test.second_mean += second[i];
        size = fmax(size, fmax(fabs(first[i]), fabs(second[i])));
    }
    double count = (double)test.count, sd = sample_sd(differences, test.count);
    test.first_mean /= count;
    test.second_mean /= count;
    test.difference = mean_interval(differences, test.count);
    if (sd > ROUNDING * size) {
        double t = test.difference.estimate / sd * sqrt(count);
        test.effect_size = effect_interval(t, count);
        test.p = student_test(t, count - 1);
    } else {
        /* Equal differences, as counts can give, leave only their signs to go by. */
        if (test.count > 1 && fabs(test.difference.estimate) > ROUNDING * size)
            test.p = 2 * sign_test(test.count, 0);
        test.difference.low = test.difference.high = NAN;
    }
    free(differences);
    return test;
}

/* The values that are known, centred, one participant after another. */
struct cells {
    double *values;
    size_t *conditions, *starts;
    size_t rows;
    double *totals, *sizes; /* per condition */
};

static void add_row(struct cells *cells, const double *row, size_t conditions, bool as_ratios)
{
    size_t start = cells->starts[cells->rows], end = start;
    for (size_t condition = 0; condition < conditions; condition++)
        if (!isnan(row[condition])) {
            cells->values[end] = row[condition];
            cells->conditions[end++] = condition;
        }
    if (end - start < 2)
        return;
    double mean = sample_mean(cells->values + start, end - start);
    for (size_t i = start; i < end; i++) {
        cells->values[i] = (cells->values[i] - mean) / (as_ratios && mean > 0 ? mean : 1);
        cells->sizes[cells->conditions[i]]++;
    }
    cells->starts[++cells->rows] = end;
}

static double squares_between(const struct cells *cells, size_t conditions)
{
    double squares = 0;
    for (size_t i = 0; i < cells->starts[cells->rows]; i++)
        cells->totals[cells->conditions[i]] += cells->values[i];
    for (size_t i = 0; i < conditions; i++) {
        squares += cells->totals[i] * cells->totals[i] / fmax(cells->sizes[i], 1);
        cells->totals[i] = 0;
    }
    return squares;
}

double conditions_test(const double *values, size_t participants, size_t conditions, bool as_ratios)
{
    struct cells cells = {.values = allocate(participants * conditions, sizeof(double)),
                          .conditions = allocate(participants * conditions, sizeof(size_t)),
                          .starts = allocate(participants + 1, sizeof(size_t)),
                          .totals = allocate(conditions, sizeof(double)),
                          .sizes = allocate(conditions, sizeof(double))};
    for (size_t i = 0; i < participants; i++)
        add_row(&cells, values + i * conditions, conditions, as_ratios);
    double found = squares_between(&cells, conditions), matches = 1;
    struct random random = random_seeded(0, 0);
    for (int shuffle = 0; shuffle < SHUFFLES; shuffle++) {
        for (size_t row = 0; row < cells.rows; row++)
            random_shuffle(&random, cells.conditions + cells.starts[row],
                           cells.starts[row + 1] - cells.starts[row]);
        matches += squares_between(&cells, conditions) >= found * (1 - ROUNDING);
    }
    free(cells.values);
    free(cells.conditions);
    free(cells.starts);
    free(cells.totals);
    free(cells.sizes);
    return cells.rows > 1 ? matches / (SHUFFLES + 1) : NAN;
}
