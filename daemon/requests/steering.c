/* Requests that alter what the camera does. */
#include <math.h>

#include "daemon/requests/dispatch.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define STEERS (OPERATION_STATION | OPERATION_DURABLE | OPERATION_PLAYER)

static json_t *current(struct station *station, const char *key)
{
    json_t *description = engine_describe(station->session.engine);
    json_t *value = json_incref(json_object_get(description, key));
    json_decref(description);
    return value;
}

static void report(struct request *request, const char *key)
{
    request_succeed(request, json_pack("{s:o}", key, current(request_station(request), key)));
}

/* Takes over `value`. False once the request has been failed. */
static bool change(struct request *request, const char *kind, json_t *value)
{
    struct station *station = request_station(request);
    /* Otherwise the first sample would begin a session, and so undo this. */
    station_record_if_due(station);
    struct problem problem;
    if (station_change(station, kind, value, request_origin(request), &problem) == 0)
        return true;
    request_refuse(request, &problem);
    return false;
}

static bool refused_as_blinded(struct request *request)
{
    bool refused = request_station(request)->session.blinded && !request_from_operator(request);
    if (refused)
        request_fail(request, "forbidden", "a blinded trial is running");
    return refused;
}

static void handle_goal(struct request *request)
{
    const char *goal = NULL;
    struct problem problem;
    if (field_require(request_body(request), "goal", &problem) < 0 ||
        field_text(request_body(request), "goal", REQUEST_NOTE_MOST_BYTES, &goal, &problem) < 0)
        request_refuse(request, &problem);
    else if (change(request, "goal", json_string(goal)))
        report(request, "goal");
}

static bool alters_ranges(struct station *station, json_t *ranges)
{
    json_t *now = current(station, "ranges"), *range, *value;
    const char *axis, *key;
    bool alters = false;
    json_object_foreach (ranges, axis, range) {
        alters |= !json_is_object(range);
        json_object_foreach (range, key, value)
            alters |= json_measure_value(value) !=
                      json_measure_value(json_object_get(json_object_get(now, axis), key));
    }
    json_decref(now);
    return alters;
}

static void set_ranges(struct request *request, json_t *ranges)
{
    struct station *station = request_station(request);
    struct problem problem;
    if (station_change(station, "ranges", json_incref(ranges), request_origin(request), &problem) <
        0) {
        request_refuse(request, &problem);
        return;
    }
    station_keep_ranges(station);
    report(request, "ranges");
}

/* Clients send this on every connection, so it waits for no disk; sending it twice is harmless. */
static void handle_ranges(struct request *request)
{
    struct station *station = request_station(request);
    json_t *ranges = json_object();
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        json_t *range = json_object_get(request_body(request), axis_names[axis]);
        if (range && !json_is_null(range))
            json_object_set(ranges, axis_names[axis], range);
    }
    if (!alters_ranges(station, ranges)) {
        if (json_object_size(ranges))
            station_keep_ranges(station);
        report(request, "ranges");
    } else if (!refused_as_blinded(request)) {
        set_ranges(request, ranges);
    }
    json_decref(ranges);
}

static void handle_fixed(struct request *request)
{
    json_t *camera = json_object_get(request_body(request), "camera");
    if (!camera)
        request_fail(request, "bad_request", "'camera' is missing; send null to adapt again");
    else if (change(request, "fixed", json_incref(camera)))
        request_succeed(request, NULL);
}

static void handle_hold(struct request *request)
{
    struct station *station = request_station(request);
    bool hold = false, pause = false;
    struct problem problem;
    if (field_require(request_body(request), "hold", &problem) < 0 ||
        field_flag(request_body(request), "hold", &hold, &problem) < 0 ||
        field_flag(request_body(request), "pause", &pause, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    if (!change(request, "hold", json_boolean(hold)))
        return;
    if (pause && station->session.number)
        session_event(&station->session,
                      &(struct event){request_time(request), hold ? "pause" : "resume", NAN, NULL,
                                      request_origin(request)});
    request_succeed(request, NULL);
}

static void handle_sim_arousal(struct request *request)
{
    struct station *station = request_station(request);
    double offset = 0;
    struct problem problem;
    if (field_require(request_body(request), "offset", &problem) < 0 ||
        field_number(request_body(request), "offset", -1, 1, &offset, &problem) < 0)
        request_refuse(request, &problem);
    else if (source_set_arousal(station->sensors.source, offset))
        request_succeed(request, NULL);
    else
        request_fail(request, "conflict", "station %s has no simulated player", station->name);
}

const struct operation steering_operations[] = {
    {"goal", STEERS | OPERATION_NO_STUDY, handle_goal},
    {"ranges", OPERATION_STATION, handle_ranges},
    {"fixed", STEERS | OPERATION_NO_STUDY, handle_fixed},
    {"hold", STEERS, handle_hold},
    {"sim_arousal", OPERATION_STATION, handle_sim_arousal},
    {NULL},
};
