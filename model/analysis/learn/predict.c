#include "model/analysis/learn/predict.h"

#include <math.h>

/* With `partner` NULL, missing values stay missing. */
static double sum_of(const struct perceptron *model, const struct candidate *sources, size_t object,
                     const size_t *partner, int *outside)
{
    double related[INPUTS_MOST], unit[CONTROLS_MOST] = {0};
    for (size_t i = 0; i < model->input_count; i++) {
        const struct input *input = &model->inputs[i];
        if (sources[i].units)
            unit[input->axis] = candidate_unit(&sources[i], object, partner ? *partner : object);
        related[i] = sources[i].values ? sources[i].values[object] : 0;
        if (partner && sources[i].values && isnan(related[i]))
            related[i] = sources[i].values[*partner];
        if (partner && isnan(related[i]))
            related[i] = (input->low + input->high) / 2;
    }
    struct response response = perceptron_respond_to(model, model->input_count ? related : NULL);
    if (outside)
        *outside = response.outside;
    return response_sum(&response, unit);
}

double predict_sum(const struct perceptron *model, const struct candidate *sources, size_t object,
                   int *outside)
{
    return sum_of(model, sources, object, NULL, outside);
}

double predict_credit(const struct perceptron *model, const struct candidate *sources,
                      const struct pair *pair)
{
    return pair_credit(sum_of(model, sources, pair->preferred, &pair->other, NULL) -
                       sum_of(model, sources, pair->other, &pair->preferred, NULL));
}
