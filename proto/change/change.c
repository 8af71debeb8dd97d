#include "proto/change/change.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/change/setup.h"
#include "proto/json/fields.h"
#include "proto/json/keys.h"

#define TRACK_POINTS_MOST 1000000
#define TRACK_TIME_MOST_S 1e9

/* An axis that is left out keeps the value that it has in `camera`. */
static int read_camera(const json_t *value, double camera[AXIS_COUNT], struct problem *problem)
{
    if (keys_check(value, axis_names, AXIS_COUNT, problem))
        return -1;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (field_number(value, axis_names[axis], -CAMERA_VALUE_MOST, CAMERA_VALUE_MOST,
                         &camera[axis], problem))
            return -1;
    return 0;
}

static int apply_fixed(struct engine *engine, const json_t *value, struct problem *problem)
{
    struct rig *rig = engine_rig(engine);
    if (json_is_null(value)) {
        rig_release(rig, RIG_FIXED);
        return 0;
    }
    struct track_point point = {0};
    memcpy(point.value, rig->camera.value, sizeof point.value);
    if (read_camera(value, point.value, problem))
        return -1;
    rig_play(rig, RIG_FIXED, &point, 1);
    return 0;
}

static int apply_place(struct engine *engine, const json_t *value, struct problem *problem)
{
    struct rig *rig = engine_rig(engine);
    bool home = json_is_null(value);
    double camera[AXIS_COUNT];
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        camera[axis] = home ? rig->ranges[axis].home : rig->camera.value[axis];
    if (!home && read_camera(value, camera, problem))
        return -1;
    rig_place(rig, camera);
    return 0;
}

static bool read_point(const json_t *row, struct track_point *point)
{
    point->time = json_measure_value(json_array_get(row, 0));
    bool valid = json_array_size(row) == 1 + AXIS_COUNT && fabs(point->time) <= TRACK_TIME_MOST_S;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        point->value[axis] = json_measure_value(json_array_get(row, 1 + axis));
        valid &= fabs(point->value[axis]) <= CAMERA_VALUE_MOST;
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
    size_t count = json_array_size(value);
    if (count == 0 || count > TRACK_POINTS_MOST)
        return problem_set(problem, "a track is a list of 1 to %d points", TRACK_POINTS_MOST);
    struct track_point *points = allocate(count, sizeof *points);
    int result = 0;
    for (size_t i = 0; i < count && result == 0; i++) {
        if (!read_point(json_array_get(value, i), &points[i]))
            result = problem_set(
                problem, "point %zu of the track is not [seconds, distance, height, coherence]",
                i + 1);
        else if (i > 0 && points[i].time < points[i - 1].time)
            result = problem_set(problem, "point %zu of the track goes back in time", i + 1);
    }
    if (result == 0)
        rig_play(rig, RIG_TRACK, points, count);
    free(points);
    return result;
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
    body_keep(engine_body(engine), seconds);
    return 0;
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
    return result;
}

/* Those without a function are parts of a setup. */
static const struct {
    const char *name;
    int (*apply)(struct engine *engine, const json_t *value, struct problem *problem);
} kinds[] = {
    {"setup", setup_apply}, {"models", NULL},     {"goal", NULL},
    {"ranges", NULL},       {"tuning", NULL},     {"fixed", apply_fixed},
    {"track", apply_track}, {"hold", apply_hold}, {"place", apply_place},
    {"keep", apply_keep},   {"rest", apply_rest}, {"baseline", apply_baseline},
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
