#include "model/control/rig.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/signal/sample.h"

#define STEP_S (1.0 / GRID_RATE_HZ)
#define ROUNDING 1e-14

static void finish_showing(struct rig *rig)
{
    rig->camera.smoothing_s =
        coherence_smoothing_s(camera_axis_value(&rig->camera, AXIS_COHERENCE));
    rig->unshown_s = 0;
}

static void show_values(struct rig *rig, const double *value)
{
    struct camera *camera = &rig->camera;
    for (size_t i = 0; i < camera->count; i++) {
        const struct axis_range *range = &rig->controls.items[i].range;
        camera->value[i] = clamp(value[i], range->min, range->max);
        camera->unit[i] = rig->steered[i] = rig->probed[i] = axis_unit(range, camera->value[i]);
    }
    finish_showing(rig);
}

static void show_steered(struct rig *rig)
{
    struct camera *camera = &rig->camera;
    for (size_t i = 0; i < camera->count; i++) {
        const struct axis_range *range = &rig->controls.items[i].range;
        double unit = rig->probed[i];
        if (unit == camera->unit[i])
            continue;
        camera->unit[i] = unit;
        camera->value[i] = unit == rig->bounds.home[i]
                               ? range->home
                               : clamp(axis_value(range, unit), range->min, range->max);
        rig->moved[i] = true;
    }
    finish_showing(rig);
}

static void show_track(struct rig *rig)
{
    size_t width = 1 + rig->camera.count;
    while (rig->track_at + 1 < rig->track_count &&
           rig->track[(rig->track_at + 1) * width] <= rig->track_time)
        rig->track_at++;
    const double *from = &rig->track[rig->track_at * width], *to = from + width;
    double now[CONTROLS_MOST];
    memcpy(now, from + 1, rig->camera.count * sizeof *now);
    if (rig->track_at + 1 < rig->track_count && rig->track_time > from[0]) {
        double share = (rig->track_time - from[0]) / (to[0] - from[0]);
        for (size_t i = 1; i < width; i++)
            now[i - 1] += share * (to[i] - from[i]);
    }
    show_values(rig, now);
}

void rig_free(struct rig *rig)
{
    free(rig->track);
    rig->track = NULL;
    rig->mode = RIG_FREE;
}

static bool same_range(const struct axis_range *a, const struct axis_range *b)
{
    return a->low == b->low && a->high == b->high && a->min == b->min && a->max == b->max &&
           a->home == b->home;
}

static void set_bounds(struct rig *rig, double usual_speed)
{
    struct bounds *bounds = &rig->bounds;
    bounds->count = rig->controls.count;
    for (size_t i = 0; i < bounds->count; i++) {
        const struct control *control = &rig->controls.items[i];
        const struct axis_range *range = &control->range;
        bounds->min[i] = fmin(axis_unit(range, range->min), axis_unit(range, range->max));
        bounds->max[i] = fmax(axis_unit(range, range->min), axis_unit(range, range->max));
        bounds->home[i] = axis_unit(range, range->home);
        bounds->speed[i] = isnan(control->speed) ? usual_speed : control->speed;
    }
}

void rig_set_controls(struct rig *rig, const struct controls *controls, double usual_speed)
{
    const struct rig old = *rig;
    double value[CONTROLS_MOST] = {0};
    bool changed = controls->count != old.controls.count;
    for (size_t i = 0; i < controls->count; i++) {
        const struct axis_range *range = &controls->items[i].range;
        int was = controls_find(&old.controls, controls->items[i].name);
        const struct axis_range *before = was < 0 ? range : &old.controls.items[was].range;
        bool rescaled = range->low != before->low || range->high != before->high;
        rig->moved[i] = was >= 0 && old.moved[was];
        rig->fixed[i] = was < 0 ? range->home : old.fixed[was];
        value[i] = was < 0 || !old.moved[was] ? range->home
                   : rescaled                 ? axis_value(range, old.camera.unit[was])
                                              : old.camera.value[was];
        changed |= was != (int)i || !same_range(range, before);
    }
    rig->controls = *controls;
    rig->camera.count = controls_names(&rig->controls, rig->names);
    rig->camera.names = rig->names;
    set_bounds(rig, usual_speed);
    if (!changed)
        return;
    if (rig->mode == RIG_TRACK)
        show_track(rig);
    else
        show_values(rig, rig->mode == RIG_FIXED ? rig->fixed : value);
    /* A change of scale is no adjustment. */
    memcpy(rig->last_value, rig->camera.value, sizeof rig->last_value);
}

static void take_over(struct rig *rig, enum rig_mode mode)
{
    rig_free(rig);
    rig->mode = mode;
    for (size_t i = 0; i < rig->camera.count; i++)
        rig->moved[i] = true;
}

void rig_place(struct rig *rig, const double *value)
{
    take_over(rig, RIG_FREE);
    show_values(rig, value);
}

void rig_fix(struct rig *rig, const double *value)
{
    take_over(rig, RIG_FIXED);
    memcpy(rig->fixed, value, rig->camera.count * sizeof *value);
    show_values(rig, value);
}

void rig_play(struct rig *rig, double *track, size_t count)
{
    take_over(rig, RIG_TRACK);
    rig->track = track;
    rig->track_count = count;
    rig->track_at = 0;
    rig->track_time = 0;
    show_track(rig);
}

void rig_release(struct rig *rig, enum rig_mode mode)
{
    if (rig->mode == mode)
        rig_free(rig);
}

void rig_steer(struct rig *rig, const struct objective *objectives, size_t count,
               const struct tuning *tuning, const double *offsets)
{
    const struct bounds *bounds = &rig->bounds;
    controller_step(objectives, count, tuning, bounds, STEP_S, rig->steered);
    for (size_t i = 0; i < bounds->count; i++) {
        double most = bounds->speed[i] * STEP_S + ROUNDING;
        double wanted = clamp(rig->steered[i] + offsets[i], bounds->min[i], bounds->max[i]);
        rig->probed[i] = clamp(wanted, rig->probed[i] - most, rig->probed[i] + most);
    }
    rig->unshown_s += STEP_S;
    if (rig->unshown_s >= tuning->interval_s)
        show_steered(rig);
}

void rig_follow(struct rig *rig)
{
    rig->track_time += STEP_S;
    show_track(rig);
}

void rig_settle(struct rig *rig)
{
    for (size_t i = 0; i < rig->camera.count; i++) {
        rig->camera.adjustment[i] = rig->camera.value[i] - rig->last_value[i];
        rig->last_value[i] = rig->camera.value[i];
    }
}
