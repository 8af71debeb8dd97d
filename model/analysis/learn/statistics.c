#include "model/analysis/learn/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"

#define UPPER_END 0.975

double sign_test(size_t positive, size_t negative)
{
    return binomial_at_least(positive > negative ? positive : negative, positive + negative, 0.5);
}

static double sum_of(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

double sample_mean(const double *values, size_t count)
{
    return count ? sum_of(values, count) / count : NAN;
}

double sample_sd(const double *values, size_t count)
{
    double mean = sample_mean(values, count), squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    return count > 1 ? sqrt(squares / (count - 1)) : NAN;
}

static struct interval student_interval(double estimate, double error, size_t count)
{
    double reach = student_quantile(UPPER_END, count - 1.0) * error;
    return (struct interval){estimate, estimate - reach, estimate + reach};
}

struct interval mean_interval(const double *values, size_t count)
{
    return student_interval(sample_mean(values, count),
                            sample_sd(values, count) / sqrt((double)count), count);
}

double grouped_variance(const double *totals, const double *sizes, size_t groups)
{
    double size = sum_of(sizes, groups), mean = sum_of(totals, groups) / size, squares = 0;
    for (size_t i = 0; i < groups; i++)
        squares += pow(totals[i] - mean * sizes[i], 2);
    return squares * groups / (groups - 1.0) / (size * size);
}

struct interval grouped_mean_interval(const double *totals, const double *sizes, size_t groups)
{
    return student_interval(sum_of(totals, groups) / sum_of(sizes, groups),
                            sqrt(grouped_variance(totals, sizes, groups)), groups);
}

struct interval grouped_share_interval(const double *successes, const double *sizes, size_t groups)
{
    double size = sum_of(sizes, groups), share = sum_of(successes, groups) / size;
    if (groups < 2)
        return (struct interval){share, NAN, NAN};
    double worth = fmin(size, share * (1 - share) / grouped_variance(successes, sizes, groups));
    double pull = pow(student_quantile(UPPER_END, groups - 1.0), 2) / worth;
    double centre = share + pull / 2, reach = sqrt(pull * share * (1 - share) + pull * pull / 4);
    return (struct interval){share, fmax(0, (centre - reach) / (1 + pull)),
                             fmin(1, (centre + reach) / (1 + pull))};
}

double welch_test(const double *first, size_t first_count, const double *second,
                  size_t second_count)
{
    double a = pow(sample_sd(first, first_count), 2) / first_count;
    double b = pow(sample_sd(second, second_count), 2) / second_count;
    double difference = sample_mean(first, first_count) - sample_mean(second, second_count);
    double degrees = (a + b) * (a + b) / (a * a / (first_count - 1) + b * b / (second_count - 1));
    return student_test(difference / sqrt(a + b), degrees);
}

struct ranked_test {
    double p; /* first, for `ascending` */
    size_t index;
};

static struct ranked_test *rank_tests(const double *p, size_t count, double *adjusted,
                                      size_t *tests)
{
    struct ranked_test *ranked = allocate(count, sizeof *ranked);
    *tests = 0;
    for (size_t i = 0; i < count; i++) {
        if (!isnan(p[i]))
            ranked[(*tests)++] = (struct ranked_test){p[i], i};
        adjusted[i] = NAN;
    }
    qsort(ranked, *tests, sizeof *ranked, compare_doubles);
    return ranked;
}

void adjust_holm(const double *p, size_t count, double *adjusted)
{
    size_t tests;
    struct ranked_test *ranked = rank_tests(p, count, adjusted, &tests);
    double highest = 0;
    for (size_t rank = 0; rank < tests; rank++) {
        highest = fmax(highest, ranked[rank].p * (tests - rank));
        adjusted[ranked[rank].index] = fmin(1, highest);
    }
    free(ranked);
}

void adjust_false_discovery(const double *p, size_t count, double *adjusted)
{
    size_t tests;
    struct ranked_test *ranked = rank_tests(p, count, adjusted, &tests);
    double lowest = 1;
    for (size_t rank = tests; rank > 0; rank--) {
        lowest = fmin(lowest, ranked[rank - 1].p * tests / rank);
        adjusted[ranked[rank - 1].index] = lowest;
    }
    free(ranked);
}
