/* Follows one player live: their scale, their feeling, and which kind they are. */
#pragma once

#include "model/estimate/clusters.h"

#define TRACKER_RECENT_S 60
#define TRACKER_RECENT_POINTS ((TRACKER_RECENT_S + 10) * POINT_RATE_HZ)
#define TRACKER_WAITING_MOST 64
#define TRACKER_EPISODES_MOST 256
#define TRACKER_RATINGS_MOST 256

/* An event and the levels around it, kept so that it can be read again on a later scale. */
struct episode {
    char *name;
    struct moment moment;
    struct point *levels; /* NULL for a reaction that was remembered without them */
    size_t level_count;
    enum outcome outcome;
    struct reaction reaction;
};

struct waiting_event {
    double time;
    int event; /* -1 for one that only cuts its neighbours' windows */
};

struct tracker {
    const struct clusters *clusters; /* borrowed; or NULL */
    struct calibration seen, calibration;
    struct calibration episodes_scale; /* on which the episodes were last read */
    struct rating *ratings;
    size_t rating_count;
    struct point recent[TRACKER_RECENT_POINTS];
    size_t recent_count;

    struct waiting_event waiting[TRACKER_WAITING_MOST]; /* in rising time */
    size_t waiting_count;
    double previous_event_time;
    struct episode *episodes; /* oldest first */
    size_t episode_count;

    size_t outcomes[OUTCOME_COUNT];
    size_t reactions; /* behind the membership; with none, it is each cluster's share of players */
    size_t cluster;
    double membership[CLUSTERS_MOST], distances[CLUSTERS_MOST];
};

void tracker_start(struct tracker *tracker, const struct clusters *clusters);
void tracker_release(struct tracker *tracker);
/* Changes to other clusters, or none, while the old ones still exist. The player is kept. */
void tracker_use(struct tracker *tracker, const struct clusters *clusters);
/* The same player goes on, but time starts again. */
void tracker_restart_time(struct tracker *tracker);

void tracker_levels(struct tracker *tracker, const struct point *levels);
/* Adds to the range that the player has shown. */
void tracker_widen(struct tracker *tracker, enum level level, double low, double high);
/* NULL before the first. */
const struct point *tracker_newest(const struct tracker *tracker);
/* The oldest rating makes room, if need be. */
void tracker_rate(struct tracker *tracker, const struct rating *rating);

/* Events may come late and out of order. */
void tracker_event(struct tracker *tracker, double time, const char *name);
/* Reads one event whose window has closed by `now`. Returns its reaction, which holds until the
 * tracker next changes; or NULL if none is left. */
const struct reaction *tracker_next_reaction(struct tracker *tracker, double now);
/* Adds a reaction from before a restart. */
void tracker_remember(struct tracker *tracker, const char *name, const struct reaction *reaction);
/* Brings the membership up to date with the reactions and the scale. */
void tracker_place(struct tracker *tracker);
