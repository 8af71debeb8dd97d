#include "model/analysis/cluster/tree.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

const char *const linkage_names[LINKAGE_COUNT] = {"ward", "average", "complete"};

/* The clusters still to be merged fill the first `active` rows and columns of the matrix. */
struct forest {
    float *matrix;
    size_t stride, active;
    unsigned node[PLAYERS_MOST];
    float size[PLAYERS_MOST];
};

/* Distances are not negative, so they order as their bits do, and one integer minimum finds both
 * the least and its place without a branch. */
static size_t nearest(const float *row, size_t count)
{
    uint64_t best = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, &row[i], sizeof bits);
        uint64_t key = (uint64_t)bits << 32 | i;
        best = key < best ? key : best;
    }
    return (uint32_t)best;
}

/* Lance and Williams' update of `kept`, as it takes in `gone`. */
static void absorb(struct forest *forest, enum linkage linkage, size_t kept, size_t gone)
{
    float *restrict ours = forest->matrix + kept * forest->stride;
    const float *theirs = forest->matrix + gone * forest->stride, *size = forest->size;
    float a = size[kept], b = size[gone], between = ours[gone];
    if (linkage == LINKAGE_WARD) {
        for (size_t i = 0; i < forest->active; i++)
            ours[i] = ((a + size[i]) * ours[i] + (b + size[i]) * theirs[i] - size[i] * between) /
                      (a + b + size[i]);
    } else if (linkage == LINKAGE_AVERAGE) {
        for (size_t i = 0; i < forest->active; i++)
            ours[i] = (a * ours[i] + b * theirs[i]) / (a + b);
    } else {
        for (size_t i = 0; i < forest->active; i++)
            ours[i] = ours[i] > theirs[i] ? ours[i] : theirs[i];
    }
    forest->size[kept] = a + b;
}

/* Mirrors the row of `kept`, and moves the last cluster into the place of `gone`. */
static void close_ranks(struct forest *forest, size_t kept, size_t gone)
{
    float *matrix = forest->matrix;
    size_t stride = forest->stride, last = --forest->active;
    matrix[last * stride + kept] = matrix[kept * stride + last];
    for (size_t i = 0; i < last; i++) {
        float moved = matrix[last * stride + i];
        matrix[i * stride + kept] = matrix[kept * stride + i];
        matrix[gone * stride + i] = matrix[i * stride + gone] = moved;
    }
    matrix[gone * stride + kept] = matrix[kept * stride + gone] = matrix[last * stride + kept];
    matrix[gone * stride + gone] = INFINITY;
    forest->node[gone] = forest->node[last];
    forest->size[gone] = forest->size[last];
}

/* The nearest-neighbour chain, in quadratic time. */
void tree_link(float *matrix, size_t players, enum linkage linkage, struct merge *merges)
{
    struct forest forest;
    forest.matrix = matrix;
    forest.stride = forest.active = players;
    if (linkage == LINKAGE_WARD)
        for (size_t i = 0; i < players * players; i++)
            matrix[i] *= matrix[i];
    for (size_t i = 0; i < players; i++) {
        matrix[i * players + i] = INFINITY;
        forest.node[i] = i;
        forest.size[i] = 1;
    }
    /* Rounding can lead a chain back to a cluster that is on it, so it is given room to spare. */
    unsigned chain[PLAYERS_MOST + 1];
    size_t length = 0;
    for (size_t made = 0; made + 1 < players;) {
        if (!length)
            chain[length++] = 0;
        size_t tip = chain[length - 1];
        const float *row = matrix + tip * players;
        size_t next = nearest(row, forest.active);
        if (length < 2 || (row[next] < row[chain[length - 2]] && length <= players)) {
            chain[length++] = next;
            continue;
        }
        next = chain[length - 2];
        size_t kept = tip < next ? tip : next, gone = tip + next - kept;
        float height = linkage == LINKAGE_WARD ? sqrtf(row[next]) : row[next];
        merges[made] = (struct merge){forest.node[kept], forest.node[gone], height};
        forest.node[kept] = players + made++;
        absorb(&forest, linkage, kept, gone);
        close_ranks(&forest, kept, gone);
        size_t sound = 0;
        for (; sound + 2 < length && chain[sound] != kept && chain[sound] != gone; sound++)
            chain[sound] = chain[sound] == forest.active ? gone : chain[sound];
        length = sound;
    }
}

static int by_height(const void *first, const void *second)
{
    const struct merge *a = *(const struct merge *const *)first;
    const struct merge *b = *(const struct merge *const *)second;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    return (a > b) - (a < b);
}

struct merge *tree_build(const float *matrix, size_t players, enum linkage linkage)
{
    float *copy = allocate(players * players, sizeof *copy);
    struct merge *found = allocate(players, sizeof *found);
    struct merge *sorted = allocate(players, sizeof *sorted);
    const struct merge *order[PLAYERS_MOST];
    unsigned renamed[2 * PLAYERS_MOST];
    memcpy(copy, matrix, players * players * sizeof *copy);
    tree_link(copy, players, linkage, found);
    for (size_t m = 0; m + 1 < players; m++) {
        /* Rounding must not put a merge below its children. */
        if (found[m].left >= players)
            found[m].height = fmaxf(found[m].height, found[found[m].left - players].height);
        if (found[m].right >= players)
            found[m].height = fmaxf(found[m].height, found[found[m].right - players].height);
        order[m] = &found[m];
    }
    qsort(order, players - 1, sizeof *order, by_height);
    for (size_t i = 0; i < players; i++)
        renamed[i] = i;
    for (size_t m = 0; m + 1 < players; m++) {
        sorted[m] =
            (struct merge){renamed[order[m]->left], renamed[order[m]->right], order[m]->height};
        renamed[players + (order[m] - found)] = players + m;
    }
    free(copy);
    free(found);
    return sorted;
}

void tree_cut(const struct merge *merges, size_t players, size_t count, size_t *labels)
{
    size_t label[2 * PLAYERS_MOST] = {0}, used = 1;
    for (size_t m = players - 1; m-- > 0;) {
        label[merges[m].left] = label[players + m];
        label[merges[m].right] = used < count ? used++ : label[players + m];
    }
    memcpy(labels, label, players * sizeof *labels);
}

size_t tree_leaves(const struct merge *merges, size_t players, size_t node, size_t *leaves)
{
    if (node < players) {
        *leaves = node;
        return 1;
    }
    size_t count = tree_leaves(merges, players, merges[node - players].left, leaves);
    return count + tree_leaves(merges, players, merges[node - players].right, leaves + count);
}
