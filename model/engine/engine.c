#include "model/engine/engine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/engine/adjust.h"
#include "model/estimate/estimator.h"

/* The first is the one that updates carry. */
struct windows {
    struct feature_set sets[1 + MODEL_WINDOWS_MOST];
    size_t count;
};

struct engine {
    struct update update;
    struct body *body;
    struct body_update body_update;
    struct rig rig;
    struct setup setup;
    struct objective objectives[GOALS_MOST];
    const struct estimator *goal_estimators[GOALS_MOST];
    const struct estimator *lacking; /* the goal's model that stops the steering; or NULL */
    bool held;
    bool warmed; /* it has had all that the goal needs at some time */
    struct estimator *estimators;
    struct estimate *estimates;
    struct windows windows;
    engine_listener *listener;
    void *context;
};

static void assess(struct engine *engine)
{
    const struct body_update *body = engine->update.body;
    const struct baseline *baseline = body_baseline(engine->body);
    for (size_t i = 0; i < engine->setup.model_count; i++)
        estimator_assess(&engine->estimators[i], body ? &body->quality : NULL, baseline);

    const struct estimator *lacking = NULL;
    for (size_t i = 0; i < engine->setup.goals.count; i++) {
        const struct estimator *estimator = engine->goal_estimators[i];
        if (!estimator->usable && (!lacking || (lacking->waiting && !estimator->waiting)))
            lacking = estimator;
    }
    engine->lacking = lacking;
    engine->warmed |= !lacking && engine->setup.goals.count > 0;
}

static void decide_state(struct engine *engine)
{
    struct update *update = &engine->update;
    update->reason = NULL;
    if (engine->held) {
        update->state = CAMERA_HOLDING;
        update->reason = "asked to hold";
    } else if (engine->rig.mode != RIG_FREE || engine->setup.goals.count == 0) {
        update->state = CAMERA_FIXED;
    } else if (engine->lacking) {
        bool warming = engine->lacking->waiting && !engine->warmed;
        update->state = warming ? CAMERA_WARMING : CAMERA_HOLDING;
        update->reason = engine->lacking->warning;
    } else {
        update->state = CAMERA_ADAPTING;
    }
}

static void read_estimates(struct engine *engine)
{
    for (size_t i = 0; i < engine->setup.model_count; i++)
        estimator_read(&engine->estimators[i], engine->rig.camera.unit, &engine->estimates[i]);
}

void engine_refresh(struct engine *engine)
{
    assess(engine);
    decide_state(engine);
    read_estimates(engine);
    engine->update.camera = engine->rig.camera;
}

static void move_camera(struct engine *engine)
{
    struct rig *rig = &engine->rig;
    const struct setup *setup = &engine->setup;
    if (!engine->held && rig->mode == RIG_TRACK)
        rig_follow(rig);
    else if (!engine->held && rig->mode == RIG_FREE && !engine->lacking)
        rig_steer(rig, engine->objectives, setup->goals.count, &setup->tuning);
    rig_settle(rig);
    for (size_t i = 0; i < setup->goals.count; i++)
        objective_watch(&engine->objectives[i], rig->camera.unit, 1.0 / GRID_RATE_HZ);
    engine->update.camera = rig->camera;
}

static void on_body_update(void *context, const struct body_update *body)
{
    struct engine *engine = context;
    struct update *update = &engine->update;
    const struct quality *before = &engine->body_update.quality;
    bool first = !update->body;
    bool news = first || body->new_second || body->new_baseline ||
                body->quality.bvp != before->bvp || body->quality.sc != before->sc;
    engine->body_update = *body;
    update->time = body->sample.time;
    update->body = &engine->body_update;
    update->features = engine->windows.sets;

    if (first || body->new_second) {
        for (size_t i = 0; i < engine->windows.count; i++) {
            struct feature_set *set = &engine->windows.sets[i];
            body_features(engine->body, set->window_s, set);
        }
    }
    if (news) {
        assess(engine);
        decide_state(engine);
    }
    move_camera(engine);
    read_estimates(engine);
    if (engine->listener)
        engine->listener(engine->context, update);
    /* The body's own array does not outlive its listener. */
    engine->body_update.beats = NULL;
    engine->body_update.beat_count = 0;
}

void engine_push(struct engine *engine, const struct sample *sample, engine_listener *listener,
                 void *context)
{
    engine->listener = listener;
    engine->context = context;
    body_push(engine->body, sample, on_body_update, engine);
}

static const struct feature_set *find_window(const struct windows *windows, double window_s)
{
    for (size_t i = 0; i < windows->count; i++)
        if (windows->sets[i].window_s == window_s)
            return &windows->sets[i];
    return NULL;
}

/* A window that was already in use keeps its features, so setting up again alters nothing. */
static const struct feature_set *use_window(struct engine *engine, const struct windows *old,
                                            double window_s)
{
    const struct feature_set *known = find_window(&engine->windows, window_s);
    if (known)
        return known;
    struct feature_set *set = &engine->windows.sets[engine->windows.count++];
    known = find_window(old, window_s);
    *set = known ? *known : (struct feature_set){.window_s = window_s};
    body_keep(engine->body, window_s);
    if (!known && engine->update.body)
        body_features(engine->body, window_s, set);
    return set;
}

static void attach_models(struct engine *engine)
{
    const struct setup *setup = &engine->setup;
    struct windows old = engine->windows;
    double forced_s = setup->tuning.window_s;
    engine->windows.count = 0;
    use_window(engine, &old, forced_s ? forced_s : WINDOW_DEFAULT_S);

    free(engine->estimators);
    free(engine->estimates);
    engine->estimators = allocate(setup->model_count, sizeof *engine->estimators);
    engine->estimates = allocate(setup->model_count, sizeof *engine->estimates);
    engine->update.estimates = engine->estimates;
    engine->update.estimate_count = setup->model_count;
    for (size_t i = 0; i < setup->model_count; i++) {
        const struct perceptron *model = setup->models[i];
        engine->estimators[i].model = model;
        engine->estimators[i].features =
            use_window(engine, &old, forced_s ? forced_s : model->window_s);
        memcpy(engine->estimates[i].state, model->state, NAME_SIZE);
        engine->estimates[i].target = NAN;
    }
}

static void attach_goals(struct engine *engine, size_t old_count)
{
    const struct setup *setup = &engine->setup;
    double total_weight = 0;
    for (size_t i = 0; i < setup->goals.count; i++)
        total_weight += setup->goals.items[i].weight;
    for (size_t i = 0; i < setup->goals.count; i++) {
        const struct goal *goal = &setup->goals.items[i];
        size_t at = 0;
        while (strcmp(setup->models[at]->state, goal->state) != 0)
            at++;
        const struct perceptron *model = setup->models[at];
        const struct estimator *estimator = engine->goal_estimators[i] = &engine->estimators[at];
        struct objective *objective = &engine->objectives[i];
        objective_aim(objective, model, estimator->features->window_s, goal);
        objective->response = &estimator->response;
        objective->share = goal->weight / total_weight;
        if (i >= old_count || !engine->update.body)
            objective_start(objective, engine->rig.camera.unit);
        double target = goal->aim == AIM_MAX;
        if (goal->aim == AIM_HOLD)
            target = model->has_spread ? logistic(objective->set_point) : goal->level;
        engine->estimates[at].target = target;
    }
}

static void destroy_models_not_in(struct setup *old, const struct setup *kept)
{
    for (size_t i = 0; i < old->model_count; i++)
        if (i >= kept->model_count || old->models[i] != kept->models[i])
            perceptron_destroy(old->models[i]);
}

void engine_set_up(struct engine *engine, const struct setup *setup)
{
    size_t old_goal_count = engine->setup.goals.count;
    destroy_models_not_in(&engine->setup, setup);
    engine->setup = *setup;
    rig_set_ranges(&engine->rig, setup->ranges);
    attach_models(engine);
    attach_goals(engine, old_goal_count);
    engine_refresh(engine);
}

struct engine *engine_create(void)
{
    struct engine *engine = allocate(1, sizeof *engine);
    engine->body = body_create();
    rig_init(&engine->rig);
    struct setup setup = {.tuning = default_tuning};
    memcpy(setup.ranges, paper_ranges, sizeof setup.ranges);
    engine_set_up(engine, &setup);
    return engine;
}

void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;
    destroy_models_not_in(&engine->setup, &(struct setup){0});
    free(engine->estimators);
    free(engine->estimates);
    rig_free(&engine->rig);
    body_destroy(engine->body);
    free(engine);
}

void engine_hold(struct engine *engine, bool hold)
{
    engine->held = hold;
    decide_state(engine);
}

const struct update *engine_latest(const struct engine *engine)
{
    return &engine->update;
}

struct body *engine_body(struct engine *engine)
{
    return engine->body;
}

const struct setup *engine_setup(const struct engine *engine)
{
    return &engine->setup;
}

struct rig *engine_rig(struct engine *engine)
{
    return &engine->rig;
}

const struct estimate *update_estimate(const struct update *update, const char *state)
{
    for (size_t i = 0; i < update->estimate_count; i++)
        if (strcmp(update->estimates[i].state, state) == 0)
            return &update->estimates[i];
    return NULL;
}
