#include "tools/affectlab/study/set_point.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/trials.h"
#include "model/base/memory.h"
#include "proto/files/model_file.h"

#define LEVELS 20
#define PAIRS_LEAST 10

/* The model's sums for two games. */
struct preference {
    double chosen, other;
};

static double trial_sum(const struct perceptron *model, const struct stored_trial *trial)
{
    if (trial->exclusion != TRIAL_COUNTS)
        return NAN;
    struct game_inputs game = {0};
    const char *name;
    json_t *value;
    json_object_foreach (trial->game_inputs, name, value)
        game_inputs_set(&game, game_input_name(name), json_real_value(value), 0,
                        &(struct problem){0});
    struct response response = perceptron_respond_with(
        model, &trial->features, trial->has_baseline ? &trial->baseline.features : NULL, &game);
    double unit[CONTROLS_MOST];
    for (size_t i = 0; i < model->control_count; i++) {
        const struct trial_control *control = trial_find_control(trial, model->control_names[i]);
        unit[i] = control && control->origin != CONTROL_UNSEEN
                      ? axis_unit(&(struct axis_range){control->low, control->high}, control->value)
                      : 0.5;
    }
    return response_sum(&response, unit);
}

static size_t gather(const struct trial_set *set, const struct perceptron *model,
                     const char *question, struct preference *preferences, bool *simulated)
{
    size_t count = 0;
    for (size_t i = 0; i < set->answer_count; i++) {
        const struct stored_answer *answer = &set->answers[i];
        if (answer->choice > STORED_SECOND || strcmp(answer->question, question) != 0)
            continue;
        double first = trial_sum(model, &set->trials[answer->first]);
        double second = trial_sum(model, &set->trials[answer->second]);
        if (isnan(first + second))
            continue;
        preferences[count++] = answer->choice == STORED_FIRST ? (struct preference){first, second}
                                                              : (struct preference){second, first};
        *simulated |= set->trials[answer->first].simulated;
    }
    return count;
}

/* Softened by `scale`, so that one answer near the boundary cannot move the best level. */
static double fit(const struct preference *preferences, size_t count, double target, double scale,
                  double *agreement)
{
    double total = 0, agreed = 0;
    for (size_t i = 0; i < count; i++) {
        double nearer = fabs(preferences[i].other - target) - fabs(preferences[i].chosen - target);
        total += logistic(nearer / scale);
        agreed += nearer > 0;
    }
    *agreement = agreed / (double)count;
    return total;
}

static json_t *search(const struct perceptron *model, const struct preference *preferences,
                      size_t count)
{
    double scale = (perceptron_set_point(model, 0.75) - perceptron_set_point(model, 0.25)) / 4;
    double best_fit = -1, best_level = 0.5, best_agreement = 0.5;
    json_t *levels = json_array();
    for (int step = 1; step < LEVELS; step++) {
        double level = (double)step / LEVELS, agreement;
        double found =
            fit(preferences, count, perceptron_set_point(model, level), scale, &agreement);
        json_array_append_new(levels, json_pack("{sf sf}", "level", level, "agreement", agreement));
        if (found > best_fit) {
            best_fit = found;
            best_level = level;
            best_agreement = agreement;
        }
    }
    return json_pack("{so sf sf sI so}", "goal",
                     json_sprintf("%s hold %g", model->state, best_level), "level", best_level,
                     "agreement", best_agreement, "pairs", (json_int_t)count, "levels", levels);
}

json_t *set_point_find(const char *database_path, const char *model_path, const char *question,
                       struct problem *problem)
{
    json_t *file = model_file_read(model_path, MODEL_LIVE, problem);
    struct perceptron *model = file ? model_from_json(file, MODEL_LIVE, problem) : NULL;
    json_decref(file);
    if (!model)
        return NULL;
    struct trial_rules rules = TRIAL_RULES_DEFAULT;
    rules.window_s = model->window_s;
    struct trial_set set = {0};
    json_t *result = NULL;
    if (trial_set_add(&set, database_path, 0, &rules, problem) == 0) {
        trial_set_finish(&set);
        struct preference *preferences = allocate(set.answer_count + 1, sizeof *preferences);
        bool simulated = false;
        size_t count = gather(&set, model, question, preferences, &simulated);
        if (count < PAIRS_LEAST)
            problem_set(problem, "%s: %zu clear answers to '%s' have usable signals; %d are needed",
                        database_path, count, question, PAIRS_LEAST);
        else
            result = search(model, preferences, count);
        json_object_set_new(result, "simulated", json_boolean(simulated));
        free(preferences);
    }
    trial_set_release(&set);
    perceptron_destroy(model);
    return result;
}
