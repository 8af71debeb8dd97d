#include <math.h>
#include <stdio.h>
#include <string.h>

#include "proto/change/change.h"
#include "proto/change/setup.h"

#define STATE_LIST_SIZE (MODELS_MOST * (NAME_SIZE + 2))

static json_t *numbers_to_json(const struct number_key *keys, size_t count, const void *numbers)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(object, keys[i].name,
                            json_real(*(const double *)((const char *)numbers + keys[i].offset)));
    return object;
}

static bool uses_axis(const struct perceptron *model, int axis)
{
    for (size_t i = 0; i < model->input_count; i++)
        if (model->inputs[i].axis == axis && model->inputs[i].weight != 0)
            return true;
    return false;
}

static bool has_range(const struct perceptron *model, int axis, double low, double high)
{
    return fabs(model->camera_low[axis] - low) + fabs(model->camera_high[axis] - high) <=
           1e-6 * (high - low); /* a game may send single precision */
}

/* One warning for all the models that share a range. */
static void warn_of_range(const struct setup *setup, int axis, json_t *warnings)
{
    const struct axis_range *range = &setup->ranges[axis];
    bool named[MODELS_MOST] = {0};
    for (size_t i = 0; i < setup->model_count; i++) {
        const struct perceptron *model = setup->models[i];
        if (named[i] || !uses_axis(model, axis) || has_range(model, axis, range->low, range->high))
            continue;
        double low = model->camera_low[axis], high = model->camera_high[axis];
        char states[STATE_LIST_SIZE] = "";
        for (size_t k = i, used = 0; k < setup->model_count; k++) {
            if (!uses_axis(setup->models[k], axis) || !has_range(setup->models[k], axis, low, high))
                continue;
            named[k] = true;
            used += (size_t)snprintf(states + used, sizeof states - used, "%s%s", used ? ", " : "",
                                     setup->models[k]->state);
        }
        json_array_append_new(
            warnings, json_sprintf("%s: trained with %s from %g to %g, but here it runs "
                                   "from %g to %g",
                                   states, axis_names[axis], low, high, range->low, range->high));
    }
}

static bool has_goal(const struct goals *goals, const char *state)
{
    for (size_t i = 0; i < goals->count; i++)
        if (strcmp(goals->items[i].state, state) == 0)
            return true;
    return false;
}

static void warn_of_model(const struct setup *setup, const struct perceptron *model,
                          json_t *warnings)
{
    for (size_t i = 0; i < model->warning_count; i++)
        json_array_append_new(warnings, json_sprintf("%s: %s", model->state, model->warnings[i]));
    if (!has_goal(&setup->goals, model->state))
        return;
    double window_s = setup->tuning.window_s;
    if (window_s > 0 && window_s != model->window_s)
        json_array_append_new(warnings, json_sprintf("%s: trained on %g s windows, but run on %g s",
                                                     model->state, model->window_s, window_s));
    bool steers = false;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        steers |= uses_axis(model, axis) && setup->ranges[axis].min < setup->ranges[axis].max;
    if (!steers)
        json_array_append_new(
            warnings, json_sprintf("%s: has no camera input that is free to move, so its goal "
                                   "cannot steer",
                                   model->state));
}

json_t *engine_describe(const struct engine *engine)
{
    const struct setup *setup = engine_setup(engine);
    json_t *ranges = json_object(), *models = json_array(), *warnings = json_array();
    for (size_t i = 0; i < setup->model_count; i++) {
        json_array_append_new(models, json_string(setup->models[i]->state));
        warn_of_model(setup, setup->models[i], warnings);
    }
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        json_object_set_new(ranges, axis_names[axis],
                            numbers_to_json(range_keys, RANGE_KEY_COUNT, &setup->ranges[axis]));
        warn_of_range(setup, axis, warnings);
    }
    char goal[GOAL_TEXT_SIZE];
    goals_format(&setup->goals, goal);
    return json_pack("{ss so so so so}", "goal", goal, "ranges", ranges, "tuning",
                     numbers_to_json(tuning_keys, TUNING_KEY_COUNT, &setup->tuning), "models",
                     models, "warnings", warnings);
}
