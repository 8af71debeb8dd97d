/* Which pairs depend on each other, and so must be held out, resampled or shuffled together. */
#pragma once

#include "model/analysis/learn/preferences.h"
#include "model/analysis/learn/statistics.h"
#include "model/base/random.h"

#define FOLDS_MOST 20

enum grouping {
    BY_PARTICIPANT,
    BY_CLUSTER,
    BY_PAIR,
};

struct groups {
    enum grouping grouping;
    size_t count;
    size_t *of_pair;
};

/* Sets each pair's cluster. */
void pairs_link(struct pair *pairs, size_t count, size_t object_count);
/* How many times more a useless feature's lead varies than if no pairs shared an object; 1 at
 * least. */
double pairs_design_effect(const struct preferences *data);
size_t participant_count(const struct preferences *data);

/* The first grouping from `coarsest` on that gives at least two groups, else BY_PAIR. */
struct groups groups_find(const struct preferences *data, enum grouping coarsest);
void groups_release(struct groups *groups);

/* Deals whole groups at random into folds of like size. Returns how many there are: `wanted`, or
 * the number of groups if that is less. */
size_t folds_deal(const struct preferences *data, enum grouping coarsest, size_t wanted,
                  struct random *random, size_t *fold_of_pair);
/* Copies the pairs outside `fold`, then those in it. Returns the number outside. */
size_t fold_split(const struct preferences *data, const size_t *fold_of_pair, size_t fold,
                  struct pair *ordered);

/* A bootstrap sample of whole groups, as indexes of pairs. Free it. */
size_t *groups_resample(const struct groups *groups, size_t pair_count, struct random *random,
                        size_t *count);

/* The data as it might have been if answers owed nothing to the inputs. BY_PARTICIPANT reverses all
 * of a participant's answers or none; otherwise objects change places within their cluster. */
void pairs_permute(const struct preferences *data, enum grouping grouping, struct random *random,
                   struct pair *permuted);

/* The mean of a credit from 0 to 1 per pair, and of any value per pair. There is no interval
 * for one participant whose pairs are all linked. */
struct interval groups_share(const struct preferences *data, const double *credits);
struct interval groups_mean(const struct preferences *data, const double *values);
