#include "tools/affectlab/learn/outcome.h"

#include <math.h>
#include <stdio.h>

#include "model/analysis/learn/candidates.h"
#include "proto/files/model_file.h"
#include "proto/json/fields.h"
#include "tools/affectlab/learn/source.h"
#include "tools/affectlab/learn/wording.h"

static bool has_camera_comparison(const struct training *training)
{
    return !isnan(training->gain_over_camera.estimate);
}

static void warn_of_accuracy(const struct training *training, json_t *warnings)
{
    if (!training->beats_chance)
        sentence_add(warnings,
                     "The model is no better than chance, as far as this data shows: its accuracy "
                     "is %s%s%s.",
                     words_share(training->accuracy).text,
                     training->permutations.count ? ", with a p-value of " : "",
                     training->permutations.count ? words_p(training->permutations.p).text : "");
    if (has_camera_comparison(training) && !training->beats_camera)
        sentence_add(warnings, "The model is no better than the camera alone: physiology adds %s.",
                     words_points(training->gain_over_camera).text);
    if (training->grouping != BY_PARTICIPANT)
        sentence_add(warnings, "There is one participant, so accuracy is for new trials of that "
                               "person and says nothing about anyone else.");
}

static void warn_of_steering(const struct training *training, size_t input, json_t *warnings)
{
    const char *axis = training->fitted.sources[input].control;
    struct words weight = words_weight(training->weights[input]);
    if (training->steering[input] == STEERING_UNCERTAIN)
        sentence_add(warnings, "The steering sign of %s is uncertain: its weight is %s.", axis,
                     weight.text);
    else if (training->steering[input] == STEERING_DISAGREES)
        sentence_add(warnings,
                     "%s may be steered backwards: its weight, %s, disagrees with its camera-only "
                     "effect, %s. The logistic learner with --camera-weights alone, its default, "
                     "keeps that effect.",
                     axis, weight.text, words_weight(training->camera_only[input]).text);
}

/* A file's other columns are taken to measure the body too. */
static bool reacts_to_body(const struct training *training)
{
    const struct perceptron *model = training->fitted.model;
    for (const struct input *input = model->inputs; input < model->inputs + model->input_count;
         input++)
        if (input->name[0] && !game_input_name(input->name) && input->weight != 0)
            return true;
    return false;
}

static void note_inputs(const struct outcome *outcome)
{
    const struct fitted *fitted = &outcome->training.fitted;
    const struct preferences *data = &outcome->dataset.preferences;
    json_t *foreign = json_array(), *gaps = json_array();
    for (size_t i = data->camera_count; i < fitted->choice.count; i++) {
        const struct candidate *input = &fitted->sources[i];
        size_t missing = 0;
        for (const struct pair *pair = data->pairs; pair < data->pairs + data->pair_count; pair++)
            missing += isnan(input->values[pair->preferred] + input->values[pair->other]) != 0;
        if (missing)
            sentence_add(gaps, "%s in %zu", input->input.name, missing);
        if (input->input.feature == NO_FEATURE && !game_input_name(input->input.name))
            json_array_append_new(foreign, json_text(input->input.name));
    }
    if (json_array_size(gaps))
        sentence_add(outcome->notes, "An input says nothing about pairs where it is missing: %s.",
                     words_list(gaps).text);
    if (json_array_size(foreign))
        sentence_add(outcome->notes, "This model cannot run live: the daemon does not measure %s.",
                     words_list(foreign).text);
    json_decref(foreign);
    json_decref(gaps);
}

void outcome_conclude(struct outcome *outcome)
{
    const struct observations *observations = outcome->dataset.observations;
    struct perceptron *model = outcome->training.fitted.model;
    snprintf(model->state, sizeof model->state, "%s", outcome->dataset.state);
    model->window_s = observations->window_s;
    if (!reacts_to_body(&outcome->training))
        sentence_add(outcome->warnings,
                     "This model cannot react to the body: it has no physiological input, so it "
                     "steers every player alike. To keep such inputs in, train with --select none "
                     "--features hr_mean,sc_mean.");
    note_inputs(outcome);
    warn_of_accuracy(&outcome->training, outcome->warnings);
    for (size_t i = 0; i < outcome->dataset.preferences.camera_count; i++)
        warn_of_steering(&outcome->training, i, outcome->warnings);
    if (observations->simulated)
        sentence_add(outcome->warnings, "The model was trained on simulated players.");
    for (size_t i = 0; i < json_array_size(outcome->warnings); i++)
        perceptron_add_warning(model, json_string_value(json_array_get(outcome->warnings, i)));
}

const char *outcome_verdict(const struct outcome *outcome)
{
    const struct training *training = &outcome->training;
    if (!reacts_to_body(training))
        return training->beats_chance ? "better than chance, but it cannot react to the body"
                                      : "no better than chance, and it cannot react to the body";
    if (!training->beats_chance)
        return "no better than chance";
    if (!has_camera_comparison(training))
        return "better than chance";
    return training->beats_camera ? "better than chance and than the camera alone"
                                  : "better than chance, but no better than the camera alone";
}

static json_t *choice_json(const struct preferences *data, const struct choice *choice)
{
    json_t *names = json_array();
    for (size_t i = 0; i < choice->count; i++)
        json_array_append_new(names,
                              json_text(input_label(&data->candidates[choice->inputs[i]]).text));
    return names;
}

static json_t *camera_json(const struct outcome *outcome)
{
    const struct training *training = &outcome->training;
    json_t *camera = json_object();
    for (size_t i = 0; i < outcome->dataset.preferences.camera_count; i++)
        json_object_set_new(
            camera, training->fitted.sources[i].control,
            json_pack("{so so so so ss}", "weight", json_measure(training->weights[i].estimate),
                      "interval", interval_ends(training->weights[i]), "camera_only",
                      json_measure(training->camera_only[i].estimate), "camera_only_interval",
                      interval_ends(training->camera_only[i]), "steering",
                      steering_names[training->steering[i]]));
    return camera;
}

static void set_count(json_t *object, const char *key, size_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void set_interval(json_t *object, const char *key, struct interval interval)
{
    char ends_key[64];
    snprintf(ends_key, sizeof ends_key, "%s_interval", key);
    json_object_set_new(object, key, json_measure(interval.estimate));
    json_object_set_new(object, ends_key, interval_ends(interval));
}

static json_t *evidence_json(const struct outcome *outcome)
{
    const struct training *training = &outcome->training;
    json_t *evidence = json_object();
    set_interval(evidence, "accuracy", training->accuracy);
    json_object_set_new(evidence, "p", json_measure(training->permutations.p));
    set_count(evidence, "permutations_run", training->permutations.count);
    json_object_set_new(evidence, "selection_accuracy", json_measure(training->selection_accuracy));
    set_interval(evidence, "camera_accuracy", training->camera_accuracy);
    set_interval(evidence, "gain_over_camera", training->gain_over_camera);
    json_object_set_new(evidence, "better_than_chance", json_boolean(training->beats_chance));
    json_object_set_new(evidence, "better_than_camera",
                        has_camera_comparison(training) ? json_boolean(training->beats_camera)
                                                        : json_null());
    json_object_set_new(evidence, "reacts_to_body", json_boolean(reacts_to_body(training)));
    json_object_set_new(evidence, "window", json_real(training->fitted.model->window_s));
    json_object_set_new(evidence, "whole_trials",
                        json_boolean(outcome->dataset.observations->whole_trials));
    set_count(evidence, "pairs", outcome->dataset.preferences.pair_count);
    set_count(evidence, "participants", training->participants);
    json_object_set_new(evidence, "left_out", answers_left_out(&outcome->dataset.counts));
    json_object_set_new(evidence, "camera", camera_json(outcome));
    return evidence;
}

static void add_paper_json(json_t *result, const struct paper_results *paper)
{
    json_t *selections = json_object(), *performance = json_object();
    for (int selection = SELECT_NBEST; selection < SELECTION_COUNT; selection++) {
        const struct selection_summary *summary = &paper->selections[selection];
        json_t *entry = json_object();
        set_interval(entry, "selection_accuracy", summary->accuracy);
        set_interval(entry, "feature_count", summary->features);
        set_interval(entry, "accuracy", summary->nested);
        json_object_set_new(selections, selection_names[selection], entry);
    }
    for (int row = 0; row < PERFORMANCE_COUNT; row++)
        json_object_set_new(performance, performance_names[row],
                            json_measure(paper->performance[row]));
    json_object_set_new(result, "selections", selections);
    json_object_set_new(result, "performance", performance);
}

json_t *outcome_json(const struct outcome *outcome, const struct plan *plan)
{
    const struct training *training = &outcome->training;
    const struct preferences *data = &outcome->dataset.preferences;
    json_t *result = evidence_json(outcome), *weights = json_object(), *intervals = json_object();
    json_t *features = choice_json(data, &training->fitted.choice);
    for (size_t i = 0; i < json_array_size(features); i++) {
        const char *name = json_string_value(json_array_get(features, i));
        json_object_set_new(weights, name, json_measure(training->weights[i].estimate));
        json_object_set_new(intervals, name, interval_ends(training->weights[i]));
    }
    json_object_update_new(result,
                           json_pack("{so so so so so sO sO}", "features", features, "weights",
                                     weights, "weight_intervals", intervals, "selection_features",
                                     choice_json(data, &training->paper_choice), "model",
                                     json_text(outcome->model_path), "warnings", outcome->warnings,
                                     "notes", outcome->notes));
    if (plan->compares)
        add_paper_json(result, &outcome->paper);
    return result;
}

/* No date, folder or participant's name: the same run gives the same file, fit to share. */
json_t *outcome_model_file(const struct outcome *outcome, const struct plan *plan)
{
    json_t *provenance =
        json_pack("{ss so sb so}", "source", "affectlab train", "data", source_files(), "simulated",
                  outcome->dataset.observations->simulated, "settings", plan_json(plan));
    json_object_update_new(provenance, evidence_json(outcome));
    return model_to_json(outcome->training.fitted.model, provenance);
}

static void print_weights(const struct outcome *outcome, const struct plan *plan)
{
    const struct training *training = &outcome->training;
    for (size_t i = 0; i < training->fitted.choice.count; i++) {
        printf("    %-22s %s", input_label(&training->fitted.sources[i]).text,
               words_weight(training->weights[i]).text);
        if (i < outcome->dataset.preferences.camera_count && !plan->method.camera_first)
            printf("   camera only %s", words_weight(training->camera_only[i]).text);
        putchar('\n');
    }
}

static void print_paper(const struct paper_results *paper)
{
    for (int selection = SELECT_NBEST; selection < SELECTION_COUNT; selection++) {
        const struct selection_summary *summary = &paper->selections[selection];
        printf("  %-24s nested %s; the paper's way %s, with %.1f features\n",
               selection_names[selection], words_percent(summary->nested.estimate).text,
               words_percent(summary->accuracy.estimate).text, summary->features.estimate);
    }
    printf("  %-24s", "the paper's Table 3");
    for (int row = 0; row < PERFORMANCE_COUNT; row++)
        printf(" %s %s", performance_names[row], words_percent(paper->performance[row]).text);
    putchar('\n');
}

void outcome_print(const struct outcome *outcome, const struct plan *plan)
{
    const struct training *training = &outcome->training;
    json_t *left_out = answers_left_out(&outcome->dataset.counts);
    printf("%s: %s\n", outcome->dataset.state, outcome_verdict(outcome));
    printf("  %-24s %zu, from %zu participant%s; left out: %s\n", "pairs",
           outcome->dataset.preferences.pair_count, training->participants,
           training->participants == 1 ? "" : "s", words_list(left_out).text);
    json_decref(left_out);
    printf("  %-24s %s\n", "accuracy (nested)", words_share(training->accuracy).text);
    if (training->permutations.count)
        printf("  %-24s %s\n", "permutation p", words_p(training->permutations.p).text);
    if (has_camera_comparison(training))
        printf("  %-24s %s\n", "camera alone", words_share(training->camera_accuracy).text);
    printf("  %-24s %s, which is optimistic\n", "the paper's way",
           words_percent(training->selection_accuracy).text);
    if (plan->compares)
        print_paper(&outcome->paper);
    puts("  weights");
    print_weights(outcome, plan);
    if (outcome->dataset.observations->from_databases)
        printf("  %-24s %g s\n", "window when live", training->fitted.model->window_s);
    if (outcome->model_path)
        printf("  %-24s %s\n", "saved as", outcome->model_path);
}
