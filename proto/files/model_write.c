#include <math.h>

#include "proto/files/model_file.h"
#include "proto/json/fields.h"

static json_t *input_to_json(const struct perceptron *model, const struct input *input)
{
    if (!input->name[0])
        return json_pack("{ss so}", "name", model->control_names[input->axis], "weight",
                         json_measure(input->weight));
    bool relative = input->relation != RELATION_ABSOLUTE;
    bool other = relative && input->baseline_feature != input->feature;
    bool seen = isfinite(input->seen_low) && isfinite(input->seen_high);
    return json_pack("{so ss* so ss* ss* so so so* so*}", "name", json_text(input->name), "times",
                     input->axis == NO_AXIS ? NULL : model->control_names[input->axis], "weight",
                     json_measure(input->weight), "relation",
                     relative ? relation_names[input->relation] : NULL, "baseline",
                     other ? feature_names[input->baseline_feature] : NULL, "low",
                     json_measure(input->low), "high", json_measure(input->high), "seen",
                     seen ? json_pack("[ff]", input->seen_low, input->seen_high) : NULL,
                     "unbounded", input->unbounded ? json_true() : NULL);
}

json_t *model_to_json(const struct perceptron *model, json_t *provenance)
{
    json_t *inputs = json_array(), *camera = json_object();
    for (size_t i = 0; i < model->input_count; i++)
        json_array_append_new(inputs, input_to_json(model, &model->inputs[i]));
    for (size_t i = 0; i < model->control_count; i++)
        json_object_set_new(
            camera, model->control_names[i],
            json_pack("{sf sf}", "low", model->camera_low[i], "high", model->camera_high[i]));
    json_t *spread = model->has_spread ? json_numbers(model->spread, SPREAD_POINTS) : NULL;
    json_t *warnings = model->warning_count ? json_array() : NULL;
    for (size_t i = 0; i < model->warning_count; i++)
        json_array_append_new(warnings, json_text(model->warnings[i]));
    return json_pack("{si ss sf so sb so so so* so* so*}", "version", MODEL_FORMAT_VERSION, "state",
                     model->state, "window", model->window_s, "bias", json_measure(model->bias),
                     "clamp", model->clamp, "inputs", inputs, "camera", camera, "spread", spread,
                     "warnings", warnings, "provenance", provenance);
}
