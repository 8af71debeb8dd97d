/* Everyone enrolled in any study of one database, and how far each has come. Stations share it, so
 * that no slot is given twice. An enrolment is what its log entries make it, live and on loading.
 */
#pragma once

#include "daemon/lib/store/database.h"
#include "proto/files/study.h"

enum action {
    ACTION_START, /* in a new session */
    ACTION_BEGIN,
    ACTION_DONE,
    ACTION_SKIP,
    ACTION_AGAIN, /* a step begun or done no longer counts */
    ACTION_REDO,  /* the operator's request; ACTION_AGAIN follows for each step */
    ACTION_STOP,
    ACTION_FINISH,
    ACTION_REPLACE,
    ACTION_BACK, /* to a question whose answer stands until another is given */
    ACTION_COUNT,
};

extern const char *const action_names[ACTION_COUNT];

enum standing {
    STANDING_ACTIVE,
    STANDING_STOPPED,
    STANDING_FINISHED,
    STANDING_REPLACED,
};

struct trial_key {
    long session, number; /* 0 for none */
};

struct entry {
    enum action action;
    long session;
    double time;        /* NaN if the session was over */
    size_t step;        /* from 1; 0 for none */
    const char *reason; /* or NULL */
    long trial;         /* or 0 */
    bool adaptive;
    struct trial_key donor;
};

struct progress {
    bool begun, done;
    unsigned repeats;
    struct trial_key trial;
    long done_session; /* where it was first done */
    double done_time;  /* when it was last done there */
};

struct enrolment {
    long session, last_session;
    char study[NAME_SIZE];
    char *participant, *definition;
    char *reason; /* for stopping or replacing; or NULL */
    size_t slot;
    enum standing standing;
    bool present; /* a runner has it now */
    struct progress *steps;
    size_t step_count, entry_count;
    /* Steps from 1, or 0. An interruption clears both. */
    size_t last_begun;
    size_t revisited; /* the question that the participant went back to */
};

/* The camera of an adaptive trial, for sham trials to show. */
struct donor {
    const struct enrolment *enrolment;
    struct trial_key trial;
    json_t *track; /* the value of a `track` change */
    long uses;
};

struct roster {
    struct enrolment **enrolments; /* oldest first */
    size_t count, capacity;
    struct donor *donors; /* likewise; only the newest few of each study */
    size_t donor_count, donor_capacity;
};

/* Into a zeroed roster. Release it even after a failure. */
int roster_load(struct roster *roster, sqlite3 *database, struct problem *problem);
void roster_release(struct roster *roster);

struct enrolment *roster_add(struct roster *roster, long session, const char *study,
                             const char *participant, size_t slot, size_t steps,
                             const char *definition);
/* Codes match in any letter case. Each gives NULL for none. */
struct enrolment *roster_find(const struct roster *roster, const char *study,
                              const char *participant);
struct enrolment *roster_by_session(const struct roster *roster, long session);
/* An enrolment goes by the code of its newest session. */
void roster_relabel(struct roster *roster, long session, const char *participant);
const struct enrolment *roster_holder(const struct roster *roster, const char *study, size_t slot);
/* The lowest free slot: PILOT_SLOT while shams have nothing to show, and -1 when all are taken. */
long roster_next_slot(const struct roster *roster, const struct study *study);
size_t roster_finished(const struct roster *roster, const char *study);
json_t *roster_describe(const struct roster *roster, const char *study);

/* Takes over `track`. */
void roster_add_donor(struct roster *roster, const struct enrolment *enrolment,
                      struct trial_key trial, json_t *track, long uses);
void roster_drop_donor(struct roster *roster, struct trial_key trial);
/* The least used track of anyone but `except`, the newest on a tie; or NULL. */
struct donor *roster_donor(const struct roster *roster, const char *study,
                           const struct enrolment *except);

void enrolment_apply(struct enrolment *enrolment, const struct entry *entry);
/* The question gone back to, or else the first step not done, or step_count. */
size_t enrolment_step(const struct enrolment *enrolment);
