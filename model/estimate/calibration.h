/* One player's scale, and the arousal and valence that levels mean on it. */
#pragma once

#include "model/estimate/meter.h"

/* The dimensions of a point of feeling, each from -1 to 1. */
enum feeling_axis {
    AFFECT_AROUSAL,
    AFFECT_VALENCE,
    AFFECT_COUNT,
};

extern const char *const affect_names[AFFECT_COUNT];

/* The levels that the fuzzy rules see as 0 and 100; NaN for a level never seen. */
struct scale {
    double low, high;
    bool rated; /* fitted to ratings, and not taken from the player's range */
};

/* "ratings" or "range". */
const char *scale_source(const struct scale *scale);

struct calibration {
    struct scale scale[LEVEL_COUNT];
};

/* How the player said that they felt over a stretch of time. */
struct rating {
    double felt[AFFECT_COUNT]; /* -1..1, or NaN */
    double level[LEVEL_COUNT]; /* the means over it, or NaN */
};

/* Fills in `level` from the points in [start, end]. False if they hold no level at all. */
bool rating_measure(struct rating *rating, const struct point *levels, size_t count, double start,
                    double end);

/* A level that follows the ratings gets their straight line; any other, its range in `seen`. */
struct calibration calibration_fit(const struct calibration *seen, const struct rating *ratings,
                                   size_t count);
/* With no level seen. */
struct calibration calibration_empty(void);
/* Widens each range to hold these levels. */
void calibration_include(struct calibration *seen, const struct point *levels);
/* Whether an end of any scale has moved by over 5% of its span. */
bool calibration_moved(const struct calibration *before, const struct calibration *after);

/* Without both muscles, valence follows heart rate alone. */
bool valence_is_proxy(const struct point *levels);
struct point affect_of(const struct calibration *calibration, const struct point *levels);
/* For points that will be compared with each other. A level that some of them lack is left out of
 * all, or its loss would look like a change of feeling. Valence is missing where it would be a
 * proxy and `proxy` is false; with `proxy`, the muscles are ignored. */
void affect_of_window(const struct calibration *calibration, const struct point *levels,
                      size_t count, bool proxy, struct point *feelings);
