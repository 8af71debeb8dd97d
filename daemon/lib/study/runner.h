/* Takes one participant at a time through a study, at one station. Free of the event loop, so the
 * daemon and the simulation run the same code. Whatever fails does so because it is not possible
 * now, and changes nothing. Times are the session's. */
#pragma once

#include "daemon/lib/study/roster.h"
#include "daemon/lib/study/study_host.h"
#include "proto/messages/step_message.h"

#define ANY_SLOT (-1)

struct runner {
    struct study_host host;
    struct roster *roster;
    const struct study *offered; /* what newcomers get; or NULL. The owner may replace it */

    struct enrolment *enrolment; /* NULL while idle */
    struct study *study;         /* as it was when they enrolled */
    long session;                /* 0 once it is over */
    long sitting;                /* the session in which they came back; or 0 */
    size_t index;                /* of the current step */
    double began;
    bool timed;
    bool trial_open;
    char *repeat_reason;     /* why this step is to be done again; or NULL */
    json_t *track;           /* of a running adaptive trial */
    double track_due;        /* when its next point is */
    size_t updates, steered; /* of a running trial: all, and those made while adapting */
    size_t lost;             /* and those without any contact */
    bool had_signal;         /* since they came */
    double good_since, last_update;
    struct quality quality;
    double last_change_until; /* the monotonic time until which the last page lets them go back */
};

/* runner.c: the steps. */

struct step_view runner_view(const struct runner *runner);
/* The `study` key of a station's status. */
json_t *runner_describe(const struct runner *runner);

int runner_begin(struct runner *runner, double time, bool timed, struct problem *problem);
/* Ends a tutorial or game; with `spoiled_because` it is to be played again. */
int runner_end(struct runner *runner, double time, const char *spoiled_because, const json_t *data,
               struct problem *problem);
int runner_answer(struct runner *runner, double time, enum choice choice, struct problem *problem);
/* Asks the previous question again. The new answer is stored beside the old, and counts. */
int runner_back(struct runner *runner, struct problem *problem);
int runner_skip(struct runner *runner, const char *reason, struct problem *problem);

/* Only watches, so it may be called from the engine's listener. */
void runner_update(struct runner *runner, const struct update *update);
/* Ends the steps that end by themselves. Call it at least once a second. */
void runner_tick(struct runner *runner);

/* enrol.c: coming and going. */

int runner_start(struct runner *runner, const char *participant, long slot, const char *notes,
                 struct problem *problem);
int runner_stop(struct runner *runner, const char *reason, struct problem *problem);
/* `game` counts from 1; 0 is the running or newest one. */
int runner_redo(struct runner *runner, size_t game, const char *reason, struct problem *problem);
int runner_replace(struct runner *runner, const char *participant, const char *reason,
                   struct problem *problem);

/* After a restart, takes up an enrolment at its step in `session`: 0 if it had finished. */
int runner_carry_on(struct runner *runner, struct enrolment *enrolment, long session,
                    struct problem *problem);
/* As runner_tick, after noticing whether somebody else has ended the session. */
void runner_refresh(struct runner *runner);
/* Forgets the participant, and stores nothing. */
void runner_release(struct runner *runner);
