/* The players of one analysis. Their recordings are read one player at a time, and only the
 * reactions are kept. */
#pragma once

#include <jansson.h>

#include "model/analysis/cluster/grouping.h"
#include "model/analysis/cluster/shifts.h"
#include "model/base/problem.h"

#define WAVEFORM_POINTS_MOST 2000000 /* 139 hours */
#define EVENTS_MOST 1000000
#define EXCERPT_S 90

struct rated_stretch {
    double start, end, felt[AFFECT_COUNT];
};

/* One recording of one player. Starts zeroed. */
struct waveform {
    bool ready; /* its points are a ready waveform, and not levels */
    struct point *points;
    struct timed_event *events; /* each kind is a place among the cohort's event names */
    struct rated_stretch *ratings;
    size_t point_count, event_count, rating_count;
    size_t point_capacity, event_capacity, rating_capacity;
};

struct member {
    char *name;
    struct calibration calibration;
    size_t events;
};

/* What the recordings hold, found before any is read. */
struct contents {
    bool surveyed, raw, lacks_valence;
    json_t *columns; /* the first recording's dimensions, if it has neither signals nor arousal */
};

struct cohort {
    struct clusters *clusters;
    json_t *only, *ignored; /* lists of patterns for events' names, or NULL; borrowed */
    json_t *matched;        /* keyed by the patterns that some event has matched */

    struct member *members;
    size_t member_count;
    struct reaction *reactions;
    size_t reaction_count, reaction_capacity, event_count;
    json_t *event_names, *event_numbers;              /* a list, and its inverse */
    size_t outcomes[EVENT_KINDS_MOST][OUTCOME_COUNT]; /* by event name */
    json_t *attributes;                               /* per attribute, per player: text */
    bool simulated;
    struct shifts shifts; /* by event name */
    uint64_t seed;

    /* For the figures: states spread over all recordings, and one stretch of one. */
    struct waveform states, excerpt;
    size_t excerpt_player, excerpt_first, excerpt_count; /* its reactions */
};

struct cohort *cohort_create(void);
/* Frees the clusters too, unless they have been set to NULL. */
void cohort_free(struct cohort *cohort);

/* Settles the clusters' dimensions, unless they have them: `wanted`, a list, or all that there are.
 */
int cohort_choose_dimensions(struct cohort *cohort, const struct contents *contents,
                             const json_t *wanted, struct problem *problem);

/* Drops points beyond the limit, which waveform_check_length then reports. */
void waveform_add_point(struct waveform *waveform, const struct point *point);
int waveform_check_length(const struct waveform *waveform, struct problem *problem);
int waveform_add_event(struct waveform *waveform, struct cohort *cohort, double time,
                       const char *name, struct problem *problem);
void waveform_add_rating(struct waveform *waveform, const struct rated_stretch *rating);
void waveforms_free(struct waveform *waveforms, size_t count);

int cohort_add_player(struct cohort *cohort, const char *name, struct waveform *waveforms,
                      size_t count, struct problem *problem);
/* After the last player. Clusters without events get those that two players reacted to, and a
 * scale for each dimension. The reactions are then put in the clusters' terms. */
void cohort_finish(struct cohort *cohort);

struct population cohort_population(const struct cohort *cohort);
void cohort_total_outcomes(const struct cohort *cohort, size_t totals[OUTCOME_COUNT]);

/* Each reads all players and their attributes. */
int cohort_read_manifest(struct cohort *cohort, const char *path, const json_t *dimensions,
                         struct problem *problem);
int cohort_read_databases(struct cohort *cohort, const json_t *paths, const json_t *dimensions,
                          struct problem *problem);
