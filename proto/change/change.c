#include "proto/change/change.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/change/setup.h"
#include "proto/change/tracker.h"
#include "proto/json/fields.h"
#include "proto/json/keys.h"

#define TRACK_POINTS_MOST 1000000
#define TRACK_TIME_MOST_S 1e9

/* A control that is left out keeps the value that it has in `values`. */
static int read_values(const json_t *object, const struct camera *camera, double *values,
                       struct problem *problem)
{
    if (keys_check(object, camera->names, camera->count, problem))
        return -1;
    for (size_t i = 0; i < camera->count; i++)
        if (field_number(object, camera->names[i], -CONTROL_VALUE_MOST, CONTROL_VALUE_MOST,
                         &values[i], problem))
            return -1;
    return 0;
}

static int apply_fixed(struct engine *engine, const json_t *value, struct problem *problem)
{
    struct rig *rig = engine_rig(engine);
    struct camera camera = rig->camera;
    if (json_is_null(value))
        rig_release(rig, RIG_FIXED);
    else if (read_values(value, &camera, camera.value, problem))
        return -1;
    else
        rig_fix(rig, camera.value);
    return 0;
}

static int apply_place(struct engine *engine, const json_t *value, struct problem *problem)
{
    struct rig *rig = engine_rig(engine);
    struct camera camera = rig->camera;
    for (size_t i = 0; json_is_null(value) && i < camera.count; i++)
        camera.value[i] = rig->controls.items[i].range.home;
    if (!json_is_null(value) && read_values(value, &camera, camera.value, problem))
        return -1;
    rig_place(rig, camera.value);
    prober_pause(engine_prober(engine), true);
    return 0;
}

static bool read_point(const json_t *row, size_t width, double *point)
{
    bool valid = json_array_size(row) == width;
    for (size_t i = 0; i < width; i++) {
        point[i] = json_measure_value(json_array_get(row, i));
        valid &= fabs(point[i]) <= (i ? CONTROL_VALUE_MOST : TRACK_TIME_MOST_S);
    }
    return valid;
}

static int apply_track(struct engine *engine, const json_t *value, struct problem *problem)
{
    struct rig *rig = engine_rig(engine);
    if (json_is_null(value)) {
        rig_release(rig, RIG_TRACK);
        return 0;
    }
    size_t count = json_array_size(value), width = 1 + rig->camera.count;
    if (count == 0 || count > TRACK_POINTS_MOST)
        return problem_set(problem, "a track is a list of 1 to %d points", TRACK_POINTS_MOST);
    double *track = allocate(count * width, sizeof *track);
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++) {
        if (!read_point(json_array_get(value, i), width, &track[i * width]))
            result = problem_set(problem,
                                 "point %zu of the track is not a time in seconds and a value for "
                                 "each of the %zu controls",
                                 i + 1, width - 1);
        else if (i > 0 && track[i * width] < track[(i - 1) * width])
            result = problem_set(problem, "point %zu of the track goes back in time", i + 1);
    }
    if (result == 0)
        rig_play(rig, track, count);
    else
        free(track);
    return result;
}

static int apply_input(struct engine *engine, const json_t *value, struct problem *problem)
{
    if (json_object_size(value) == 0)
        return problem_set(problem, "expected named numbers, such as {\"health\": 0.4}");
    const struct update *latest = engine_latest(engine);
    struct game_inputs inputs = *latest->game;
    const char *name;
    json_t *number;
    json_object_foreach ((json_t *)value, name, number) {
        if (!json_is_number(number) && !json_is_null(number))
            return problem_set(problem, "'%.64s' must be a number, or null to withdraw it", name);
        if (game_inputs_set(&inputs, name, json_measure_value(number),
                            latest->body ? latest->time : NAN, problem))
            return -1;
    }
    *engine_game_inputs(engine) = inputs;
    return 0;
}

static int apply_seed(struct engine *engine, const json_t *value, struct problem *problem)
{
    if (!json_is_integer(value))
        return problem_set(problem, "a seed is a whole number");
    prober_seed(engine_prober(engine), (uint64_t)json_integer_value(value));
    return 0;
}

static int apply_learned(struct engine *engine, const json_t *value, struct problem *problem)
{
    struct control_beliefs learned;
    if (beliefs_from_json(value, &learned, problem))
        return -1;
    prober_restore(engine_prober(engine), &learned);
    return 0;
}

static int apply_hold(struct engine *engine, const json_t *value, struct problem *problem)
{
    if (!json_is_boolean(value))
        return problem_set(problem, "'hold' must be true or false");
    engine_hold(engine, json_is_true(value));
    return 0;
}

static int read_seconds(const json_t *value, double *seconds, struct problem *problem)
{
    if (field_require(value, "seconds", problem))
        return -1;
    return field_number(value, "seconds", WINDOW_SHORTEST_S, WINDOW_LONGEST_S, seconds, problem);
}

static int apply_keep(struct engine *engine, const json_t *value, struct problem *problem)
{
    double seconds = 0;
    if (read_seconds(value, &seconds, problem))
        return -1;
    return body_keep(engine_body(engine), seconds) ? 0 : problem_set(problem, "out of memory");
}

static int apply_rest(struct engine *engine, const json_t *value, struct problem *problem)
{
    double seconds = 0;
    if (read_seconds(value, &seconds, problem))
        return -1;
    return body_rest(engine_body(engine), seconds, problem);
}

static int apply_baseline(struct engine *engine, const json_t *value, struct problem *problem)
{
    struct baseline baseline;
    if (baseline_from_json(value, &baseline, problem))
        return -1;
    body_set_baseline(engine_body(engine), &baseline);
    return 0;
}

static int apply_part(struct engine *engine, const char *kind, const json_t *value,
                      struct problem *problem)
{
    if (json_is_null(value))
        return problem_set(problem, "'%s' is missing", kind);
    json_t *setup = json_pack("{sO}", kind, value);
    int result = setup_apply(engine, setup, problem);
    json_decref(setup);
    if (result == 0 && strcmp(kind, "goal") == 0)
        engine_restart_goals(engine);
    return result;
}

/* Those without a function are parts of a setup. */
static const struct {
    const char *name;
    int (*apply)(struct engine *engine, const json_t *value, struct problem *problem);
} kinds[] = {
    {"setup", setup_apply}, {"models", NULL},           {"goal", NULL},
    {"ranges", NULL},       {"tuning", NULL},           {"fixed", apply_fixed},
    {"track", apply_track}, {"hold", apply_hold},       {"place", apply_place},
    {"keep", apply_keep},   {"rest", apply_rest},       {"baseline", apply_baseline},
    {"controls", NULL},     {"input", apply_input},     {"effects", NULL},
    {"seed", apply_seed},   {"learned", apply_learned}, {"clusters", clusters_apply},
    {"event", event_apply}, {"rating", rating_apply},   {"history", history_apply},
};

int change_apply(struct engine *engine, const char *kind, const json_t *value,
                 struct problem *problem)
{
    const char *names[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        names[i] = kinds[i].name;
    int index = name_choose("change", kind, names, COUNT_OF(names), problem);
    if (index < 0)
        return -1;
    if (!value)
        value = json_null();
    if (kinds[index].apply ? kinds[index].apply(engine, value, problem)
                           : apply_part(engine, names[index], value, problem))
        return -1;
    engine_refresh(engine);
    return 0;
}
