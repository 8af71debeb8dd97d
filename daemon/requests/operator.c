/* The operator's own requests. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/session/participant.h"
#include "daemon/lib/store/labels.h"
#include "daemon/lib/store/row.h"
#include "daemon/requests/operations.h"
#include "daemon/station/lab.h"
#include "daemon/station/service.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define ON_STATION (OPERATION_OPERATOR | OPERATION_STATION)
#define REST_DEFAULT_S 60
#define LIST_DEFAULT 100
#define LIST_MOST 10000

static void handle_status(struct request *request)
{
    request_succeed(request, lab_describe(request_lab(request), request_station(request)));
}

/* Leaves `*participant` NULL if there is none, and otherwise points it at `code`. */
static int read_participant(const json_t *body, char code[PARTICIPANT_SIZE],
                            const char **participant, struct problem *problem)
{
    const char *text = NULL;
    if (field_text(body, "participant", REQUEST_NOTE_MOST_BYTES, &text, problem) < 0 ||
        (text && participant_read(text, code, problem) < 0))
        return -1;
    *participant = text ? code : NULL;
    return 0;
}

static int read_notes(const json_t *body, const char **notes, struct problem *problem)
{
    return field_text(body, "notes", REQUEST_NOTE_MOST_BYTES, notes, problem);
}

static json_t *warn_of_reuse(const struct request *request, const char *participant)
{
    json_t *warnings = json_array(), *row;
    if (!participant)
        return warnings;
    json_t *rows = json_object_get(request_labels(request), "participants");
    size_t index;
    json_array_foreach (rows, index, row) {
        const char *known = row_text(row, "participant");
        long used_in = row_integer(row, "session");
        json_t *question = known ? participant_question(participant, known, used_in) : NULL;
        if (question)
            json_array_append_new(warnings, question);
        else if (known && strcmp(known, participant) == 0)
            json_array_append_new(
                warnings, json_sprintf("the code '%s' was already used, in session %ld on %.10s",
                                       known, used_in, row_text(row, "started_utc")));
    }
    return warnings;
}

static void handle_session_start(struct request *request)
{
    struct station *station = request_station(request);
    const char *participant = NULL, *notes = NULL;
    struct problem problem;
    char code[PARTICIPANT_SIZE];
    if (read_participant(request_body(request), code, &participant, &problem) < 0 ||
        read_notes(request_body(request), &notes, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    json_t *warnings = warn_of_reuse(request, participant);
    if (station->session.participant)
        json_array_append_new(warnings,
                              json_sprintf("this ended session %ld, of '%s'",
                                           station->session.number, station->session.participant));
    if (!station->sensors.online)
        json_array_append_new(warnings, json_string("the sensor is offline, so no samples yet"));
    station_start_session(station, participant, notes);
    request_succeed(request, json_pack("{s:I, s:o}", "session", (json_int_t)station->session.number,
                                       "warnings", warnings));
}

static void handle_session_stop(struct request *request)
{
    struct station *station = request_station(request);
    json_t *ended = json_pack("{s:I, s:f}", "session", (json_int_t)station->session.number,
                              "duration", station_now(station));
    station_stop_session(station);
    request_succeed(request, ended);
}

static json_t *list_sessions(sqlite3 *database, const json_t *body, struct problem *problem)
{
    double limit = row_number(body, "limit");
    return labels_sessions(database, row_text(body, "participant"), row_text(body, "station"),
                           isnan(limit) ? LIST_DEFAULT : (int)limit, problem);
}

static void on_listed(void *request, json_t *rows, const struct problem *problem)
{
    if (rows)
        request_succeed(request, json_pack("{s:O}", "sessions", rows));
    else
        request_fail(request, "failed", "%s", problem->text);
}

static void handle_session_list(struct request *request)
{
    const char *participant = NULL;
    double limit = LIST_DEFAULT;
    struct problem problem;
    if (field_number(request_body(request), "limit", 1, LIST_MOST, &limit, &problem) < 0 ||
        field_text(request_body(request), "participant", REQUEST_NAME_MOST_BYTES, &participant,
                   &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    storage_look_up(request_lab(request)->shared.storage, list_sessions, request_body(request),
                    on_listed, request);
}

static int read_amendment(const json_t *body, char code[PARTICIPANT_SIZE],
                          struct amendment *amendment, struct problem *problem)
{
    double session = 0;
    if (json_is_false(json_object_get(body, "participant")))
        amendment->participant = "";
    else if (read_participant(body, code, &amendment->participant, problem) < 0)
        return -1;
    if (json_is_false(json_object_get(body, "excluded")))
        amendment->excluded = "";
    else if (field_text(body, "excluded", REQUEST_NOTE_MOST_BYTES, &amendment->excluded, problem) <
             0)
        return -1;
    if (field_require(body, "session", problem) < 0 ||
        field_number(body, "session", 1, 1e15, &session, problem) < 0 ||
        read_notes(body, &amendment->notes, problem) < 0 ||
        field_text(body, "reason", REQUEST_NOTE_MOST_BYTES, &amendment->reason, problem) < 0)
        return -1;
    amendment->session = (long)session;
    if (!amendment->participant && !amendment->notes && !amendment->excluded)
        return problem_set(problem, "give 'participant', 'notes' or 'excluded'");
    return 0;
}

static void handle_session_amend(struct request *request)
{
    struct lab *lab = request_lab(request);
    struct amendment amendment = {0};
    struct problem problem;
    char code[PARTICIPANT_SIZE];
    if (read_amendment(request_body(request), code, &amendment, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    bool exists = row_integer(request_labels(request), "exists");
    for (size_t i = 0; i < lab->station_count; i++) {
        if (lab->stations[i]->session.number == amendment.session) {
            exists = true;
            session_relabel(&lab->stations[i]->session, amendment.participant, amendment.notes);
        }
    }
    if (!exists) {
        request_fail(request, "conflict", "there is no session %ld", amendment.session);
        return;
    }
    for (size_t i = 0; amendment.participant && i < lab->station_count; i++)
        TELL_SERVICES(lab->stations[i], relabel, amendment.session, amendment.participant);
    labels_amend(storage_batch(lab->shared.storage), &amendment);
    request_succeed(request, json_pack("{s:I, s:o}", "session", (json_int_t)amendment.session,
                                       "warnings", warn_of_reuse(request, amendment.participant)));
}

static void handle_baseline(struct request *request)
{
    struct station *station = request_station(request);
    double seconds = REST_DEFAULT_S;
    bool cancel = false;
    struct problem problem;
    if (field_flag(request_body(request), "cancel", &cancel, &problem) < 0 ||
        field_number(request_body(request), "seconds", WINDOW_SHORTEST_S, WINDOW_LONGEST_S,
                     &seconds, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    if (!cancel && session_runs_condition(&station->session)) {
        request_fail(request, "forbidden",
                     "a study's game is running; take the rest between games");
        return;
    }
    station_record_if_due(station);
    session_rest(&station->session, station_now(station), cancel ? NAN : seconds);
    station_alarm(station, "baseline", NULL);
    request_succeed(request,
                    json_pack("{s:o}", "ends_at", json_measure(station->session.rest.end_time)));
}

static void handle_reload(struct request *request)
{
    struct problem problem;
    json_t *warnings = lab_reload(request_lab(request), &problem);
    if (warnings)
        request_succeed(request, json_pack("{s:o}", "warnings", warnings));
    else
        request_fail(request, "failed", "%s", problem.text);
}

const struct operation operator_operations[] = {
    {"status", OPERATION_OPERATOR, handle_status, ""},
    {"session_start", ON_STATION | OPERATION_DURABLE | OPERATION_LABELS, handle_session_start,
     "participant notes"},
    {"session_stop", ON_STATION | OPERATION_SESSION | OPERATION_DURABLE, handle_session_stop, ""},
    {"session_list", OPERATION_OPERATOR, handle_session_list, "limit participant"},
    {"session_amend", OPERATION_OPERATOR | OPERATION_DURABLE | OPERATION_LABELS,
     handle_session_amend, "session participant notes excluded reason"},
    {"baseline", ON_STATION | OPERATION_DURABLE | OPERATION_STEERS, handle_baseline,
     "seconds cancel"},
    {"reload", OPERATION_OPERATOR, handle_reload, ""},
    {NULL},
};
