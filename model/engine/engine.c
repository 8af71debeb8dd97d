#include "model/engine/engine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/engine/adjust.h"
#include "model/estimate/tracker.h"

/* Tension is there within seconds, a step away from its set-point. So that the controls do not
 * start with a jump, its pull grows over this long. */
#define EASE_IN_S 20.0

/* The first is the one that updates carry. */
struct windows {
    struct feature_set sets[1 + MODEL_WINDOWS_MOST];
    bool needed[1 + MODEL_WINDOWS_MOST]; /* by a model */
    size_t count;
};

struct engine {
    struct update update;
    struct body *body;
    struct body_update body_update;
    struct rig rig;
    struct setup setup;
    struct tuning tuning; /* as it is in force */
    struct objective objectives[GOALS_MOST];
    const struct estimator *goal_estimators[GOALS_MOST];
    const struct estimator *lacking; /* the goal's model that stops the steering; or NULL */
    bool held;
    bool warmed;           /* it has had all that the goal needs at some time */
    double goal_elapsed_s; /* since the goal was set, holds aside */
    double steered_s;
    struct game_inputs game;
    struct prober prober;
    const struct estimator *tension;  /* or NULL */
    const struct estimator *directed; /* the same, if its model names no control */
    struct estimator *estimators;     /* of the models that are not left out */
    struct estimate *estimates;       /* in the same allocation */
    struct windows windows;
    bool skips_features;
    struct tracker tracker;
    struct calibration announced_scale;
    engine_listener *listener;
    void *context;
};

/* Between seconds, only the features of the moment are new. */
static void assess(struct engine *engine, bool only_moment)
{
    const struct body_update *body = engine->update.body;
    const struct baseline *baseline = body_baseline(engine->body);
    for (size_t i = 0; i < engine->update.estimate_count; i++) {
        struct estimator *estimator = &engine->estimators[i];
        if (only_moment && !estimator->follows_moment)
            continue;
        estimator_assess(estimator, body ? &body->quality : NULL, baseline, &engine->game);
        if (estimator->usable && estimator == engine->directed)
            prober_weigh(&engine->prober, &engine->rig.bounds, &estimator->response);
    }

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
    for (size_t i = 0; i < engine->update.estimate_count; i++)
        estimator_read(&engine->estimators[i], engine->rig.camera.unit, &engine->estimates[i]);
}

static void aim(struct engine *engine, size_t index)
{
    const struct goal *goal = &engine->setup.goals.items[index];
    const struct estimator *estimator = engine->goal_estimators[index];
    struct objective *objective = &engine->objectives[index];
    double target = goal->aim == AIM_MAX;
    objective->aim = goal->aim;
    if (goal->aim == AIM_HOLD) {
        double level = goal_level(goal, engine->goal_elapsed_s);
        objective->set_point = perceptron_set_point(estimator->model, level);
        target = estimator->model->has_spread ? logistic(objective->set_point) : level;
    }
    engine->estimates[estimator - engine->estimators].target = target;
}

static void follow_curves(struct engine *engine)
{
    for (size_t i = 0; i < engine->setup.goals.count; i++)
        if (engine->setup.goals.items[i].curve.count)
            aim(engine, i);
}

void engine_refresh(struct engine *engine)
{
    follow_curves(engine);
    assess(engine, false);
    decide_state(engine);
    read_estimates(engine);
    engine->update.camera = engine->rig.camera;
}

static void steer(struct engine *engine)
{
    const struct setup *setup = &engine->setup;
    struct rig *rig = &engine->rig;
    bool probes =
        setup->tuning.learn && setup->goals.count && engine->tension && engine->tension->usable;
    prober_step(&engine->prober, probes ? engine->tension->response.body_part : NAN,
                setup->tuning.probe_size, &rig->bounds, rig->steered);
    double offsets[CONTROLS_MOST];
    for (size_t i = 0; i < rig->camera.count; i++)
        offsets[i] = engine->prober.items[i].offset;

    engine->steered_s += setup->goals.count ? 1.0 / GRID_RATE_HZ : 0;
    for (size_t i = 0; i < setup->goals.count; i++)
        if (engine->goal_estimators[i] == engine->directed)
            engine->objectives[i].strength = fmin(engine->steered_s / EASE_IN_S, 1);
    rig_steer(rig, engine->objectives, setup->goals.count, &engine->tuning, offsets);
}

static void move_camera(struct engine *engine)
{
    struct rig *rig = &engine->rig;
    const struct setup *setup = &engine->setup;
    if (!engine->held && rig->mode == RIG_TRACK)
        rig_follow(rig);
    if (!engine->held && rig->mode == RIG_FREE && !engine->lacking)
        steer(engine);
    else
        prober_pause(&engine->prober, rig->mode != RIG_FREE);
    rig_settle(rig);
    for (size_t i = 0; i < setup->goals.count; i++)
        objective_watch(&engine->objectives[i], rig->camera.unit, rig->camera.count,
                        1.0 / GRID_RATE_HZ);
    engine->update.camera = rig->camera;
}

static void track(struct engine *engine, const struct body_update *body)
{
    struct tracker *tracker = &engine->tracker;
    struct point levels;
    bool new_levels = meter_update(&tracker->meter, body, &levels);
    if (new_levels)
        tracker_levels(tracker, &levels);
    engine->update.levels = new_levels ? tracker_newest(tracker) : NULL;
    engine->update.new_scale =
        body->new_second && calibration_moved(&engine->announced_scale, &tracker->calibration);
    if (engine->update.new_scale)
        engine->announced_scale = tracker->calibration;
    /* Not in the step that describes the windows, which is the longest already. */
    engine->update.reaction =
        body->new_second ? NULL : tracker_next_reaction(tracker, body->sample.time);
}

static void on_body_update(void *context, const struct body_update *body)
{
    struct engine *engine = context;
    struct update *update = &engine->update;
    const struct quality *before = &engine->body_update.quality;
    bool first = !update->body;
    bool news = first || body->new_second || body->new_baseline ||
                body->quality.bvp != before->bvp || body->quality.sc != before->sc ||
                body->quality.rr != before->rr || body->quality.hr != before->hr;
    news |=
        game_inputs_expire(&engine->game, body->sample.time, engine->setup.tuning.input_timeout_s);
    if (!first && !engine->held)
        engine->goal_elapsed_s += body->sample.time - update->time;
    follow_curves(engine);
    engine->body_update = *body;
    update->time = body->sample.time;
    update->body = &engine->body_update;
    update->features = engine->skips_features ? NULL : engine->windows.sets;
    track(engine, body);

    for (size_t i = 0; i < engine->windows.count; i++) {
        struct feature_set *set = &engine->windows.sets[i];
        if ((first || body->new_second) && (engine->windows.needed[i] || !engine->skips_features))
            body_features(engine->body, set->window_s, set);
        else if (first || body->new_moment)
            body_moment_features(engine->body, set);
    }
    if (news || body->new_moment) {
        assess(engine, !news);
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
    meter_sample(&engine->tracker.meter, sample);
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
    if (known && engine->skips_features && !old->needed[known - old->sets])
        known = NULL;
    *set = known ? *known : (struct feature_set){.window_s = window_s};
    if (!known && engine->update.body)
        body_features(engine->body, window_s, set);
    return set;
}

static bool needs_feature(const struct perceptron *model, int first, int end)
{
    for (size_t i = 0; i < model->input_count; i++)
        if (model->inputs[i].feature >= first && model->inputs[i].feature < end)
            return true;
    return false;
}

static void attach_models(struct engine *engine)
{
    const struct setup *setup = &engine->setup;
    struct windows old = engine->windows;
    double forced_s = setup->tuning.window_s;
    engine->windows.count = 0;
    memset(engine->windows.needed, 0, sizeof engine->windows.needed);
    use_window(engine, &old, forced_s ? forced_s : WINDOW_DEFAULT_S);

    size_t count = 0;
    engine->tension = engine->directed = NULL;
    for (size_t i = 0; i < setup->model_count; i++) {
        struct perceptron *model = setup->models[i];
        if (!perceptron_use_controls(model, &setup->controls))
            continue;
        if (strcmp(model->state, TENSION_STATE) == 0)
            engine->tension = &engine->estimators[count];
        if (model_takes_directions(model))
            engine->directed = engine->tension;
        engine->estimators[count] = (struct estimator){
            model, use_window(engine, &old, forced_s ? forced_s : model->window_s)};
        engine->windows.needed[engine->estimators[count].features - engine->windows.sets] |=
            needs_feature(model, 0, WINDOW_FEATURE_COUNT);
        engine->estimators[count].follows_moment =
            model_takes_directions(model) ||
            needs_feature(model, WINDOW_FEATURE_COUNT, FEATURE_COUNT);
        engine->estimates[count] = (struct estimate){.target = NAN};
        memcpy(engine->estimates[count++].state, model->state, NAME_SIZE);
    }
    engine->update.estimate_count = count;
}

/* The first `kept` objectives remember the controls' recent moves. */
static void attach_goals(struct engine *engine, size_t kept)
{
    const struct goals *goals = &engine->setup.goals;
    const struct camera *camera = &engine->rig.camera;
    double total_weight = 0;
    for (size_t i = 0; i < goals->count; i++)
        total_weight += goals->items[i].weight;
    for (size_t i = 0; i < goals->count; i++) {
        const struct estimator *estimator = engine->goal_estimators[i] =
            &engine->estimators[update_estimate(&engine->update, goals->items[i].state) -
                                engine->estimates];
        const struct perceptron *model = estimator->model;
        struct objective *objective = &engine->objectives[i];
        objective_fit(objective, estimator->features->window_s,
                      model->has_spread ? model->spread[SPREAD_POINTS - 2] - model->spread[1] : 0);
        objective->response = &estimator->response;
        objective->share = goals->items[i].weight / total_weight;
        objective->strength = 1;
        if (i >= kept || !engine->update.body)
            objective_start(objective, camera->unit, camera->count);
        aim(engine, i);
    }
}

static void destroy_models_not_in(struct setup *old, const struct setup *kept)
{
    for (size_t i = 0; i < old->model_count; i++)
        if (i >= kept->model_count || old->models[i] != kept->models[i])
            perceptron_destroy(old->models[i]);
}

static bool same_names(const struct controls *one, const struct controls *other)
{
    bool same = one->count == other->count;
    for (size_t i = 0; same && i < one->count; i++)
        same = strcmp(one->items[i].name, other->items[i].name) == 0;
    return same;
}

static bool same_goals(const struct goals *one, const struct goals *other)
{
    char texts[2][GOAL_TEXT_SIZE];
    goals_format(one, texts[0]);
    goals_format(other, texts[1]);
    return strcmp(texts[0], texts[1]) == 0;
}

static double longest_window_s(const struct setup *setup)
{
    double longest_s = WINDOW_DEFAULT_S;
    for (size_t i = 0; i < setup->model_count; i++)
        longest_s = fmax(longest_s, setup->models[i]->window_s);
    return setup->tuning.window_s ? setup->tuning.window_s : longest_s;
}

int engine_set_up(struct engine *engine, const struct setup *setup, struct problem *problem)
{
    bool same_controls = same_names(&setup->controls, &engine->setup.controls);
    if (setup_check(setup, problem))
        return -1;
    if (!same_controls && engine->rig.mode == RIG_TRACK)
        return problem_set(problem, "the controls cannot be changed while a track plays");
    struct estimator *estimators =
        calloc(1, 1 + setup->model_count * (sizeof *estimators + sizeof *engine->estimates));
    if (!estimators || !body_keep(engine->body, longest_window_s(setup))) {
        free(estimators);
        return problem_set(problem, OUT_OF_MEMORY);
    }
    free(engine->estimators);
    engine->estimators = estimators;
    engine->update.estimates = engine->estimates = (void *)(estimators + setup->model_count);
    size_t kept = same_controls ? engine->setup.goals.count : 0;
    if (!same_goals(&setup->goals, &engine->setup.goals))
        engine_restart_goals(engine);
    destroy_models_not_in(&engine->setup, setup);
    engine->setup = *setup;
    engine->tuning = setup_tuning(setup);
    rig_set_controls(&engine->rig, &setup->controls, engine->tuning.speed);
    prober_set_controls(&engine->prober, &setup->controls, &setup->effects);
    attach_models(engine);
    attach_goals(engine, kept);
    engine_refresh(engine);
    return 0;
}

struct engine *engine_create(void)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return NULL;
    engine->update.game = &engine->game;
    engine->update.tracker = &engine->tracker;
    tracker_start(&engine->tracker);
    engine->announced_scale = calibration_empty();
    engine->update.prober = &engine->prober;
    prober_seed(&engine->prober, 0);
    engine->body = body_create();
    struct problem problem;
    if (engine->body &&
        engine_set_up(engine, &(struct setup){default_tuning, paper_controls()}, &problem) == 0)
        return engine;
    engine_destroy(engine);
    return NULL;
}

void engine_destroy(struct engine *engine)
{
    if (!engine)
        return;
    for (size_t i = 0; i < engine->setup.model_count; i++)
        perceptron_destroy(engine->setup.models[i]);
    free(engine->estimators);
    rig_free(&engine->rig);
    tracker_release(&engine->tracker);
    body_destroy(engine->body);
    free(engine);
}

void engine_hold(struct engine *engine, bool hold)
{
    engine->held = hold;
    decide_state(engine);
}

void engine_restart_goals(struct engine *engine)
{
    engine->goal_elapsed_s = 0;
}

struct prober *engine_prober(struct engine *engine)
{
    return &engine->prober;
}

void engine_skip_features(struct engine *engine)
{
    engine->skips_features = true;
}

struct tracker *engine_tracker(struct engine *engine)
{
    return &engine->tracker;
}

struct game_inputs *engine_game_inputs(struct engine *engine)
{
    return &engine->game;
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
