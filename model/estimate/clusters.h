/* Kinds of player, as a cluster file holds them, and how near a player is to each (the cluster
 * paper's Definitions 4 to 6). A player's or a cluster's model is an array of surfaces, one per
 * row: row = event * dimension_count + dimension. */
#pragma once

#include "model/estimate/surface.h"

#define CLUSTERS_MOST 32
#define EVENT_KINDS_MOST 500
#define EVENT_NAME_MOST_BYTES 128
#define PROBE_COUNT 32
#define EXPONENT_DEFAULT 4.0
#define EXPONENT_LEAST 0.1
#define EXPONENT_MOST 64.0

struct event_model {
    char *name;
    double centre[DIMENSIONS_MOST];            /* the mean prior state */
    float probe[PROBE_COUNT][DIMENSIONS_MOST]; /* prior states at which surfaces are compared */
    struct common_surface common[DIMENSIONS_MOST];
};

struct dimension {
    char *name;
    double offset, unit; /* a recording's value is offset + unit * ours */
};

struct clusters {
    struct reading_plan plan;
    struct dimension dimensions[DIMENSIONS_MOST];
    struct event_model *events; /* in strcmp order of name */
    size_t event_count;
    bool all_events_cut; /* an event without a model still ends the window of the one before */
    double exponent;
    bool clear; /* the data showed clusters, whatever count was asked for */
    size_t count;
    size_t players[CLUSTERS_MOST];
    struct surface *models[CLUSTERS_MOST];
};

/* NULL is allowed. */
void clusters_free(struct clusters *clusters);
size_t clusters_rows(const struct clusters *clusters);
const struct common_surface *clusters_common(const struct clusters *clusters, size_t row);
/* Makes one blank event for each name, and sorts `names`. False when memory has run out. */
bool clusters_name_events(struct clusters *clusters, const char **names, size_t count);
/* The index, or -1. */
int clusters_find_event(const struct clusters *clusters, const char *name);
/* Sets plan.source for points that hold arousal and valence. Returns the name of a dimension that
 * is neither, or NULL. */
const char *clusters_read_affect(struct clusters *clusters);

/* Those of `items` that are of the event and have the dimension, listed in `scratch`. */
struct observations clusters_observe(const struct clusters *clusters, size_t event, int dimension,
                                     const struct reaction *const *items, size_t count,
                                     const struct reaction **scratch);

/* The change that a model expects. */
double model_change(const struct clusters *clusters, const struct surface *model, size_t event,
                    int dimension, const float *prior);

/* A surface at its event's probes, as exp(y) and exp(-y). */
struct profile {
    float grown[PROBE_COUNT], shrunk[PROBE_COUNT];
    size_t count; /* of reactions */
};

struct profile surface_profile(const struct clusters *clusters, size_t row,
                               const struct surface *surface);
/* Equation 6, read as the mean of exp(|y - y'|) - 1. */
float profile_distance(const struct profile *one, const struct profile *other);
/* Equation 5 from a player to a cluster, over the rows that the player has met; else NaN. */
double distance_to_cluster(const struct clusters *clusters, const struct profile *player,
                           const struct profile *cluster);

/* Equations 9 and 10 with 1 / distance^exponent. Clusters at distance 0 share everything, and NaN
 * distances give each cluster its share of the players. Returns the largest's index. */
size_t membership_of(const struct clusters *clusters, const double *distances, double exponent,
                     double *membership);
