#include "model/analysis/cluster/grouping.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

#define SETTLING_ROUNDS_MOST 20

static struct clusters *copy_outline(const struct clusters *outline)
{
    struct clusters *clusters = allocate(1, sizeof *clusters);
    clusters->plan = outline->plan;
    clusters->all_events_cut = outline->all_events_cut;
    for (int d = 0; d < outline->plan.dimension_count; d++) {
        clusters->dimensions[d] = outline->dimensions[d];
        clusters->dimensions[d].name = text_copy(outline->dimensions[d].name);
    }
    clusters->event_count = outline->event_count;
    clusters->events = allocate(outline->event_count, sizeof *clusters->events);
    for (size_t e = 0; e < outline->event_count; e++)
        clusters->events[e].name = text_copy(outline->events[e].name);
    return clusters;
}

static const struct reaction **list_all(const struct population *population)
{
    const struct reaction **items = allocate(population->reaction_count + 1, sizeof *items);
    for (size_t i = 0; i < population->reaction_count; i++)
        items[i] = &population->reactions[i];
    return items;
}

static struct grouping *model_players(struct clusters *clusters,
                                      const struct population *population)
{
    struct grouping *grouping = allocate(1, sizeof *grouping);
    *grouping = (struct grouping){
        clusters, allocate(population->players, sizeof *grouping->players), population->players,
        allocate(population->players, sizeof *grouping->leaves)};
    for (size_t i = 0; i < population->reaction_count; i++)
        grouping->players[population->reactions[i].player].reactions++;
    const struct reaction **items = list_all(population);
    for (size_t p = 0, start = 0; p < population->players; p++) {
        struct grouped_player *player = &grouping->players[p];
        player->model = clusters_fit_model(clusters, items + start, player->reactions, false);
        start += player->reactions;
        if (player->reactions)
            grouping->leaves[grouping->leaf_count++] = p;
    }
    free(items);
    return grouping;
}

/* A row counts for as much as the two players' difference in it can be trusted. */
static void measure_distances(struct grouping *grouping, struct profile *const *profiles)
{
    size_t rows = clusters_rows(grouping->clusters);
    grouping->distances = distances_create(grouping->leaf_count, rows);
    for (size_t row = 0; row < rows; row++) {
        const struct common_surface *common = clusters_common(grouping->clusters, row);
        for (size_t i = 1, pair = 0; i < grouping->leaf_count; i++) {
            for (size_t j = 0; j < i; j++, pair++) {
                const struct profile *a = &profiles[i][row], *b = &profiles[j][row];
                if (a->count && b->count)
                    distances_set(&grouping->distances, row, pair, profile_distance(a, b),
                                  surface_reliability(common, 2.0 * a->count * b->count /
                                                                  (a->count + b->count)));
            }
        }
    }
    distances_finish(&grouping->distances);
    distances_balance(&grouping->distances);
}

static size_t nearest_cluster(const struct clusters *clusters, const struct grouped_player *player)
{
    double membership[CLUSTERS_MOST];
    return membership_of(clusters, player->distances, 1, membership);
}

/* Fits each cluster to its members' reactions, and measures every leaf against it. */
static void fit_clusters(struct grouping *grouping, const struct population *population,
                         struct profile *const *profiles)
{
    struct clusters *clusters = grouping->clusters;
    const struct reaction **items = allocate(population->reaction_count, sizeof *items);
    for (size_t c = 0; c < clusters->count; c++) {
        size_t count = 0;
        for (size_t i = 0; i < population->reaction_count; i++)
            if (grouping->players[population->reactions[i].player].cluster == c)
                items[count++] = &population->reactions[i];
        free(clusters->models[c]);
        /* A cluster of everybody is the common model, which no reaction is left to alter. */
        clusters->models[c] =
            clusters_fit_model(clusters, items, clusters->count > 1 ? count : 0, true);
        struct profile *centre = model_profiles(clusters, clusters->models[c]);
        clusters->players[c] = 0;
        for (size_t i = 0; i < grouping->leaf_count; i++) {
            struct grouped_player *player = &grouping->players[grouping->leaves[i]];
            player->distances[c] = distance_to_cluster(clusters, profiles[i], centre);
            clusters->players[c] += player->cluster == c;
        }
        free(centre);
    }
    free(items);
}

/* A tree cannot undo an early merge, so this moves players to the nearest cluster. The last
 * member of a cluster stays. */
static bool move_players(struct grouping *grouping)
{
    size_t *sizes = grouping->clusters->players;
    bool moved = false;
    for (size_t i = 0; i < grouping->leaf_count; i++) {
        struct grouped_player *player = &grouping->players[grouping->leaves[i]];
        size_t nearest = nearest_cluster(grouping->clusters, player), own = player->cluster;
        if (nearest == own || (own != UNASSIGNED && sizes[own] == 1))
            continue;
        if (own != UNASSIGNED)
            sizes[own]--;
        sizes[nearest]++;
        player->cluster = nearest;
        moved = true;
    }
    return moved;
}

/* The largest becomes cluster 0; among equals, that of the earliest player. */
static void number_by_size(struct grouping *grouping, size_t *labels)
{
    const struct clusters *clusters = grouping->clusters;
    size_t renamed[CLUSTERS_MOST] = {0}, first[CLUSTERS_MOST] = {0};
    for (size_t i = grouping->leaf_count; i-- > 0;)
        first[grouping->players[grouping->leaves[i]].cluster] = i;
    for (size_t c = 0; c < clusters->count; c++)
        for (size_t other = 0; other < clusters->count; other++)
            renamed[c] +=
                clusters->players[other] > clusters->players[c] ||
                (clusters->players[other] == clusters->players[c] && first[other] < first[c]);
    for (size_t i = 0; i < grouping->leaf_count; i++) {
        struct grouped_player *player = &grouping->players[grouping->leaves[i]];
        player->loner = labels[i] == UNASSIGNED;
        player->moved = !player->loner && labels[i] != player->cluster;
        player->cluster = renamed[player->cluster];
    }
}

static void place(const struct clusters *clusters, struct grouped_player *player)
{
    clusters_distances(clusters, player->model, player->distances);
    player->cluster = nearest_cluster(clusters, player);
}

static void form_clusters(struct grouping *grouping, const struct population *population,
                          struct grouping_options options, struct profile *const *profiles)
{
    struct clusters *clusters = grouping->clusters;
    size_t labels[PLAYERS_MOST];
    float *matrix = distances_matrix(&grouping->distances);
    options.count = options.count < grouping->leaf_count ? options.count : grouping->leaf_count;
    grouping->knee = knee_find(matrix, grouping->leaf_count, &options, labels);
    free(matrix);
    clusters->clear = grouping->knee.count > 1;
    clusters->count = options.count ? options.count : grouping->knee.count;
    for (size_t i = 0; i < grouping->leaf_count; i++)
        grouping->players[grouping->leaves[i]].cluster = labels[i];
    int round = 0;
    do
        fit_clusters(grouping, population, profiles);
    while (move_players(grouping) && ++round < SETTLING_ROUNDS_MOST);
    number_by_size(grouping, labels);
    fit_clusters(grouping, population, profiles);
}

struct grouping *grouping_fit(const struct clusters *outline, const struct population *population,
                              const struct grouping_options *options)
{
    struct clusters *clusters = copy_outline(outline);
    clusters->exponent = options->exponent;
    const struct reaction **items = list_all(population);
    clusters_fit_events(clusters, items, population->reaction_count);
    free(items);

    struct grouping *grouping = model_players(clusters, population);
    struct profile **profiles = allocate(grouping->leaf_count, sizeof *profiles);
    for (size_t i = 0; i < grouping->leaf_count; i++)
        profiles[i] = model_profiles(clusters, grouping->players[grouping->leaves[i]].model);
    measure_distances(grouping, profiles);
    form_clusters(grouping, population, *options, profiles);
    for (size_t i = 0; i < grouping->leaf_count; i++)
        free(profiles[i]);
    free(profiles);
    for (size_t p = 0; p < grouping->player_count; p++)
        if (!grouping->players[p].reactions)
            place(clusters, &grouping->players[p]);
    return grouping;
}

struct grouping *grouping_place(struct clusters *clusters, const struct population *population)
{
    struct grouping *grouping = model_players(clusters, population);
    for (size_t p = 0; p < grouping->player_count; p++)
        place(clusters, &grouping->players[p]);
    return grouping;
}

void grouping_free(struct grouping *grouping)
{
    if (!grouping)
        return;
    for (size_t p = 0; p < grouping->player_count; p++)
        free(grouping->players[p].model);
    clusters_free(grouping->clusters);
    distances_release(&grouping->distances);
    free(grouping->players);
    free(grouping->leaves);
    free(grouping);
}
