/* The players of one analysis. Their recordings are read one player at a time, and only the
 * reactions are kept. */
#pragma once

#include <jansson.h>

#include "model/analysis/cluster/grouping.h"
#include "model/base/problem.h"

#define TAKE_POINTS_MOST 2000000 /* 139 hours */
#define EVENTS_MOST 1000000
#define EXCERPT_S 90

struct cue {
    double time;
    size_t name; /* among the cohort's event names */
};

struct rated_stretch {
    double start, end, felt[AFFECT_COUNT];
};

/* One recording of one player. Starts zeroed. */
struct take {
    bool ready; /* its points are a ready waveform, and not levels */
    struct point *points;
    struct cue *cues;
    struct rated_stretch *ratings;
    size_t point_count, cue_count, rating_count;
    size_t point_capacity, cue_capacity, rating_capacity;
};

struct member {
    char *name;
    struct calibration calibration;
    size_t events;
};

/* What the recordings have to offer, found before any is read. */
struct offer {
    bool surveyed, raw, lacks_valence;
    json_t *columns; /* the first recording's dimensions, if it has neither signals nor arousal */
};

struct cohort {
    struct clusters *outline;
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

    /* For the figures: states spread over all recordings, and one stretch of one. */
    struct take states, excerpt;
    size_t excerpt_player, excerpt_first, excerpt_count; /* its reactions */
};

struct cohort *cohort_create(void);
/* Frees the outline too, unless it has been set to NULL. */
void cohort_free(struct cohort *cohort);

/* Settles the outline's dimensions, unless it has them: `wanted`, a list, or all that are offered.
 */
int cohort_choose_dimensions(struct cohort *cohort, const struct offer *offer, const json_t *wanted,
                             struct problem *problem);

int take_add_point(struct take *take, const struct point *point, struct problem *problem);
int take_add_cue(struct take *take, struct cohort *cohort, double time, const char *name,
                 struct problem *problem);
void take_add_rating(struct take *take, const struct rated_stretch *rating);
void takes_free(struct take *takes, size_t count);

int cohort_add_player(struct cohort *cohort, const char *name, struct take *takes, size_t count,
                      struct problem *problem);
/* After the last player. An outline without events gets those that two players reacted to, and a
 * scale for each dimension. The reactions are then put in the outline's terms. */
void cohort_finish(struct cohort *cohort);

struct population cohort_population(const struct cohort *cohort);
void cohort_total_outcomes(const struct cohort *cohort, size_t totals[OUTCOME_COUNT]);

/* Each reads all players and their attributes. */
int cohort_read_manifest(struct cohort *cohort, const char *path, const json_t *dimensions,
                         struct problem *problem);
int cohort_read_databases(struct cohort *cohort, const json_t *paths, const json_t *dimensions,
                          struct problem *problem);
