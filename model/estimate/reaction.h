/* A player's reaction to one event (the cluster paper's Definition 3). */
#pragma once

#include "model/estimate/calibration.h"

#define HORIZON_LEAST_S 1.0
#define HORIZON_MOST_S 25.0
#define THRESHOLD_MOST 100.0
#define WINDOW_POINTS_MOST (2 * (int)HORIZON_MOST_S * POINT_RATE_HZ + 2)

struct reaction_rules {
    double before_s, after_s; /* alpha and beta */
    double threshold;         /* in standard deviations; 0 keeps every reaction */
};

#define REACTION_RULES_DEFAULT                                                                     \
    {                                                                                              \
        2, 8, 2                                                                                    \
    }

/* How reactions are read from a waveform. */
struct reading_plan {
    struct reaction_rules rules;
    int dimension_count;
    int source[DIMENSIONS_MOST]; /* each dimension's place in a point of feeling */
    bool proxy;                  /* valence is the heart-rate proxy */
};

/* An event's time and those of its neighbours, which are infinite where there is none. */
struct moment {
    double previous, time, next;
};

/* Values are NaN in a dimension that had no signal. */
struct reaction {
    double time;
    unsigned player, event;
    float prior[DIMENSIONS_MOST], change[DIMENSIONS_MOST];
    float prior_offset_s[DIMENSIONS_MOST], peak_offset_s[DIMENSIONS_MOST]; /* from `time` */
};

enum outcome {
    OUTCOME_KEPT,
    OUTCOME_OUTSIDE,   /* the recording does not reach the event */
    OUTCOME_CROWDED,   /* a neighbouring event leaves too little time */
    OUTCOME_NO_SIGNAL, /* it has a hole there */
    OUTCOME_TOO_SMALL, /* no dimension passes the variability threshold */
    OUTCOME_RARE,      /* too few players reacted to such an event */
    OUTCOME_COUNT,
};

extern const char *const outcome_names[OUTCOME_COUNT];

/* Whether a stored event is something that happened to the player, and not bookkeeping. */
bool event_is_stimulus(const char *name, const char *origin);

/* No window has more points than this, nor than WINDOW_POINTS_MOST. */
size_t reaction_points_most(const struct reaction_rules *rules);
/* Copies the points of the event's window, and gives OUTCOME_KEPT if it has one. Of `levels`, the
 * skin is replaced by its level before the event plus the responses that the event caused, each
 * measured from its own onset: the level itself may still be falling from an earlier one. */
enum outcome reaction_cut(const struct reaction_rules *rules, const struct moment *moment,
                          bool levels, const struct point *points, size_t count,
                          struct point *window, size_t *length);
/* With a calibration the window holds levels; with NULL, a ready waveform. Fills in all of
 * `reaction` but its player and event. */
enum outcome reaction_measure(const struct reading_plan *plan, const struct moment *moment,
                              const struct calibration *calibration, const struct point *window,
                              size_t length, struct reaction *reaction);
/* Both of those. */
enum outcome reaction_extract(const struct reading_plan *plan, const struct moment *moment,
                              const struct calibration *calibration, const struct point *points,
                              size_t count, struct reaction *reaction);
