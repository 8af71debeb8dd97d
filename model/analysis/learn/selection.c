#include "model/analysis/learn/selection.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

struct score {
    double accuracy;
    double value; /* by the method's criterion */
};

struct search {
    const struct preferences *data;
    const struct method *method;
    struct random *random;
    struct design_matrix folds[FOLDS_MOST];
    size_t fold_count;
    double penalty; /* what each input must add to the log likelihood */
    struct choice choice;
    struct score score; /* of the choice */
    /* Per fold and input: the weights last fitted, and the choice's, from which a fit starts. */
    double *fitted, *kept;
};

struct ranked {
    double merit;
    size_t candidate;
};

static void deal_folds(struct search *search, enum grouping grouping)
{
    const struct preferences *data = search->data;
    size_t *fold_of_pair = allocate(data->pair_count, sizeof *fold_of_pair);
    struct pair *ordered = allocate(data->pair_count, sizeof *ordered);
    struct preferences view = preferences_of_pairs(data, ordered, data->pair_count);
    search->fold_count =
        folds_deal(data, grouping, search->method->folds, search->random, fold_of_pair);
    for (size_t fold = 0; fold < search->fold_count; fold++)
        search->folds[fold] =
            design_matrix_create(&view, fold_split(data, fold_of_pair, fold, ordered));
    free(ordered);
    free(fold_of_pair);
}

static double log_likelihood(double margin)
{
    return (margin < 0 ? margin : 0) - log(1 + exp(-fabs(margin)));
}

/* Scores the first `count` entries of the choice's list, which may run past the choice itself. */
static struct score validate(const struct search *search, size_t count)
{
    const size_t *inputs = search->choice.inputs, room = search->data->candidate_count;
    bool by_likelihood = search->method->criterion == CRITERION_LIKELIHOOD;
    double credit = 0, likelihood = 0;
    for (size_t fold = 0; fold < search->fold_count; fold++) {
        const struct design_matrix *design_matrix = &search->folds[fold];
        double *weights = search->fitted + fold * room;
        memcpy(weights, search->kept + fold * room, count * sizeof *weights);
        learner_fit(search->method, design_matrix, inputs, count, search->random, weights);
        for (size_t pair = design_matrix->training_count; pair < design_matrix->pair_count;
             pair++) {
            double margin = 0;
            for (size_t i = 0; i < count; i++)
                margin += weights[i] * design_matrix_differences(design_matrix, inputs[i])[pair];
            credit += pair_credit(margin);
            likelihood += by_likelihood ? log_likelihood(margin) : 0;
        }
    }
    return (struct score){credit / search->data->pair_count,
                          by_likelihood ? likelihood - search->penalty * count : credit};
}

/* Makes the list last validated the choice. */
static void accept(struct search *search, size_t count, struct score score)
{
    size_t room = search->data->candidate_count;
    search->choice.count = count;
    search->score = score;
    for (size_t fold = 0; fold < search->fold_count; fold++)
        memcpy(search->kept + fold * room, search->fitted + fold * room, count * sizeof(double));
}

/* A model needs at least one input, however poor. */
static bool improves(const struct search *search, struct score score)
{
    return search->choice.count == 0 || score.value > search->score.value;
}

static size_t inputs_most(const struct preferences *data)
{
    size_t most = data->camera_count + SELECTED_MOST;
    return most < data->candidate_count ? most : data->candidate_count;
}

static struct score try_adding(const struct search *search, size_t candidate)
{
    search->choice.inputs[search->choice.count] = candidate;
    return validate(search, search->choice.count + 1);
}

static void select_forward(struct search *search)
{
    const struct preferences *data = search->data;
    bool *taken = allocate(data->candidate_count, sizeof *taken);
    while (search->choice.count < inputs_most(data)) {
        struct score best = {0};
        size_t winner = data->candidate_count;
        for (size_t candidate = data->camera_count; candidate < data->candidate_count;
             candidate++) {
            if (taken[candidate])
                continue;
            struct score score = try_adding(search, candidate);
            if (winner == data->candidate_count || score.value > best.value) {
                best = score;
                winner = candidate;
            }
        }
        if (!improves(search, best))
            break;
        taken[winner] = true;
        search->choice.inputs[search->choice.count] = winner;
        /* Only Newton's method gains from the winner's weights as a first guess. */
        if (search->method->learner == LEARNER_LOGISTIC)
            try_adding(search, winner);
        accept(search, search->choice.count + 1, best);
    }
    free(taken);
}

static int by_merit(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->merit != b->merit)
        return a->merit > b->merit ? -1 : 1;
    return (a->candidate > b->candidate) - (a->candidate < b->candidate);
}

static void rank_by_score(const struct search *search, struct ranked *ranking)
{
    for (size_t i = search->data->camera_count; i < search->data->candidate_count; i++)
        *ranking++ = (struct ranked){try_adding(search, i).value, i};
}

/* By the size of each weight in one perceptron that has them all. */
static void rank_by_weight(const struct search *search, struct ranked *ranking)
{
    const struct preferences *data = search->data;
    struct design_matrix design_matrix = design_matrix_create(data, data->pair_count);
    double *weights = allocate(data->candidate_count, sizeof *weights);
    learner_fit(search->method, &design_matrix, search->choice.inputs, data->candidate_count,
                search->random, weights);
    /* The logistic learner's penalty, and so its weights, are in units of each input's spread. */
    bool standardise = search->method->learner == LEARNER_LOGISTIC;
    for (size_t i = data->camera_count; i < data->candidate_count; i++)
        *ranking++ =
            (struct ranked){fabs(weights[i]) * (standardise ? design_matrix.spreads[i] : 1), i};
    free(weights);
    design_matrix_release(&design_matrix);
}

/* The paper stops at the first feature that does not help. Likelihood is steady enough to look a
 * few further, past features that only repeat an earlier one. */
#define LIKELIHOOD_PATIENCE 8

static void select_ranked(struct search *search)
{
    const struct preferences *data = search->data;
    struct ranked *ranking = allocate(data->candidate_count, sizeof *ranking);
    (search->method->selection == SELECT_NBEST ? rank_by_score : rank_by_weight)(search, ranking);
    qsort(ranking, data->candidate_count - data->camera_count, sizeof *ranking, by_merit);
    size_t patience = search->method->criterion == CRITERION_LIKELIHOOD ? LIKELIHOOD_PATIENCE : 1;
    for (size_t count = data->camera_count + 1;
         count <= inputs_most(data) && count <= search->choice.count + patience; count++) {
        search->choice.inputs[count - 1] = ranking[count - 1 - data->camera_count].candidate;
        struct score score = validate(search, count);
        if (improves(search, score))
            accept(search, count, score);
    }
    free(ranking);
}

struct choice select_inputs(const struct preferences *data, const struct method *method,
                            enum grouping grouping, struct random *random, double *accuracy)
{
    bool selects = method->selection != SELECT_NONE && data->candidate_count > data->camera_count;
    struct choice start = {allocate(data->candidate_count, sizeof(size_t)),
                           selects ? data->camera_count : data->candidate_count};
    for (size_t i = 0; i < data->candidate_count; i++)
        start.inputs[i] = i;
    if (!selects && !accuracy)
        return start;

    struct search search = {.data = data, .method = method, .random = random, .choice = start};
    /* The best of many useless candidates gains about this much, so each input must earn more. */
    search.penalty = pairs_design_effect(data) *
                     log((double)(data->candidate_count - data->camera_count) + 1) / 2;
    deal_folds(&search, grouping);
    search.fitted = allocate(search.fold_count * data->candidate_count, sizeof(double));
    search.kept = allocate(search.fold_count * data->candidate_count, sizeof(double));
    accept(&search, start.count, validate(&search, start.count));
    if (selects)
        (method->selection == SELECT_SFS ? select_forward : select_ranked)(&search);
    if (accuracy)
        *accuracy = search.score.accuracy;
    for (size_t fold = 0; fold < search.fold_count; fold++)
        design_matrix_release(&search.folds[fold]);
    free(search.fitted);
    free(search.kept);
    return search.choice;
}
