/* One model as it runs live: whether its inputs can be trusted now, and if not, why. */
#pragma once

#include "model/engine/engine.h"
#include "model/estimate/perceptron.h"

struct estimator {
    const struct perceptron *model;
    const struct feature_set *features; /* over its window */
    struct response response;
    bool usable;
    bool waiting; /* unusable only because too little has been seen so far */
    char warning[192];
};

/* Call whenever features, baseline or signal states have changed. `baseline` may be NULL, and so
 * may `quality` before the first sample. */
void estimator_assess(struct estimator *estimator, const struct quality *quality,
                      const struct baseline *baseline);
/* Fills in all but `state` and `target`. */
void estimator_read(const struct estimator *estimator, const double unit[AXIS_COUNT],
                    struct estimate *estimate);
