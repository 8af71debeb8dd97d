/* Trials ("objects") and answers about them, from CSV files or databases alike. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "daemon/lib/store/trials.h"
#include "model/estimate/perceptron.h"

#define COLUMNS_MOST 1000
#define ROWS_MOST 1000000
#define CELLS_MOST 20000000
#define STATES_MOST 100
#define NOT_LISTED SIZE_MAX

/* Names, numbered in the order first met. Start with {0}. */
struct name_list {
    json_t *numbers;
    char **names;
    size_t count, capacity;
};

size_t name_list_find(const struct name_list *list, const char *name);
size_t name_list_add(struct name_list *list, const char *name);
void name_list_release(struct name_list *list);

struct object {
    size_t participant; /* or NOT_LISTED */
    size_t variant;
    enum trial_exclusion exclusion;
    double controls[CONTROLS_MOST]; /* in the game's units; NaN if unknown or not assigned */
    double *values;                 /* per column */
    double *rest;                   /* per entry of feature_names; or NULL */
    bool provisional;               /* the rest is only the session's first good signal */
};

struct answer {
    size_t state, participant;
    size_t first, second; /* objects */
    enum stored_choice choice;
    double rating;     /* of the second, for STORED_RATING */
    bool from_ratings; /* as in struct stored_answer */
};

/* Start with {0}. */
struct observations {
    struct name_list ids; /* one per object */
    struct name_list columns, participants, variants, states;
    struct object *objects;
    size_t object_capacity;
    struct answer *answers;
    size_t answer_count, answer_capacity;
    struct controls controls; /* of their ranges, only low and high */
    bool has_control[CONTROLS_MOST];
    double window_s;
    bool whole_trials; /* some are covered whole, by windows of that length */
    bool from_databases, simulated;
    bool in_playing_order; /* false for a pairs file, which puts the preferred object first */
    bool states_named;     /* by the data, not by the user */
    json_t *notes;         /* what the user should know about the data, as sentences */
    json_t *losses;        /* of stored trials, by condition: see losses.h */
    json_t *baselines;     /* with --relative, by participant: rest, provisional, mixed or none */
};

/* Which columns are features: comma-separated shell patterns, or NULL. The word `paper` stands for
 * the camera paper's features. */
struct column_filter {
    const char *keep, *ignore;
    struct controls controls; /* the columns of a file that are controls, beside the camera's */
    /* Stored trials give their tension and fuzzy arousal, instead of controls and game inputs. */
    bool body_only;
};

bool column_filter_keeps(const struct column_filter *filter, const char *name);

int observations_read_objects(struct observations *observations, const char *path,
                              const struct column_filter *filter, struct problem *problem);
/* `state` is for a file with no such column. */
int observations_read_pairs(struct observations *observations, const char *path, const char *state,
                            struct problem *problem);
int observations_read_answers(struct observations *observations, const char *path,
                              struct problem *problem);
int observations_take_trials(struct observations *observations, const struct trial_set *set,
                             const struct column_filter *filter, struct problem *problem);
/* `paths` ends with NULL. */
int observations_read_databases(struct observations *observations, const char *const *paths,
                                const struct trial_rules *rules, const struct column_filter *filter,
                                struct problem *problem);
void observations_release(struct observations *observations);

/* Its values are zero, and `id` must be new. With no `label`, its controls tell its variant; with
 * none of those either, its id does. */
struct object *observations_add_object(struct observations *observations, const char *id,
                                       const char *label, const double *controls);
void observations_add_answer(struct observations *observations, struct answer answer);
/* Takes a question's name as a state's: lower case, with _ for a space. NOT_LISTED on failure. */
size_t observations_add_state(struct observations *observations, const char *name,
                              struct problem *problem);
/* The column of that name in any letter case, or -1. */
int observations_column(const struct observations *observations, const char *name);

/* Appends a sentence to a JSON array. */
void sentence_add(json_t *sentences, const char *format, ...) __attribute__((format(printf, 2, 3)));
