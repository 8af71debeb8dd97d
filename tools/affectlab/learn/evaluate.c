#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "daemon/lib/os/places.h"
#include "model/analysis/learn/groups.h"
#include "model/analysis/learn/predict.h"
#include "model/base/memory.h"
#include "proto/files/model_file.h"
#include "proto/json/fields.h"
#include "tools/affectlab/learn/destination.h"
#include "tools/affectlab/learn/outputs.h"
#include "tools/affectlab/learn/source.h"
#include "tools/affectlab/learn/wording.h"

static const char **model_options;
static const char *report_path, *outputs_path;
static int wants_json;

struct evaluation {
    struct perceptron *model;
    double trained_accuracy, selection_accuracy; /* from the model's file; or NaN */
    bool whole_trials;                           /* as in its training */
    size_t pairs, participants;
    struct interval accuracy;
    json_t *left_out, *warnings;
};

struct run {
    struct observations observations; /* over the window of the model last evaluated */
    struct outputs outputs;
    struct evaluation evaluations[STATES_MOST];
    size_t count;
};

static int load_model(struct run *run, const char *path, struct problem *problem)
{
    if (run->count == STATES_MOST)
        return problem_set(problem, "more than the limit of %d models", STATES_MOST);
    json_t *file = model_file_read(path, MODEL_TABLE, problem);
    if (!file)
        return -1;
    const json_t *provenance = json_object_get(file, "provenance");
    struct perceptron *model = model_from_json(file, MODEL_TABLE, problem);
    run->evaluations[run->count++] = (struct evaluation){
        model, json_measure_value(json_object_get(provenance, "accuracy")),
        json_measure_value(json_object_get(provenance, "selection_accuracy")),
        json_is_true(json_object_get(provenance, "whole_trials")), .warnings = json_array()};
    json_decref(file);
    for (size_t i = 0; i < model->input_count; i++) {
        int axis = model->inputs[i].axis;
        if (axis != NO_AXIS &&
            controls_find(&source.filter.controls, model->control_names[axis]) < 0 &&
            !controls_add(&source.filter.controls, model->control_names[axis], NULL, problem))
            return -1;
    }
    for (size_t i = 0; i + 1 < run->count; i++)
        if (!strcasecmp(run->evaluations[i].model->state, model->state))
            return problem_set(problem, "%s: a second model of %s; evaluate it in a run of its own",
                               path, model->state);
    return 0;
}

static int read_data_for(struct run *run, const struct evaluation *evaluation,
                         struct problem *problem)
{
    struct observations *observations = &run->observations;
    bool same =
        source.window_s == evaluation->model->window_s && source.whole == evaluation->whole_trials;
    if (observations->notes && (!source.databases || same))
        return 0;
    observations_release(observations);
    source.window_s = evaluation->model->window_s;
    source.whole = evaluation->whole_trials;
    if (trial_rules_read(&source.rules, source.window_s, source.whole, source.least_good_share,
                         problem) ||
        source_read(observations, problem))
        return -1;
    source_print(observations);
    return 0;
}

/* A model meets the answers about its own state, unless --state names others. */
static int find_state(const struct observations *observations, const struct perceptron *model,
                      struct problem *problem)
{
    if (!observations->states_named)
        return 0;
    return name_choose("state", source.state ? source.state : model->state,
                       (const char *const *)observations->states.names, observations->states.count,
                       problem);
}

static void warn_of_ranges(const struct evaluation *evaluation, const struct dataset *dataset)
{
    const struct perceptron *model = evaluation->model;
    const struct observations *observations = dataset->observations;
    for (size_t axis = 0; axis < model->control_count; axis++) {
        const char *name = model->control_names[axis];
        if (!dataset->units[axis] || perceptron_find_control(model, name) == NO_AXIS)
            continue;
        const struct axis_range *range =
            &observations->controls.items[controls_find(&observations->controls, name)].range;
        double low = dataset->controls->items[axis].range.low;
        double high = dataset->controls->items[axis].range.high;
        bool differs = observations->from_databases && (range->low != low || range->high != high);
        for (size_t i = 0; i < dataset->preferences.pair_count; i++)
            differs |= fmax(fabs(dataset->units[axis][dataset->pairs[i].preferred] - 0.5),
                            fabs(dataset->units[axis][dataset->pairs[i].other] - 0.5)) > 0.5 + 1e-9;
        if (differs)
            sentence_add(evaluation->warnings,
                         "The range of %s is %g to %g here, but %g to %g in the model.", name,
                         range->low, range->high, low, high);
    }
}

static int measure(struct evaluation *evaluation, const struct dataset *dataset,
                   struct problem *problem)
{
    const struct preferences *data = &dataset->preferences;
    double *credits = allocate(data->pair_count, sizeof *credits);
    size_t incomplete = 0, beyond = 0;
    for (size_t i = 0; i < data->pair_count; i++) {
        const struct pair *pair = &data->pairs[i];
        int first, second;
        incomplete +=
            isnan(predict_sum(evaluation->model, data->candidates, pair->other, &first) +
                  predict_sum(evaluation->model, data->candidates, pair->preferred, &second)) != 0;
        beyond += first >= 0 || second >= 0;
        credits[i] = predict_credit(evaluation->model, data->candidates, pair);
    }
    evaluation->pairs = data->pair_count;
    evaluation->participants = participant_count(data);
    evaluation->accuracy = groups_share(data, credits);
    free(credits);
    if (incomplete == data->pair_count)
        return problem_set(problem, "no pair has all of the model's inputs; relative ones need a "
                                    "baseline, or a row with the variant 'rest'");
    if (!(evaluation->accuracy.low > 0.5))
        sentence_add(evaluation->warnings, "On this data the model is no better than chance.");
    if (incomplete)
        sentence_add(evaluation->warnings, "%zu pairs lack an input, and are judged by the rest.",
                     incomplete);
    if (beyond)
        sentence_add(evaluation->warnings, "%zu pairs have an input outside the training range.",
                     beyond);
    warn_of_ranges(evaluation, dataset);
    return 0;
}

static int evaluate(struct run *run, struct evaluation *evaluation, struct problem *problem)
{
    const struct perceptron *model = evaluation->model;
    if (read_data_for(run, evaluation, problem))
        return -1;
    int state = find_state(&run->observations, model, problem);
    if (state < 0)
        return -1;
    /* A model that states no range for a control takes the data's. */
    struct controls controls = {0};
    for (size_t i = 0; i < model->control_count; i++) {
        struct control *control =
            controls_add(&controls, model->control_names[i], &run->observations.controls, problem);
        if (!control)
            return -1;
        if (!isnan(model->camera_low[i]))
            control->range = (struct axis_range){model->camera_low[i], model->camera_high[i]};
    }
    struct dataset dataset = dataset_create(&run->observations, state, &controls);
    evaluation->left_out = answers_left_out(&dataset.counts);
    int status = dataset.preferences.pair_count
                     ? 0
                     : problem_set(problem, "no pair can be used (answers left out: %s)",
                                   words_list(evaluation->left_out).text);
    for (size_t i = 0; !status && i < model->input_count; i++)
        status = dataset_offer(&dataset, &model->inputs[i], problem);
    if (!status)
        status = measure(evaluation, &dataset, problem);
    if (!status && outputs_path)
        outputs_add(&run->outputs, &run->observations, model, dataset.candidates);
    dataset_release(&dataset);
    return status ? problem_prefix(problem, "%s: ", model->state) : 0;
}

static double drop_from(double trained, const struct evaluation *evaluation)
{
    return trained - evaluation->accuracy.estimate;
}

static int write_report(const struct run *run, struct problem *problem)
{
    struct report *report = report_new("Saved models on other data");
    json_t *files = source_files();
    report_paragraph(report,
                     "Evaluated on %s by affectlab %s. Nothing was refitted: each model kept its "
                     "weights, scaling, window and camera ranges. A tie counts as a half. Brackets "
                     "hold 95%% intervals, grouped by participant.",
                     words_list(files).text, affectd_version);
    json_decref(files);
    source_report(&run->observations, report);
    report_heading(report, "Generality (the paper's Table 5)");
    REPORT_TABLE(report, "State", "Pairs", "People", "Accuracy here", "Nested in training",
                 "Drop (points)", "The paper's way", "Drop from that");
    for (const struct evaluation *one = run->evaluations; one < run->evaluations + run->count;
         one++) {
        report_cell(report, "%s", one->model->state);
        report_cell(report, "%zu", one->pairs);
        report_cell(report, "%zu", one->participants);
        report_cell(report, "%s", words_share(one->accuracy).text);
        report_emphasise(report);
        const double trained[] = {one->trained_accuracy, one->selection_accuracy};
        for (size_t i = 0; i < COUNT_OF(trained); i++) {
            report_cell(report, "%s", words_percent(trained[i]).text);
            report_number(report, 100 * drop_from(trained[i], one), 1);
        }
    }
    for (size_t i = 0; i < run->count; i++)
        sentences_report(run->evaluations[i].warnings, report, run->evaluations[i].model->state,
                         true);
    return report_finish(report, report_path, problem);
}

static json_t *evaluation_json(const struct evaluation *one)
{
    return json_pack("{so so sb so so so sI sI sO sO}", "accuracy",
                     json_measure(one->accuracy.estimate), "accuracy_interval",
                     interval_ends(one->accuracy), "better_than_chance", one->accuracy.low > 0.5,
                     "training_accuracy", json_measure(one->trained_accuracy), "drop",
                     json_measure(drop_from(one->trained_accuracy, one)), "selection_drop",
                     json_measure(drop_from(one->selection_accuracy, one)), "pairs",
                     (json_int_t)one->pairs, "participants", (json_int_t)one->participants,
                     "left_out", one->left_out, "warnings", one->warnings);
}

static void print_results(const struct run *run)
{
    json_t *states = json_object();
    for (const struct evaluation *one = run->evaluations; one < run->evaluations + run->count;
         one++) {
        json_object_set_new(states, one->model->state, evaluation_json(one));
        if (!wants_json)
            printf("%s: %s of %zu pairs; nested accuracy in training %s\n", one->model->state,
                   words_share(one->accuracy).text, one->pairs,
                   words_percent(one->trained_accuracy).text);
        fflush(stdout);
        for (size_t i = 0; i < one->model->warning_count; i++)
            command_warn("%s, in training: %s", one->model->state, one->model->warnings[i]);
        sentences_print(one->warnings, one->model->state, true);
    }
    json_t *result = run->count == 1 ? evaluation_json(run->evaluations) : json_object();
    json_object_set_new(result, "states", states);
    (wants_json ? command_print_json : json_decref)(result);
}

static int run_evaluate(int operand_count, const char *const *operands)
{
    if (!operand_count && !model_options)
        return command_misuse("expected a model file");
    if (source_check())
        return EXIT_MISUSED;
    struct run run = {0};
    struct problem problem;
    int status = destination_check(report_path, false, &problem) ||
                 destination_check(outputs_path, false, &problem);
    outputs_start(&run.outputs);
    for (int i = 0; !status && i < operand_count; i++)
        status = load_model(&run, operands[i], &problem);
    for (const char **path = model_options; !status && path && *path; path++)
        status = load_model(&run, *path, &problem);
    for (size_t i = 0; !status && i < run.count; i++)
        status = evaluate(&run, &run.evaluations[i], &problem);
    status |= outputs_finish(&run.outputs, status ? NULL : outputs_path, &problem);
    if (!status && report_path)
        status = write_report(&run, &problem);
    if (!status)
        print_results(&run);
    for (size_t i = 0; i < run.count; i++) {
        perceptron_destroy(run.evaluations[i].model);
        json_decref(run.evaluations[i].left_out);
        json_decref(run.evaluations[i].warnings);
    }
    observations_release(&run.observations);
    return status ? command_fail(&problem) : EXIT_SUCCESS;
}

static const struct poptOption options[] = {
    {"model", 0, POPT_ARG_ARGV, &model_options, 0, "a model file, as the operands are", "FILE"},
    {"report", 0, POPT_ARG_STRING, &report_path, 0, "write an HTML report", "FILE"},
    OUTPUTS_OPTION(&outputs_path),
    {"json", 0, POPT_ARG_NONE, &wants_json, 0, "print one JSON object"},
    SOURCE_OPTIONS,
    SOURCE_ANSWER_OPTIONS,
    POPT_TABLEEND,
};

const struct command evaluate_command = {
    "evaluate",  "MODEL.json...", "measure saved models on other data", options, 0,
    STATES_MOST, run_evaluate};
