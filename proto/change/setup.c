#include "proto/change/setup.h"

#include <math.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/files/model_file.h"
#include "proto/json/fields.h"
#include "proto/json/keys.h"

#define SPAN_LEAST 1e-6

const struct number_key tuning_keys[TUNING_KEY_COUNT] = {
    {"window", offsetof(struct tuning, window_s), 0, WINDOW_LONGEST_S},
    {"camera_response", offsetof(struct tuning, response_s), 0.25, 3600},
    {"camera_speed", offsetof(struct tuning, speed), 0, 32},
    {"camera_interval", offsetof(struct tuning, interval_s), 0, 3600},
    {"dead_band", offsetof(struct tuning, dead_band), 0, 0.2},
    {"home_pull", offsetof(struct tuning, home_pull), 0, 4},
    {"patience", offsetof(struct tuning, patience), 0, 10},
};

const struct number_key range_keys[RANGE_KEY_COUNT] = {
    {"low", offsetof(struct axis_range, low), -CAMERA_VALUE_MOST, CAMERA_VALUE_MOST},
    {"high", offsetof(struct axis_range, high), -CAMERA_VALUE_MOST, CAMERA_VALUE_MOST},
    {"min", offsetof(struct axis_range, min), -CAMERA_VALUE_MOST, CAMERA_VALUE_MOST},
    {"max", offsetof(struct axis_range, max), -CAMERA_VALUE_MOST, CAMERA_VALUE_MOST},
    {"home", offsetof(struct axis_range, home), -CAMERA_VALUE_MOST, CAMERA_VALUE_MOST},
};

static int read_numbers(const json_t *object, const struct number_key *keys, size_t count,
                        void *numbers, struct problem *problem)
{
    const char *names[TUNING_KEY_COUNT + RANGE_KEY_COUNT];
    for (size_t i = 0; i < count; i++)
        names[i] = keys[i].name;
    if (keys_check(object, names, count, problem))
        return -1;
    for (size_t i = 0; i < count; i++)
        if (field_number(object, keys[i].name, keys[i].least, keys[i].most,
                         (double *)((char *)numbers + keys[i].offset), problem))
            return -1;
    return 0;
}

static int read_tuning(const json_t *value, struct tuning *tuning, struct problem *problem)
{
    if (read_numbers(value, tuning_keys, TUNING_KEY_COUNT, tuning, problem))
        return -1;
    if (tuning->window_s > 0 && tuning->window_s < WINDOW_SHORTEST_S)
        return problem_set(problem, "'window' must be at least %g s, or 0 for each model's own",
                           WINDOW_SHORTEST_S);
    return 0;
}

/* A limit that lay at Low or High moves with it, and a home that lay in the middle stays in the
 * middle. One that the designer chose stays where it is, as far as it fits. */
static void fill_range(struct axis_range *range, const struct axis_range *old)
{
    if (isnan(range->low))
        range->low = old->low;
    if (isnan(range->high))
        range->high = old->high;
    if (isnan(range->min))
        range->min = old->min == old->low ? range->low : clamp(old->min, range->low, range->high);
    if (isnan(range->max))
        range->max = old->max == old->high ? range->high : clamp(old->max, range->low, range->high);
    if (!isnan(range->home))
        return;
    bool centred = fabs(2 * old->home - old->min - old->max) <= 1e-9 * (old->high - old->low);
    bool same_limits = range->min == old->min && range->max == old->max;
    range->home = centred && !same_limits ? (range->min + range->max) / 2
                                          : clamp(old->home, range->min, range->max);
}

static int read_range(const json_t *value, int axis, struct axis_range *range,
                      struct problem *problem)
{
    struct axis_range fresh = {NAN, NAN, NAN, NAN, NAN};
    if (read_numbers(value, range_keys, RANGE_KEY_COUNT, &fresh, problem))
        return -1;
    fill_range(&fresh, range);
    if (fresh.high - fresh.low < SPAN_LEAST)
        return problem_set(
            problem, "high (%g) must be above low (%g); to lock it, give min and max one value",
            fresh.high, fresh.low);
    if (axis == AXIS_COHERENCE && (fresh.low < 0 || fresh.high > 1))
        return problem_set(problem, "low and high must lie within 0 to 1");
    if (fresh.min < fresh.low || fresh.max > fresh.high || fresh.min > fresh.max)
        return problem_set(problem,
                           "min (%g) and max (%g) must lie in that order within low (%g) and "
                           "high (%g)",
                           fresh.min, fresh.max, fresh.low, fresh.high);
    if (fresh.home < fresh.min || fresh.home > fresh.max)
        return problem_set(problem, "home (%g) must lie within the limits, %g to %g", fresh.home,
                           fresh.min, fresh.max);
    *range = fresh;
    return 0;
}

static int read_ranges(const json_t *value, struct axis_range ranges[AXIS_COUNT],
                       struct problem *problem)
{
    if (keys_check(value, axis_names, AXIS_COUNT, problem))
        return -1;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const json_t *range = field_find(value, axis_names[axis]);
        if (range && read_range(range, axis, &ranges[axis], problem))
            return problem_prefix(problem, "%s: ", axis_names[axis]);
    }
    return 0;
}

static int check_models(const struct setup *setup, struct problem *problem)
{
    size_t window_count = 0;
    for (size_t i = 0; i < setup->model_count; i++) {
        const struct perceptron *model = setup->models[i];
        bool new_window = true;
        for (size_t before = 0; before < i; before++) {
            if (strcmp(setup->models[before]->state, model->state) == 0)
                return problem_set(problem, "two models estimate '%s'", model->state);
            new_window &= setup->models[before]->window_s != model->window_s;
        }
        window_count += new_window;
    }
    if (window_count > MODEL_WINDOWS_MOST)
        return problem_set(problem, "the models have %zu window lengths; the limit is %d",
                           window_count, MODEL_WINDOWS_MOST);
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
    return check_models(setup, problem);
}

/* Without a new goal the old one is read again, since the models may have changed under it. */
static int read_goal(const json_t *value, struct setup *setup, struct problem *problem)
{
    if (value && !json_is_string(value))
        return problem_set(problem, "a goal is text, such as \"" GOAL_DEFAULT "\"");
    const char *states[MODELS_MOST] = {0};
    for (size_t i = 0; i < setup->model_count; i++)
        states[i] = setup->models[i]->state;
    char old[GOAL_TEXT_SIZE];
    goals_format(&setup->goals, old);
    if (goals_parse(value ? json_string_value(value) : old, states, setup->model_count,
                    &setup->goals, problem))
        return value ? -1 : problem_prefix(problem, "the goal is '%s': ", old);
    return 0;
}

int setup_apply(struct engine *engine, const json_t *value, struct problem *problem)
{
    static const char *const keys[] = {"tuning", "ranges", "models", "goal"};
    const json_t *tuning = field_find(value, "tuning"), *ranges = field_find(value, "ranges");
    const json_t *models = field_find(value, "models");
    struct setup setup = *engine_setup(engine);
    if (keys_check(value, keys, COUNT_OF(keys), problem) ||
        (tuning && read_tuning(tuning, &setup.tuning, problem)) ||
        (ranges && read_ranges(ranges, setup.ranges, problem)))
        return -1;
    if ((models && read_models(models, &setup, problem)) ||
        read_goal(field_find(value, "goal"), &setup, problem)) {
        for (size_t i = 0; models && i < setup.model_count; i++)
            perceptron_destroy(setup.models[i]);
        return -1;
    }
    engine_set_up(engine, &setup);
    return 0;
}
