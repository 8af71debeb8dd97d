#include "model/analysis/learn/groups.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"

static size_t *counting(size_t count)
{
    size_t *numbers = allocate(count, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}

static size_t root_of(size_t *parents, size_t object)
{
    while (parents[object] != object)
        object = parents[object] = parents[parents[object]];
    return object;
}

void pairs_link(struct pair *pairs, size_t count, size_t object_count)
{
    size_t *parents = counting(object_count);
    for (size_t i = 0; i < count; i++) {
        size_t first = root_of(parents, pairs[i].preferred);
        size_t second = root_of(parents, pairs[i].other);
        parents[first] = second;
    }
    for (size_t i = 0; i < count; i++)
        pairs[i].cluster = root_of(parents, pairs[i].other);
    free(parents);
}

double pairs_design_effect(const struct preferences *data)
{
    double *scores = allocate(data->object_count, sizeof *scores), squares = 0;
    for (size_t i = 0; i < data->pair_count; i++) {
        scores[data->pairs[i].preferred]++;
        scores[data->pairs[i].other]--;
    }
    for (size_t i = 0; i < data->object_count; i++)
        squares += scores[i] * scores[i];
    free(scores);
    return fmax(1, squares / (2 * (double)data->pair_count));
}

static struct groups groups_by(const struct preferences *data, enum grouping grouping)
{
    struct groups groups = {grouping, 0, counting(data->pair_count)};
    size_t highest = 0;
    for (size_t i = 0; i < data->pair_count; i++) {
        if (grouping != BY_PAIR)
            groups.of_pair[i] =
                grouping == BY_CLUSTER ? data->pairs[i].cluster : data->pairs[i].participant;
        if (groups.of_pair[i] > highest)
            highest = groups.of_pair[i];
    }
    size_t *numbers = allocate(highest + 1, sizeof *numbers);
    for (size_t i = 0; i < data->pair_count; i++) {
        size_t *number = &numbers[groups.of_pair[i]];
        if (!*number)
            *number = ++groups.count;
        groups.of_pair[i] = *number - 1;
    }
    free(numbers);
    return groups;
}

size_t participant_count(const struct preferences *data)
{
    struct groups groups = groups_by(data, BY_PARTICIPANT);
    groups_release(&groups);
    return groups.count;
}

struct groups groups_find(const struct preferences *data, enum grouping coarsest)
{
    for (enum grouping grouping = coarsest;; grouping++) {
        struct groups groups = groups_by(data, grouping);
        if (groups.count > 1 || grouping == BY_PAIR)
            return groups;
        groups_release(&groups);
    }
}

void groups_release(struct groups *groups)
{
    free(groups->of_pair);
    groups->of_pair = NULL;
}

/* Group g's members are items[starts[g]] up to items[starts[g + 1]]. */
struct members {
    size_t *starts, *items;
};

static struct members members_list(const size_t *group_of, size_t count, size_t group_count)
{
    struct members members = {allocate(group_count + 2, sizeof(size_t)),
                              allocate(count, sizeof(size_t))};
    for (size_t i = 0; i < count; i++)
        members.starts[group_of[i] + 2]++;
    for (size_t group = 2; group < group_count + 2; group++)
        members.starts[group] += members.starts[group - 1];
    for (size_t i = 0; i < count; i++)
        members.items[members.starts[group_of[i] + 1]++] = i;
    return members;
}

static void members_release(struct members *members)
{
    free(members->starts);
    free(members->items);
}

size_t folds_deal(const struct preferences *data, enum grouping coarsest, size_t wanted,
                  struct random *random, size_t *fold_of_pair)
{
    struct groups groups = groups_find(data, coarsest);
    struct members members = members_list(groups.of_pair, data->pair_count, groups.count);
    size_t folds = wanted < groups.count ? wanted : groups.count, sizes[FOLDS_MOST] = {0};
    size_t *order = counting(groups.count);
    random_shuffle(random, order, groups.count);
    for (size_t i = 0; i < groups.count; i++) {
        size_t smallest = 0;
        for (size_t fold = 1; fold < folds; fold++)
            if (sizes[fold] < sizes[smallest])
                smallest = fold;
        for (size_t at = members.starts[order[i]]; at < members.starts[order[i] + 1]; at++) {
            fold_of_pair[members.items[at]] = smallest;
            sizes[smallest]++;
        }
    }
    free(order);
    members_release(&members);
    groups_release(&groups);
    return folds;
}

size_t fold_split(const struct preferences *data, const size_t *fold_of_pair, size_t fold,
                  struct pair *ordered)
{
    size_t outside = 0;
    for (size_t i = 0; i < data->pair_count; i++)
        if (fold_of_pair[i] != fold)
            ordered[outside++] = data->pairs[i];
    for (size_t i = 0, at = outside; i < data->pair_count; i++)
        if (fold_of_pair[i] == fold)
            ordered[at++] = data->pairs[i];
    return outside;
}

size_t *groups_resample(const struct groups *groups, size_t pair_count, struct random *random,
                        size_t *count)
{
    struct members members = members_list(groups->of_pair, pair_count, groups->count);
    size_t *drawn = NULL, capacity = 0;
    *count = 0;
    for (size_t draw = 0; draw < groups->count; draw++) {
        size_t group = random_below(random, groups->count);
        for (size_t at = members.starts[group]; at < members.starts[group + 1]; at++) {
            drawn = reserve(drawn, &capacity, *count + 1, sizeof *drawn);
            drawn[(*count)++] = members.items[at];
        }
    }
    members_release(&members);
    return drawn;
}

static void reverse_participants(const struct preferences *data, struct random *random,
                                 struct pair *permuted)
{
    struct groups groups = groups_by(data, BY_PARTICIPANT);
    bool *reversed = allocate(groups.count, sizeof *reversed);
    for (size_t group = 0; group < groups.count; group++)
        reversed[group] = random_below(random, 2);
    for (size_t i = 0; i < data->pair_count; i++) {
        permuted[i] = data->pairs[i];
        if (reversed[groups.of_pair[i]]) {
            permuted[i].preferred = data->pairs[i].other;
            permuted[i].other = data->pairs[i].preferred;
        }
    }
    free(reversed);
    groups_release(&groups);
}

static void exchange_objects(const struct preferences *data, struct random *random,
                             struct pair *permuted)
{
    size_t count = data->object_count, *cluster_of = counting(count), *stand_in = counting(count);
    for (const struct pair *pair = data->pairs; pair < data->pairs + data->pair_count; pair++)
        cluster_of[pair->preferred] = cluster_of[pair->other] = pair->cluster;
    struct members members = members_list(cluster_of, count, count);
    size_t *places = counting(count);
    for (size_t cluster = 0; cluster < count; cluster++)
        random_shuffle(random, places + members.starts[cluster],
                       members.starts[cluster + 1] - members.starts[cluster]);
    for (size_t at = 0; at < count; at++)
        stand_in[members.items[at]] = members.items[places[at]];
    for (size_t i = 0; i < data->pair_count; i++) {
        permuted[i] = data->pairs[i];
        permuted[i].preferred = stand_in[data->pairs[i].preferred];
        permuted[i].other = stand_in[data->pairs[i].other];
    }
    free(places);
    members_release(&members);
    free(stand_in);
    free(cluster_of);
}

void pairs_permute(const struct preferences *data, enum grouping grouping, struct random *random,
                   struct pair *permuted)
{
    (grouping == BY_PARTICIPANT ? reverse_participants : exchange_objects)(data, random, permuted);
}

static struct interval summarise(const struct preferences *data, const double *values,
                                 struct interval (*method)(const double *, const double *, size_t))
{
    struct groups groups = groups_find(data, BY_PARTICIPANT);
    double *totals = allocate(2 * groups.count, sizeof *totals), *sizes = totals + groups.count;
    for (size_t i = 0; i < data->pair_count; i++) {
        totals[groups.of_pair[i]] += values[i];
        sizes[groups.of_pair[i]]++;
    }
    struct interval interval = method(totals, sizes, groups.count);
    if (groups.grouping == BY_PAIR)
        interval.low = interval.high = NAN;
    free(totals);
    groups_release(&groups);
    return interval;
}

struct interval groups_share(const struct preferences *data, const double *credits)
{
    return summarise(data, credits, grouped_share_interval);
}

struct interval groups_mean(const struct preferences *data, const double *values)
{
    return summarise(data, values, grouped_mean_interval);
}
