#include "proto/change/setup.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/files/model_file.h"
#include "proto/json/fields.h"
#include "proto/json/keys.h"

#define EFFECT_MOST 1e6

const struct number_key tuning_keys[TUNING_KEY_COUNT] = {
    {"window", offsetof(struct tuning, window_s), 0, WINDOW_LONGEST_S},
    {"camera_response", offsetof(struct tuning, response_s), 0.25, 3600},
    {"camera_speed", offsetof(struct tuning, speed), 0, CONTROL_SPEED_MOST},
    {"camera_interval", offsetof(struct tuning, interval_s), 0, 3600},
    {"dead_band", offsetof(struct tuning, dead_band), 0, 0.2},
    {"home_pull", offsetof(struct tuning, home_pull), 0, 4},
    {"patience", offsetof(struct tuning, patience), 0, 10},
    {"input_timeout", offsetof(struct tuning, input_timeout_s), 0.1, 1e6},
    {"probe_size", offsetof(struct tuning, probe_size), 0.01, 0.5},
};

const struct number_key range_keys[RANGE_KEY_COUNT] = {
    {"low", offsetof(struct axis_range, low), -CONTROL_VALUE_MOST, CONTROL_VALUE_MOST},
    {"high", offsetof(struct axis_range, high), -CONTROL_VALUE_MOST, CONTROL_VALUE_MOST},
    {"min", offsetof(struct axis_range, min), -CONTROL_VALUE_MOST, CONTROL_VALUE_MOST},
    {"max", offsetof(struct axis_range, max), -CONTROL_VALUE_MOST, CONTROL_VALUE_MOST},
    {"home", offsetof(struct axis_range, home), -CONTROL_VALUE_MOST, CONTROL_VALUE_MOST},
};

/* The object may also have the keys `others`, which ends with NULL. */
static int read_numbers(const json_t *object, const struct number_key *keys, size_t count,
                        const char *const *others, void *numbers, struct problem *problem)
{
    const char *names[TUNING_KEY_COUNT + RANGE_KEY_COUNT];
    size_t name_count = 0;
    for (; name_count < count; name_count++)
        names[name_count] = keys[name_count].name;
    while (others && *others)
        names[name_count++] = *others++;
    if (keys_check(object, names, name_count, problem))
        return -1;
    for (size_t i = 0; i < count; i++)
        if (field_number(object, keys[i].name, keys[i].least, keys[i].most,
                         (double *)((char *)numbers + keys[i].offset), problem))
            return -1;
    return 0;
}

int tuning_from_json(const json_t *value, struct tuning *tuning, struct problem *problem)
{
    static const char *const others[] = {"learn", NULL};
    if (read_numbers(value, tuning_keys, TUNING_KEY_COUNT, others, tuning, problem) ||
        field_flag(value, "learn", &tuning->learn, problem))
        return -1;
    for (size_t i = 0; i < TUNING_KEY_COUNT; i++) {
        size_t offset = tuning_keys[i].offset;
        if (json_is_null(json_object_get(value, tuning_keys[i].name)))
            memcpy((char *)tuning + offset, (const char *)&default_tuning + offset, sizeof(double));
    }
    if (tuning->window_s > 0 && tuning->window_s < WINDOW_SHORTEST_S)
        return problem_set(problem, "'window' must be at least %g s, or 0 for each model's own",
                           WINDOW_SHORTEST_S);
    return 0;
}

static int read_range(const json_t *value, const char *const *others, struct control *control,
                      struct problem *problem)
{
    struct axis_range range = {NAN, NAN, NAN, NAN, NAN};
    if (read_numbers(value, range_keys, RANGE_KEY_COUNT, others, &range, problem))
        return -1;
    return control_set_range(control, range, problem);
}

static int read_ranges(const json_t *value, struct controls *controls, struct problem *problem)
{
    const char *names[CONTROLS_MOST];
    if (keys_check(value, names, controls_names(controls, names), problem))
        return -1;
    for (size_t i = 0; i < controls->count; i++) {
        const json_t *range = field_find(value, names[i]);
        if (range && read_range(range, NULL, &controls->items[i], problem))
            return problem_prefix(problem, "%s: ", names[i]);
    }
    return 0;
}

int control_from_json(const json_t *value, struct control *control, struct problem *problem)
{
    static const char *const others[] = {"speed", "tension", NULL};
    const char *word = direction_names[control->tension];
    if (read_range(value, others, control, problem) ||
        field_number(value, "speed", 0, CONTROL_SPEED_MOST, &control->speed, problem) ||
        field_text(value, "tension", NAME_SIZE, &word, problem))
        return -1;
    int direction = name_find(word, direction_names, DIRECTION_COUNT);
    if (direction < 0)
        return problem_set(problem, "'tension' must be rises, falls or unknown");
    control->tension = (enum direction)direction;
    if (json_is_null(json_object_get(value, "speed")))
        control->speed = NAN;
    return 0;
}

static int read_controls(const json_t *value, struct controls *controls, struct problem *problem)
{
    if (json_object_size(value) == 0)
        return problem_set(problem, "'controls' must be an object of 1 to %d controls by name",
                           CONTROLS_MOST);
    const struct controls old = *controls;
    const char *name;
    json_t *declared;
    controls->count = 0;
    json_object_foreach ((json_t *)value, name, declared) {
        struct control *control = controls_add(controls, name, &old, problem);
        if (!control)
            return -1;
        if (control_from_json(declared, control, problem))
            return problem_prefix(problem, "%s: ", name);
    }
    return 0;
}

int beliefs_from_json(const json_t *value, struct control_beliefs *beliefs, struct problem *problem)
{
    if (!json_is_object(value) || json_object_size(value) > CONTROLS_MOST)
        return problem_set(problem, "expected the effects of up to %d controls, by name",
                           CONTROLS_MOST);
    const char *name;
    json_t *given;
    beliefs->count = 0;
    json_object_foreach ((json_t *)value, name, given) {
        if (json_is_null(json_object_get(given, "effect")))
            continue;
        struct belief *belief = &beliefs->items[beliefs->count].belief;
        if (strlen(name) >= NAME_SIZE)
            return problem_set(problem, "'%.64s' is too long to name a control", name);
        if (field_require(given, "effect", problem) || field_require(given, "sd", problem) ||
            field_number(given, "effect", -EFFECT_MOST, EFFECT_MOST, &belief->effect, problem) ||
            field_number(given, "sd", 0, EFFECT_MOST, &belief->sd, problem))
            return problem_prefix(problem, "%s: ", name);
        snprintf(beliefs->items[beliefs->count++].name, NAME_SIZE, "%s", name);
    }
    return 0;
}

static int read_models(const json_t *value, struct setup *setup, struct problem *problem)
{
    setup->model_count = 0;
    if (!json_is_array(value) || json_array_size(value) > MODELS_MOST)
        return problem_set(problem, "expected a list of up to %d models", MODELS_MOST);
    for (size_t i = 0; i < json_array_size(value); i++) {
        setup->models[i] = model_from_json(json_array_get(value, i), MODEL_LIVE, problem);
        if (!setup->models[i])
            return problem_prefix(problem, "model %zu: ", i + 1);
        setup->model_count++;
    }
    return 0;
}

static int read_goal(const json_t *value, struct setup *setup, struct problem *problem)
{
    if (value && !json_is_string(value))
        return problem_set(problem, "a goal is text, such as \"" GOAL_DEFAULT "\"");
    return setup_read_goal(setup, json_string_value(value), problem);
}

int setup_apply(struct engine *engine, const json_t *value, struct problem *problem)
{
    static const char *const keys[] = {"tuning", "controls", "ranges", "effects", "models", "goal"};
    const json_t *effects = field_find(value, "effects");
    const json_t *tuning = field_find(value, "tuning"), *ranges = field_find(value, "ranges");
    const json_t *models = field_find(value, "models"), *controls = field_find(value, "controls");
    struct setup setup = *engine_setup(engine);
    if (keys_check(value, keys, COUNT_OF(keys), problem) ||
        (tuning && tuning_from_json(tuning, &setup.tuning, problem)) ||
        (controls && read_controls(controls, &setup.controls, problem)) ||
        (ranges && read_ranges(ranges, &setup.controls, problem)) ||
        (effects && beliefs_from_json(effects, &setup.effects, problem)))
        return -1;
    if ((models && read_models(models, &setup, problem)) ||
        read_goal(field_find(value, "goal"), &setup, problem) ||
        engine_set_up(engine, &setup, problem)) {
        for (size_t i = 0; models && i < setup.model_count; i++)
            perceptron_destroy(setup.models[i]);
        return -1;
    }
    return 0;
}
