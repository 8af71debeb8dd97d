#include "proto/files/cluster_describe.h"

#include <math.h>

#include "model/base/names.h"
#include "model/estimate/forecast.h"
#include "proto/json/fields.h"

#define STATES_MOST (STATE_LEVELS * STATE_LEVELS * STATE_LEVELS)

json_t *describe_state(const struct clusters *clusters, const double *values)
{
    json_t *state = json_object();
    for (int d = 0; d < clusters->plan.dimension_count; d++)
        json_object_set_new(state, clusters->dimensions[d].name, json_measure(values[d]));
    return state;
}

json_t *describe_dimensions(const struct clusters *clusters)
{
    json_t *names = json_array();
    for (int d = 0; d < clusters->plan.dimension_count; d++)
        json_array_append_new(names, json_text(clusters->dimensions[d].name));
    return names;
}

json_t *describe_dropped(const size_t outcomes[OUTCOME_COUNT])
{
    json_t *dropped = json_object();
    for (int outcome = OUTCOME_KEPT + 1; outcome < OUTCOME_COUNT; outcome++)
        json_object_set_new(dropped, outcome_names[outcome], json_integer(outcomes[outcome]));
    return dropped;
}

json_t *describe_forecast(const struct clusters *clusters, const double *membership, size_t event,
                          const float *prior)
{
    struct forecast forecast = forecast_event(clusters, membership, event, prior);
    double start[DIMENSIONS_MOST], probabilities[STATES_MOST];
    for (int d = 0; d < clusters->plan.dimension_count; d++)
        start[d] = isnan(prior[d]) ? clusters->events[event].centre[d] : prior[d];
    json_t *result = json_pack(
        "{ss so so so so}", "event", clusters->events[event].name, "prior",
        describe_state(clusters, start), "change", describe_state(clusters, forecast.change), "sd",
        describe_state(clusters, forecast.sd), "state", describe_state(clusters, forecast.state));
    size_t states = forecast_state_count(clusters);
    if (states <= (size_t)STATES_MOST) {
        forecast_probabilities(clusters, membership, event, prior, probabilities);
        json_object_set_new(result, "probabilities", json_numbers(probabilities, states));
    }
    return result;
}

int clusters_choose_event(const struct clusters *clusters, const char *name,
                          struct problem *problem)
{
    int event = clusters_find_event(clusters, name);
    if (event >= 0)
        return event;
    const char *names[EVENT_KINDS_MOST];
    for (size_t e = 0; e < clusters->event_count; e++)
        names[e] = clusters->events[e].name;
    const char *nearest = name_nearest(name, names, clusters->event_count);
    problem_set(problem, "the clusters know no event '%s'", name);
    return nearest ? problem_set(problem, "%s; did you mean '%s'?", problem->text, nearest) : -1;
}
