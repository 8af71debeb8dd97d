/* The camera paper's 57 features of one window. */
#pragma once

#include "model/signal/sample.h"

#define PAPER_FEATURE_COUNT 57 /* the first ones */
#define FEATURE_COUNT 57
#define FEATURE_HR_MEAN 0
#define FEATURE_SC_MEAN 36

#define WINDOW_DEFAULT_S 90.0
#define WINDOW_SHORTEST_S 10.0
#define WINDOW_LONGEST_S 600.0

enum feature_gap {
    FEATURE_PRESENT,
    FEATURE_NO_SIGNAL,
    FEATURE_POOR_SIGNAL,
    FEATURE_TOO_SHORT,
    FEATURE_TOO_FEW_BEATS,
    FEATURE_CONSTANT,
};

struct feature_set {
    double time;       /* the window's end */
    double window_s;   /* the length asked for */
    double filled_s;   /* how much of it has passed; less than window_s early in a session */
    double good_share; /* of the filled part, 0..1, in the poorer channel */
    double value[FEATURE_COUNT]; /* NaN where missing */
    enum feature_gap gap[FEATURE_COUNT];
};

/* Indexed like feature_set.value. */
extern const char *const feature_names[FEATURE_COUNT];

/* A few words, such as "too few beats". */
const char *feature_gap_text(enum feature_gap gap);
/* The signal that a feature comes from. */
enum channel feature_channel(int feature);
