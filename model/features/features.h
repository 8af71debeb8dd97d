/* The table of features, and their values in one window. */
#pragma once

#include <stdbool.h>

#include "model/base/problem.h"
#include "model/signal/quality.h"
#include "model/signal/sample.h"

/* The table begins with the camera paper's features. Others that describe a window follow, and
 * last come the inputs of tension, which describe the present moment. */
#define PAPER_FEATURE_COUNT 57
#define WINDOW_FEATURE_COUNT 63
#define FEATURE_COUNT 66

#define FEATURE_HR_MEAN 0
#define FEATURE_BVP_MEAN 15
#define FEATURE_SC_MEAN 36

#define WINDOW_DEFAULT_S 90.0
#define WINDOW_SHORTEST_S 10.0
#define WINDOW_LONGEST_S 600.0

/* What a feature is made from. A pulse yields beats, and beats yield a heart rate. */
enum feature_source {
    FROM_PULSE, /* bvp */
    FROM_BEATS, /* rr or bvp */
    FROM_RATE,  /* hr, rr or bvp */
    FROM_SKIN,  /* sc */
    FROM_ANY,   /* whichever of those is sound */
};

/* How a feature is best compared with a baseline. */
enum feature_comparison {
    COMPARE_AS_IS,
    COMPARE_BY_DIFFERENCE,
    COMPARE_BY_RATIO
};

struct feature {
    const char *name;
    const char *unit; /* "" for a pure number; "sensor" is the pulse sensor's own */
    enum feature_source source;
    int measure; /* which of its source's measures it is: see window.h */
    enum feature_comparison comparison;
    const char *reference; /* the baseline's feature that it is compared with; or NULL */
};

extern const struct feature feature_table[FEATURE_COUNT];
/* The table's first column, as a list. */
extern const char *const feature_names[FEATURE_COUNT];

enum feature_gap {
    FEATURE_PRESENT,
    FEATURE_NO_SIGNAL,
    FEATURE_POOR_SIGNAL,
    FEATURE_TOO_SHORT,
    FEATURE_TOO_FEW_BEATS,
    FEATURE_CONSTANT,
    FEATURE_NO_INTERVALS,
    FEATURE_SLOW_PULSE,
    FEATURE_INVERTED_PULSE,
    FEATURE_NO_RESPONSES,
    FEATURE_GAP_COUNT,
};

struct feature_set {
    double time;       /* the window's end */
    double window_s;   /* the length asked for */
    double filled_s;   /* how much of it has passed; less than window_s early in a session */
    double good_share; /* of the filled part, 0..1, in the poorer of heart and skin */
    double value[FEATURE_COUNT]; /* NaN where missing */
    enum feature_gap gap[FEATURE_COUNT];
    double heart_share, skin_share; /* as good_share; NaN for a signal that the source lacks */
};

/* A few words, such as "too few beats". */
const char *feature_gap_text(enum feature_gap gap);
/* The state of the best stream that can give a feature. `words`, unless NULL, is set to that
 * stream's name in a sentence, such as "the pulse". */
enum signal_state feature_signal(int feature, const struct quality *quality, const char **words);
/* Marks the features that `list` names, between commas. `paper` stands for the camera paper's,
 * `window` for all that describe a window, and `moment` for the rest. */
int features_choose(const char *list, bool chosen[FEATURE_COUNT], struct problem *problem);
/* CHANNEL_SC for a feature of the skin, and CHANNEL_BVP for any other. */
enum channel feature_channel(int feature);
