/* What a player of known membership will feel after an event, or after several. */
#pragma once

#include "model/base/random.h"
#include "model/estimate/clusters.h"

#define STATE_LEVELS 5 /* equal parts of -1..1, as in the paper's Figure 2 */

struct forecast {
    double change[DIMENSIONS_MOST], sd[DIMENSIONS_MOST];
    double state[DIMENSIONS_MOST]; /* prior + change, kept within -1..1 */
};

/* A NaN in `prior` stands for the usual state before that event. */
struct forecast forecast_event(const struct clusters *clusters, const double *membership,
                               size_t event, const float *prior);

/* STATE_LEVELS to the power of the number of dimensions. */
size_t forecast_state_count(const struct clusters *clusters);
/* Equation 2: the chance of ending in each state. The first dimension varies slowest. */
void forecast_probabilities(const struct clusters *clusters, const double *membership, size_t event,
                            const float *prior, double *probabilities);

/* Moves `state` by one random reaction of a player of that cluster. */
void forecast_draw(const struct clusters *clusters, size_t cluster, size_t event, float *state,
                   struct random *random);
