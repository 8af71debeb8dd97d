/* What a report shows of one session between two times. No result grows with the session's length.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "daemon/lib/store/database.h"

#define VIEW_BINS 1800       /* of a series: two to a pixel */
#define VIEW_LISTED_MOST 200 /* a listing gives one row more, to show that it was cut */
#define VIEW_KINDS_MOST 1000
#define VIEW_QUALITY_BINS 100

struct view {
    sqlite3 *database;
    int64_t session;
    double from, to;
    struct problem *problem;
    bool failed; /* once set, there are no more rows */
};

enum view_rows {
    VIEW_EXTENT,      /* {first, last}, of the whole session's samples, events and trials */
    VIEW_ANY_SAMPLE,  /* a row, if there is one */
    VIEW_TRIALS,      /* {start_time, end_time, label, spoiled}, in order */
    VIEW_GAPS,        /* {start_time, end_time}, the longest */
    VIEW_EVENT_KINDS, /* {name, count, times}; `times` is JSON text, one time to a bin */
    VIEW_EVENT_TIMES, /* {time}, up to VIEW_LISTED_MOST + 1 */
    VIEW_MIDDLE_BEAT, /* {time} */
    VIEW_BEATS,       /* {time} */
    VIEW_ESTIMATES,   /* {state, has_goal}: tension, and each that had a goal */
    VIEW_GAME_INPUTS, /* {name} */

    /* These count seconds of quality. The heart is good when any of its streams is. */
    VIEW_QUALITY_FAULTS, /* {heart, skin, seconds}, by pair of states */
    VIEW_QUALITY_COURSE, /* {bin, heart, skin}: good seconds in each of VIEW_QUALITY_BINS */
    VIEW_QUALITY_TRIALS, /* {heart, skin}: the good share of each complete trial */
    VIEW_RESTS,          /* a row for each baseline that came from a rest */

    /* Listings, whose columns are named for a reader. */
    VIEW_LIST_STATES,
    VIEW_LIST_BEATS,
    VIEW_LIST_GAPS,
    VIEW_LIST_BASELINES,
    VIEW_LIST_TRIALS,
    VIEW_LIST_ANSWERS,
    VIEW_LIST_EVENTS,
    VIEW_LIST_CHANGES,
    VIEW_LIST_AMENDMENTS,
};

/* Never NULL. */
json_t *view_rows(struct view *view, enum view_rows which);

/* The first ones are in the order of enum channel. */
enum view_series {
    SERIES_BVP,
    SERIES_SC,
    SERIES_EMG_SMILE,
    SERIES_EMG_FROWN,
    SERIES_RR,
    SERIES_HR,
    SERIES_BEAT_RATE,
    SERIES_HEART_RATE,
    SERIES_QUALITY,
    /* Those that follow need a name. */
    SERIES_STEERED,
    SERIES_SHOWN,
    SERIES_GAME_INPUT,
    SERIES_ESTIMATE,
    SERIES_GOAL,
    SERIES_BODY_PART,
    SERIES_CONTROL_PART,
};

/* {first, last, low, high} for each of VIEW_BINS that has a value. Never NULL. */
json_t *view_series(struct view *view, enum view_series which, const char *name);
