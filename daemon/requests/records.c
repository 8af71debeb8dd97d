/* Requests that put something into the record: events, trials, answers and the camera shown. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/requests/games.h"
#include "daemon/requests/operations.h"
#include "daemon/sources/client_source.h"
#include "daemon/station/lab.h"
#include "daemon/station/station.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define STORED (OPERATION_SESSION | OPERATION_DURABLE | OPERATION_PLAYER)
/* Beyond any error in a client's clock offset. */
#define LATE_AFTER_S 1.0
#define NUMBER_MOST 1e300

static int read_name(const json_t *body, const char *key, const char **name,
                     struct problem *problem)
{
    return field_text(body, key, REQUEST_NAME_MOST_BYTES, name, problem);
}

static void handle_clock(struct request *request)
{
    const struct station *station = request_station(request);
    request_succeed(
        request, json_pack("{s:f, s:s}", "clock", monotonic_now(), "run",
                           (station ? station : request_lab(request)->stations[0])->publisher.run));
}

static bool takes_samples(const struct station *station)
{
    struct problem several;
    return sensors_choose(&station->sensors, NULL, source_is_client, &several) || several.text[0];
}

static void handle_stations(struct request *request)
{
    const struct lab *lab = request_lab(request);
    json_t *names = json_array(), *simulated = json_array(), *client_fed = json_array();
    for (size_t i = 0; i < lab->station_count; i++) {
        json_array_append_new(names, json_string(lab->stations[i]->name));
        if (source_settings_simulated(lab->stations[i]->config->source))
            json_array_append_new(simulated, json_string(lab->stations[i]->name));
        if (takes_samples(lab->stations[i]))
            json_array_append_new(client_fed, json_string(lab->stations[i]->name));
    }
    request_succeed(request, json_pack("{s:o, s:o, s:o}", "stations", names, "simulated", simulated,
                                       "client_fed", client_fed));
}

/* A client queues requests through an outage, and the session may have changed meanwhile. */
static void store_late_event(struct request *request, const struct earlier_session *earlier,
                             const struct event *event)
{
    struct session_rows rows = {storage_batch(request_lab(request)->shared.storage),
                                earlier->number};
    double time = request_clock(request) - earlier->origin_clock;
    rows_add_event(&rows, time, event->name, event->value, event->data, event->origin);
    request_succeed(request, json_pack("{s:I, s:f, s:b}", "session", (json_int_t)earlier->number,
                                       "time", time, "late", true));
}

bool request_filed_as_late(struct request *request, const char *op)
{
    struct station *station = request_station(request);
    if (monotonic_now() - request_clock(request) < LATE_AFTER_S)
        return false;
    struct earlier_session earlier = station_earlier_session(station, request_clock(request));
    if (!earlier.number || (station->session.number && earlier.number >= station->session.first))
        return false;
    char *name = text_format("late_%s", op);
    json_t *fields = envelope_fields(request_body(request));
    store_late_event(request, &earlier,
                     &(struct event){0, name, NAN, fields, request_origin(request)});
    json_decref(fields);
    free(name);
    return true;
}

static void handle_event(struct request *request)
{
    struct station *station = request_station(request);
    const json_t *body = request_body(request);
    struct event event = {.value = NAN, .origin = request_origin(request)};
    struct problem problem;
    if (field_require(body, "name", &problem) < 0 ||
        read_name(body, "name", &event.name, &problem) < 0 ||
        field_number(body, "value", -NUMBER_MOST, NUMBER_MOST, &event.value, &problem) < 0 ||
        envelope_data(body, &event.data, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    struct earlier_session earlier = station_earlier_session(station, request_clock(request));
    if (earlier.number) {
        store_late_event(request, &earlier, &event);
        return;
    }
    /* From before somebody else's session, it cannot be the present participant's. */
    if (ended_sessions_began_after(&station->ended, request_clock(request))) {
        request_fail(request, "not_recording", "station %s was not recording then", station->name);
        return;
    }
    station_record_if_due(station);
    if (!station->session.number) {
        request_fail(request, "not_recording", "station %s is not recording", station->name);
        return;
    }
    event.time = request_time(request);
    session_event(&station->session, &event);
    request_succeed(request, json_pack("{s:I, s:f}", "session", (json_int_t)station->session.number,
                                       "time", event.time));
}

static json_t *describe_trial(const struct trial *trial)
{
    return json_pack("{s:I, s:I, s:s}", "session", (json_int_t)trial->session, "trial",
                     (json_int_t)trial->number, "status",
                     trial->open      ? "open"
                     : trial->spoiled ? "spoiled"
                                      : "complete");
}

static void handle_trial_start(struct request *request)
{
    const json_t *body = request_body(request), *data = NULL;
    const char *name = NULL, *condition = NULL;
    struct problem problem;
    if (read_name(body, "name", &name, &problem) < 0 ||
        read_name(body, "condition", &condition, &problem) < 0 ||
        envelope_data(body, &data, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    games_take_over(request);
    const struct trial *trial = session_start_trial(&request_station(request)->session,
                                                    request_time(request), name, condition, data);
    games_own_trial(request);
    request_succeed(request, describe_trial(trial));
}

static void handle_trial_end(struct request *request)
{
    struct station *station = request_station(request);
    const struct trial *trial = session_trial(&station->session);
    const json_t *body = request_body(request), *data = NULL;
    const char *spoiled = NULL;
    struct problem problem;
    if (field_text(body, "spoiled", REQUEST_NOTE_MOST_BYTES, &spoiled, &problem) < 0 ||
        envelope_data(body, &data, &problem) < 0) {
        request_refuse(request, &problem);
    } else if (!trial || !trial->open) {
        bool interrupted = trial && trial->spoiled && trial->session != station->session.number;
        request_fail(request, "conflict", "no trial is open%s",
                     interrupted ? ": the last was spoiled by a restart of affectd" : "");
    } else {
        games_note_interference(request);
        session_end_trial(&station->session, request_time(request), spoiled, data);
        request_succeed(request, describe_trial(trial));
    }
}

/* The player finished a trial that only the recording missed, unless the game ran it again. To
 * pass over it would give the answer to some other trial. */
static bool was_played(const struct station *station, const struct trial *trial)
{
    const char *next = trial == session_trial(&station->session) ? NULL : trial[1].name;
    bool run_again = next && trial->name && strcmp(next, trial->name) == 0;
    return !trial->open && (!trial->spoiled || (trial->missed && !run_again));
}

/* The newest trial, other than `other`, that `key` names; without it, the newest that was played
 * before `other`. */
static const struct trial *find_trial(const struct request *request, const char *key,
                                      const struct trial *other, struct problem *problem)
{
    const struct station *station = request_station(request);
    const json_t *wanted = json_object_get(request_body(request), key);
    bool named = wanted && !json_is_null(wanted);
    for (size_t i = station->session.trial_count; i-- > 0;) {
        const struct trial *trial = &station->session.trials[i];
        bool fits = !named ? was_played(station, trial) && (!other || trial < other)
                    : json_is_string(wanted)
                        ? trial->name && strcmp(trial->name, json_string_value(wanted)) == 0
                        : json_number_value(wanted) == (double)trial->number;
        if (fits && trial != other)
            return trial;
    }
    if (named)
        problem_set(problem, "'%s' names no %strial of this session", key, other ? "other " : "");
    else
        problem_set(problem, "too few complete trials to answer about");
    return NULL;
}

static int read_answer(const json_t *body, struct answer_row *answer, struct problem *problem)
{
    static const char *const choices[] = {"first", "second", "both", "neither"};
    if (field_require(body, "question", problem) < 0 ||
        read_name(body, "question", &answer->question, problem) < 0 ||
        read_name(body, "choice", &answer->choice, problem) < 0 ||
        field_number(body, "rating", -NUMBER_MOST, NUMBER_MOST, &answer->rating, problem) < 0)
        return -1;
    if ((answer->choice != NULL) == !isnan(answer->rating))
        return problem_set(problem, "an answer has either a 'choice' or a 'rating'");
    if (!answer->choice)
        return 0;
    int index = name_choose("choice", answer->choice, choices, COUNT_OF(choices), problem);
    answer->choice = index < 0 ? NULL : choices[index];
    return index < 0 ? -1 : 0;
}

static void handle_answer(struct request *request)
{
    struct station *station = request_station(request);
    struct answer_row answer = {.rating = NAN};
    struct problem problem;
    if (read_answer(request_body(request), &answer, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    const struct trial *second =
        find_trial(request, answer.choice ? "second" : "trial", NULL, &problem);
    const struct trial *first =
        second && answer.choice ? find_trial(request, "first", second, &problem) : NULL;
    if (!second || (answer.choice && !first)) {
        request_fail(request, "conflict", "%s", problem.text);
        return;
    }
    answer.first_session = first ? first->session : 0;
    answer.first_trial = first ? first->number : 0;
    answer.second_session = second->session;
    answer.second_trial = second->number;
    session_answer(&station->session, request_time(request), &answer);
    request_succeed(request, json_pack("{s:I}", "session", (json_int_t)station->session.number));
}

static int read_shown(const json_t *body, const struct camera *camera, double *shown,
                      struct problem *problem)
{
    bool any = false;
    for (size_t i = 0; i < camera->count; i++) {
        shown[i] = NAN;
        if (field_number(body, camera->names[i], -NUMBER_MOST, NUMBER_MOST, &shown[i], problem) < 0)
            return -1;
        any |= !isnan(shown[i]);
    }
    return any ? 0 : problem_set(problem, "it names none of the controls");
}

static void handle_shown(struct request *request)
{
    struct station *station = request_station(request);
    const struct camera *camera = &engine_latest(station->session.engine)->camera;
    double shown[CONTROLS_MOST];
    struct problem problem;
    if (read_shown(request_body(request), camera, shown, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    if (request_time(request) >= 0 && !storage_full(station->shared->storage))
        rows_add_shown(&station->session.rows, request_time(request), camera, shown);
    request_succeed(request, NULL);
}

const struct operation record_operations[] = {
    {"clock", 0, handle_clock, ""},
    {"stations", 0, handle_stations, ""},
    {"event", OPERATION_STATION | OPERATION_DURABLE, handle_event, "name value data"},
    {"mark", OPERATION_OPERATOR | OPERATION_STATION | OPERATION_DURABLE, handle_event,
     "name value data"},
    {"trial_start", STORED | OPERATION_NO_STUDY | OPERATION_PLAYS, handle_trial_start,
     "name condition data"},
    {"trial_end", STORED | OPERATION_NO_STUDY | OPERATION_PLAYS, handle_trial_end, "spoiled data"},
    {"answer", STORED, handle_answer, "question choice rating first second trial"},
    {"shown", OPERATION_SESSION | OPERATION_CONTROLS, handle_shown, ""},
    {NULL},
};
