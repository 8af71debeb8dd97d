/* A sequence of events, played many times to each kind of player. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "model/base/problem.h"
#include "model/estimate/clusters.h"

#define WHAT_IF_RUNS 1000
#define WHAT_IF_EVENTS_MOST 1000

struct what_if {
    const json_t *events; /* a list of names */
    const json_t *from;   /* a list of numbers as text, one per dimension; or NULL */
    double recovery;      /* the share of the way back to the start, between two events */
    uint64_t seed;
};

/* {events, from, recovery, clusters: per cluster a list of steps}; or NULL. */
json_t *what_if_run(const struct clusters *clusters, const struct what_if *plan,
                    struct problem *problem);
