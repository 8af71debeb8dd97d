/* One player's engine, and the rows that record what it does. The daemon, the importer and the
 * simulators all record through this. It reads no clock: times are seconds since it began.
 *
 *     struct session session;
 *     session_init(&session, NULL);
 *     session_begin_in(&session, database, &facts, problem);
 *     session_change(&session, 0, "setup", json_incref(setup), "config", problem);
 *     session_push(&session, &sample, NAN, NULL, problem);      (for each sample)
 *     session_end(&session, session.last_time, "closed", NULL);
 *     session_flush(&session, problem);
 *     session_release(&session);
 *
 * Outside session_begin and session_end the engine runs all the same, and nothing is stored. */
#pragma once

#include "daemon/lib/store/rows.h"

#define SPOILED_BY_SESSION_END "the session ended"
#define SPOILED_BY_PAUSE "affectd was paused"
#define SPOILED_BY_SUSPEND "the machine was suspended"

struct event {
    double time;
    const char *name;
    double value;       /* or NaN */
    const json_t *data; /* or NULL */
    const char *origin; /* game, operator, study, daemon or import */
};

struct trial {
    long session, number;
    char *name; /* or NULL */
    double start_time;
    bool open, spoiled;
    bool missed; /* spoiled by the recording, not by the game */
};

/* Either function may be NULL. Neither may push to the session, change it or end it. */
struct session_listener {
    void *context;
    void (*update)(void *context, const struct update *update);
    /* Also `trial_start` and `trial_end`, whose origin is "trial". */
    void (*event)(void *context, const struct event *event);
};

/* A stretch of time that spoils each trial that overlaps it. */
struct disturbance {
    double start_time, end_time;
    const char *reason; /* NULL for none */
};

/* Read its fields freely, and alter them through the functions below. */
struct session {
    long number;               /* 0 while nothing is recorded */
    long previous;             /* the interrupted session that this one carries on, or 0 */
    long first;                /* of the sessions that it carries on, or its own number */
    char *participant, *notes; /* or NULL */
    bool in_study, blinded;    /* the study's to set; cleared when the session ends */

    bool held;   /* by a `hold` change */
    bool paused; /* see session_pause */
    bool seeded; /* by a `seed` change */

    struct engine *engine;
    /* A `history` change that gives the engine the scale and reactions of the session carried on.
     * Whoever sets the clusters takes it over and applies it after them. Or NULL. */
    json_t *history;
    double last_time; /* of the newest sample; NaN before the first */
    long sample_count;
    struct {
        double time; /* when the sensor was last being worn; NaN if it has not been */
        int good_seconds;
    } contact;
    struct {
        double seconds, end_time; /* the latter is NaN unless resting */
    } rest;

    struct trial *trials; /* of this session and those that it carries on */
    size_t trial_count, trial_capacity;
    struct disturbance disturbance;
    const char *trial_spoiled_by; /* a literal, for the open trial alone; or NULL */

    struct {
        double end_time; /* of the last one stored */
        bool open;       /* that one is still going on, and will be replaced */
        long dropped;    /* samples not stored since the last that was */
    } gap;

    struct session_listener listener;
    struct session_rows rows;
    struct direct_output *output; /* after session_begin_in */
};

/* `listener` may be NULL. The session must stay at this address. */
void session_init(struct session *session, const struct session_listener *listener);
void session_release(struct session *session);
/* A new engine with no models, and time starts again. Not while recording. */
void session_reset(struct session *session);

/* Resets it and starts recording into `batch`. It keeps its trials if it carries on
 * `facts->previous`. Controls and estimates are stored once a `setup` change has been made. */
void session_begin(struct session *session, struct batch *batch, long number,
                   const struct session_facts *facts);
/* The same for a program with no recorder: takes the database's next number, and writes rows as
 * they mount up, within the caller's transaction. Hold database_claim. */
int session_begin_in(struct session *session, sqlite3 *database, const struct session_facts *facts,
                     struct problem *problem);
/* After session_begin_in: writes the rows that wait. Fails if any write has failed. */
int session_flush(struct session *session, struct problem *problem);
/* Spoils a trial that is still open. `status` is closed or imported; `ended_by` may be NULL. */
void session_end(struct session *session, double time, const char *status, const char *ended_by);
/* Corrects the labels held here, not the rows. NULL keeps a label, and "" clears it. */
void session_relabel(struct session *session, const char *participant, const char *notes);

/* Stores a sample and steps the engine. Times must rise, except that beat intervals and heart
 * rates may share one. `arrival` may be NaN and `raw` NULL.
 * Returns 1 if a rest ended here, -1 if it did and gave no baseline, and otherwise 0. */
int session_push(struct session *session, const struct sample *sample, double arrival,
                 const double raw[CHANNEL_COUNT], struct problem *problem);
/* The same when there is no room for rows. Such samples are stored as one gap. */
int session_push_unstored(struct session *session, const struct sample *sample,
                          struct problem *problem);

/* Applies and stores a change (see proto/change/change.h). Takes over `value`. One that turns
 * `learn` on is followed by a random `seed`, unless there has been one. */
int session_change(struct session *session, double time, const char *kind, json_t *value,
                   const char *origin, struct problem *problem);
/* The `seconds` from `time` on will be the baseline. NaN seconds cancel a rest. */
void session_rest(struct session *session, double time, double seconds);

/* `lost` is a count of samples, or -1 if unknown. */
void session_gap(struct session *session, double start, double end, long lost, const char *reason);
/* Stores the silence up to `time` as a gap, if it is long enough to be one. While `lasting`, the
 * next gap or sample replaces it, so that a crash loses neither it nor the session's length. */
void session_silence(struct session *session, double time, bool lasting, const char *reason);

/* Stores the raising or clearing of an alarm. The listener is not told. */
void session_alarm(struct session *session, double time, const json_t *alarm);

/* Stores the event `pause` or `resume`. A pause ends by itself when a trial starts or ends. */
void session_pause(struct session *session, double time, bool paused, const char *origin);
/* Ends a pause, if there is one, and the hold that came with it. */
void session_resume(struct session *session, double time);
/* Whether a study's trial is open, whose condition nothing may alter. */
bool session_runs_condition(const struct session *session);
/* Spoils the open trial, if any, when it ends. `reason` must be a literal. */
void session_spoil_trial(struct session *session, const char *reason);

/* The rest need it to be recording. */

void session_event(struct session *session, const struct event *event);
void session_answer(struct session *session, double time, const struct answer_row *answer);

/* Spoils a trial that is still open. Texts and `data` may be NULL. */
const struct trial *session_start_trial(struct session *session, double time, const char *name,
                                        const char *condition, const json_t *data);
/* Ends the open trial, if any. `data` is merged into its own. It is complete unless there is a
 * `spoiled_because`, or session_trial_disturbance gives one. */
void session_end_trial(struct session *session, double time, const char *spoiled_because,
                       const json_t *data);
/* The newest, open or not; NULL before the first. */
const struct trial *session_trial(const struct session *session);
/* Spoils each trial that overlaps this stretch, when it ends. `reason` must be a literal. */
void session_disturb(struct session *session, double start, double end, const char *reason);
/* Why the open trial would be spoiled if it ended at `time`; or NULL. */
const char *session_trial_disturbance(const struct session *session, double time);
/* Adds a finished trial of a session that this one is about to carry on. */
void session_inherit_trial(struct session *session, const struct trial *trial,
                           const char *spoiled_because);
