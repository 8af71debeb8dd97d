/* Which conditions each participant plays, and in what order.
 *
 * Slots come in blocks of as many as there are conditions. A block is one sequence of games and
 * its rotations, so within it every condition falls once on every place. A pair's two conditions
 * are 1, 2, ... apart in turn, so whole blocks work through every ordered pair equally. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CONDITIONS_MOST 64
#define PAIRS_MOST 32
#define GAMES_MOST (2 * (size_t)PAIRS_MOST)

struct design {
    size_t conditions; /* at least 2 */
    size_t pairs;      /* per participant; even if both_orders */
    bool both_orders;  /* the second half repeats the first with each pair reversed */
    uint64_t seed;
};

/* The condition of each of the 2 * pairs games of a slot, which counts from 1. */
void design_games(const struct design *design, size_t slot, size_t *games);

/* The smallest number of participants at whose multiples the design is balanced. */
size_t design_cycle(const struct design *design);

struct tally {
    size_t least, most;
};

struct balance {
    struct tally ordered_pair; /* how often one condition is played just before another */
    struct tally place;        /* how often one condition falls on one place */
};

struct balance design_balance(const struct design *design, size_t participants);
