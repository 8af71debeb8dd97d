/* The JSON that replies to games and the results of `affectlab cluster` have in common. */
#pragma once

#include <jansson.h>

#include "model/base/problem.h"
#include "model/estimate/clusters.h"

/* One value per dimension, keyed by its name. */
json_t *describe_state(const struct clusters *clusters, const double *values);
json_t *describe_dimensions(const struct clusters *clusters);
/* How many events were dropped, keyed by reason. */
json_t *describe_dropped(const size_t outcomes[OUTCOME_COUNT]);
/* prior, change, sd, state and, with up to three dimensions, probabilities. */
json_t *describe_forecast(const struct clusters *clusters, const double *membership, size_t event,
                          const float *prior);

/* As clusters_find_event, but a miss names the nearest. */
int clusters_choose_event(const struct clusters *clusters, const char *name,
                          struct problem *problem);
