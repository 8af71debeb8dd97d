#include "daemon/affect/operations.h"

#include <math.h>

#include "daemon/lib/store/affect_rows.h"
#include "proto/change/tracker.h"
#include "proto/files/cluster_describe.h"
#include "proto/json/fields.h"

#define RATED_DEFAULT_S 20
#define STALE_AFTER_S 3.0

const struct tracker *affect_tracker(const struct affect_station *state)
{
    return engine_latest(state->station->session.engine)->tracker;
}

bool affect_is_fresh(const struct affect_station *state)
{
    return station_now(state->station) - affect_tracker(state)->feeling.time < STALE_AFTER_S;
}

json_t *affect_describe_feeling(const struct affect_station *state)
{
    const struct tracker *tracker = affect_tracker(state);
    bool fresh = affect_is_fresh(state);
    struct point feeling = fresh ? tracker->feeling : point_empty(NAN);
    return json_pack("{so so sb}", "arousal", json_measure(feeling.value[AFFECT_AROUSAL]),
                     "valence", json_measure(feeling.value[AFFECT_VALENCE]), "valence_is_proxy",
                     !fresh || tracker->proxy);
}

json_t *affect_describe_membership(const struct affect_station *state)
{
    const struct tracker *tracker = affect_tracker(state);
    if (!tracker->reactions)
        return json_pack("{sn sn}", "membership", "cluster");
    return json_pack("{so si}", "membership",
                     json_numbers(tracker->membership, tracker->clusters->count), "cluster",
                     (int)tracker->cluster);
}

static bool may_see(struct request *request)
{
    const struct station *station = request_station(request);
    if (request_from_operator(request) || station_shares_estimates(station))
        return true;
    request_fail(request, "forbidden", "%s",
                 station->config->publish_estimates
                     ? "estimates are hidden during a blinded trial"
                     : "games see estimates only with publish_estimates = yes");
    return false;
}

/* NULL once the request has been failed. */
static const struct clusters *visible_clusters(struct request *request)
{
    const struct affect_station *state = request_service(request);
    if (!may_see(request))
        return NULL;
    if (!affect_tracker(state)->clusters)
        request_fail(request, "conflict", "this station has no cluster file: set 'clusters'");
    return affect_tracker(state)->clusters;
}

static void affect(struct request *request)
{
    if (may_see(request))
        request_succeed(request, affect_describe_feeling(request_service(request)));
}

static void membership(struct request *request)
{
    const struct affect_station *state = request_service(request);
    const struct clusters *clusters = visible_clusters(request);
    if (!clusters)
        return;
    json_t *reply = json_pack("{si sb si so}", "clusters", (int)clusters->count, "clear",
                              clusters->clear, "reactions", (int)affect_tracker(state)->reactions,
                              "dropped", describe_dropped(affect_tracker(state)->outcomes));
    json_object_update_new(reply, affect_describe_membership(state));
    request_succeed(request, reply);
}

static void predict(struct request *request)
{
    const struct affect_station *state = request_service(request);
    const struct clusters *clusters = visible_clusters(request);
    if (!clusters)
        return;
    const struct tracker *tracker = affect_tracker(state);
    struct point now = point_empty(0);
    if (affect_is_fresh(state))
        affect_of_window(&tracker->calibration, tracker_newest(tracker), 1, clusters->plan.proxy,
                         &now);
    double feeling[AFFECT_COUNT] = {now.value[AFFECT_AROUSAL], now.value[AFFECT_VALENCE]};
    const json_t *body = request_body(request);
    const char *name = "";
    struct problem problem;
    int event = -1;
    if (!field_require(body, "event", &problem) &&
        !field_text(body, "event", EVENT_NAME_MOST_BYTES, &name, &problem) &&
        !feeling_from_json(body, feeling, &problem))
        event = clusters_choose_event(clusters, name, &problem);
    if (event < 0) {
        request_refuse(request, &problem);
        return;
    }
    float prior[DIMENSIONS_MOST] = {0};
    for (int d = 0; d < clusters->plan.dimension_count; d++)
        prior[d] = feeling[clusters->plan.source[d]];
    json_t *reply = describe_forecast(clusters, tracker->membership, event, prior);
    json_object_update_new(reply,
                           json_pack("{so sb si}", "dimensions", describe_dimensions(clusters),
                                     "valence_is_proxy", clusters->plan.proxy, "reactions",
                                     (int)tracker->reactions));
    request_succeed(request, reply);
}

static int read_rating(const json_t *body, struct rating *rating, double *seconds,
                       struct problem *problem)
{
    if (feeling_from_json(body, rating->felt, problem) ||
        field_number(body, "seconds", 1, TRACKER_RECENT_S, seconds, problem))
        return -1;
    if (isnan(rating->felt[AFFECT_AROUSAL]) && isnan(rating->felt[AFFECT_VALENCE]))
        return problem_set(problem, "'arousal' or 'valence' is needed");
    return 0;
}

static void calibrate(struct request *request)
{
    struct affect_station *state = request_service(request);
    const struct tracker *tracker = affect_tracker(state);
    struct rating rating = {{NAN, NAN}};
    struct problem problem;
    double seconds = RATED_DEFAULT_S, end = request_time(request);
    if (read_rating(request_body(request), &rating, &seconds, &problem)) {
        request_refuse(request, &problem);
        return;
    }
    json_t *value =
        json_pack("{so so sf sf}", "arousal", json_measure(rating.felt[AFFECT_AROUSAL]), "valence",
                  json_measure(rating.felt[AFFECT_VALENCE]), "start", end - seconds, "end", end);
    if (station_change(state->station, "rating", value,
                       request_from_operator(request) ? "operator" : "game", &problem)) {
        request_fail(request, "conflict", "%s", problem.text);
        return;
    }
    affect_rows_add_rating(&state->station->session.rows, end - seconds, end, tracker);
    json_t *fitted = json_array();
    for (int level = 0; level < LEVEL_COUNT; level++)
        if (tracker->calibration.scale[level].rated)
            json_array_append_new(fitted, json_string(meter_level_names[level]));
    request_succeed(request,
                    json_pack("{si so}", "ratings", (int)tracker->rating_count, "fitted", fitted));
}

const struct operation affect_operations[] = {
    {"affect", OPERATION_STATION, affect, ""},
    {"membership", OPERATION_STATION, membership, ""},
    {"predict", OPERATION_STATION, predict, "event arousal valence"},
    {"calibrate", OPERATION_STATION | OPERATION_SESSION | OPERATION_DURABLE, calibrate,
     "arousal valence seconds"},
    {NULL},
};
