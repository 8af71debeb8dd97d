/* The requests of docs/studies.md. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/session/participant.h"
#include "daemon/lib/store/row.h"
#include "daemon/requests/games.h"
#include "daemon/study/service.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define BEGIN_LATEST_S 5
#define PLAYER_GONE_AFTER_S 3

/* Whichever a request has; a bad one refuses it before anything changes. */
struct fields {
    const char *step, *spoiled, *participant, *notes, *reason;
    char code[PARTICIPANT_SIZE]; /* what `participant` points at */
    const json_t *data;
    bool timed;
    int choice; /* or -1 */
    long slot, game;
};

static int read_whole(const json_t *body, const char *key, double least, double most, long *value,
                      struct problem *problem)
{
    double number = (double)*value;
    if (field_number(body, key, least, most, &number, problem))
        return -1;
    if (number != floor(number))
        return problem_set(problem, "'%s' must be a whole number", key);
    *value = (long)number;
    return 0;
}

static int read_fields(const json_t *body, struct fields *fields, struct problem *problem)
{
    *fields = (struct fields){.choice = -1, .slot = ANY_SLOT};
    const char *choice = NULL;
    if (field_text(body, "step", REQUEST_NAME_MOST_BYTES, &fields->step, problem) ||
        field_text(body, "choice", REQUEST_NAME_MOST_BYTES, &choice, problem) ||
        field_text(body, "spoiled", REQUEST_NOTE_MOST_BYTES, &fields->spoiled, problem) ||
        field_text(body, "participant", REQUEST_NOTE_MOST_BYTES, &fields->participant, problem) ||
        field_text(body, "notes", REQUEST_NOTE_MOST_BYTES, &fields->notes, problem) ||
        field_text(body, "reason", REQUEST_NOTE_MOST_BYTES, &fields->reason, problem) ||
        field_flag(body, "timed", &fields->timed, problem) ||
        read_whole(body, "slot", PILOT_SLOT, PARTICIPANTS_MOST, &fields->slot, problem) ||
        read_whole(body, "game", 1, GAMES_MOST, &fields->game, problem) ||
        envelope_data(body, &fields->data, problem) ||
        (fields->participant && participant_read(fields->participant, fields->code, problem)))
        return -1;
    if (fields->participant)
        fields->participant = fields->code;
    if (choice)
        fields->choice = name_choose("choice", choice, four_way_names, CHOICE_COUNT, problem);
    return choice && fields->choice < 0 ? -1 : 0;
}

static const char *client_of(const struct request *request)
{
    const char *client = json_string_value(json_object_get(request_body(request), "client"));
    return client ? client : "";
}

static bool from_player(struct request *request)
{
    const struct study_station *state = request_service(request);
    return strncmp(client_of(request), state->player.client, REQUEST_NAME_MOST_BYTES) == 0;
}

/* Whether another client began the running game, and is still there. */
static bool played_elsewhere(struct request *request)
{
    const struct study_station *state = request_service(request);
    struct step_view view = runner_view(&state->runner);
    return view.running && !view.timed && !from_player(request) &&
           monotonic_now() - state->player.heard_clock < PLAYER_GONE_AFTER_S;
}

static struct runner *fresh_runner(struct request *request)
{
    struct study_station *state = request_service(request);
    runner_refresh(&state->runner);
    if (from_player(request))
        state->player.heard_clock = monotonic_now();
    return &state->runner;
}

/* NULL once the request has been failed. `required` ends with NULL. */
static struct runner *accept_request(struct request *request, struct fields *fields,
                                     const char *const *required)
{
    struct problem problem;
    int status = read_fields(request_body(request), fields, &problem);
    for (; !status && *required; required++)
        status = field_require(request_body(request), *required, &problem);
    if (status) {
        request_refuse(request, &problem);
        return NULL;
    }
    struct runner *runner = fresh_runner(request);
    if (runner->offered || (runner->enrolment && !fields->participant))
        return runner;
    request_fail(request, "conflict", "this station has no study; give it one with 'study ='");
    return NULL;
}

#define REQUIRED(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Fails the request if not. */
static bool is_current(struct request *request, const struct runner *runner, const char *step)
{
    struct step_view view = runner_view(runner);
    if (strcmp(view.id, step) == 0)
        return true;
    request_fail(request, "conflict", "the study has moved on from step '%s'", step);
    return false;
}

static struct runner *accept_step(struct request *request, struct fields *fields)
{
    struct runner *runner = accept_request(request, fields, REQUIRED("step"));
    return runner && is_current(request, runner, fields->step) ? runner : NULL;
}

static void refuse_second_player(struct request *request)
{
    request_fail(request, "conflict", "another page or game is playing this step");
}

static json_t *step_reply(struct request *request, const struct runner *runner)
{
    struct step_view view = runner_view(runner);
    view.elsewhere = played_elsewhere(request);
    return json_pack("{so}", "step", step_message(&view));
}

static json_t *study_reply(const struct runner *runner)
{
    return json_pack("{so}", "study", runner_describe(runner));
}

/* `failure` is NULL for success. Takes over `fields`. */
static void reply(struct request *request, const struct problem *failure, json_t *fields)
{
    if (!failure) {
        request_succeed(request, fields);
        return;
    }
    json_decref(fields);
    request_fail(request, "conflict", "%s", failure->text);
}

static void handle_step(struct request *request)
{
    request_succeed(request, step_reply(request, fresh_runner(request)));
}

static void handle_begin(struct request *request)
{
    struct fields fields;
    struct problem problem;
    struct runner *runner = accept_step(request, &fields);
    if (!runner)
        return;
    struct step_view view = runner_view(runner);
    bool takes_over = view.running && !from_player(request);
    if (played_elsewhere(request) || (takes_over && view.timed && fields.timed)) {
        refuse_second_player(request);
        return;
    }
    int status = runner_begin(runner, request_time(request), fields.timed, &problem);
    if (!status) {
        struct study_station *state = request_service(request);
        (void)snprintf(state->player.client, sizeof state->player.client, "%s", client_of(request));
        if (runner->trial_open && !fields.timed)
            games_own_trial(request);
        state->player.heard_clock = monotonic_now();
        state->player.took_over = takes_over || (view.running && state->player.took_over);
    }
    /* Queued through an outage: the game ran without the camera that its condition calls for. */
    double late_s =
        monotonic_now() - json_measure_value(json_object_get(request_body(request), "at"));
    if (!status && runner->trial_open && late_s > BEGIN_LATEST_S)
        status = runner_end(runner, request_time(request),
                            "begun while the daemon was out of reach", NULL, &problem);
    reply(request, status ? &problem : NULL, step_reply(request, runner));
}

static void handle_done(struct request *request)
{
    struct fields fields;
    struct problem problem;
    struct runner *runner = accept_step(request, &fields);
    if (!runner)
        return;
    struct step_view view = runner_view(runner);
    if (step_view_step(&view).kind == STEP_QUESTION && fields.choice < 0) {
        request_fail(request, "bad_request", "'choice' is missing");
        return;
    }
    const struct study_station *state = request_service(request);
    if (played_elsewhere(request) ||
        (view.running && state->player.took_over && !from_player(request))) {
        refuse_second_player(request);
        return;
    }
    double time = request_time(request);
    int status = fields.choice >= 0
                     ? runner_answer(runner, time, (enum choice)fields.choice, &problem)
                     : runner_end(runner, time, fields.spoiled, fields.data, &problem);
    reply(request, status ? &problem : NULL, step_reply(request, runner));
}

static void handle_back(struct request *request)
{
    struct fields fields;
    struct problem problem;
    struct runner *runner = accept_step(request, &fields);
    if (!runner)
        return;
    int status = runner_back(runner, &problem);
    reply(request, status ? &problem : NULL, step_reply(request, runner));
}

/* The limits would bend such a camera, and its trials would keep the condition's name. */
static void warn_of_limits(const struct runner *runner, json_t *warnings)
{
    const struct controls *controls = &engine_setup(runner->host.session->engine)->controls;
    for (size_t i = 0; i < runner->study->procedure.design.conditions; i++) {
        const struct condition *condition = &runner->study->conditions[i];
        json_t *camera = condition_fixed_camera(condition, controls), *value;
        const char *name;
        json_object_foreach (camera, name, value) {
            int index = controls_find(controls, name);
            const struct axis_range *range = index < 0 ? NULL : &controls->items[index].range;
            double wanted = json_number_value(value);
            if (!range)
                json_array_append_new(
                    warnings,
                    json_sprintf("condition '%s' sets '%s', which no game has declared yet",
                                 condition->name, name));
            else if (wanted < range->min || wanted > range->max)
                json_array_append_new(
                    warnings,
                    json_sprintf("condition '%s' has %s %g, but the limits are now %g to %g",
                                 condition->name, name, wanted, range->min, range->max));
        }
        json_decref(camera);
    }
}

/* A study file that was edited part-way through may no longer be counterbalanced. */
static json_t *start_warnings(const struct runner *runner)
{
    json_t *warnings = json_array();
    const struct enrolment *newcomer = runner->enrolment, *earlier = NULL;
    for (size_t i = 0; runner->roster->enrolments[i] != newcomer; i++)
        if (strcmp(runner->roster->enrolments[i]->study, newcomer->study) == 0)
            earlier = runner->roster->enrolments[i];
    if (earlier && strcmp(earlier->definition, newcomer->definition) != 0)
        json_array_append_new(warnings, json_sprintf("the study file has changed since %s enrolled",
                                                     earlier->participant));
    if (newcomer->slot == PILOT_SLOT)
        json_array_append_new(warnings, json_string("this is a pilot, whose answers are left out "
                                                    "of the comparison of conditions"));
    warn_of_limits(runner, warnings);
    return warnings;
}

/* A look-alike of an enrolled code resumes that enrolment; one of any other is a new person. */
static void question_code(struct request *request, const struct runner *runner, const char *code,
                          json_t *warnings)
{
    json_t *rows = json_object_get(request_labels(request), "participants"), *row;
    size_t index;
    json_array_foreach (rows, index, row)
        json_array_append_new(warnings, participant_question(code, row_text(row, "participant"),
                                                             row_integer(row, "session")));
    if (strcmp(code, runner->enrolment->participant) != 0)
        json_array_append_new(warnings,
                              json_sprintf("this carries on the study of '%s'; if it is somebody "
                                           "else, stop and give another code",
                                           runner->enrolment->participant));
}

static void handle_start(struct request *request)
{
    struct fields fields;
    struct problem problem;
    struct runner *runner = accept_request(request, &fields, REQUIRED("participant"));
    if (!runner)
        return;
    int status = runner_start(runner, fields.participant, fields.slot, fields.notes, &problem);
    json_t *result = study_reply(runner);
    if (!status) {
        json_object_set_new(result, "session", json_integer(runner->session));
        json_t *warnings = start_warnings(runner);
        question_code(request, runner, fields.participant, warnings);
        json_object_set_new(result, "warnings", warnings);
    }
    reply(request, status ? &problem : NULL, result);
}

static void handle_redo(struct request *request)
{
    struct fields fields;
    struct problem problem;
    struct runner *runner = accept_request(request, &fields, REQUIRED("reason"));
    if (!runner)
        return;
    int status = runner_redo(runner, (size_t)fields.game, fields.reason, &problem);
    reply(request, status ? &problem : NULL, study_reply(runner));
}

static void handle_with_reason(struct request *request,
                               int (*act)(struct runner *, const char *, struct problem *))
{
    struct fields fields;
    struct problem problem;
    struct runner *runner = accept_request(request, &fields, REQUIRED(NULL));
    if (!runner || (fields.step && !is_current(request, runner, fields.step)))
        return;
    int status = act(runner, fields.reason, &problem);
    reply(request, status ? &problem : NULL, study_reply(runner));
}

static void handle_skip(struct request *request)
{
    handle_with_reason(request, runner_skip);
}

static void handle_stop(struct request *request)
{
    handle_with_reason(request, runner_stop);
}

static void handle_replace(struct request *request)
{
    struct fields fields;
    struct problem problem;
    struct runner *runner = accept_request(request, &fields, REQUIRED("participant", "reason"));
    if (!runner)
        return;
    int status = runner_replace(runner, fields.participant, fields.reason, &problem);
    reply(request, status ? &problem : NULL, study_reply(runner));
}

static void handle_roster(struct request *request)
{
    struct fields fields;
    struct runner *runner = accept_request(request, &fields, REQUIRED(NULL));
    if (!runner)
        return;
    json_t *result = study_reply(runner);
    json_object_set_new(result, "roster",
                        roster_describe(runner->roster, runner_view(runner).study->name));
    request_succeed(request, result);
}

#define STORES (OPERATION_STATION | OPERATION_DURABLE)

const struct operation study_operations[] = {
    {"study_step", OPERATION_STATION, handle_step, ""},
    {"study_begin", STORES, handle_begin, "step timed"},
    {"study_done", STORES, handle_done, "step choice spoiled data"},
    {"study_back", STORES, handle_back, "step"},
    {"study_start", STORES | OPERATION_OPERATOR | OPERATION_LABELS, handle_start,
     "participant slot notes"},
    {"study_redo", STORES | OPERATION_OPERATOR, handle_redo, "reason game"},
    {"study_skip", STORES | OPERATION_OPERATOR, handle_skip, "reason step"},
    {"study_stop", STORES | OPERATION_OPERATOR, handle_stop, "reason step"},
    {"study_replace", STORES | OPERATION_OPERATOR, handle_replace, "participant reason"},
    {"study_roster", OPERATION_STATION | OPERATION_OPERATOR, handle_roster, ""},
    {NULL},
};
