/* A study's enrolments and its log: see schema/1-study.sql. */
#pragma once

#include "daemon/lib/store/batch.h"
#include "model/base/problem.h"

/* A number is 0, and `time` NaN, where there is none. */
struct study_log_row {
    int64_t session, enrolment, number;
    double time;
    const char *action;
    int64_t step;
    const char *reason; /* or NULL */
    int64_t trial, donor_session, donor_trial;
    bool adaptive;
};

void study_rows_enrol(struct batch *batch, int64_t session, const char *study, int64_t slot,
                      int64_t steps, const char *definition);
void study_rows_log(struct batch *batch, const struct study_log_row *row);
/* Spoils a trial that had ended. */
void study_rows_spoil(struct batch *batch, int64_t session, int64_t trial, const char *reason);
/* Excludes every session of an enrolment, as replaced. */
void study_rows_exclude(struct batch *batch, int64_t enrolment, const char *reason);

/* Each gives an array of rows, or NULL. */

/* `study_participants`, with each one's newest `participant` code. */
json_t *study_rows_enrolments(sqlite3 *database, struct problem *problem);
/* `study_log`, by enrolment and in order. */
json_t *study_rows_entries(sqlite3 *database, struct problem *problem);
/* Each study's newest adaptive trials: `enrolment`, `session`, `trial`, `uses`, and `track` as
 * JSON text: a list of {time, CONTROL...}. */
json_t *study_rows_donors(sqlite3 *database, struct problem *problem);
/* The station's newest log entry, if any: `session`, `enrolment`, `idle_s` since anything
 * happened, and the session's `baseline` as JSON text. */
json_t *study_rows_newest(sqlite3 *database, const char *station, struct problem *problem);
/* One session that is not simulated, if there is any. */
json_t *study_rows_first_real(sqlite3 *database, struct problem *problem);
