#include "tools/affectlab/signals/sources.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/config/steering.h"
#include "daemon/lib/store/affect_rows.h"
#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"
#include "model/estimate/reaction.h"
#include "proto/change/change.h"

static int give_tension(struct engine *engine, struct problem *problem)
{
    json_t *setup = steering_read(NULL, problem), *models = json_array(), *model;
    size_t index;
    json_array_foreach (json_object_get(setup, "models"), index, model)
        if (strcmp(row_text(model, "state"), TENSION_STATE) == 0)
            json_array_append(models, model);
    int status = setup ? change_apply(engine, "models", models, problem) : -1;
    json_decref(models);
    json_decref(setup);
    return status;
}

struct engine *signals_engine(bool tension, struct problem *problem)
{
    struct engine *engine = required(engine_create());
    engine_skip_features(engine);
    if (!tension || give_tension(engine, problem) == 0)
        return engine;
    engine_destroy(engine);
    return NULL;
}

double update_tension(const struct update *update)
{
    const struct estimate *tension = update_estimate(update, TENSION_STATE);
    return tension ? logistic(tension->body_part) : NAN;
}

static int list_session(struct event_sessions *sessions, size_t index, json_t *row,
                        struct problem *problem)
{
    sqlite3 *database = sessions->databases[index];
    int64_t session = row_integer(row, "session");
    bool has[CHANNEL_COUNT];
    if (archive_channels(database, session, has, problem))
        return -1;
    if (!has[CHANNEL_BVP] && !has[CHANNEL_SC] && !has[CHANNEL_RR] && !has[CHANNEL_HR])
        return 0;
    char *name = archive_participant(database, session, problem);
    if (!name)
        return -1;
    sessions->all_have_emg &= has[CHANNEL_EMG_SMILE] && has[CHANNEL_EMG_FROWN];
    json_object_set_new(row, "database", json_integer(index));
    if (!json_object_get(sessions->participants, name))
        json_object_set_new(sessions->participants, name, json_array());
    json_array_append(json_object_get(sessions->participants, name), row);
    free(name);
    return 0;
}

static int list_sessions(struct event_sessions *sessions, size_t index, json_t *uuids,
                         struct problem *problem)
{
    const char *path = json_string_value(json_array_get(sessions->paths, index));
    if (!(sessions->databases[index] = archive_snapshot(path, problem)))
        return -1;
    json_t *rows = affect_sessions(sessions->databases[index], problem);
    int status = rows ? 0 : -1;
    for (size_t i = 0; i < json_array_size(rows) && !status; i++) {
        const char *uuid = row_text(json_array_get(rows, i), "uuid");
        if (!uuid || json_object_get(uuids, uuid))
            continue;
        json_object_set_new(uuids, uuid, json_true());
        status = list_session(sessions, index, json_array_get(rows, i), problem);
    }
    json_decref(rows);
    return status ? problem_prefix(problem, "%s: ", path) : 0;
}

int event_sessions_open(struct event_sessions *sessions, const json_t *paths,
                        struct problem *problem)
{
    size_t count = json_array_size(paths);
    *sessions =
        (struct event_sessions){paths, allocate(count, sizeof(sqlite3 *)), json_object(), true};
    json_t *uuids = json_object();
    int status = 0;
    for (size_t i = 0; i < count && !status; i++)
        status = list_sessions(sessions, i, uuids, problem);
    json_decref(uuids);
    if (!status && !json_object_size(sessions->participants))
        return problem_set(problem, "no session that counts has both signals and events");
    return status;
}

void event_sessions_close(struct event_sessions *sessions)
{
    for (size_t i = 0; i < json_array_size(sessions->paths); i++)
        sqlite3_close(sessions->databases[i]);
    free(sessions->databases);
    json_decref(sessions->participants);
}

sqlite3 *event_session_database(const struct event_sessions *sessions, const json_t *session)
{
    return sessions->databases[row_integer(session, "database")];
}

json_t *event_session_events(const struct event_sessions *sessions, const json_t *session,
                             struct problem *problem)
{
    json_t *rows = archive_events(event_session_database(sessions, session),
                                  row_integer(session, "session"), problem);
    json_t *events = rows ? json_array() : NULL, *row;
    size_t index;
    json_array_foreach (rows, index, row) {
        const char *name = row_text(row, "name"), *origin = row_text(row, "origin");
        if (name && origin && isfinite(row_number(row, "time")) && event_is_stimulus(name, origin))
            json_array_append(events, row);
    }
    json_decref(rows);
    return events;
}

int event_session_play(const struct event_sessions *sessions, const json_t *session,
                       struct engine *engine, engine_listener *listener, void *context,
                       struct problem *problem)
{
    struct archive_samples *samples = archive_samples_open(
        event_session_database(sessions, session), row_integer(session, "session"), problem);
    if (!samples)
        return -1;
    struct sample sample;
    int status;
    while ((status = archive_samples_next(samples, &sample, problem)) > 0)
        engine_push(engine, &sample, listener, context);
    archive_samples_close(samples);
    return status;
}

int event_session_blame(const struct event_sessions *sessions, const json_t *session,
                        struct problem *problem)
{
    const json_t *path = json_array_get(sessions->paths, row_integer(session, "database"));
    return problem_prefix(problem, "%s: session %lld: ", json_string_value(path),
                          (long long)row_integer(session, "session"));
}
