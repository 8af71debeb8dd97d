#pragma once

#include <stdbool.h>

#include "model/features/features.h"

/* The player at rest. */
struct baseline {
    double start_time, end_time;
    bool provisional;            /* taken from the first good signal, not from a rest period */
    struct feature_set features; /* its good_share is the baseline's quality */
};

/* Whether it has the level of a source. That of beats is the heart rate. */
bool baseline_covers(const struct baseline *baseline, enum feature_source source);
/* Makes a source's features missing, as still to be taken. */
void baseline_forget(struct baseline *baseline, enum feature_source source);
/* Takes a source's features from an earlier baseline, and widens the interval to hold both. */
void baseline_adopt(struct baseline *baseline, enum feature_source source,
                    const struct baseline *earlier);
