#include "tools/affectlab/learn/dataset.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/analysis/learn/candidates.h"
#include "model/analysis/learn/groups.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "tools/affectlab/learn/wording.h"

/* In a file, an empty cell. A stored trial's control is unknown where it was not assigned, and then
 * only says nothing about the pair. */
static bool lacks_camera(const struct observations *observations, const struct object *object)
{
    for (size_t i = 0; !observations->from_databases && i < observations->controls.count; i++)
        if (observations->has_control[i] && isnan(object->controls[i]))
            return true;
    return false;
}

static void take_answer(struct dataset *dataset, const struct answer *answer)
{
    const struct observations *observations = dataset->observations;
    const struct object *first = &observations->objects[answer->first];
    const struct object *second = &observations->objects[answer->second];
    bool prefers_first = answer->choice == STORED_FIRST;
    dataset->counts.choices[answer->choice] += !answer->from_ratings;
    if (!prefers_first && answer->choice != STORED_SECOND)
        return;
    if (first->exclusion || second->exclusion)
        dataset->counts.excluded[first->exclusion ? first->exclusion : second->exclusion]++;
    else if (lacks_camera(observations, first) || lacks_camera(observations, second))
        dataset->counts.without_camera++;
    else
        dataset->pairs[dataset->preferences.pair_count++] =
            (struct pair){prefers_first ? answer->first : answer->second,
                          prefers_first ? answer->second : answer->first, answer->participant};
}

struct dataset dataset_create(const struct observations *observations, size_t state,
                              const struct controls *controls)
{
    size_t objects = observations->ids.count, answers = 0;
    for (size_t i = 0; i < observations->answer_count; i++)
        answers += observations->answers[i].state == state;
    struct dataset dataset = {.observations = observations,
                              .state = observations->states.names[state],
                              .controls = controls,
                              .pairs = allocate(answers, sizeof *dataset.pairs)};
    dataset.preferences =
        (struct preferences){.pairs = dataset.pairs, .object_count = objects, .controls = controls};
    for (size_t i = 0; i < observations->answer_count; i++)
        if (observations->answers[i].state == state)
            take_answer(&dataset, &observations->answers[i]);
    pairs_link(dataset.pairs, dataset.preferences.pair_count, objects);
    for (size_t k = 0; k < controls->count; k++) {
        int column = controls_find(&observations->controls, controls->items[k].name);
        if (column < 0 || !observations->has_control[column])
            continue;
        dataset.units[k] = allocate(objects, sizeof(double));
        for (size_t i = 0; i < objects; i++)
            dataset.units[k][i] =
                axis_unit(&controls->items[k].range, observations->objects[i].controls[column]);
    }
    return dataset;
}

void dataset_release(struct dataset *dataset)
{
    for (size_t i = 0; i < dataset->column_count; i++)
        free(dataset->columns[i]);
    for (size_t i = 0; i < CONTROLS_MOST; i++)
        free(dataset->units[i]);
    free(dataset->columns);
    free(dataset->candidates);
    free(dataset->pairs);
}

struct input column_input(const struct observations *observations, size_t column, bool relative)
{
    struct perceptron *blank = required(perceptron_create(""));
    struct input *added =
        required(perceptron_add_input(blank, observations->columns.names[column], NO_AXIS, 0));
    struct input input = *added;
    perceptron_destroy(blank);
    if (relative)
        input_relate_to_rest(&input);
    return input;
}

double *column_values(const struct observations *observations, size_t column,
                      const struct input *input)
{
    double *values = allocate(observations->ids.count, sizeof *values);
    for (size_t i = 0; i < observations->ids.count; i++) {
        const struct object *object = &observations->objects[i];
        bool rested = object->rest && input->baseline_feature != NO_FEATURE;
        values[i] = relate(input->relation, object->values[column],
                           rested ? object->rest[input->baseline_feature] : NAN);
    }
    return values;
}

static const double *related_values(struct dataset *dataset, size_t column,
                                    const struct input *input)
{
    double *values = column_values(dataset->observations, column, input);
    dataset->columns = reallocate(dataset->columns, dataset->column_count + 1, sizeof(double *));
    return dataset->columns[dataset->column_count++] = values;
}

static void add_candidate(struct dataset *dataset, struct input input, const double *values)
{
    struct preferences *data = &dataset->preferences;
    data->candidates = dataset->candidates =
        reallocate(dataset->candidates, data->candidate_count + 1, sizeof *dataset->candidates);
    struct candidate candidate = {input, values};
    if (input.axis != NO_AXIS) {
        candidate.units = dataset->units[input.axis];
        candidate.control = dataset->controls->items[input.axis].name;
    }
    dataset->candidates[data->candidate_count++] = candidate;
    data->camera_count += !values;
}

void dataset_offer_all(struct dataset *dataset, bool relative)
{
    const struct observations *observations = dataset->observations;
    for (int axis = 0; axis < (int)dataset->controls->count; axis++)
        if (dataset->units[axis])
            add_candidate(
                dataset,
                (struct input){.feature = NO_FEATURE, .axis = axis, .baseline_feature = NO_FEATURE},
                NULL);
    for (size_t column = 0; column < observations->columns.count; column++) {
        struct input input = column_input(observations, column, relative);
        add_candidate(dataset, input, related_values(dataset, column, &input));
    }
}

void dataset_offer_products(struct dataset *dataset)
{
    size_t axes = dataset->preferences.camera_count, end = dataset->preferences.candidate_count;
    for (size_t feature = axes; feature < end; feature++)
        for (size_t axis = 0; axis < axes; axis++) {
            struct candidate product = dataset->candidates[feature];
            product.input.axis = dataset->candidates[axis].input.axis;
            add_candidate(dataset, product.input, product.values);
        }
}

int dataset_offer(struct dataset *dataset, const struct input *input, struct problem *problem)
{
    int column = observations_column(dataset->observations, input->name);
    bool lacks_axis = input->axis != NO_AXIS && !dataset->units[input->axis];
    if (lacks_axis || (input->name[0] && column < 0))
        return problem_set(problem, "the model needs '%s', which the data does not %s",
                           lacks_axis ? dataset->controls->items[input->axis].name : input->name,
                           lacks_axis && dataset->observations->from_databases
                               ? "have as an assigned control"
                               : "have");
    add_candidate(dataset, *input, input->name[0] ? related_values(dataset, column, input) : NULL);
    return 0;
}

static bool axis_varies(const struct dataset *dataset, const struct screening *verdicts, int axis)
{
    for (size_t i = 0; i < dataset->preferences.camera_count; i++)
        if (dataset->candidates[i].input.axis == axis)
            return verdicts[i].flaw != FLAW_CONSTANT;
    return false;
}

static void warn_of_axis(const struct dataset *dataset, size_t index,
                         const struct screening *verdict, json_t *warnings)
{
    const char *name = dataset->candidates[index].control;
    if (verdict->flaw == FLAW_CONSTANT)
        sentence_add(warnings, "%s never differed within a pair, so the model cannot steer it.",
                     name);
    else if (verdict->flaw == FLAW_DUPLICATE)
        sentence_add(warnings,
                     "%s and %s always changed together, so their effects cannot be told apart.",
                     dataset->candidates[verdict->twin].control, name);
}

static void note_flaws(const struct dataset *dataset, const struct screening *verdicts,
                       enum flaw flaw, const char *description, json_t *notes)
{
    json_t *names = json_array();
    for (size_t i = 0; i < dataset->preferences.candidate_count; i++) {
        const struct input *input = &dataset->candidates[i].input;
        if (verdicts[i].flaw != flaw || input->axis != NO_AXIS)
            continue;
        if (flaw == FLAW_DUPLICATE)
            sentence_add(names, "%s (of %s)", input->name,
                         input_label(&dataset->candidates[verdicts[i].twin]).text);
        else
            json_array_append_new(names, json_text(input->name));
    }
    if (json_array_size(names))
        sentence_add(notes, "Features left out as %s: %s.", description, words_list(names).text);
    json_decref(names);
}

void dataset_screen(struct dataset *dataset, json_t *notes, json_t *warnings)
{
    struct preferences *data = &dataset->preferences;
    struct screening *verdicts = allocate(data->candidate_count, sizeof *verdicts);
    candidates_screen(data, verdicts);
    note_flaws(dataset, verdicts, FLAW_MISSING, "known for too few pairs", notes);
    note_flaws(dataset, verdicts, FLAW_CONSTANT, "constant within pairs", notes);
    note_flaws(dataset, verdicts, FLAW_DUPLICATE, "duplicates", notes);
    bool varies[CONTROLS_MOST];
    for (int axis = 0; axis < CONTROLS_MOST; axis++)
        varies[axis] = axis_varies(dataset, verdicts, axis);
    for (size_t i = 0; i < data->camera_count; i++)
        warn_of_axis(dataset, i, &verdicts[i], warnings);

    size_t offered = data->candidate_count;
    data->candidate_count = data->camera_count = 0;
    for (size_t i = 0; i < offered; i++) {
        struct candidate candidate = dataset->candidates[i];
        if ((candidate.units && !varies[candidate.input.axis]) ||
            (candidate.values && verdicts[i].flaw))
            continue;
        dataset->candidates[data->candidate_count++] = candidate;
        data->camera_count += !candidate.values;
    }
    free(verdicts);
}

static void count_reason(json_t *reasons, const char *reason, size_t count)
{
    if (count)
        json_object_set_new(reasons, reason, json_integer((json_int_t)count));
}

json_t *answers_left_out(const struct answer_counts *counts)
{
    json_t *reasons = json_object();
    for (int choice = STORED_BOTH; choice <= STORED_NEITHER; choice++)
        count_reason(reasons, stored_choice_names[choice], counts->choices[choice]);
    for (int reason = TRIAL_COUNTS + 1; reason < TRIAL_EXCLUSION_COUNT; reason++)
        count_reason(reasons, trial_exclusion_names[reason], counts->excluded[reason]);
    count_reason(reasons, "no camera", counts->without_camera);
    return reasons;
}
