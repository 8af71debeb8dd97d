#include "model/estimate/perceptron.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/quantile.h"

const char *const relation_names[RELATION_COUNT] = {"absolute", "difference", "ratio"};

struct perceptron *perceptron_create(const char *state)
{
    struct perceptron *model = calloc(1, sizeof *model);
    if (!model)
        return NULL;
    snprintf(model->state, sizeof model->state, "%s", state);
    model->window_s = WINDOW_DEFAULT_S;
    struct controls camera = paper_controls();
    perceptron_use_controls(model, &camera);
    return model;
}

void perceptron_destroy(struct perceptron *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->warning_count; i++)
        free(model->warnings[i]);
    free(model->warnings);
    free(model->inputs);
    free(model);
}

struct input *perceptron_add_input(struct perceptron *model, const char *name, int axis,
                                   double weight)
{
    struct input *inputs = realloc(model->inputs, (model->input_count + 1) * sizeof *inputs);
    if (!inputs)
        return NULL;
    model->inputs = inputs;
    struct input *input = &model->inputs[model->input_count++];
    int feature = name ? name_find(name, feature_names, FEATURE_COUNT) : NO_FEATURE;
    *input = (struct input){.feature = feature,
                            .axis = axis,
                            .weight = weight,
                            .baseline_feature = feature,
                            .high = 1,
                            .seen_low = NAN,
                            .seen_high = NAN};
    snprintf(input->name, sizeof input->name, "%s", name ? name : "");
    return input;
}

bool perceptron_add_warning(struct perceptron *model, const char *text)
{
    char **warnings = realloc(model->warnings, (model->warning_count + 1) * sizeof *warnings);
    if (!warnings)
        return false;
    model->warnings = warnings;
    if (!(warnings[model->warning_count] = strdup(text)))
        return false;
    model->warning_count++;
    return true;
}

const char *perceptron_absent_control(const struct perceptron *model,
                                      const struct controls *controls)
{
    for (size_t i = 0; i < model->input_count; i++) {
        int axis = model->inputs[i].axis;
        if (axis != NO_AXIS && controls_find(controls, model->control_names[axis]) < 0)
            return model->control_names[axis];
    }
    return NULL;
}

int perceptron_find_control(const struct perceptron *model, const char *name)
{
    for (size_t i = 0; i < model->input_count; i++) {
        int axis = model->inputs[i].axis;
        if (axis != NO_AXIS && strcmp(model->control_names[axis], name) == 0)
            return axis;
    }
    return NO_AXIS;
}

bool perceptron_use_controls(struct perceptron *model, const struct controls *controls)
{
    if (perceptron_absent_control(model, controls))
        return false;
    const struct perceptron old = *model;
    model->control_count = controls->count;
    for (size_t i = 0; i < controls->count; i++) {
        memcpy(model->control_names[i], controls->items[i].name, NAME_SIZE);
        model->camera_low[i] = controls->items[i].range.low;
        model->camera_high[i] = controls->items[i].range.high;
    }
    int place[CONTROLS_MOST] = {0};
    for (size_t i = 0; i < old.control_count; i++) {
        place[i] = controls_find(controls, old.control_names[i]);
        if (place[i] >= 0) {
            model->camera_low[place[i]] = old.camera_low[i];
            model->camera_high[place[i]] = old.camera_high[i];
        }
    }
    for (size_t i = 0; i < model->input_count; i++)
        if (model->inputs[i].axis != NO_AXIS)
            model->inputs[i].axis = place[model->inputs[i].axis];
    return true;
}

void perceptron_set_spread(struct perceptron *model, double *sums, size_t count)
{
    model->has_spread = count > 0;
    if (count == 0)
        return;
    sample_sort(sums, count);
    for (int i = 0; i < SPREAD_POINTS; i++)
        model->spread[i] = sorted_quantile(sums, count, i / (SPREAD_POINTS - 1.0));
}

double perceptron_set_point(const struct perceptron *model, double level)
{
    return model->has_spread ? sorted_quantile(model->spread, SPREAD_POINTS, level)
                             : log(level / (1 - level));
}

double relate(enum relation relation, double value, double baseline)
{
    if (relation == RELATION_ABSOLUTE)
        return value;
    if (relation == RELATION_DIFFERENCE)
        return value - baseline;
    return baseline > 0 ? value / baseline : NAN;
}

static void add_input(struct response *response, const struct perceptron *model, size_t index,
                      double related)
{
    const struct input *input = &model->inputs[index];
    if (!input->name[0]) {
        response->slope[input->axis] += input->weight;
        return;
    }
    double scaled = (related - input->low) / (input->high - input->low);
    /* The bound also keeps every later sum finite. */
    if (!(fabs(scaled) < 1e30)) {
        if (response->missing < 0)
            response->missing = (int)index;
        response->body_part = NAN;
        return;
    }
    if (response->outside < 0 && (related < input->seen_low || related > input->seen_high))
        response->outside = (int)index;
    if (model->clamp && !input->unbounded)
        scaled = clamp(scaled, 0, 1);
    if (input->axis == NO_AXIS) {
        response->body_part += input->weight * scaled;
        return;
    }
    double slope = input->weight * (scaled - 0.5);
    response->slope[input->axis] += slope;
    response->camera_offset -= slope * 0.5;
}

static struct response bare_response(const struct perceptron *model)
{
    return (struct response){model->bias, .count = model->control_count, .missing = -1,
                             .outside = -1};
}

struct response perceptron_respond_to(const struct perceptron *model, const double *related)
{
    struct response response = bare_response(model);
    for (size_t i = 0; i < model->input_count; i++)
        add_input(&response, model, i, model->inputs[i].name[0] ? related[i] : 0);
    return response;
}

static double value_of(const struct feature_set *features, int feature)
{
    return features && feature != NO_FEATURE ? features->value[feature] : NAN;
}

struct response perceptron_respond_with(const struct perceptron *model,
                                        const struct feature_set *features,
                                        const struct feature_set *baseline,
                                        const struct game_inputs *game)
{
    struct response response = bare_response(model);
    for (size_t i = 0; i < model->input_count; i++) {
        const struct input *input = &model->inputs[i];
        const char *of_game = input->feature == NO_FEATURE ? game_input_name(input->name) : NULL;
        add_input(&response, model, i,
                  of_game ? game_inputs_value(game, of_game)
                          : relate(input->relation, value_of(features, input->feature),
                                   value_of(baseline, input->baseline_feature)));
    }
    return response;
}

double logistic(double sum)
{
    return 1 / (1 + exp(-sum));
}
