/* Hierarchical clustering. Nodes 0 to n - 1 are the players, and merge m makes node n + m. */
#pragma once

#include <stddef.h>

#define PLAYERS_MOST 1000

enum linkage {
    LINKAGE_WARD, /* R's ward.D2 */
    LINKAGE_AVERAGE,
    LINKAGE_COMPLETE,
    LINKAGE_COUNT,
};

extern const char *const linkage_names[LINKAGE_COUNT];

struct merge {
    unsigned left, right;
    float height;
};

/* Fills in players - 1 merges, each after its children. Spoils the square `matrix`. */
void tree_link(float *matrix, size_t players, enum linkage linkage, struct merge *merges);
/* The same by rising height, leaving the matrix alone. Free it. */
struct merge *tree_build(const float *matrix, size_t players, enum linkage linkage);

/* Labels the players 0 to count - 1, by undoing the last merges of a built tree. */
void tree_cut(const struct merge *merges, size_t players, size_t count, size_t *labels);
/* The players under a node, from left to right. Returns how many. */
size_t tree_leaves(const struct merge *merges, size_t players, size_t node, size_t *leaves);
