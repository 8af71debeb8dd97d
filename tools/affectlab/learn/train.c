#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/base/memory.h"
#include "proto/files/output.h"
#include "proto/json/fields.h"
#include "tools/affectlab/learn/destination.h"
#include "tools/affectlab/learn/outcome.h"
#include "tools/affectlab/learn/outputs.h"
#include "tools/affectlab/learn/progress.h"
#include "tools/affectlab/learn/source.h"
#include "tools/affectlab/learn/wording.h"

#define HEAP_KEPT_BYTES (32 << 20) /* the most that glibc allows for its mmap threshold */

static struct {
    const char *out, *report, *outputs;
    int compare, json;
} given;

struct run {
    struct plan plan;
    struct observations observations;
    struct outcome *outcomes;
    size_t count;
    json_t *skipped;
    bool out_is_folder;
};

static bool ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && !strcasecmp(text + length - tail, ending);
}

static int check_destinations(struct run *run, struct problem *problem)
{
    const struct observations *observations = &run->observations;
    bool every_state = observations->states_named && !source.state;
    if (given.out) {
        bool names_file = ends_with(given.out, ".json") || access(given.out, F_OK) == 0;
        run->out_is_folder =
            is_folder(given.out) || ends_with(given.out, "/") || (every_state && !names_file);
        if (!run->out_is_folder && every_state && observations->states.count > 1)
            return problem_set(problem, "there are %zu states: give --out a folder, or add --state",
                               observations->states.count);
    }
    return destination_check(given.out, run->out_is_folder, problem) ||
           destination_check(given.report, false, problem) ||
           destination_check(given.outputs, false, problem);
}

static int prepare(struct outcome *outcome, const struct plan *plan, struct problem *problem)
{
    struct preferences *data = &outcome->dataset.preferences;
    dataset_offer_all(&outcome->dataset, source.relative);
    if (plan->products && !data->camera_count)
        return problem_set(problem, "--products needs the camera, or another assigned control");
    if (plan->products)
        dataset_offer_products(&outcome->dataset);
    if (data->candidate_count > INPUTS_MOST ||
        data->candidate_count * data->pair_count > CELLS_MOST)
        return problem_set(
            problem,
            "%zu inputs for %zu pairs is beyond the limit of %d inputs or %d values; "
            "narrow them with --features",
            data->candidate_count, data->pair_count, INPUTS_MOST, CELLS_MOST);
    if (data->pair_count >= PAIRS_LEAST)
        dataset_screen(&outcome->dataset, outcome->notes, outcome->warnings);
    return training_check(data, problem);
}

static void outcome_release(struct outcome *outcome)
{
    training_release(&outcome->training);
    dataset_release(&outcome->dataset);
    json_decref(outcome->notes);
    json_decref(outcome->warnings);
    free(outcome->model_path);
}

static void skip(struct run *run, struct outcome *outcome, const struct problem *problem)
{
    json_t *left_out = answers_left_out(&outcome->dataset.counts);
    char *reason =
        json_object_size(left_out)
            ? text_format("%s (answers left out: %s)", problem->text, words_list(left_out).text)
            : text_copy(problem->text);
    sentences_print(outcome->notes, outcome->dataset.state, false);
    json_object_set_new(run->skipped, outcome->dataset.state, json_text(reason));
    free(reason);
    json_decref(left_out);
    outcome_release(outcome);
}

/* A state that cannot be trained is skipped, unless none can. */
static int prepare_states(struct run *run, struct problem *problem)
{
    struct observations *observations = &run->observations;
    source_print(observations);
    const char *names[CONTROLS_MOST];
    size_t count = controls_names(&observations->controls, names);
    for (size_t i = 0; i < run->plan.ranges.count; i++) {
        const struct control *ranged = &run->plan.ranges.items[i];
        int index = name_choose("control", ranged->name, names, count, problem);
        if (index < 0)
            return problem_prefix(problem, "--range: ");
        observations->controls.items[index].range = ranged->range;
    }
    run->outcomes = allocate(observations->states.count, sizeof *run->outcomes);
    for (size_t state = 0; state < observations->states.count; state++) {
        if (!source_wants(observations, state))
            continue;
        struct outcome outcome = {dataset_create(observations, state, &observations->controls),
                                  json_array(), json_array()};
        if (prepare(&outcome, &run->plan, problem))
            skip(run, &outcome, problem);
        else
            run->outcomes[run->count++] = outcome;
    }
    for (size_t i = 0; i < run->count; i++)
        plan_suit(&run->plan, &run->outcomes[i].dataset.preferences);
    const char *state;
    json_t *reason;
    json_object_foreach (run->skipped, state, reason) {
        problem_set(problem, "%s: %s", state, json_string_value(reason));
        if (run->count || json_object_size(run->skipped) > 1)
            command_warn("%s", problem->text);
    }
    if (!run->count && json_object_size(run->skipped) > 1)
        problem_set(problem, "no state could be trained");
    return run->count ? 0 : -1;
}

static void train_states(struct run *run)
{
    const struct plan *plan = &run->plan;
    if (plan->permutations && 1.0 / (plan->permutations + 1.0) > SIGNIFICANCE)
        command_warn("with %zu permutations p cannot reach 0.05; that takes 19",
                     plan->permutations);
    /* Every fit frees its scratch, and giving that back each time took a third of a large run. */
    mallopt(M_MMAP_THRESHOLD, HEAP_KEPT_BYTES);
    mallopt(M_TRIM_THRESHOLD, 8 * HEAP_KEPT_BYTES);
    struct progress progress;
    progress_start(&progress, run->count * (training_searches(&plan->method, plan->permutations) +
                                            (plan->compares ? paper_searches(&plan->method) : 0)));
    struct effort effort = {plan->effort.seed, plan->effort.threads, progress_advance, &progress};
    for (struct outcome *outcome = run->outcomes; outcome < run->outcomes + run->count; outcome++) {
        const struct preferences *data = &outcome->dataset.preferences;
        progress.doing = outcome->dataset.state;
        outcome->training = training_run(data, &plan->method, &effort, plan->permutations);
        if (plan->compares)
            outcome->paper = paper_analyse(data, &plan->method, &effort);
        outcome_conclude(outcome);
    }
    progress_finish(&progress);
}

static int write_models(struct run *run, struct problem *problem)
{
    if (run->out_is_folder && mkdir(given.out, 0777) != 0 && errno != EEXIST)
        return problem_set(problem, "%s: %s", given.out, strerror(errno));
    int status = 0;
    for (size_t i = 0; given.out && !status && i < run->count; i++) {
        struct outcome *outcome = &run->outcomes[i];
        outcome->model_path = run->out_is_folder ? text_format("%s%s%s.json", given.out,
                                                               ends_with(given.out, "/") ? "" : "/",
                                                               outcome->dataset.state)
                                                 : text_copy(given.out);
        json_t *model = outcome_model_file(outcome, &run->plan);
        status = output_write_json(outcome->model_path, model, problem);
        json_decref(model);
    }
    return status;
}

static int write_outputs(const struct run *run, struct problem *problem)
{
    struct outputs outputs;
    outputs_start(&outputs);
    for (size_t i = 0; i < run->count; i++) {
        const struct fitted *fitted = &run->outcomes[i].training.fitted;
        outputs_add(&outputs, &run->observations, fitted->model, fitted->sources);
    }
    return outputs_finish(&outputs, given.outputs, problem);
}

/* A lone state's keys are also at the top. */
static json_t *run_json(const struct run *run)
{
    json_t *result = json_object(), *states = json_object();
    for (size_t i = 0; i < run->count; i++) {
        json_t *state = outcome_json(&run->outcomes[i], &run->plan);
        if (run->count == 1)
            json_object_update(result, state);
        json_object_set_new(states, run->outcomes[i].dataset.state, state);
    }
    json_object_update_new(result, json_pack("{so sO so sO}", "states", states, "skipped",
                                             run->skipped, "settings", plan_json(&run->plan),
                                             "data_notes", run->observations.notes));
    source_describe(&run->observations, result);
    return result;
}

static int train(struct run *run, struct problem *problem)
{
    if (source_read(&run->observations, problem) || check_destinations(run, problem) ||
        prepare_states(run, problem))
        return -1;
    train_states(run);
    if (write_models(run, problem) || (given.outputs && write_outputs(run, problem)) ||
        (given.report &&
         train_report(given.report, &run->plan, run->outcomes, run->count, run->skipped, problem)))
        return -1;
    for (const struct outcome *outcome = run->outcomes; outcome < run->outcomes + run->count;
         outcome++) {
        if (!given.json)
            outcome_print(outcome, &run->plan);
        fflush(stdout);
        sentences_print(outcome->notes, outcome->dataset.state, false);
        sentences_print(outcome->warnings, outcome->dataset.state, true);
    }
    if (given.json)
        command_print_json(run_json(run));
    return 0;
}

static int run_train(int operand_count, const char *const *operands)
{
    (void)operand_count;
    (void)operands;
    struct run run = {.plan.compares = given.compare || given.report};
    struct problem problem;
    if (source_check())
        return EXIT_MISUSED;
    if (plan_read(&run.plan, &problem))
        return command_misuse("%s", problem.text);
    run.skipped = json_object();
    int status = train(&run, &problem) ? command_fail(&problem) : EXIT_SUCCESS;
    for (size_t i = 0; i < run.count; i++)
        outcome_release(&run.outcomes[i]);
    free(run.outcomes);
    json_decref(run.skipped);
    observations_release(&run.observations);
    return status;
}

static const struct poptOption options[] = {
    {"out", 'o', POPT_ARG_STRING, &given.out, 0, "the model file, or a folder for one per state",
     "PATH"},
    {"report", 0, POPT_ARG_STRING, &given.report, 0, "write an HTML report; implies --compare",
     "FILE"},
    {"compare", 0, POPT_ARG_NONE, &given.compare, 0, "also run the paper's Figure 7 and Table 3"},
    OUTPUTS_OPTION(&given.outputs),
    {"json", 0, POPT_ARG_NONE, &given.json, 0, "print one JSON object"},
    SOURCE_OPTIONS,
    SOURCE_ANSWER_OPTIONS,
    SOURCE_FEATURE_OPTIONS,
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, plan_options, 0, "Method:"},
    POPT_TABLEEND,
};

const struct command train_command = {
    "train",  NULL, "learn models from preferences or ratings, and measure their accuracy",
    options,  0,    0,
    run_train};
