#include "model/engine/setup.h"

#include <math.h>
#include <string.h>

#include "model/base/memory.h"

/* Controls stand beside these in tables, requests and config keys. */
static const char *const columns[] = {
    "time",      "state",     "reason",     "session",   "participant", "subject", "trial",
    "name",      "condition", "variant",    "status",    "start",       "end",     "label",
    "arousal",   "valence",   "tension",    "enjoyment", "heart_rate",  "moving",  "skin_level",
    "smoothing", "quality",   "start_time", "end_time",  "good_share",  "camera",  "controls",
    "goal",      "v",         "id",         "op",        "station",     "token",   "at",
    "client",    "run",       "window",
};

bool model_takes_directions(const struct perceptron *model)
{
    return strcmp(model->state, TENSION_STATE) == 0 &&
           !perceptron_absent_control(model, &(const struct controls){0});
}

struct tuning setup_tuning(const struct setup *setup)
{
    /* Tension answers within seconds, where a window of features takes a minute. It also follows
     * breathing, which the wider dead band keeps from the controls. */
    bool quick = false;
    for (size_t i = 0; i < setup->goals.count; i++)
        quick |= strcmp(setup->goals.items[i].state, TENSION_STATE) == 0;
    struct tuning tuning = setup->tuning;
    if (isnan(tuning.response_s))
        tuning.response_s = quick ? 0.5 : 2;
    if (isnan(tuning.speed))
        tuning.speed = quick ? 0.1 : 0.05;
    if (isnan(tuning.dead_band))
        tuning.dead_band = quick ? 0.025 : 0.0005;
    return tuning;
}

const struct perceptron *setup_model(const struct setup *setup, const char *state)
{
    for (size_t i = 0; i < setup->model_count; i++)
        if (strcmp(setup->models[i]->state, state) == 0)
            return setup->models[i];
    return NULL;
}

int setup_read_goal(struct setup *setup, const char *text, struct problem *problem)
{
    const char *states[MODELS_MOST] = {0};
    for (size_t i = 0; i < setup->model_count; i++)
        states[i] = setup->models[i]->state;
    char old[GOAL_TEXT_SIZE];
    goals_format(&setup->goals, old);
    if (goals_parse(text ? text : old, states, setup->model_count, &setup->goals, problem))
        return text ? -1 : problem_prefix(problem, "the goal is '%s': ", old);
    return 0;
}

int control_name_check(const char *name, struct problem *problem)
{
    const char *owner = name_find(name, feature_names, FEATURE_COUNT) >= 0   ? "a feature"
                        : name_find(name, channel_names, CHANNEL_COUNT) >= 0 ? "a signal"
                        : game_input_name(name)                              ? "a game's input"
                        : name_find(name, columns, COUNT_OF(columns)) >= 0
                            ? "a column or a request's field"
                            : NULL;
    return owner ? problem_set(problem, "'%s' cannot name a control, as it names %s", name, owner)
                 : 0;
}

static int check_controls(const struct setup *setup, struct problem *problem)
{
    for (size_t i = 0; i < setup->controls.count; i++) {
        const char *name = setup->controls.items[i].name;
        if (control_name_check(name, problem))
            return -1;
        if (setup_model(setup, name) && name_find(name, axis_names, AXIS_COUNT) < 0)
            return problem_set(problem, "'%s' names both a control and a model's state", name);
    }
    return 0;
}

static int check_models(const struct setup *setup, struct problem *problem)
{
    size_t window_count = 0;
    for (size_t i = 0; i < setup->model_count; i++) {
        const struct perceptron *model = setup->models[i];
        if (setup_model(setup, model->state) != model)
            return problem_set(problem, "two models estimate '%s'", model->state);
        bool new_window = true;
        for (size_t before = 0; before < i; before++)
            new_window &= setup->models[before]->window_s != model->window_s;
        window_count += new_window;
    }
    if (window_count > MODEL_WINDOWS_MOST)
        return problem_set(problem, "the models have %zu window lengths; the limit is %d",
                           window_count, MODEL_WINDOWS_MOST);
    return 0;
}

int setup_check(const struct setup *setup, struct problem *problem)
{
    if (check_controls(setup, problem) || check_models(setup, problem))
        return -1;
    for (size_t i = 0; i < setup->goals.count; i++) {
        const char *state = setup->goals.items[i].state;
        const char *absent = perceptron_absent_control(setup_model(setup, state), &setup->controls);
        if (absent)
            return problem_set(problem,
                               "the goal names %s, whose model needs a control '%s' that is not "
                               "among the controls",
                               state, absent);
    }
    return 0;
}
