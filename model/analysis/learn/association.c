#include "model/analysis/learn/association.h"

#include <math.h>
#include <stdlib.h>

#include "model/analysis/learn/groups.h"
#include "model/base/memory.h"

/* In standard deviations, so that no single trial decides the test. */
#define VALUE_MOST 3.0

struct member {
    size_t cluster, object;
    double score, value;
};

/* The statistic's distribution under shuffling. */
struct shuffled {
    double variance, fourth_cumulant;
    double log_chance; /* of any one arrangement */
    bool only_couples; /* every set is two objects, and one won by one answer */
};

static int by_cluster_and_score(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    if (a->cluster != b->cluster)
        return a->cluster < b->cluster ? -1 : 1;
    return (a->score > b->score) - (a->score < b->score);
}

/* The objects of these pairs, one linked set after another. */
static size_t list_members(const double *values, const struct preferences *data,
                           struct member *members)
{
    size_t *place = allocate(data->object_count, sizeof *place), count = 0;
    for (size_t i = 0; i < 2 * data->pair_count; i++) {
        const struct pair *pair = &data->pairs[i / 2];
        size_t object = i % 2 ? pair->other : pair->preferred;
        if (!place[object]) {
            members[count] = (struct member){pair->cluster, object, 0, values[object]};
            place[object] = ++count;
        }
        members[place[object] - 1].score += i % 2 ? -1 : 1;
    }
    free(place);
    qsort(members, count, sizeof *members, by_cluster_and_score);
    return count;
}

/* Returns the sum of squares that is left. */
static double centre(struct member *members, size_t count)
{
    double origin = members[0].value, mean = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        mean += (members[i].value -= origin) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(members[i].value -= mean, 2);
    return squares;
}

/* False if the values are all alike. */
static bool standardise(struct member *members, size_t count)
{
    double sd = sqrt(centre(members, count) / (double)count);
    for (size_t i = 0; sd > 0 && i < count; i++)
        members[i].value = fmax(-VALUE_MOST, fmin(members[i].value / sd, VALUE_MOST));
    centre(members, count);
    return sd > 0;
}

/* The exact moments of a sum of products over every pairing of two centred lists. */
static void add_set(struct shuffled *null, const struct member *members, size_t count)
{
    double a2 = 0, a4 = 0, b2 = 0, b4 = 0, n = (double)count;
    for (size_t i = 0, tied = 0; i < count; i++) {
        a2 += pow(members[i].score, 2);
        a4 += pow(members[i].score, 4);
        b2 += pow(members[i].value, 2);
        b4 += pow(members[i].value, 4);
        tied = i && members[i].score == members[i - 1].score ? tied + 1 : 1;
        null->log_chance += log((double)tied / ((double)i + 1));
    }
    double variance = a2 * b2 / (n - 1);
    double fourth = a4 * b4 / n + (4 * a4 * b4 + 3 * (a2 * a2 - a4) * (b2 * b2 - b4)) / n / (n - 1);
    if (count > 2)
        fourth += 6 * (2 * a4 - a2 * a2) * (2 * b4 - b2 * b2) / n / (n - 1) / (n - 2);
    if (count > 3)
        fourth += 9 * (a2 * a2 - 2 * a4) * (b2 * b2 - 2 * b4) / n / (n - 1) / (n - 2) / (n - 3);
    null->variance += variance;
    null->fourth_cumulant += fourth - 3 * variance * variance;
    null->only_couples &= count == 2 && a2 == 2;
}

static struct shuffled standardise_sets(const double *values, const struct preferences *data,
                                        double *standard)
{
    struct member *members = allocate(2 * data->pair_count, sizeof *members);
    size_t count = list_members(values, data, members);
    struct shuffled null = {.only_couples = true};
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && members[end].cluster == members[start].cluster)
            end++;
        if (standardise(members + start, end - start))
            add_set(&null, members + start, end - start);
    }
    for (size_t i = 0; i < count; i++)
        standard[members[i].object] = members[i].value;
    free(members);
    return null;
}

/* The tails of the symmetric Pearson curve with this kurtosis: that of a correlation coefficient
 * if it is light-tailed, and else Student's. */
static double pearson_tails(double z, double excess_kurtosis)
{
    if (fabs(excess_kurtosis) < 1e-3)
        return 2 * normal_cdf(-fabs(z));
    double degrees =
        excess_kurtosis < 0 ? fmax(-6 / excess_kurtosis - 3, 0.1) : 6 / excess_kurtosis + 4;
    double rest = excess_kurtosis < 0 ? degrees + 1 - z * z : degrees - 2;
    return rest > 0 ? student_test(z * sqrt(degrees / rest), degrees) : 0;
}

static double test_by_shuffling(const double *leads, size_t count, struct shuffled null)
{
    double total = 0, squares = 0;
    size_t larger = 0, smaller = 0;
    for (size_t i = 0; i < count; i++) {
        total += leads[i];
        squares += leads[i] * leads[i];
        larger += leads[i] > 0;
        smaller += leads[i] < 0;
    }
    if (null.only_couples)
        return 2 * sign_test(larger, smaller);
    /* Where neighbours in a chain of pairs are unlike, coin flips vary more than shuffles do. */
    double z = total / sqrt(fmax(null.variance, squares));
    return fmax(pearson_tails(z, null.fourth_cumulant / pow(null.variance, 2)),
                2 * exp(null.log_chance));
}

/* 0 unless participants vary more than `variance`. The larger that excess, which is estimated from
 * them alone, the nearer the degrees of freedom come to their number. */
static double test_by_participants(const double *leads, const struct preferences *data,
                                   double variance)
{
    struct groups groups = groups_find(data, BY_PARTICIPANT);
    double *totals = allocate(2 * groups.count, sizeof *totals), *sizes = totals + groups.count;
    double total = 0, p = 0;
    for (size_t i = 0; i < data->pair_count; i++) {
        total += leads[i];
        totals[groups.of_pair[i]] += leads[i];
        sizes[groups.of_pair[i]]++;
    }
    if (groups.grouping == BY_PARTICIPANT) {
        double between = grouped_variance(totals, sizes, groups.count) * pow(data->pair_count, 2);
        if (between > variance)
            p = student_test(total / sqrt(between),
                             ((double)groups.count - 1) * between / (between - variance));
    }
    free(totals);
    groups_release(&groups);
    return p;
}

double association_test(const double *values, const struct preferences *data)
{
    struct pair *pairs = allocate(data->pair_count, sizeof *pairs);
    struct preferences known = preferences_of_pairs(data, pairs, 0);
    for (const struct pair *pair = data->pairs; pair < data->pairs + data->pair_count; pair++)
        if (!isnan(values[pair->preferred] + values[pair->other]))
            pairs[known.pair_count++] = *pair;
    pairs_link(pairs, known.pair_count, data->object_count);

    double *standard = allocate(data->object_count + known.pair_count, sizeof *standard);
    double *leads = standard + data->object_count, p = NAN;
    struct shuffled null = standardise_sets(values, &known, standard);
    for (size_t i = 0; i < known.pair_count; i++)
        leads[i] = standard[pairs[i].preferred] - standard[pairs[i].other];
    if (null.variance > 0)
        p = fmin(1, fmax(test_by_shuffling(leads, known.pair_count, null),
                         test_by_participants(leads, &known, null.variance)));
    free(standard);
    free(pairs);
    return p;
}
