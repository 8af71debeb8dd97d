/* The change in one dimension that one event causes, as a polynomial of the prior state (the
 * cluster paper's Equation 3). */
#pragma once

#include "model/estimate/reaction.h"

#define ORDER_MOST 3

struct surface {
    double constant;
    double coefficient[DIMENSIONS_MOST][ORDER_MOST]; /* of (prior - centre) to the 1, 2 and 3 */
    double low, high;                                /* the taper */
    double noise_sd;                                 /* of reactions around it */
    size_t count;                                    /* of reactions behind it */
};

/* What all players together show about one event and dimension: one row of the bootstrap. */
struct common_surface {
    struct surface surface;
    double trial_variance;  /* around a player's own surface */
    double player_variance; /* of players' surfaces around this one */
    double change_variance; /* of one player's changes, whatever the prior state */
};

/* Reactions to one event, with each player's side by side. All have a change in `dimension`. */
struct observations {
    const struct reaction *const *items;
    size_t count;
    int dimension, dimension_count;
    const double *centre;
};

/* A NaN in `prior` counts as the centre. */
double surface_at(const struct surface *surface, const double *centre, const float *prior,
                  int dimension_count);

struct common_surface surface_fit_common(const struct observations *observations);
/* The common surface, moved to the mean of these reactions, plus whatever terms of their own they
 * justify. With `cautious`, few reactions move it only as far as they can be trusted. */
struct surface surface_fit(const struct observations *observations,
                           const struct common_surface *common, bool cautious);
/* The share of the variance of a mean of `count` reactions that is the player's and not noise. */
double surface_reliability(const struct common_surface *common, double count);
