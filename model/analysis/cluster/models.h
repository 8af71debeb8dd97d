/* Fitting the reaction models of a whole population. */
#pragma once

#include "model/estimate/clusters.h"

/* Each of these two reorders `items`. */
/* Fills in the events, all but their names, from everybody's reactions. */
void clusters_fit_events(struct clusters *clusters, const struct reaction **items, size_t count);
/* The model of one player or, with `cautious`, of a cluster. Free it. */
struct surface *clusters_fit_model(const struct clusters *clusters, const struct reaction **items,
                                   size_t count, bool cautious);

/* One per row. Free it. */
struct profile *model_profiles(const struct clusters *clusters, const struct surface *model);
/* From a player's model to each cluster. */
void clusters_distances(const struct clusters *clusters, const struct surface *model,
                        double *distances);
