/* The rows of a session, added to a batch. The daemon, import and simulation all write these. */
#pragma once

#include "daemon/lib/store/batch.h"
#include "daemon/lib/store/database.h"
#include "model/engine/engine.h"

/* Texts may be NULL unless the table says otherwise. */
struct session_facts {
    const char *station, *participant, *notes, *driver, *config, *boot_id;
    const json_t *device;
    double started;      /* seconds since 1970 */
    double clock_origin; /* or NaN */
    int64_t previous;    /* or 0 */
    bool simulated;
};

/* One session being written. */
struct session_rows {
    struct batch *batch;
    int64_t session;
    int64_t change_count;
    double last_sample_time; /* NaN before the first */
    int64_t sample_number;   /* of the last, among those with its time */
    bool last_sample_unstored;
    int camera_state; /* as last stored */
    double camera_due_time;
    char uuid[UUID_SIZE], started_utc[UTC_SIZE];
};

/* The number that the next session gets, or -1. Hold the claim while relying on it. */
int64_t rows_next_session(sqlite3 *database, struct problem *problem);

/* Adds the session, with status `open`. */
struct session_rows rows_begin_session(struct batch *batch, int64_t session,
                                       const struct session_facts *facts);
/* `status` is closed, interrupted or imported; `ended_by` may be NULL. */
void rows_end_session(struct session_rows *rows, double duration, const char *status,
                      const char *ended_by);

/* `arrival` may be NaN and `raw` NULL. Give it a sample that only advances time too: it gets no
 * row, but places the changes that follow. */
void rows_add_sample(struct session_rows *rows, const struct sample *sample, double arrival,
                     const double raw[CHANNEL_COUNT]);
/* `lost` is a count of samples, or -1 if unknown. */
void rows_add_gap(struct session_rows *rows, double start, double end, long lost,
                  const char *reason);
/* Whatever is due of beats, quality, features, estimates, camera and baseline. */
void rows_add_update(struct session_rows *rows, const struct update *update,
                     const struct body *body);
void rows_add_baseline(struct session_rows *rows, double time, const struct baseline *baseline);
/* A change that was applied after the last sample added. */
void rows_add_change(struct session_rows *rows, double time, const char *kind, const json_t *value,
                     const char *origin);
/* `value` may be NaN and `data` NULL. */
void rows_add_event(struct session_rows *rows, double time, const char *name, double value,
                    const json_t *data, const char *origin);
/* `values` has one for each of the camera's controls, or NaN. */
void rows_add_shown(struct session_rows *rows, double time, const struct camera *camera,
                    const double *values);

void rows_start_trial(struct session_rows *rows, int64_t trial, double time, const char *name,
                      const char *condition, const json_t *data);
/* Complete when `spoiled_because` is NULL. `data` is merged into the trial's own. */
void rows_end_trial(struct session_rows *rows, int64_t trial, double time,
                    const char *spoiled_because, const json_t *data);

/* A choice between two trials, or (with `choice` NULL and no first trial) a rating. */
struct answer_row {
    const char *question, *choice;
    double rating; /* or NaN */
    int64_t first_session, first_trial, second_session, second_trial;
};
void rows_add_answer(struct session_rows *rows, double time, const struct answer_row *answer);

/* For a program with no recorder: runs the batch in the caller's transaction and empties it. */
int rows_flush(sqlite3 *database, struct batch *batch, struct problem *problem);
