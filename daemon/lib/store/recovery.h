/* What a station reads back to carry on after a crash or a restart. A query that fails is logged,
 * and gives nothing. */
#pragma once

#include "daemon/lib/store/rows.h"

#define SPOILED_BY_CRASH "affectd was interrupted"

/* How far a session that was left open had got, in a query that calls it `s`. */
#define SESSION_LAST_TIME                                                                          \
    "max(coalesce((SELECT last_time FROM sample_spans WHERE session = s.session), 0),"             \
    " coalesce((SELECT max(time) FROM events WHERE session = s.session), 0),"                      \
    " coalesce((SELECT max(end_time) FROM gaps WHERE session = s.session), 0),"                    \
    " coalesce((SELECT max(time) FROM answers WHERE session = s.session), 0),"                     \
    " coalesce((SELECT max(time) FROM changes WHERE session = s.session), 0),"                     \
    " coalesce((SELECT max(max(start_time, coalesce(end_time, 0))) FROM trials AS t"               \
    "  WHERE t.session = s.session), 0))"

/* Takes back the session's newest gap. */
void rows_withdraw_gap(struct session_rows *rows);
/* What is known of the device only once it has delivered. Takes over `device`. */
void rows_set_device(struct session_rows *rows, json_t *device, double clock_origin);
/* By the daemon's clock. `ended` is NaN while it runs. */
void rows_set_clocks(struct session_rows *rows, double began, double ended);

/* Marks the sessions and trials that a crash left open. */
void recovery_mark_interrupted(struct batch *batch);

/* The station's newest session, if a crash cut it short or a restart did so to a participant; else
 * NULL. Has `session`, `participant`, `notes`, `duration`, `age` in seconds since it began, and
 * `clock_origin` if that is of this boot. */
json_t *recovery_unfinished(sqlite3 *database, const char *station, const char *driver,
                            const char *boot_id);
/* Of a session and those that it carries on, in order: `session`, `trial`, `name`, `start_time`,
 * and `reason` if it is spoiled. */
json_t *recovery_trials(sqlite3 *database, int64_t session);
/* The oldest of the sessions that it carries on, or itself. */
int64_t recovery_first_session(sqlite3 *database, int64_t session);
/* The changes, as `kind` and `value` (JSON text), that put an engine where a session left it. A
 * study restores its own. */
json_t *recovery_changes(sqlite3 *database, int64_t session);

/* The station's sessions since the machine started, in order: `session`, and its `clock_origin` and
 * when it had `begun` and `ended` by the daemon's clock. */
json_t *recovery_sessions_of_boot(sqlite3 *database, const char *station, const char *boot_id);

/* Seconds by the wall clock since anyone wore the sensor in a session or those that it carries on;
 * or, if nobody did, since they began. */
double recovery_without_contact_s(sqlite3 *database, int64_t session);

/* Whether the operator has stopped the station's recording. */
bool recovery_is_stopped(sqlite3 *database, const char *station);
void recovery_set_stopped(struct batch *batch, const char *station, bool stopped);
