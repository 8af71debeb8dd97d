#pragma once

#include <stdbool.h>

#include "model/features/features.h"

/* The player at rest. */
struct baseline {
    double start_time, end_time;
    bool provisional;            /* taken from the first good signal, not from a rest period */
    struct feature_set features; /* its good_share is the baseline's quality */
};

/* Whether it has the level of a channel: heart rate or skin conductance. */
bool baseline_covers(const struct baseline *baseline, enum channel channel);
/* Makes a channel's features missing, as still to be taken. */
void baseline_forget(struct baseline *baseline, enum channel channel);
/* Takes a channel's features from an earlier baseline, and widens the interval to hold both. */
void baseline_adopt(struct baseline *baseline, enum channel channel,
                    const struct baseline *earlier);
