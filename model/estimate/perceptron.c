#include "model/estimate/perceptron.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "model/base/quantile.h"

const char *const relation_names[RELATION_COUNT] = {"absolute", "difference", "ratio"};

struct perceptron *perceptron_create(const char *state)
{
    struct perceptron *model = allocate(1, sizeof *model);
    snprintf(model->state, sizeof model->state, "%s", state);
    model->window_s = WINDOW_DEFAULT_S;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        model->camera_low[axis] = paper_ranges[axis].low;
        model->camera_high[axis] = paper_ranges[axis].high;
    }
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
    model->inputs = reallocate(model->inputs, model->input_count + 1, sizeof *model->inputs);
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

void perceptron_add_warning(struct perceptron *model, const char *text)
{
    model->warnings =
        reallocate(model->warnings, model->warning_count + 1, sizeof *model->warnings);
    model->warnings[model->warning_count++] = text_copy(text);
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

struct response perceptron_respond_to(const struct perceptron *model, const double *related)
{
    struct response response = {.body_part = model->bias, .missing = -1, .outside = -1};
    for (size_t i = 0; i < model->input_count; i++)
        add_input(&response, model, i, model->inputs[i].name[0] ? related[i] : 0);
    return response;
}

static double value_of(const struct feature_set *features, int feature)
{
    return features && feature != NO_FEATURE ? features->value[feature] : NAN;
}

struct response perceptron_respond(const struct perceptron *model,
                                   const struct feature_set *features,
                                   const struct feature_set *baseline)
{
    struct response response = {.body_part = model->bias, .missing = -1, .outside = -1};
    for (size_t i = 0; i < model->input_count; i++) {
        const struct input *input = &model->inputs[i];
        add_input(&response, model, i,
                  relate(input->relation, value_of(features, input->feature),
                         value_of(baseline, input->baseline_feature)));
    }
    return response;
}

double response_camera_part(const struct response *response, const double unit[AXIS_COUNT])
{
    double part = response->camera_offset;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        part += response->slope[axis] * unit[axis];
    return part;
}

double response_sum(const struct response *response, const double unit[AXIS_COUNT])
{
    return response->body_part + response_camera_part(response, unit);
}

double logistic(double sum)
{
    return 1 / (1 + exp(-sum));
}
