#include "model/analysis/learn/paper.h"

#include <math.h>
#include <stdlib.h>

#include "model/analysis/learn/answers.h"
#include "model/analysis/learn/parallel.h"
#include "model/analysis/learn/training.h"
#include "model/base/memory.h"

const char *const performance_names[PERFORMANCE_COUNT] = {"P", "P_c", "P_p", "P_ps", "P_l", "P_r"};

/* About how long each takes beside one SFS, for the estimate of time left. */
static const double search_cost[SELECTION_COUNT] = {0.02, 0.3, 1, 0.05};

struct choice paper_run(const struct preferences *data, const struct method *method,
                        const struct effort *effort, size_t run, double *accuracy)
{
    struct method papers = *method;
    papers.criterion = CRITERION_ACCURACY;
    papers.camera_first = false;
    struct random random = effort_stream(effort, FOR_PAPER_RUN, run);
    return select_inputs(data, &papers, BY_PAIR, &random, accuracy);
}

struct runs {
    const struct preferences *data;
    struct method method;
    const struct effort *effort;
    double *accuracies, *features;
    struct choice *choices;
    size_t count, best;
};

static void run_once(void *context, size_t run)
{
    struct runs *runs = context;
    runs->choices[run] =
        paper_run(runs->data, &runs->method, runs->effort, run, &runs->accuracies[run]);
    runs->features[run] = (double)(runs->choices[run].count - runs->data->camera_count);
    effort_advance(runs->effort, search_cost[runs->method.selection]);
}

static struct runs runs_make(const struct preferences *data, const struct method *method,
                             enum selection selection, const struct effort *effort)
{
    size_t count = method->runs;
    struct runs runs = {.data = data,
                        .method = *method,
                        .effort = effort,
                        .accuracies = allocate(count, sizeof(double)),
                        .features = allocate(count, sizeof(double)),
                        .choices = allocate(count, sizeof(struct choice)),
                        .count = count};
    runs.method.selection = selection;
    parallel_for(count, effort->threads, run_once, &runs);
    for (size_t run = 1; run < count; run++)
        if (runs.accuracies[run] > runs.accuracies[runs.best])
            runs.best = run;
    return runs;
}

static void runs_release(struct runs *runs)
{
    for (size_t run = 0; run < runs->count; run++)
        free(runs->choices[run].inputs);
    free(runs->choices);
    free(runs->accuracies);
    free(runs->features);
}

static double best_of_runs(const struct preferences *data, const struct method *method,
                           enum selection selection, const struct effort *effort)
{
    struct runs runs = runs_make(data, method, selection, effort);
    double best = data->candidate_count ? runs.accuracies[runs.best] : NAN;
    runs_release(&runs);
    return best;
}

static struct selection_summary summarise(const struct runs *runs, const struct runs *sfs)
{
    struct effort uncounted = {runs->effort->seed, runs->effort->threads};
    double *credits = nested_credits(runs->data, &runs->method, &uncounted);
    effort_advance(runs->effort,
                   method_test_folds(&runs->method) * search_cost[runs->method.selection]);
    struct selection_summary summary = {
        mean_interval(runs->accuracies, runs->count), mean_interval(runs->features, runs->count),
        runs == sfs ? NAN : welch_test(runs->accuracies, runs->count, sfs->accuracies, sfs->count),
        groups_share(runs->data, credits)};
    free(credits);
    return summary;
}

static double random_performance(const struct preferences *data, const struct method *method,
                                 const struct effort *effort)
{
    struct design_matrix design_matrix = design_matrix_create(data, data->pair_count);
    double *weights = allocate(data->candidate_count, sizeof *weights), credit = 0;
    struct random random = effort_stream(effort, FOR_RANDOM_WEIGHTS, 0);
    for (int run = 0; run < method->runs; run++) {
        for (size_t i = 0; i < data->candidate_count; i++)
            weights[i] = random_between(&random, -WEIGHT_LIMIT, WEIGHT_LIMIT);
        for (size_t pair = 0; pair < data->pair_count; pair++) {
            double margin = 0;
            for (size_t i = 0; i < data->candidate_count; i++)
                margin += weights[i] * design_matrix_differences(&design_matrix, i)[pair];
            credit += pair_credit(margin);
        }
    }
    free(weights);
    design_matrix_release(&design_matrix);
    return credit / method->runs / data->pair_count;
}

/* The rows that reuse the inputs of the best SFS run. */
static void score_chosen(const struct runs *sfs, struct candidate *room, double *performance)
{
    const struct choice *choice = &sfs->choices[sfs->best];
    struct preferences chosen = *sfs->data;
    chosen.candidates = room;
    chosen.candidate_count = choice->count;
    for (size_t i = 0; i < choice->count; i++)
        room[i] = sfs->data->candidates[choice->inputs[i]];
    struct method linear = sfs->method;
    linear.learner = LEARNER_EVOLVE;
    linear.evolution.linear = true;
    performance[PERFORMANCE_ALL] = sfs->accuracies[sfs->best];
    performance[PERFORMANCE_LINEAR] = best_of_runs(&chosen, &linear, SELECT_NONE, sfs->effort);
    performance[PERFORMANCE_RANDOM] = random_performance(&chosen, &sfs->method, sfs->effort);
}

static struct preferences features_of(const struct preferences *data, bool only_correlated,
                                      struct candidate *room)
{
    struct preferences view = *data;
    view.candidates = room;
    view.candidate_count = view.camera_count = 0;
    for (size_t i = data->camera_count; i < data->candidate_count; i++) {
        const struct candidate *candidate = &data->candidates[i];
        if (!candidate->units &&
            (!only_correlated ||
             correlate(candidate->values, data->pairs, data->pair_count).p < SIGNIFICANCE))
            room[view.candidate_count++] = *candidate;
    }
    return view;
}

double paper_searches(const struct method *method)
{
    double compared = search_cost[SELECT_NBEST] + search_cost[SELECT_SFS] + search_cost[SELECT_PFS];
    return (method->runs + method_test_folds(method)) * compared +
           method->runs * (search_cost[SELECT_SFS] + 3 * search_cost[SELECT_NONE]);
}

struct paper_results paper_analyse(const struct preferences *data, const struct method *method,
                                   const struct effort *effort)
{
    struct paper_results results = {0};
    struct runs sfs = runs_make(data, method, SELECT_SFS, effort);
    results.selections[SELECT_SFS] = summarise(&sfs, &sfs);
    const enum selection others[] = {SELECT_NBEST, SELECT_PFS};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct runs runs = runs_make(data, method, others[i], effort);
        results.selections[others[i]] = summarise(&runs, &sfs);
        runs_release(&runs);
    }

    struct candidate *room = allocate(data->candidate_count, sizeof *room);
    score_chosen(&sfs, room, results.performance);
    struct preferences view = preferences_of_camera(data);
    results.performance[PERFORMANCE_CAMERA] = best_of_runs(&view, method, SELECT_NONE, effort);
    view = features_of(data, false, room);
    results.performance[PERFORMANCE_PHYSIOLOGY] = best_of_runs(&view, method, SELECT_SFS, effort);
    view = features_of(data, true, room);
    results.performance[PERFORMANCE_CORRELATED] = best_of_runs(&view, method, SELECT_NONE, effort);
    free(room);
    runs_release(&sfs);
    return results;
}
