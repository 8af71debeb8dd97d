#include "model/analysis/learn/training.h"

#include <math.h>
#include <stdlib.h>

#include "model/analysis/learn/paper.h"
#include "model/analysis/learn/parallel.h"
#include "model/analysis/learn/predict.h"
#include "model/base/memory.h"

const char *const steering_names[STEERING_COUNT] = {"sound", "uncertain", "disagrees"};

int training_check(const struct preferences *data, struct problem *problem)
{
    if (data->pair_count < PAIRS_LEAST)
        return problem_set(problem, "too few pairs: %zu can be used, and training needs %d",
                           data->pair_count, PAIRS_LEAST);
    if (!data->candidate_count)
        return problem_set(problem, "no feature can be used: each is constant within pairs, "
                                    "or known for too few");
    struct groups groups = groups_find(data, BY_PARTICIPANT);
    groups_release(&groups);
    if (groups.grouping == BY_PAIR)
        return problem_set(problem, "there is one participant, whose pairs all share trials, so "
                                    "nothing can be held out for testing; add participants");
    return 0;
}

size_t bootstrap_count(const struct method *method)
{
    return method->learner == LEARNER_LOGISTIC ? 400 : 50;
}

double training_searches(const struct method *method, size_t permutations)
{
    return 2 + method_test_folds(method) * (method_deals(method) + (double)permutations);
}

struct bootstrap {
    const struct method *method;
    const struct effort *effort;
    const struct fitted *fitted;
    struct design_matrix design_matrix;
    struct groups groups;
    double *weights; /* per input and sample */
};

static void fit_sample(void *context, size_t sample)
{
    const struct bootstrap *bootstrap = context;
    size_t count = bootstrap->fitted->choice.count, drawn_count;
    struct random random = effort_stream(bootstrap->effort, FOR_BOOTSTRAP, sample);
    size_t *drawn = groups_resample(&bootstrap->groups, bootstrap->design_matrix.pair_count,
                                    &random, &drawn_count);
    struct design_matrix design_matrix = design_matrix_extract(
        &bootstrap->design_matrix, bootstrap->fitted->choice.inputs, count, drawn, drawn_count);
    size_t *inputs = allocate(count, sizeof *inputs);
    double *weights = allocate(count, sizeof *weights);
    /* From the full fit, Newton's method takes as few steps for many pairs as for a handful. */
    for (size_t i = 0; i < count; i++) {
        inputs[i] = i;
        weights[i] = bootstrap->fitted->model->inputs[i].weight;
    }
    learner_fit(bootstrap->method, &design_matrix, inputs, count, &random, weights);
    for (size_t i = 0; i < count; i++)
        bootstrap->weights[i * bootstrap_count(bootstrap->method) + sample] = weights[i];
    free(weights);
    free(inputs);
    design_matrix_release(&design_matrix);
    free(drawn);
}

/* Student's interval on the bootstrap's standard error, since percentiles are too narrow with few
 * participants. A selected input is the best of many, so its interval is one that holds for all of
 * them at once. */
static void weight_intervals(const struct preferences *data, const struct method *method,
                             const struct effort *effort, const struct fitted *fitted,
                             struct interval *intervals)
{
    size_t samples = bootstrap_count(method), count = fitted->choice.count;
    struct bootstrap bootstrap = {method,
                                  effort,
                                  fitted,
                                  design_matrix_create(data, data->pair_count),
                                  groups_find(data, BY_PARTICIPANT),
                                  allocate(count * samples, sizeof(double))};
    parallel_for(samples, effort->threads, fit_sample, &bootstrap);
    double groups = (double)bootstrap.groups.count;
    size_t rivals =
        method->selection == SELECT_NONE ? 1 : data->candidate_count - data->camera_count;
    for (size_t i = 0; i < count; i++) {
        double tail = SIGNIFICANCE / 2 / (double)(i < data->camera_count ? 1 : rivals);
        double errors = student_quantile(1 - tail, groups - 1) * sqrt(groups / (groups - 1));
        double weight = fitted->model->inputs[i].weight;
        double reach = errors * sample_sd(bootstrap.weights + i * samples, samples);
        intervals[i] = (struct interval){weight, weight - reach, weight + reach};
    }
    free(bootstrap.weights);
    groups_release(&bootstrap.groups);
    design_matrix_release(&bootstrap.design_matrix);
}

static void judge_steering(struct training *training, const struct preferences *data,
                           const struct method *method, const struct effort *effort)
{
    struct preferences camera = preferences_of_camera(data);
    struct random random = effort_stream(effort, FOR_MODEL, 0);
    struct fitted alone = fitted_learn(&camera, method, &random);
    weight_intervals(&camera, method, effort, &alone, training->camera_only);
    fitted_release(&alone);
    for (size_t i = 0; i < data->camera_count; i++) {
        const struct interval *weight = &training->weights[i];
        if (weight->estimate * training->camera_only[i].estimate < 0)
            training->steering[i] = STEERING_DISAGREES;
        else if (!(weight->low > 0 || weight->high < 0))
            training->steering[i] = STEERING_UNCERTAIN;
    }
}

/* The mean over the deals, each of which takes the next seed. */
static double *mean_credits(const struct preferences *data, const struct method *method,
                            struct effort effort)
{
    double *means = allocate(data->pair_count, sizeof *means);
    for (int deal = 1; deal <= method_deals(method); deal++, effort.seed++) {
        double *credits = nested_credits(data, method, &effort);
        for (size_t i = 0; i < data->pair_count; i++)
            means[i] += (credits[i] - means[i]) / deal;
        free(credits);
    }
    return means;
}

static void compare_with_camera(struct training *training, const struct preferences *data,
                                const struct method *method, const struct effort *effort,
                                const double *credits)
{
    struct preferences camera = preferences_of_camera(data);
    double *gains = mean_credits(&camera, method, (struct effort){effort->seed, effort->threads});
    training->camera_accuracy = groups_share(data, gains);
    for (size_t i = 0; i < data->pair_count; i++)
        gains[i] = credits[i] - gains[i];
    training->gain_over_camera = groups_mean(data, gains);
    training->beats_camera = training->gain_over_camera.low > 0;
    free(gains);
}

static void measure_accuracy(struct training *training, const struct preferences *data,
                             const struct method *method, const struct effort *effort,
                             size_t permutations)
{
    double *credits = mean_credits(data, method, *effort);
    training->accuracy = groups_share(data, credits);
    training->camera_accuracy = training->gain_over_camera = (struct interval){NAN, NAN, NAN};
    if (data->camera_count && data->candidate_count > data->camera_count)
        compare_with_camera(training, data, method, effort, credits);
    free(credits);
    training->permutations =
        permutation_test(data, method, effort, training->accuracy.estimate, permutations);
    training->beats_chance =
        permutations ? training->permutations.p <= SIGNIFICANCE : training->accuracy.low > 0.5;
}

/* The sum of each object that is in a pair and has every input. */
static size_t training_sums(const struct fitted *fitted, const struct preferences *data,
                            double *sums)
{
    bool *paired = allocate(data->object_count, sizeof *paired);
    for (size_t i = 0; i < data->pair_count; i++)
        paired[data->pairs[i].preferred] = paired[data->pairs[i].other] = true;
    size_t count = 0;
    for (size_t object = 0; object < data->object_count; object++) {
        double sum =
            paired[object] ? predict_sum(fitted->model, fitted->sources, object, NULL) : NAN;
        if (!isnan(sum))
            sums[count++] = sum;
    }
    free(paired);
    return count;
}

/* Pairs fix no level, so the logistic learner's outputs are centred on a half. Evolution fitted
 * the outputs themselves, without a bias. */
static void set_level(const struct fitted *fitted, const struct preferences *data,
                      const struct method *method)
{
    double *sums = allocate(data->object_count, sizeof *sums);
    size_t count = training_sums(fitted, data, sums);
    if (count && method->learner == LEARNER_LOGISTIC)
        fitted->model->bias = -sample_mean(sums, count);
    perceptron_set_spread(fitted->model, sums, training_sums(fitted, data, sums));
    free(sums);
}

struct both_ways {
    struct training *training;
    const struct preferences *data;
    const struct method *method;
    const struct effort *effort;
};

static void learn_one_way(void *context, size_t way)
{
    const struct both_ways *both = context;
    struct training *training = both->training;
    if (way == 0) {
        struct random random = effort_stream(both->effort, FOR_MODEL, 0);
        training->fitted = fitted_learn(both->data, both->method, &random);
    } else {
        training->paper_choice =
            paper_run(both->data, both->method, both->effort, 0, &training->selection_accuracy);
    }
    effort_advance(both->effort, 1);
}

struct training training_run(const struct preferences *data, const struct method *method,
                             const struct effort *effort, size_t permutations)
{
    struct groups groups = groups_find(data, BY_PARTICIPANT);
    groups_release(&groups);
    size_t folds = method_test_folds(method);
    struct training training = {.grouping = groups.grouping,
                                .participants = participant_count(data),
                                .folds = groups.count < folds ? groups.count : folds};
    parallel_for(2, effort->threads, learn_one_way,
                 &(struct both_ways){&training, data, method, effort});
    set_level(&training.fitted, data, method);
    training.weights = allocate(training.fitted.choice.count, sizeof *training.weights);
    weight_intervals(data, method, effort, &training.fitted, training.weights);
    judge_steering(&training, data, method, effort);
    measure_accuracy(&training, data, method, effort, permutations);
    return training;
}

void training_release(struct training *training)
{
    fitted_release(&training->fitted);
    free(training->weights);
    free(training->permutations.accuracies);
    free(training->paper_choice.inputs);
}
