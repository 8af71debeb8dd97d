/* Requests that alter what the controls do. */
#include <math.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/requests/games.h"
#include "daemon/requests/operations.h"
#include "daemon/station/station.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define STEERS (OPERATION_STATION | OPERATION_STEERS)
#define STORED (STEERS | OPERATION_DURABLE | OPERATION_PLAYER)
/* A game may hold a number in single precision, and send it back. */
#define SAME_WITHIN 1e-6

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

static void refuse_during_condition(struct request *request)
{
    request_fail(request, "forbidden",
                 "a study's game is running, and its condition must not change");
}

static void handle_goal(struct request *request)
{
    struct station *station = request_station(request);
    const char *goal = NULL;
    struct problem problem;
    if (field_require(request_body(request), "goal", &problem) < 0 ||
        field_text(request_body(request), "goal", REQUEST_NOTE_MOST_BYTES, &goal, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    char before[GOAL_TEXT_SIZE], after[GOAL_TEXT_SIZE];
    goals_format(&engine_setup(station->session.engine)->goals, before);
    if (!change(request, "goal", json_string(goal)))
        return;
    games_note_goal(request, before);
    goals_format(&engine_setup(station->session.engine)->goals, after);
    request_succeed(request, json_pack("{s:s}", "goal", after));
}

static json_t *current_controls(const struct station *station)
{
    return controls_to_json(&engine_setup(station->session.engine)->controls);
}

static void report_controls(struct request *request)
{
    const struct station *station = request_station(request);
    json_t *description = engine_describe(station->session.engine);
    request_succeed(request,
                    json_pack("{s:O, s:o}", "ranges", json_object_get(description, "ranges"),
                              "controls", current_controls(station)));
    json_decref(description);
}

/* Whether `given` says anything that `now` does not. */
static bool differs(json_t *given, const json_t *now)
{
    if (json_is_number(given) && json_is_number(now))
        return fabs(json_number_value(given) - json_number_value(now)) >
               SAME_WITHIN * fabs(json_number_value(now));
    if (!json_is_object(given) || !json_is_object(now))
        return !json_equal(given, now);
    const char *key;
    json_t *part;
    json_object_foreach (given, key, part)
        if (differs(part, json_object_get(now, key)))
            return true;
    return false;
}

/* False once the request has been failed. */
static bool alter_controls(struct request *request, const char *kind, json_t *value)
{
    struct station *station = request_station(request);
    struct problem problem;
    if (session_runs_condition(&station->session)) {
        refuse_during_condition(request);
        return false;
    }
    if (games_refuse_second(request))
        return false;
    if (station_change(station, kind, json_incref(value), request_origin(request), &problem) < 0) {
        request_refuse(request, &problem);
        return false;
    }
    games_note_interference(request);
    return true;
}

/* Clients send these on every connection, so they wait for no disk, and a repeat changes nothing.
 * Takes over `value`. */
static void set_controls(struct request *request, bool declared, json_t *value)
{
    struct station *station = request_station(request);
    json_t *now = current_controls(station);
    bool alters =
        differs(value, now) || (declared && json_object_size(value) != json_object_size(now));
    if (!alters || alter_controls(request, declared ? "controls" : "ranges", value)) {
        if (json_object_size(value))
            station_setup_keep(&station->setup, station->session.engine, declared);
        report_controls(request);
    }
    json_decref(now);
    json_decref(value);
}

static void handle_ranges(struct request *request)
{
    json_t *ranges = envelope_fields(request_body(request)), *range;
    const char *name;
    void *next;
    json_object_foreach_safe (ranges, next, name, range) {
        if (json_is_null(range))
            json_object_del(ranges, name);
    }
    set_controls(request, false, ranges);
}

/* Fills in what a declaration leaves out from the config, not from an earlier game. The config's
 * goal must suit it too, since the next session returns to that. */
static json_t *complete_controls(const struct station *station, const json_t *declared,
                                 struct problem *problem)
{
    struct engine *engine = engine_create();
    json_t *controls = NULL;
    if (!engine)
        problem_set(problem, "out of memory");
    else if (change_apply(engine, "setup", station->config->setup, problem) == 0 &&
             change_apply(engine, "controls", declared, problem) == 0)
        controls = controls_to_json(&engine_setup(engine)->controls);
    engine_destroy(engine);
    return controls;
}

static void handle_controls(struct request *request)
{
    const json_t *declared = field_find(request_body(request), "controls");
    if (!declared) {
        report_controls(request);
        return;
    }
    struct problem problem;
    json_t *controls = complete_controls(request_station(request), declared, &problem);
    if (controls)
        set_controls(request, true, controls);
    else
        request_refuse(request, &problem);
}

static void handle_fixed(struct request *request)
{
    json_t *camera = json_object_get(request_body(request), "camera");
    if (!camera) {
        request_fail(request, "bad_request", "'camera' is missing; send null to adapt again");
    } else if (change(request, "fixed", json_incref(camera))) {
        games_note_setting(request, SETTING_FIXED, !json_is_null(camera));
        request_succeed(request, NULL);
    }
}

/* Whether it comes from the game that began the open trial; -1 where that game gave no name. */
static int from_player(const struct request *request)
{
    const char *owner = games_trial_owner(request_station(request));
    const char *client = request_client(request);
    return !owner ? -1 : client && strcmp(client, owner) == 0;
}

static void handle_hold(struct request *request)
{
    struct session *session = &request_station(request)->session;
    bool hold = false, pause = false;
    struct problem problem;
    if (field_require(request_body(request), "hold", &problem) < 0 ||
        field_flag(request_body(request), "hold", &hold, &problem) < 0 ||
        field_flag(request_body(request), "pause", &pause, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    bool guarded = session_runs_condition(session);
    if (guarded && (!pause || !from_player(request) || request_from_operator(request))) {
        refuse_during_condition(request);
        return;
    }
    /* In a study, a pause that may not be the player's own is only stored. */
    bool applies = !guarded || from_player(request) > 0;
    if (applies && !change(request, "hold", json_boolean(hold)))
        return;
    if (pause || (session->paused && !hold))
        session_pause(session, request_time(request), hold, request_origin(request));
    if (applies)
        games_note_setting(request, SETTING_HOLD, hold);
    request_succeed(request, NULL);
}

static void handle_input(struct request *request)
{
    struct station *station = request_station(request);
    double age_s = monotonic_now() - request_clock(request);
    json_t *values = json_object_get(request_body(request), "values");
    if (session_runs_condition(&station->session) && !from_player(request))
        refuse_during_condition(request);
    else if (storage_full(station->shared->storage))
        request_fail(request, "busy", "the database is not taking inputs; send it again");
    else if (age_s > engine_setup(station->session.engine)->tuning.input_timeout_s)
        request_succeed(request, json_pack("{s:b}", "late", true));
    else if (change(request, "input",
                    json_is_object(values) ? json_incref(values)
                                           : envelope_fields(request_body(request))))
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
    else if (sensors_set_arousal(&station->sensors, offset))
        request_succeed(request, NULL);
    else
        request_fail(request, "conflict", "station %s has no simulated player", station->name);
}

const struct operation steering_operations[] = {
    {"goal", STORED | OPERATION_NO_STUDY, handle_goal, "goal"},
    {"controls", STEERS, handle_controls, "controls"},
    {"ranges", STEERS | OPERATION_CONTROLS, handle_ranges, ""},
    {"fixed", STORED | OPERATION_NO_STUDY | OPERATION_PLAYS, handle_fixed, "camera"},
    {"hold", STORED | OPERATION_PLAYS, handle_hold, "hold pause"},
    {"input", STEERS, handle_input, NULL},
    {"sim_arousal", STEERS, handle_sim_arousal, "offset"},
    {NULL},
};
