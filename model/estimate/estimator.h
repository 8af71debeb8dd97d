/* One model as it runs live: whether its inputs can be trusted now, and if not, why. */
#pragma once

#include "model/estimate/perceptron.h"
#include "model/features/baseline.h"
#include "model/signal/quality.h"

/* One model's view of the player. Numbers are NaN while an input is missing. */
struct estimate {
    char state[NAME_SIZE];
    double value;                   /* 0..1: the logistic of body_part + camera_part */
    double body_part;               /* bias, physiology and the game's numbers */
    double camera_part;             /* controls, and their products with the rest */
    double gradient[CONTROLS_MOST]; /* of value, per unit of each control */
    double target;                  /* the goal's value; NaN when no goal names this state */
    const char *warning;            /* a missing or out-of-range input, in words; or NULL */
};

struct estimator {
    const struct perceptron *model;     /* with the engine's controls as its own */
    const struct feature_set *features; /* over its window */
    struct response response;
    bool follows_moment; /* its response can change within a second */
    bool usable;
    bool waiting; /* unusable only because too little has been seen so far */
    char warning[192];
};

/* Call whenever features, baseline, signal states or the game's numbers have changed. `baseline`
 * may be NULL, and so may `quality` before the first sample. */
void estimator_assess(struct estimator *estimator, const struct quality *quality,
                      const struct baseline *baseline, const struct game_inputs *game);
/* Fills in all but `state` and `target`. */
void estimator_read(const struct estimator *estimator, const double *unit,
                    struct estimate *estimate);
