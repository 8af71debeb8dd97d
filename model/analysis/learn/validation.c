#include "model/analysis/learn/validation.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "model/analysis/learn/parallel.h"
#include "model/analysis/learn/predict.h"
#include "model/base/memory.h"

struct random effort_stream(const struct effort *effort, enum purpose purpose, size_t index)
{
    return random_seeded(effort->seed, (uint64_t)purpose << 32 | index);
}

void effort_advance(const struct effort *effort, double searches)
{
    if (effort->advance)
        effort->advance(effort->context, searches);
}

static struct perceptron *blank_model(const struct controls *controls)
{
    struct perceptron *model = required(perceptron_create(""));
    if (!controls)
        return model;
    /* With no controls of its own first, it takes the ranges given too. */
    model->control_count = 0;
    perceptron_use_controls(model, controls);
    return model;
}

struct fitted fitted_learn(const struct preferences *data, const struct method *method,
                           struct random *random)
{
    struct choice choice = select_inputs(data, method, BY_PARTICIPANT, random, NULL);
    struct design_matrix design_matrix = design_matrix_create(data, data->pair_count);
    double *weights = allocate(choice.count, sizeof *weights);
    learner_fit_best(method, &design_matrix, choice.inputs, choice.count, random, weights);
    struct fitted fitted = {blank_model(data->controls), choice,
                            allocate(choice.count, sizeof *fitted.sources)};
    for (size_t i = 0; i < choice.count; i++) {
        const struct scale *scale = &design_matrix.scales[choice.inputs[i]];
        fitted.sources[i] = data->candidates[choice.inputs[i]];
        struct input *input = required(perceptron_add_input(fitted.model, NULL, NO_AXIS, 0));
        *input = fitted.sources[i].input;
        input->weight = weights[i];
        input->low = scale->low;
        input->high = scale->high > scale->low ? scale->high : scale->low + 1;
        input->seen_low = scale->least;
        input->seen_high = scale->most;
    }
    free(weights);
    design_matrix_release(&design_matrix);
    return fitted;
}

void fitted_release(struct fitted *fitted)
{
    perceptron_destroy(fitted->model);
    free(fitted->choice.inputs);
    free(fitted->sources);
}

struct nesting {
    const struct preferences *data;
    const struct method *method;
    const struct effort *effort;
    size_t *fold_of_pair;
    double *credits;
};

static void test_fold(void *context, size_t fold)
{
    const struct nesting *nesting = context;
    const struct preferences *data = nesting->data;
    struct pair *ordered = allocate(data->pair_count, sizeof *ordered);
    struct preferences training =
        preferences_of_pairs(data, ordered, fold_split(data, nesting->fold_of_pair, fold, ordered));
    struct random random = effort_stream(nesting->effort, FOR_FOLD_MODEL, fold);
    struct fitted fitted = fitted_learn(&training, nesting->method, &random);
    for (size_t i = 0; i < data->pair_count; i++)
        if (nesting->fold_of_pair[i] == fold)
            nesting->credits[i] = predict_credit(fitted.model, fitted.sources, &data->pairs[i]);
    fitted_release(&fitted);
    free(ordered);
    effort_advance(nesting->effort, 1);
}

double *nested_credits(const struct preferences *data, const struct method *method,
                       const struct effort *effort)
{
    struct nesting nesting = {data, method, effort, allocate(data->pair_count, sizeof(size_t)),
                              allocate(data->pair_count, sizeof(double))};
    struct random random = effort_stream(effort, FOR_FOLDS, 0);
    size_t folds =
        folds_deal(data, BY_PARTICIPANT, method_test_folds(method), &random, nesting.fold_of_pair);
    parallel_for(folds, effort->threads, test_fold, &nesting);
    effort_advance(effort, (double)(method_test_folds(method) - folds));
    free(nesting.fold_of_pair);
    return nesting.credits;
}

struct permuting {
    const struct preferences *data;
    const struct method *method;
    struct effort effort;
    struct permutation_test test;
    double accuracy;
    atomic_size_t matches, last_match;
};

/* Skipping is safe only past enough matches that all come earlier in the order. */
static bool is_needless(struct permuting *permuting, size_t index)
{
    return atomic_load(&permuting->matches) >= PERMUTATION_MATCHES_ENOUGH &&
           atomic_load(&permuting->last_match) < index;
}

static void note_match(struct permuting *permuting, size_t index)
{
    size_t last = atomic_load(&permuting->last_match);
    while (last < index && !atomic_compare_exchange_weak(&permuting->last_match, &last, index))
        continue;
    atomic_fetch_add(&permuting->matches, 1);
}

static void try_permutation(void *context, size_t index)
{
    struct permuting *permuting = context;
    if (is_needless(permuting, index)) {
        effort_advance(&permuting->effort, method_test_folds(permuting->method));
        return;
    }
    size_t count = permuting->data->pair_count;
    struct pair *pairs = allocate(count, sizeof *pairs);
    struct random random = effort_stream(&permuting->effort, FOR_PERMUTATION, index);
    pairs_permute(permuting->data, permuting->test.grouping, &random, pairs);
    struct preferences permuted = preferences_of_pairs(permuting->data, pairs, count);
    double *credits = nested_credits(&permuted, permuting->method, &permuting->effort);
    permuting->test.accuracies[index] = sample_mean(credits, count);
    if (permuting->test.accuracies[index] >= permuting->accuracy)
        note_match(permuting, index);
    free(credits);
    free(pairs);
}

struct permutation_test permutation_test(const struct preferences *data,
                                         const struct method *method, const struct effort *effort,
                                         double accuracy, size_t most)
{
    bool many = participant_count(data) >= REVERSAL_LEAST_PARTICIPANTS;
    struct permuting permuting = {
        .data = data,
        .method = method,
        .effort = *effort,
        .test = {NAN, many ? BY_PARTICIPANT : BY_CLUSTER, allocate(most, sizeof(double))},
        .accuracy = accuracy};
    permuting.effort.threads = 1;
    parallel_for(most, effort->threads, try_permutation, &permuting);

    struct permutation_test test = permuting.test;
    size_t matches = 0;
    while (test.count < most && matches < PERMUTATION_MATCHES_ENOUGH)
        matches += test.accuracies[test.count++] >= accuracy;
    if (matches == PERMUTATION_MATCHES_ENOUGH)
        test.p = (double)matches / test.count;
    else if (most)
        test.p = (matches + 1.0) / (most + 1.0);
    return test;
}
