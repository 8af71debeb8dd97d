#include "daemon/lib/store/archive.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/config/steering.h"
#include "daemon/lib/os/log.h"
#include "daemon/lib/store/lead_in.h"
#include "daemon/lib/store/rescue.h"
#include "daemon/lib/store/unsaved.h"
#include "model/base/memory.h"
#include "proto/change/change.h"

#define SELECT_SESSIONS                                                                            \
    "SELECT sessions.*, ifnull(revision, 1) AS engine_revision"                                    \
    " FROM sessions LEFT JOIN engine_revisions USING (session)"

struct archive_samples {
    sqlite3_stmt *rows;
};

void archive_warn_of_side_files(const char *path)
{
    char *real = realpath(path, NULL);
    char *unsaved = text_format("%s" UNSAVED_SUFFIX, real ? real : path);
    if (access(unsaved, F_OK) == 0)
        log_warning("the rows in %s are left out; start affectd on that database to take them in",
                    unsaved);
    free(unsaved);
    free(real);
    json_t *rescued = rescued_files(path);
    for (size_t i = 0; i < json_array_size(rescued); i++)
        log_warning("%s may have sessions that the database lacks; merge it, and then delete it",
                    json_string_value(json_array_get(rescued, i)));
    json_decref(rescued);
}

sqlite3 *archive_snapshot(const char *path, struct problem *problem)
{
    sqlite3 *database = database_open(path, DATABASE_READ, problem);
    if (!database || database_script(database, "BEGIN", problem) != 0) {
        sqlite3_close(database);
        return NULL;
    }
    archive_warn_of_side_files(path);
    return database;
}

json_t *archive_sessions(sqlite3 *database, struct problem *problem)
{
    return database_query(database, SELECT_SESSIONS " ORDER BY session", NULL, problem);
}

static void explain_miss(sqlite3 *database, int64_t session, struct problem *problem)
{
    json_t *range = database_row(database,
                                 "SELECT count(*) AS count, min(session) AS first,"
                                 " max(session) AS last FROM sessions",
                                 NULL, problem);
    if (!range)
        return;
    if (row_integer(range, "count") == 0)
        problem_set(problem, "the database has none");
    else if (row_integer(range, "count") == 1)
        problem_set(problem, "the only one is %" PRId64, row_integer(range, "first"));
    else
        problem_set(problem, "there are %" PRId64 ", numbered from %" PRId64 " to %" PRId64,
                    row_integer(range, "count"), row_integer(range, "first"),
                    row_integer(range, "last"));
    problem_prefix(problem, "no session %" PRId64 "; ", session);
    json_decref(range);
}

json_t *archive_session(sqlite3 *database, int64_t session, struct problem *problem)
{
    json_t *row = database_row(database, SELECT_SESSIONS " WHERE session = ?",
                               session_parameter(session), problem);
    if (!row || json_object_size(row) > 0)
        return row;
    json_decref(row);
    explain_miss(database, session, problem);
    return NULL;
}

char *archive_label(const json_t *owner)
{
    const char *code = row_text(owner, row_number(owner, "from") == 0 ? "follower" : "participant");
    const char *uuid = row_text(owner, "first_uuid");
    return code ? text_copy(code) : text_format("session-%.8s", uuid ? uuid : "");
}

char *archive_participant(sqlite3 *database, int64_t session, struct problem *problem)
{
    json_t *owner = lead_in_owner(database, session, problem);
    char *label = owner ? archive_label(owner) : NULL;
    json_decref(owner);
    return label;
}

/* A second in a long gap has no row of `quality`, and counts as not good. */
json_t *archive_summary(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_row(
        database,
        "WITH seconds AS (SELECT time, sc_state AS skin, CASE"
        "  WHEN 'good' IN (bvp_state, rr_state, hr_state) THEN 'good'"
        "  WHEN bvp_state = 'absent' AND rr_state IS NULL THEN 'absent' ELSE 'poor' END AS heart"
        "  FROM quality LEFT JOIN heart_quality USING (session, time) WHERE session = ?1)"
        " SELECT ifnull(duration, (SELECT last_time FROM sample_spans WHERE session = ?1)) AS "
        "length,"
        " (SELECT total(heart || skin IN ('goodgood', 'goodabsent', 'absentgood'))"
        "  / max(count(*), max(time) - min(time) + 1) FROM seconds) AS good_share,"
        " (SELECT count(*) FROM trials WHERE session = ?1) AS trials,"
        " (SELECT count(*) FROM answers WHERE session = ?1) AS answers,"
        " (SELECT count(*) FROM events WHERE session = ?1) AS events,"
        " (SELECT count(*) FROM gaps WHERE session = ?1) AS gaps,"
        " (SELECT total(end_time - start_time) FROM gaps WHERE session = ?1) AS gap_time"
        " FROM sessions WHERE session = ?1",
        session_parameter(session), problem);
}

json_t *archive_events(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_query(database, "SELECT * FROM events WHERE session = ? ORDER BY time, rowid",
                          session_parameter(session), problem);
}

int archive_channels(sqlite3 *database, int64_t session, bool channels[CHANNEL_COUNT],
                     struct problem *problem)
{
    json_t *counts =
        database_row(database,
                     "SELECT count(bvp) AS bvp, count(sc) AS sc,"
                     " count(emg_smile) AS emg_smile, count(emg_frown) AS emg_frown,"
                     " count(rr) AS rr, count(hr) AS hr FROM all_samples WHERE session = ?",
                     session_parameter(session), problem);
    if (!counts)
        return -1;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        channels[channel] = row_integer(counts, channel_names[channel]) > 0;
    json_decref(counts);
    return 0;
}

json_t *archive_estimated_states(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_column(database,
                           "SELECT DISTINCT state FROM estimates WHERE session = ? ORDER BY state",
                           session_parameter(session), problem);
}

json_t *archive_control_names(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_column(
        database,
        "SELECT name FROM (SELECT name FROM controls WHERE session = ?1"
        " UNION SELECT name FROM shown_controls WHERE session = ?1)"
        " ORDER BY name <> 'distance', name <> 'height', name <> 'coherence', name",
        session_parameter(session), problem);
}

struct archive_samples *archive_samples_open(sqlite3 *database, int64_t session,
                                             struct problem *problem)
{
    sqlite3_stmt *rows = database_select(
        database,
        "SELECT time, bvp, sc, emg_smile, emg_frown, rr, hr, number FROM all_samples"
        " WHERE session = ? ORDER BY time, number",
        session, problem);
    if (!rows)
        return NULL;
    struct archive_samples *samples = allocate(1, sizeof *samples);
    samples->rows = rows;
    return samples;
}

int archive_samples_next(struct archive_samples *samples, struct sample *sample,
                         struct problem *problem)
{
    int status = database_step(samples->rows, problem);
    if (status <= 0)
        return status;
    *sample = sample_empty(database_number(samples->rows, 0));
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        sample->value[channel] = database_number(samples->rows, 1 + channel);
    return isfinite(sample->time) ? 1 : problem_set(problem, "a sample's time is not a number");
}

void archive_samples_close(struct archive_samples *samples)
{
    if (samples)
        sqlite3_finalize(samples->rows);
    free(samples);
}

enum {
    CHANGE_NUMBER,
    CHANGE_AFTER_TIME,
    CHANGE_KIND,
    CHANGE_VALUE
};

struct replay {
    struct engine *engine;
    engine_listener *listener;
    void *context;
    bool only_inputs;
    double time; /* of the last sample pushed */
    sqlite3_stmt *changes;
    int pending; /* as database_step last returned for `changes` */
};

static void push(struct replay *replay, struct sample sample)
{
    engine_push(replay->engine, &sample, replay->listener, replay->context);
    replay->time = sample.time;
}

/* Samples that only advanced time were not stored. */
static void advance_to(struct replay *replay, double time)
{
    if (time > replay->time)
        push(replay, sample_empty(time));
}

static int apply_stored_change(sqlite3_stmt *row, struct engine *engine, struct problem *problem)
{
    const char *kind = (const char *)sqlite3_column_text(row, CHANGE_KIND);
    json_error_t error;
    json_t *value =
        json_loads((const char *)sqlite3_column_text(row, CHANGE_VALUE), JSON_DECODE_ANY, &error);
    int result = value ? change_apply(engine, kind, value, problem)
                       : problem_set(problem, "not JSON: %s", error.text);
    json_decref(value);
    /* A rest period whose samples were lost to a full disk cannot be measured again. The rest of
     * the session still can, with the baseline from before. */
    if (result == 0 || strcmp(kind, "rest") == 0)
        return 0;
    return problem_prefix(problem,
                          "stored change %d (%s): ", sqlite3_column_int(row, CHANGE_NUMBER), kind);
}

static int apply_changes_before(struct replay *replay, double time, struct problem *problem)
{
    while (replay->pending > 0 && !(database_number(replay->changes, CHANGE_AFTER_TIME) >= time)) {
        advance_to(replay, database_number(replay->changes, CHANGE_AFTER_TIME));
        if (apply_stored_change(replay->changes, replay->engine, problem) != 0)
            return -1;
        replay->pending = database_step(replay->changes, problem);
    }
    return replay->pending < 0 ? -1 : 0;
}

static int apply_default_setup(struct engine *engine, struct problem *problem)
{
    json_t *setup = steering_read(NULL, problem);
    int result = setup ? change_apply(engine, "setup", setup, problem) : -1;
    json_decref(setup);
    return result;
}

static int push_samples(struct replay *replay, struct archive_samples *samples,
                        struct problem *problem)
{
    replay->pending = database_step(replay->changes, problem);
    const char *first =
        replay->pending > 0 ? (const char *)sqlite3_column_text(replay->changes, CHANGE_KIND) : "";
    /* An imported session's only changes are the game's numbers and its rest, which begins so. */
    bool imported =
        replay->pending == 0 || strcmp(first, "input") == 0 || strcmp(first, "keep") == 0;
    if (imported && !replay->only_inputs && apply_default_setup(replay->engine, problem) != 0)
        return -1;
    struct sample sample;
    int status;
    while ((status = archive_samples_next(samples, &sample, problem)) > 0) {
        if (apply_changes_before(replay, sample.time, problem) != 0)
            return -1;
        push(replay, sample);
    }
    return status < 0 ? -1 : apply_changes_before(replay, INFINITY, problem);
}

static int run_replay(sqlite3 *database, int64_t session, struct replay replay,
                      struct problem *problem)
{
    json_t *row = archive_session(database, session, problem);
    if (!row)
        return -1;
    json_decref(row);
    replay.time = -INFINITY;
    /* A rest that was added to an import comes last by its number. */
    replay.changes = database_select(database,
                                     "SELECT number, after_time, kind, value FROM changes"
                                     " WHERE session = ?1 AND (kind = 'input' OR NOT ?2)"
                                     " ORDER BY after_time, number",
                                     session, problem);
    if (replay.changes)
        sqlite3_bind_int(replay.changes, 2, replay.only_inputs);
    struct archive_samples *samples =
        replay.changes ? archive_samples_open(database, session, problem) : NULL;
    int result = samples ? push_samples(&replay, samples, problem) : -1;
    archive_samples_close(samples);
    sqlite3_finalize(replay.changes);
    return result == 0 ? 0 : problem_prefix(problem, "session %" PRId64 ": ", session);
}

int archive_replay(sqlite3 *database, int64_t session, struct engine *engine,
                   engine_listener *listener, void *context, struct problem *problem)
{
    return run_replay(database, session, (struct replay){engine, listener, context}, problem);
}

int archive_replay_inputs(sqlite3 *database, int64_t session, struct engine *engine,
                          engine_listener *listener, void *context, struct problem *problem)
{
    return run_replay(database, session, (struct replay){engine, listener, context, true}, problem);
}
