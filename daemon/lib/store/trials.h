/* Stored trials with their features and answers, gathered from any number of databases.
 *
 * A trial's features are the live engine's, from replaying its session. Its window lies in its
 * longest stretch of play between pauses (the later, if two are as long), and is:
 *   - the last `window_s` seconds of that stretch, if it is long enough;
 *   - else the whole stretch, if that is at least `least_length_share` of `window_s`;
 *   - else the trial is left out as too short.
 * So a window never holds a pause, nor anything from before the trial. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "daemon/lib/store/database.h"
#include "model/engine/engine.h"

struct trial_rules {
    double window_s;
    double least_length_share;
    double least_good_share;
};

#define TRIAL_RULES_VALUES WINDOW_DEFAULT_S, 0.5, 0.7
#define TRIAL_RULES_DEFAULT ((struct trial_rules){TRIAL_RULES_VALUES})

enum trial_exclusion {
    TRIAL_COUNTS,
    TRIAL_SESSION_EXCLUDED,
    TRIAL_SPOILED,
    TRIAL_UNFINISHED,
    TRIAL_TOO_SHORT,
    TRIAL_POOR_SIGNAL,
    TRIAL_EXCLUSION_COUNT,
};

/* "", "excluded session", "spoiled", "unfinished", "too short", "poor signal". */
extern const char *const trial_exclusion_names[TRIAL_EXCLUSION_COUNT];

struct stored_trial {
    char *database; /* its path */
    int64_t session;
    char *session_uuid;
    /* Never NULL: linked sessions with no label share "session-" and part of the first's UUID. */
    char *participant;
    bool simulated;
    int order;              /* the trial's number: from 1, counting on through linked sessions */
    char *name, *condition; /* may be NULL */
    double start_time, end_time, paused_s; /* end_time is NaN if it never ended */

    enum trial_exclusion exclusion;
    char *exclusion_detail; /* the operator's or the game's reason; may be NULL */

    struct feature_set features; /* all missing, with filled_s 0, if there was no window */
    bool has_baseline;
    struct baseline baseline; /* in force at the window's end */

    /* Means over the window: of what the game showed if it said, else of what was steered. */
    bool camera_shown;
    double camera[AXIS_COUNT];                              /* the game's units; NaN if no window */
    double camera_unit[AXIS_COUNT];                         /* 0 at low, 1 at high */
    double camera_low[AXIS_COUNT], camera_high[AXIS_COUNT]; /* in force at the window's end */
};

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
void trial_set_release(struct trial_set *set);
