#include "tools/affectlab/cluster/what_if.h"

#include <math.h>
#include <stdlib.h>

#include "model/analysis/learn/statistics.h"
#include "model/estimate/forecast.h"
#include "proto/files/cluster_describe.h"

#define FIRST_STREAM 5000

struct script {
    size_t events[WHAT_IF_EVENTS_MOST], count;
    double start[DIMENSIONS_MOST];
};

static int read_script(const struct clusters *clusters, const struct what_if *plan,
                       struct script *script, struct problem *problem)
{
    int dimensions = clusters->plan.dimension_count;
    script->count = json_array_size(plan->events);
    if (script->count > WHAT_IF_EVENTS_MOST)
        return problem_set(problem, "--what-if takes at most %d events", WHAT_IF_EVENTS_MOST);
    for (size_t i = 0; i < script->count; i++) {
        const char *name = json_string_value(json_array_get(plan->events, i));
        int event = clusters_choose_event(clusters, name, problem);
        if (event < 0)
            return problem_prefix(problem, "--what-if: ");
        script->events[i] = event;
    }
    if (plan->from && json_array_size(plan->from) != (size_t)dimensions)
        return problem_set(problem, "--from needs one number for each dimension: %d", dimensions);
    for (int d = 0; d < dimensions; d++) {
        script->start[d] = clusters->events[script->events[0]].centre[d];
        if (!plan->from)
            continue;
        char *end;
        script->start[d] = strtod(json_string_value(json_array_get(plan->from, d)), &end);
        if (*end || !(fabs(script->start[d]) <= 1))
            return problem_set(problem, "--from needs numbers from -1 to 1");
    }
    return 0;
}

typedef float state[DIMENSIONS_MOST];

static void add_spread(json_t *step, const struct clusters *clusters, state *runs)
{
    double values[WHAT_IF_RUNS], mean[DIMENSIONS_MOST], low[DIMENSIONS_MOST], high[DIMENSIONS_MOST];
    for (int d = 0; d < clusters->plan.dimension_count; d++) {
        for (size_t run = 0; run < WHAT_IF_RUNS; run++)
            values[run] = runs[run][d];
        sample_sort(values, WHAT_IF_RUNS);
        mean[d] = sample_mean(values, WHAT_IF_RUNS);
        low[d] = sorted_quantile(values, WHAT_IF_RUNS, 0.1);
        high[d] = sorted_quantile(values, WHAT_IF_RUNS, 0.9);
    }
    json_object_update_new(step, json_pack("{so so so}", "mean", describe_state(clusters, mean),
                                           "low", describe_state(clusters, low), "high",
                                           describe_state(clusters, high)));
}

static json_t *play(const struct clusters *clusters, size_t cluster, const struct what_if *plan,
                    const struct script *script)
{
    struct random random = random_seeded(plan->seed, FIRST_STREAM + cluster);
    double membership[CLUSTERS_MOST] = {0};
    membership[cluster] = 1;
    state runs[WHAT_IF_RUNS] = {0};
    json_t *steps = json_array();
    for (size_t i = 0; i < script->count; i++) {
        double back = i ? plan->recovery : 1, sums[DIMENSIONS_MOST] = {0};
        state prior = {0};
        for (size_t run = 0; run < WHAT_IF_RUNS; run++) {
            for (int d = 0; d < clusters->plan.dimension_count; d++) {
                runs[run][d] += back * (script->start[d] - runs[run][d]);
                sums[d] += runs[run][d];
                prior[d] = sums[d] / WHAT_IF_RUNS;
            }
            forecast_draw(clusters, cluster, script->events[i], runs[run], &random);
        }
        json_t *step = describe_forecast(clusters, membership, script->events[i], prior);
        add_spread(step, clusters, runs);
        json_array_append_new(steps, step);
    }
    return steps;
}

json_t *what_if_run(const struct clusters *clusters, const struct what_if *plan,
                    struct problem *problem)
{
    struct script script = {0};
    if (read_script(clusters, plan, &script, problem))
        return NULL;
    json_t *kinds = json_array();
    for (size_t c = 0; c < clusters->count; c++)
        json_array_append_new(kinds, play(clusters, c, plan, &script));
    return json_pack("{so so sf so}", "events", json_deep_copy(plan->events), "from",
                     describe_state(clusters, script.start), "recovery", plan->recovery, "clusters",
                     kinds);
}
