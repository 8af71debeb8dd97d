#include "daemon/affect/service.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/affect/records.h"
#include "model/base/memory.h"
#include "proto/files/cluster_describe.h"
#include "proto/files/cluster_file.h"
#include "proto/json/fields.h"

#define STALE_AFTER_S 3.0

static int load(const struct station_config *config, void **settings, struct problem *problem)
{
    if (!config->clusters_path)
        return 0;
    struct clusters *clusters = clusters_load(config->clusters_path, problem);
    const char *foreign = clusters ? clusters_read_affect(clusters) : NULL;
    if (foreign)
        problem_set(problem,
                    "%s: a station measures arousal and valence from -1 to 1, and not the '%s' "
                    "that these clusters were made from",
                    config->clusters_path, foreign);
    if (!clusters || foreign) {
        clusters_free(clusters);
        return section_blame(config->section, "clusters", problem);
    }
    *settings = clusters;
    return 0;
}

static void unload(void *settings)
{
    clusters_free(settings);
}

/* NULL for no signal. */
static void feel(struct affect_station *state, const struct point *levels)
{
    state->feeling = levels ? affect_of(&state->tracker.calibration, levels) : point_empty(NAN);
    state->proxy = !levels || valence_is_proxy(levels);
    for (int axis = 0; axis < AFFECT_COUNT; axis++)
        publisher_share(&state->station->publisher,
                        (struct shared_number){affect_names[axis], state->feeling.value[axis]});
    publisher_share(&state->station->publisher,
                    (struct shared_number){"valence_is_proxy", state->proxy, .is_flag = true});
}

static void restart_time(struct affect_station *state)
{
    state->meter = (struct meter){0};
    state->stored = calibration_empty();
    tracker_restart_time(&state->tracker);
    feel(state, NULL);
}

static void *create(struct station *station, const void *settings, sqlite3 *database)
{
    struct affect_station *state = allocate(1, sizeof *state);
    state->station = station;
    tracker_start(&state->tracker, settings);
    restart_time(state);
    if (station->session.previous)
        records_restore(state, database);
    return state;
}

static void reload(void *context, const void *settings)
{
    struct affect_station *state = context;
    tracker_use(&state->tracker, settings);
}

static void destroy(void *context)
{
    struct affect_station *state = context;
    tracker_release(&state->tracker);
    free(state);
}

static void session(void *context)
{
    struct affect_station *state = context;
    if (!state->station->session.previous) {
        tracker_release(&state->tracker);
        tracker_start(&state->tracker, state->tracker.clusters);
    }
    restart_time(state);
}

static void sample(void *context, const struct sample *device_sample)
{
    struct affect_station *state = context;
    meter_sample(&state->meter, device_sample);
}

static void read_reactions(struct affect_station *state, double now)
{
    const struct reaction *reaction;
    while ((reaction = tracker_next_reaction(&state->tracker, now))) {
        tracker_place(&state->tracker);
        record_reaction(state, reaction);
    }
}

static void update(void *context, const struct update *latest)
{
    struct affect_station *state = context;
    struct point levels;
    if (meter_update(&state->meter, latest->body, &levels)) {
        tracker_levels(&state->tracker, &levels);
        feel(state, &levels);
    }
    if (latest->body->new_second) {
        record_calibration(state, latest->time);
        record_feeling(state, latest->time);
        read_reactions(state, latest->time);
    }
}

static void event(void *context, const struct event *happened)
{
    struct affect_station *state = context;
    if (event_is_stimulus(happened->name, happened->origin))
        tracker_event(&state->tracker, happened->time, happened->name);
}

static void tick(void *context)
{
    struct affect_station *state = context;
    double now = station_now(state->station);
    if (now - state->feeling.time < STALE_AFTER_S)
        return;
    feel(state, NULL);
    read_reactions(state, now);
}

json_t *affect_describe_feeling(const struct affect_station *state)
{
    const float *value = state->feeling.value;
    return json_pack("{so so sb}", "arousal", json_measure(value[AFFECT_AROUSAL]), "valence",
                     json_measure(value[AFFECT_VALENCE]), "valence_is_proxy", state->proxy);
}

json_t *affect_describe_membership(const struct affect_station *state)
{
    const struct tracker *tracker = &state->tracker;
    if (!tracker->reactions)
        return json_pack("{sn sn}", "membership", "cluster");
    return json_pack("{so si}", "membership",
                     json_numbers(tracker->membership, tracker->clusters->count), "cluster",
                     (int)tracker->cluster);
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
    .destroy = destroy,
    .session = session,
    .sample = sample,
    .update = update,
    .event = event,
    .tick = tick,
    .describe = describe,
    .operations = affect_operations,
};
