/* Follows one player live: their scale, their feeling, and which kind they are. Only tracker_use
 * and tracker_rate allocate. */
#pragma once

#include "model/estimate/clusters.h"

#define TRACKER_RECENT_S 60
#define TRACKER_RECENT_POINTS ((TRACKER_RECENT_S + 10) * POINT_RATE_HZ)
#define TRACKER_WAITING_MOST 64
#define TRACKER_EPISODES_MOST 256
#define TRACKER_RATINGS_MOST 256

/* A reaction and the levels around its event, so that it can be read again on a later scale. */
struct episode {
    struct moment moment;
    struct point *levels;
    size_t level_count; /* 0 for a reaction that was remembered without them */
    enum outcome outcome;
    struct reaction reaction;
};

struct waiting_event {
    double time;
    int event; /* -1 for one that only cuts its neighbours' windows */
};

/* What a tracker needs only while it has clusters. */
struct tracker_memory {
    struct episode *episodes; /* a ring */
    size_t added;
    struct point *levels;     /* the episodes' */
    struct profile *profiles; /* the player's rows, and then each cluster's */
};

struct tracker {
    struct meter meter;
    struct calibration seen, calibration;
    struct rating *ratings; /* NULL until there is one */
    size_t rating_count;
    struct point recent[TRACKER_RECENT_POINTS]; /* levels */
    size_t recent_count;
    struct point feeling; /* arousal and valence at the newest levels */
    bool proxy;           /* that valence follows heart rate alone */

    struct clusters *clusters; /* or NULL */
    struct tracker_memory memory;
    struct calibration episodes_scale;                  /* on which they were last read */
    struct waiting_event waiting[TRACKER_WAITING_MOST]; /* in rising time */
    size_t waiting_count;
    double previous_event_time;

    size_t outcomes[OUTCOME_COUNT];
    size_t reactions; /* behind the membership; with none, it is each cluster's share of players */
    size_t cluster;
    double membership[CLUSTERS_MOST], distances[CLUSTERS_MOST];
};

void tracker_start(struct tracker *tracker);
void tracker_release(struct tracker *tracker);
/* Takes over other clusters, or NULL for none. The player's reactions are kept if they still
 * apply. False, with nothing altered or taken over, when memory has run out. */
bool tracker_use(struct tracker *tracker, struct clusters *clusters);

/* Takes the meter's next levels. */
void tracker_levels(struct tracker *tracker, const struct point *levels);
/* Adds to the range that the player has shown. */
void tracker_widen(struct tracker *tracker, enum level level, double low, double high);
/* NULL before the first. */
const struct point *tracker_newest(const struct tracker *tracker);
/* The oldest rating makes room, if need be. False when memory has run out. */
bool tracker_rate(struct tracker *tracker, const struct rating *rating);

/* Events may come late and out of order. */
void tracker_event(struct tracker *tracker, double time, const char *name);
/* Reads one event whose window has closed by `now`, and places the player. Returns its reaction,
 * which holds until the tracker next changes; or NULL if none is left. */
const struct reaction *tracker_next_reaction(struct tracker *tracker, double now);
/* Adds a reaction from an earlier session. Needs clusters, and then tracker_place. */
void tracker_remember(struct tracker *tracker, const struct reaction *reaction);
/* Those that are kept, oldest first; NULL beyond the last. */
const struct episode *tracker_episode(const struct tracker *tracker, size_t index);
/* Brings the membership up to date with the reactions and the scale. */
void tracker_place(struct tracker *tracker);
