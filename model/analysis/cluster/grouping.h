/* From everybody's reactions to clusters of players. */
#pragma once

#include "model/analysis/cluster/distances.h"
#include "model/analysis/cluster/knee.h"
#include "model/analysis/cluster/models.h"

struct population {
    const struct reaction *reactions; /* each player's side by side, in the order of players */
    size_t reaction_count, players;
};

struct grouped_player {
    struct surface *model;
    size_t reactions;
    size_t cluster;
    bool loner;                      /* far from everybody, so placed after the cut */
    bool moved;                      /* nearer to another cluster than to that of its branch */
    double distances[CLUSTERS_MOST]; /* NaN without reactions */
};

struct grouping {
    struct clusters *clusters;
    struct grouped_player *players;
    size_t player_count;
    /* Only players with reactions are in the tree: these. */
    size_t *leaves, leaf_count;
    struct distances distances;
    struct knee knee;
};

/* `outline` gives the plan, the dimensions and the events' names. There must be a reaction. */
struct grouping *grouping_fit(const struct clusters *outline, const struct population *population,
                              const struct grouping_options *options);
/* Places players among existing clusters, which it takes over, and alters none. */
struct grouping *grouping_place(struct clusters *clusters, const struct population *population);
void grouping_free(struct grouping *grouping);
