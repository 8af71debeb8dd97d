#include "model/analysis/study/design.h"

#include <stdlib.h>

#include "model/base/memory.h"
#include "model/base/random.h"

static size_t fresh_pairs(const struct design *design)
{
    return design->both_orders ? design->pairs / 2 : design->pairs;
}

static size_t shuffled(const struct design *design, uint64_t stream, size_t index)
{
    size_t order[CONDITIONS_MOST];
    for (size_t i = 0; i < CONDITIONS_MOST; i++)
        order[i] = i;
    struct random random = random_seeded(design->seed, stream);
    random_shuffle(&random, order, design->conditions);
    return order[index];
}

/* Meeting the same pair again is worse than any number of repeated conditions. */
static size_t repetition(const size_t *games, size_t pairs, size_t first, size_t second)
{
    size_t cost = 0;
    for (size_t pair = 0; pair < pairs; pair++) {
        size_t a = games[2 * pair], b = games[2 * pair + 1];
        size_t shared = (size_t)(a == first || b == first) + (size_t)(a == second || b == second);
        cost += shared == 2 ? GAMES_MOST : shared;
    }
    return cost;
}

static void block_sequence(const struct design *design, size_t block, size_t *games)
{
    size_t count = design->conditions, fresh = fresh_pairs(design);
    for (size_t pair = 0; pair < fresh; pair++) {
        size_t apart = 1 + (block * fresh + pair) % (count - 1);
        size_t best = 0, best_cost = SIZE_MAX;
        for (size_t first = 0; first < count; first++) {
            size_t cost = repetition(games, pair, first, (first + apart) % count);
            if (cost < best_cost) {
                best = first;
                best_cost = cost;
            }
        }
        games[2 * pair] = best;
        games[2 * pair + 1] = (best + apart) % count;
    }
}

void design_games(const struct design *design, size_t slot, size_t *games)
{
    size_t count = design->conditions, fresh = fresh_pairs(design);
    size_t block = (slot - 1) / count;
    size_t rotation = shuffled(design, block + 1, (slot - 1) % count);
    block_sequence(design, block, games);
    for (size_t game = 0; game < 2 * fresh; game++)
        games[game] = shuffled(design, 0, (games[game] + rotation) % count);
    for (size_t game = 2 * fresh; game < 2 * design->pairs; game++)
        games[game] = games[(game - 2 * fresh) ^ 1];
}

static void tally_add(struct tally *tally, size_t count)
{
    tally->least = count < tally->least ? count : tally->least;
    tally->most = count > tally->most ? count : tally->most;
}

size_t design_cycle(const struct design *design)
{
    size_t count = design->conditions;
    size_t at_distance[CONDITIONS_MOST] = {0};
    for (size_t block = 0;; block++) {
        for (size_t pair = 0; pair < fresh_pairs(design); pair++) {
            size_t apart = 1 + (block * fresh_pairs(design) + pair) % (count - 1);
            at_distance[apart]++;
            at_distance[count - apart] += design->both_orders;
        }
        struct tally tally = {SIZE_MAX, 0};
        for (size_t apart = 1; apart < count; apart++)
            tally_add(&tally, at_distance[apart]);
        if (tally.least == tally.most)
            return (block + 1) * count;
    }
}

struct balance design_balance(const struct design *design, size_t participants)
{
    size_t count = design->conditions, places = 2 * design->pairs;
    size_t *before = allocate(count * count, sizeof *before);
    size_t *placed = allocate(count * places, sizeof *placed);
    for (size_t slot = 1; slot <= participants; slot++) {
        size_t games[GAMES_MOST] = {0};
        design_games(design, slot, games);
        for (size_t place = 0; place < places; place++)
            placed[games[place] * places + place]++;
        for (size_t place = 0; place < places; place += 2)
            before[games[place] * count + games[place + 1]]++;
    }
    struct balance balance = {{SIZE_MAX, 0}, {SIZE_MAX, 0}};
    for (size_t i = 0; i < count * count; i++)
        if (i / count != i % count)
            tally_add(&balance.ordered_pair, before[i]);
    for (size_t i = 0; i < count * places; i++)
        tally_add(&balance.place, placed[i]);
    free(before);
    free(placed);
    return balance;
}
