/* Arousal, valence and cluster membership of a station's player. The engine works them out; this
 * gives it the cluster file, and shows them to clients. */
#include <math.h>
#include <stdlib.h>

#include "daemon/affect/operations.h"
#include "daemon/lib/os/log.h"
#include "daemon/lib/store/affect_rows.h"
#include "model/base/memory.h"
#include "proto/change/tracker.h"
#include "proto/files/cluster_file.h"
#include "proto/json/fields.h"
#include "proto/json/file.h"

/* The file is written out again, so that its participants' names are not stored with a session. */
static int load(const struct station_config *config, void **settings, struct problem *problem)
{
    if (!config->clusters_path)
        return 0;
    json_t *file = json_file_read(config->clusters_path, CLUSTER_FILE_MOST_BYTES, problem);
    struct clusters *clusters = file ? live_clusters_from_json(file, problem) : NULL;
    if (file && !clusters)
        problem_prefix(problem, "%s: ", config->clusters_path);
    json_decref(file);
    if (!clusters)
        return section_blame(config->section, "clusters", problem);
    *settings = clusters_to_json(clusters);
    clusters_free(clusters);
    return 0;
}

static void unload(void *settings)
{
    json_decref(settings);
}

static void share(struct affect_station *state, bool fresh)
{
    const struct tracker *tracker = affect_tracker(state);
    struct publisher *publisher = &state->station->publisher;
    for (int axis = 0; axis < AFFECT_COUNT; axis++)
        publisher_share(
            publisher,
            (struct shared_number){affect_names[axis], fresh ? tracker->feeling.value[axis] : NAN});
    publisher_share(publisher, (struct shared_number){"valence_is_proxy", !fresh || tracker->proxy,
                                                      .is_flag = true});
}

/* Takes over `value`. */
static void change(struct affect_station *state, const char *kind, json_t *value,
                   const char *origin)
{
    struct problem problem;
    if (station_change(state->station, kind, value, origin, &problem))
        log_warning("%s: %s: %s", state->station->name, kind, problem.text);
}

static void give_clusters(struct affect_station *state)
{
    change(state, "clusters",
           state->clusters ? json_incref((json_t *)state->clusters) : json_null(), "config");
}

static void session(void *context)
{
    struct affect_station *state = context;
    struct session *current = &state->station->session;
    if (state->clusters && !affect_tracker(state)->clusters)
        give_clusters(state);
    if (current->history)
        change(state, "history", current->history, "resume");
    current->history = NULL;
    share(state, false);
}

static void *create(struct station *station, const void *settings, sqlite3 *database)
{
    struct affect_station *state = allocate(1, sizeof *state);
    *state = (struct affect_station){station, settings};
    struct session *current = &station->session;
    struct problem problem;
    json_decref(current->history);
    current->history =
        current->previous ? affect_history(database, current->previous, &problem) : NULL;
    if (current->previous && !current->history)
        log_warning("%s: the player's scale and cluster start afresh: %s", station->name,
                    problem.text);
    session(state);
    return state;
}

static void reload(void *context, const void *settings)
{
    struct affect_station *state = context;
    bool same = state->clusters == settings || json_equal(state->clusters, settings);
    state->clusters = settings;
    if (!same)
        give_clusters(state);
}

static void update(void *context, const struct update *latest)
{
    if (latest->levels)
        share(context, true);
}

static void tick(void *context)
{
    if (!affect_is_fresh(context))
        share(context, false);
}

static void describe(void *context, json_t *status)
{
    json_t *affect = affect_describe_feeling(context);
    json_object_update_new(affect, affect_describe_membership(context));
    json_object_set_new(status, "affect", affect);
}

const struct service affect_service = {
    .load = load,
    .unload = unload,
    .create = create,
    .reload = reload,
    .destroy = free,
    .session = session,
    .update = update,
    .tick = tick,
    .describe = describe,
    .operations = affect_operations,
};
