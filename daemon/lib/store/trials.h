/* Stored trials with their features and answers, gathered from any number of databases.
 *
 * A trial's features are the live engine's, from replaying its session. They come from windows that
 * never hold a pause, nor anything from before the trial: either the last one of its longest
 * stretch of play, or as many as it takes to cover the whole trial, whose features are averaged.
 * A trial that cannot fill a window gives its longest stretch, unless that is under half as long.
 */
#pragma once

#include <float.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "daemon/lib/store/database.h"
#include "model/engine/engine.h"

/* Of a window, for each signal by itself. The windows of a whole trial are averaged, so each needs
 * only as much as the live engine does. */
#define LEAST_GOOD_AT_END 0.7
#define LEAST_GOOD_IN_WHOLE (1.0 / 3)
#define NOT_GIVEN (-DBL_MAX)

enum trial_coverage {
    COVER_BY_ORIGIN, /* an imported trial whole, and the end of any other */
    COVER_END,
    COVER_WHOLE,
};

struct trial_rules {
    double window_s;
    double least_good_share; /* or NOT_GIVEN */
    enum trial_coverage coverage;
    /* A whole trial gets windows as long as they can be, so that its maximum or slope is its own.
     * Such features grow with its length, so they describe a trial but cannot be compared. */
    bool long_windows;
};

#define TRIAL_RULES_DEFAULT ((struct trial_rules){WINDOW_DEFAULT_S, NOT_GIVEN})

/* From a command's options, which may be NOT_GIVEN or misused. A window that is given means the end
 * of each trial, unless `whole`. */
int trial_rules_read(struct trial_rules *rules, double window_s, bool whole,
                     double least_good_share, struct problem *problem);

static inline double trial_least_good(const struct trial_rules *rules, bool whole)
{
    if (rules->least_good_share != NOT_GIVEN)
        return rules->least_good_share;
    return whole ? LEAST_GOOD_IN_WHOLE : LEAST_GOOD_AT_END;
}

/* Shortens the window, if need be, until nine in ten of the trials that are covered whole can fill
 * it. `paths` ends with NULL. */
int trial_rules_fit(struct trial_rules *rules, const char *const *paths, struct problem *problem);

enum trial_exclusion {
    TRIAL_COUNTS,
    TRIAL_SESSION_EXCLUDED,
    TRIAL_SPOILED,
    TRIAL_UNFINISHED,
    TRIAL_TOO_SHORT,
    TRIAL_POOR_SIGNAL, /* of heart and skin both */
    TRIAL_EXCLUSION_COUNT,
};

/* "", "excluded session", "spoiled", "unfinished", "too short", "poor signal". */
extern const char *const trial_exclusion_names[TRIAL_EXCLUSION_COUNT];

/* Only an assigned control can be a cause of what a player felt. */
enum control_origin {
    CONTROL_ASSIGNED, /* by a study or a game, whatever the body did */
    CONTROL_ADAPTED,  /* by the controller, from the body */
    CONTROL_UNSEEN,   /* steered from a recording, and no game said that it showed it */
    CONTROL_ORIGIN_COUNT,
};

/* "assigned", "adapted", "unseen". */
extern const char *const control_origin_names[CONTROL_ORIGIN_COUNT];

struct trial_control {
    char name[NAME_SIZE];
    enum control_origin origin;
    bool shown;       /* the game said what it showed */
    double value;     /* the mean of that, or else of what was steered, in the game's units */
    double steered;   /* NaN in an imported session */
    double low, high; /* in force at the end */
};

struct stored_trial {
    char *database; /* its path */
    int64_t session;
    char *session_uuid;
    /* Never NULL: linked sessions with no label share "session-" and part of the first's UUID. */
    char *participant;
    bool simulated, imported, replayed;
    int order;              /* the trial's number: from 1, counting on through linked sessions */
    char *name, *condition; /* may be NULL */
    double start_time, end_time, paused_s; /* end_time is NaN if it never ended */

    enum trial_exclusion exclusion;
    char *exclusion_detail; /* the operator's or the game's reason; may be NULL */

    bool whole;                  /* its windows cover all of it */
    struct feature_set features; /* all missing, with filled_s 0, if there was no window */
    bool poor_heart, poor_skin;  /* the signal is there, but too poor to give features */
    bool has_baseline;
    struct baseline baseline; /* in force at the end; the session's first rest, if that is later */

    /* Means over the windows. Tension is the body's part of it. */
    double tension, fuzzy_arousal; /* or NaN */
    json_t *game_inputs;           /* an object of numbers, by game_NAME */
    struct trial_control *controls;
    size_t control_count;
};

/* Its condition, or else its name; or NULL. */
static inline const char *trial_label(const struct stored_trial *trial)
{
    return trial->condition ? trial->condition : trial->name;
}

/* NULL if the trial has none of that name. */
static inline struct trial_control *trial_find_control(const struct stored_trial *trial,
                                                       const char *name)
{
    for (size_t i = 0; i < trial->control_count; i++)
        if (strcmp(trial->controls[i].name, name) == 0)
            return &trial->controls[i];
    return NULL;
}

/* NaN unless it was assigned. */
double trial_assigned_value(const struct stored_trial *trial, const char *name);

enum stored_choice {
    STORED_FIRST,
    STORED_SECOND,
    STORED_BOTH,
    STORED_NEITHER,
    STORED_RATING, /* of the second trial alone */
};

/* "first", "second", "both", "neither", "rating". */
extern const char *const stored_choice_names[STORED_RATING + 1];

/* Only the last answer to a question about the same trials. Its trials may be excluded ones. */
struct stored_answer {
    char *question;
    enum stored_choice choice;
    double rating;        /* NaN unless STORED_RATING */
    size_t first, second; /* indexes of trials; a rating has the same in both */
    bool from_ratings;    /* then the first was rated higher, whichever was played first */
};

/* Start with {0}. */
struct trial_set {
    struct stored_trial *trials;
    size_t trial_count, trial_capacity;
    struct stored_answer *answers;
    size_t answer_count, answer_capacity;
    size_t repeated_sessions; /* skipped, since an earlier database had the same UUID */
    size_t orphan_answers;    /* left out, since they name a trial that is not there */
};

/* Adds the trials and answers of one database; call it once for each. `session` is 0 for all.
 * Participants with the same label in two databases are taken to be one person. */
int trial_set_add(struct trial_set *set, const char *path, int64_t session,
                  const struct trial_rules *rules, struct problem *problem);
/* The same for some rows of `sessions`, in order, from a database that is already open. */
int trial_set_gather(struct trial_set *set, sqlite3 *database, const char *path,
                     const json_t *sessions, const struct trial_rules *rules,
                     struct problem *problem);
/* Call it once, when all are added. Appends a choice for each two unequal ratings that one
 * participant gave to one question, and tells the controls that a game set by itself. */
void trial_set_finish(struct trial_set *set);
/* The names of all its controls, the camera's first, or of its game inputs, as an object's keys. */
json_t *trial_set_control_names(const struct trial_set *set);
json_t *trial_set_input_names(const struct trial_set *set);
void trial_set_release(struct trial_set *set);
