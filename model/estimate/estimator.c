#include "model/estimate/estimator.h"

#include <math.h>
#include <stdio.h>

static const char *const signal_faults[SIGNAL_STATE_COUNT] = {
    [SIGNAL_SETTLING] = "is settling",
    [SIGNAL_ABSENT] = "is absent",
    [SIGNAL_GAP] = "has a gap",
    [SIGNAL_FLAT] = "is flat",
    [SIGNAL_NO_CONTACT] = "has no contact",
    [SIGNAL_NOISY] = "is noisy",
};

static void lack(struct estimator *estimator, const struct input *input, const char *what,
                 const char *why, bool waiting)
{
    snprintf(estimator->warning, sizeof estimator->warning, "%s needs %s: %s%s%s",
             estimator->model->state, input->name, what, *what ? " " : "", why);
    estimator->usable = false;
    estimator->waiting = waiting;
}

/* A window still has features for a while after its signal fails, but they are no longer news of
 * the player. A fault is named in preference to a signal that is only settling. */
static void check_signals(struct estimator *estimator, const struct quality *quality)
{
    static const struct quality unknown = {
        .bvp = SIGNAL_SETTLING, .sc = SIGNAL_SETTLING, .rr = SIGNAL_ABSENT, .hr = SIGNAL_ABSENT};
    const struct perceptron *model = estimator->model;
    for (size_t i = 0; i < model->input_count; i++) {
        const struct input *input = &model->inputs[i];
        if (input->feature == NO_FEATURE)
            continue;
        const char *signal;
        enum signal_state state =
            feature_signal(input->feature, quality ? quality : &unknown, &signal);
        bool settling = state == SIGNAL_SETTLING;
        if (state == SIGNAL_GOOD || (settling && !estimator->usable))
            continue;
        lack(estimator, input, signal, signal_faults[state], settling);
        if (!settling)
            return;
    }
}

static void explain_missing(struct estimator *estimator, const struct baseline *baseline)
{
    const struct input *input = &estimator->model->inputs[estimator->response.missing];
    const struct feature_set *features = estimator->features;
    if (input->feature == NO_FEATURE) {
        lack(estimator, input, "", "the game has not sent it lately", true);
    } else if (isnan(features->value[input->feature])) {
        enum feature_gap gap = features->gap[input->feature];
        lack(estimator, input, "", feature_gap_text(gap),
             gap == FEATURE_TOO_SHORT || features->filled_s < features->window_s);
    } else if (input->relation == RELATION_ABSOLUTE) {
        lack(estimator, input, "", "its value is absurd", false);
    } else if (!baseline) {
        lack(estimator, input, "", "there is no baseline yet", true);
    } else {
        lack(estimator, input, "the baseline has no usable", feature_names[input->baseline_feature],
             baseline->features.gap[input->baseline_feature] == FEATURE_TOO_SHORT);
    }
}

void estimator_assess(struct estimator *estimator, const struct quality *quality,
                      const struct baseline *baseline, const struct game_inputs *game)
{
    const struct perceptron *model = estimator->model;
    estimator->usable = true;
    estimator->warning[0] = '\0';
    check_signals(estimator, quality);
    if (!estimator->usable)
        return;
    estimator->response = perceptron_respond_with(model, estimator->features,
                                                  baseline ? &baseline->features : NULL, game);
    if (estimator->response.missing >= 0) {
        explain_missing(estimator, baseline);
    } else if (estimator->response.outside >= 0) {
        const struct input *input = &model->inputs[estimator->response.outside];
        snprintf(estimator->warning, sizeof estimator->warning,
                 "%s is outside the training range of %s (%.4g to %.4g%s)", input->name,
                 model->state, input->seen_low, input->seen_high,
                 input->relation == RELATION_ABSOLUTE ? "" : ", against the baseline");
    }
}

void estimator_read(const struct estimator *estimator, const double *unit,
                    struct estimate *estimate)
{
    const struct response *response = &estimator->response;
    estimate->warning = estimator->warning[0] ? estimator->warning : NULL;
    if (estimator->usable) {
        estimate->body_part = response->body_part;
        estimate->camera_part = response_camera_part(response, unit);
        estimate->value = logistic(estimate->body_part + estimate->camera_part);
    } else {
        estimate->body_part = estimate->camera_part = estimate->value = NAN;
    }
    double steepness = estimate->value * (1 - estimate->value);
    for (size_t axis = 0; axis < estimator->model->control_count; axis++)
        estimate->gradient[axis] = steepness * response->slope[axis];
}
