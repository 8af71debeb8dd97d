/* The camera paper's statistics on answers: order of play (Table 1) and correlations (Table 2). */
#pragma once

#include "model/analysis/learn/preferences.h"

/* A clear answer about two variants, in playing order. */
struct ordered_answer {
    size_t participant, first_variant, second_variant;
    bool prefers_first;
};

struct order_effect {
    size_t cases;          /* N: one participant answered about two variants in both orders */
    size_t firsts;         /* K: preferred the first game both times */
    size_t seconds;        /* J: preferred the second both times */
    double r, p;           /* NaN without cases; p is one-sided, and takes answers as independent */
    double p_participants; /* two-sided: a sign test of each participant's K - J */
};

/* Where an order was played more than once, its Nth answer goes with the other order's Nth. */
struct order_effect order_effect(const struct ordered_answer *answers, size_t count);

struct correlation {
    size_t pairs;           /* with both values known */
    size_t larger, smaller; /* the preferred object's value; the rest are ties */
    double c, p;            /* NaN without pairs; p is a one-sided sign test */
};

struct correlation correlate(const double *values, const struct pair *pairs, size_t count);
