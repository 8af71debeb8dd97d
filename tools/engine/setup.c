/* Creating an engine, and telling it what to do. */
#include "proto/change/setup.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proto/files/model_file.h"
#include "tools/engine/handle.h"

#define SEED_MOST 9007199254740992.0

_Static_assert((int)AFFECT_ENGINE_RISES == DIRECTION_RISES &&
                   (int)AFFECT_ENGINE_FALLS == DIRECTION_FALLS,
               "the header's directions are the engine's");

/* The control does not ease from a place that its new range may not have. */
static int apply_control(struct affect_engine *engine, const struct setup *setup, size_t index)
{
    const struct camera *camera = &engine_latest(engine->core)->camera;
    int result = handle_apply(engine, setup);
    if (result == AFFECT_ENGINE_OK)
        engine->eased[index] = camera->value[index];
    return result;
}

struct affect_engine *affect_engine_create(void)
{
    struct affect_engine *engine = calloc(1, sizeof *engine);
    if (!engine || !(engine->core = engine_create())) {
        free(engine);
        return NULL;
    }
    engine_skip_features(engine->core);
    engine->row_time = engine->reached_time = -INFINITY;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        engine->streams[channel] = (struct stream){-INFINITY, -INFINITY, INFINITY};
    memcpy(engine->eased, engine_latest(engine->core)->camera.value, sizeof engine->eased);

    struct setup setup = *engine_setup(engine->core);
    setup.tuning.input_timeout_s = INFINITY; /* a game cannot be cut off from its own engine */
    int failed = handle_apply(engine, &setup);
    for (const char *const *model = shipped_models; *model && !failed; model++)
        failed = affect_engine_load_model(engine, *model, strlen(*model));
    if (!failed && affect_engine_goal(engine, GOAL_DEFAULT) == AFFECT_ENGINE_OK)
        return engine;
    affect_engine_destroy(engine);
    return NULL;
}

void affect_engine_destroy(struct affect_engine *engine)
{
    if (!engine)
        return;
    engine_destroy(engine->core);
    free(engine->recorder.text);
    free(engine);
}

const char *affect_engine_error(const struct affect_engine *engine)
{
    return engine ? engine->problem.text : "there is no engine";
}

int affect_engine_declare(struct affect_engine *engine, const char *name, double low, double high,
                          enum affect_engine_direction tension)
{
    if (handle_lacks(engine, name, "the control's name"))
        return AFFECT_ENGINE_INVALID;
    struct problem *problem = &engine->problem;
    if (isnan(low) || isnan(high))
        return problem_set(problem, "%.64s: low and high must be numbers", name);
    if ((unsigned)tension >= DIRECTION_COUNT)
        return problem_set(problem, "%.64s: its tension must be rises, falls or unknown", name);
    struct setup setup = *engine_setup(engine->core);
    struct controls *controls = &setup.controls;
    if (!engine->declared)
        controls->count = 0;
    int known = controls_find(controls, name);
    struct control *control =
        known >= 0 ? &controls->items[known]
                   : controls_add(controls, name, &engine_setup(engine->core)->controls, problem);
    if (!control)
        return AFFECT_ENGINE_INVALID;
    if (control_set_range(control, (struct axis_range){low, high, NAN, NAN, NAN}, problem))
        return problem_prefix(problem, "%s: ", name);
    control->tension = (enum direction)tension;
    int result = apply_control(engine, &setup, (size_t)(control - controls->items));
    engine->declared |= result == AFFECT_ENGINE_OK;
    return result;
}

int affect_engine_set(struct affect_engine *engine, const char *key, double value)
{
    if (handle_lacks(engine, key, "the key"))
        return AFFECT_ENGINE_INVALID;
    struct problem *problem = &engine->problem;
    if (!isfinite(value))
        return problem_set(problem, "'%.64s' must be a finite number", key);
    if (strcmp(key, "seed") == 0) {
        if (value < 0 || value > SEED_MOST || value != floor(value))
            return problem_set(problem, "a seed is a whole number from 0 to 2^53");
        prober_seed(engine_prober(engine->core), (uint64_t)value);
        return AFFECT_ENGINE_OK;
    }

    struct setup setup = *engine_setup(engine->core);
    const char *part = strrchr(key, '_');
    for (size_t i = 0; i < TUNING_KEY_COUNT; i++)
        part = strcmp(key, tuning_keys[i].name) == 0 ? NULL : part;
    char name[NAME_SIZE + 1];
    snprintf(name, sizeof name, "%.*s", part ? (int)(part - key) : 0, key);
    int index = part ? controls_find(&setup.controls, name) : -1;
    /* As an object of one number, so that a station's own checks apply. */
    const json_t object[] = {{JSON_OBJECT, .size = 1},
                             {JSON_STRING, .span = 2, .text = index < 0 ? key : part + 1},
                             {JSON_REAL, .span = 1, .number = value}};
    if (index < 0)
        return tuning_from_json(object, &setup.tuning, problem) ? AFFECT_ENGINE_INVALID
                                                                : handle_apply(engine, &setup);
    if (control_from_json(object, &setup.controls.items[index], problem))
        return problem_prefix(problem, "%s: ", name);
    return apply_control(engine, &setup, (size_t)index);
}

int affect_engine_goal(struct affect_engine *engine, const char *goal)
{
    if (handle_lacks(engine, goal, "the goal"))
        return AFFECT_ENGINE_INVALID;
    struct setup setup = *engine_setup(engine->core);
    if (setup_read_goal(&setup, goal, &engine->problem))
        return AFFECT_ENGINE_INVALID;
    int result = handle_apply(engine, &setup);
    if (result == AFFECT_ENGINE_OK) {
        engine_restart_goals(engine->core);
        engine_refresh(engine->core);
    }
    return result;
}

static int add_model(struct affect_engine *engine, struct perceptron *model)
{
    struct setup setup = *engine_setup(engine->core);
    size_t at = 0;
    while (at < setup.model_count && strcmp(setup.models[at]->state, model->state) != 0)
        at++;
    if (at == MODELS_MOST)
        return problem_set(&engine->problem, "more than the limit of %d models", MODELS_MOST);
    setup.models[at] = model;
    setup.model_count += at == setup.model_count;
    return handle_apply(engine, &setup);
}

int affect_engine_load_model(struct affect_engine *engine, const void *json, size_t size)
{
    if (handle_lacks(engine, json, "the model"))
        return AFFECT_ENGINE_INVALID;
    json_t *value = json_parse("model", json, size, &engine->problem);
    struct perceptron *model =
        value ? model_from_parsed("model", json, value, MODEL_LIVE, NULL, &engine->problem) : NULL;
    free(value);
    int result = model ? add_model(engine, model) : handle_result(engine, -1);
    if (result != AFFECT_ENGINE_OK)
        perceptron_destroy(model);
    return result;
}

int affect_engine_learn(struct affect_engine *engine, bool learn)
{
    if (!engine)
        return AFFECT_ENGINE_INVALID;
    struct setup setup = *engine_setup(engine->core);
    setup.tuning.learn = learn;
    return handle_apply(engine, &setup);
}

int affect_engine_hold(struct affect_engine *engine, bool hold)
{
    if (!engine)
        return AFFECT_ENGINE_INVALID;
    engine_hold(engine->core, hold);
    return AFFECT_ENGINE_OK;
}
