#include <math.h>
#include <stdio.h>
#include <string.h>

#include "proto/change/change.h"
#include "proto/change/setup.h"
#include "proto/json/fields.h"

#define STATE_LIST_SIZE (MODELS_MOST * (NAME_SIZE + 2))

static json_t *numbers_to_json(const struct number_key *keys, size_t count, const void *numbers)
{
    json_t *object = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(
            object, keys[i].name,
            json_measure(*(const double *)((const char *)numbers + keys[i].offset)));
    return object;
}

/* False for a model that is left out. */
static bool uses_control(const struct setup *setup, const struct perceptron *model, size_t control)
{
    if (perceptron_absent_control(model, &setup->controls))
        return false;
    for (size_t i = 0; i < model->input_count; i++)
        if (model->inputs[i].axis == (int)control && model->inputs[i].weight != 0)
            return true;
    return false;
}

static bool has_range(const struct perceptron *model, size_t control, double low, double high)
{
    return fabs(model->camera_low[control] - low) + fabs(model->camera_high[control] - high) <=
           1e-6 * fabs(high - low); /* a game may send single precision */
}

/* One warning for all the models that share a range. */
static void warn_of_range(const struct setup *setup, size_t control, json_t *warnings)
{
    const struct axis_range *range = &setup->controls.items[control].range;
    bool named[MODELS_MOST] = {0};
    for (size_t i = 0; i < setup->model_count; i++) {
        const struct perceptron *model = setup->models[i];
        double low = model->camera_low[control], high = model->camera_high[control];
        if (named[i] || !uses_control(setup, model, control) || isnan(low) ||
            has_range(model, control, range->low, range->high))
            continue;
        char states[STATE_LIST_SIZE] = "";
        for (size_t k = i, used = 0; k < setup->model_count; k++) {
            if (!uses_control(setup, setup->models[k], control) ||
                !has_range(setup->models[k], control, low, high))
                continue;
            named[k] = true;
            used += (size_t)snprintf(states + used, sizeof states - used, "%s%s", used ? ", " : "",
                                     setup->models[k]->state);
        }
        json_array_append_new(warnings,
                              json_sprintf("%s: trained with %s from %g to %g, but here it runs "
                                           "from %g to %g",
                                           states, setup->controls.items[control].name, low, high,
                                           range->low, range->high));
    }
}

static bool has_goal(const struct goals *goals, const char *state)
{
    for (size_t i = 0; i < goals->count; i++)
        if (strcmp(goals->items[i].state, state) == 0)
            return true;
    return false;
}

static void warn_of_model(const struct setup *setup, const struct prober *prober,
                          const struct perceptron *model, json_t *warnings)
{
    for (size_t i = 0; i < model->warning_count; i++)
        json_array_append_new(warnings, json_sprintf("%s: %s", model->state, model->warnings[i]));
    if (!has_goal(&setup->goals, model->state))
        return;
    double window_s = setup->tuning.window_s;
    if (window_s > 0 && window_s != model->window_s)
        json_array_append_new(warnings, json_sprintf("%s: trained on %g s windows, but run on %g s",
                                                     model->state, model->window_s, window_s));
    bool steers = false, directed = model_takes_directions(model);
    for (size_t i = 0; i < setup->controls.count; i++) {
        const struct control *control = &setup->controls.items[i];
        steers |= control->range.min < control->range.max &&
                  (directed ? setup->tuning.learn || prober->items[i].direction != DIRECTION_UNKNOWN
                            : uses_control(setup, model, i));
    }
    if (!steers)
        json_array_append_new(
            warnings, json_sprintf("%s: has no control that is free to move, so its goal cannot "
                                   "steer%s",
                                   model->state,
                                   directed ? "; say of one that its tension rises or falls, or "
                                              "set learn = yes"
                                            : ""));
}

json_t *controls_to_json(const struct controls *controls)
{
    json_t *object = json_object();
    for (size_t i = 0; i < controls->count; i++) {
        const struct control *control = &controls->items[i];
        json_t *declared = numbers_to_json(range_keys, RANGE_KEY_COUNT, &control->range);
        json_object_set_new(declared, "speed", json_measure(control->speed));
        json_object_set_new(declared, "tension", json_string(direction_names[control->tension]));
        json_object_set_new(object, control->name, declared);
    }
    return object;
}

json_t *camera_to_json(const struct camera *camera, const double *numbers)
{
    json_t *object = json_object();
    for (size_t i = 0; i < camera->count; i++)
        json_object_set_new(object, camera->names[i], json_measure(numbers[i]));
    return object;
}

json_t *learned_to_json(const struct prober *prober)
{
    json_t *object = json_object();
    for (size_t i = 0; i < prober->controls.count; i++) {
        const struct learned_control *item = &prober->items[i];
        json_object_set_new(object, prober->controls.items[i].name,
                            json_pack("{sf sf ss}", "effect", item->belief.effect, "sd",
                                      item->belief.sd, "direction",
                                      direction_names[item->direction]));
    }
    return object;
}

static json_t *tuning_to_json(const struct tuning *tuning)
{
    json_t *object = numbers_to_json(tuning_keys, TUNING_KEY_COUNT, tuning);
    json_object_set_new(object, "learn", json_boolean(tuning->learn));
    return object;
}

json_t *setup_to_json(const struct setup *setup)
{
    char goal[GOAL_TEXT_SIZE];
    goals_format(&setup->goals, goal);
    json_t *effects = json_object();
    for (size_t i = 0; i < setup->effects.count; i++) {
        const struct belief *belief = &setup->effects.items[i].belief;
        json_object_set_new(effects, setup->effects.items[i].name,
                            json_pack("{sf sf}", "effect", belief->effect, "sd", belief->sd));
    }
    return json_pack("{ss so so so}", "goal", goal, "controls", controls_to_json(&setup->controls),
                     "tuning", tuning_to_json(&setup->tuning), "effects", effects);
}

json_t *engine_describe(const struct engine *engine)
{
    const struct setup *setup = engine_setup(engine);
    const struct prober *prober = engine_latest(engine)->prober;
    const struct tuning tuning = setup_tuning(setup);
    json_t *ranges = json_object(), *directions = json_object();
    json_t *models = json_array(), *warnings = json_array();
    for (size_t i = 0; i < setup->model_count; i++) {
        if (perceptron_absent_control(setup->models[i], &setup->controls))
            continue;
        json_array_append_new(models, json_string(setup->models[i]->state));
        warn_of_model(setup, prober, setup->models[i], warnings);
    }
    for (size_t i = 0; i < setup->controls.count; i++) {
        const struct control *control = &setup->controls.items[i];
        json_object_set_new(ranges, control->name,
                            numbers_to_json(range_keys, RANGE_KEY_COUNT, &control->range));
        json_object_set_new(directions, control->name,
                            json_string(direction_names[control->tension]));
        warn_of_range(setup, i, warnings);
    }
    char goal[GOAL_TEXT_SIZE];
    goals_format(&setup->goals, goal);
    if (setup->tuning.learn && !setup_model(setup, TENSION_STATE))
        json_array_append_new(
            warnings, json_string("learn: no model estimates tension, so nothing is probed"));
    return json_pack("{ss so so so so? so so}", "goal", goal, "ranges", ranges, "directions",
                     directions, "tuning", tuning_to_json(&tuning), "learned",
                     setup->tuning.learn ? learned_to_json(prober) : NULL, "models", models,
                     "warnings", warnings);
}
