/* The operator's own requests. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/database.h"
#include "daemon/requests/dispatch.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define ON_STATION (OPERATION_OPERATOR | OPERATION_STATION)
#define REST_DEFAULT_S 60
#define CAPTURE_MOST_S 86400
#define LIST_DEFAULT 100
#define LIST_MOST 10000

static json_t *read_rows(const struct request *request, const char *sql, json_t *parameters,
                         struct problem *problem)
{
    return database_query(storage_reader(request_lab(request)->around.storage), sql, parameters,
                          problem);
}

static void handle_status(struct request *request)
{
    request_succeed(request, lab_describe(request_lab(request), request_station(request)));
}

static int read_labels(const json_t *body, const char **participant, const char **notes,
                       struct problem *problem)
{
    if (field_text(body, "participant", REQUEST_NAME_MOST_BYTES, participant, problem) < 0)
        return -1;
    return field_text(body, "notes", REQUEST_NOTE_MOST_BYTES, notes, problem);
}

static json_t *warn_of_reuse(const struct request *request, const char *participant, long session)
{
    struct problem problem;
    json_t *warnings = json_array();
    json_t *rows = read_rows(request,
                             "SELECT session, started_utc FROM sessions WHERE participant = ?"
                             " COLLATE NOCASE AND session <> ? ORDER BY session DESC LIMIT 1",
                             json_pack("[s?, I]", participant, (json_int_t)session), &problem);
    json_int_t used_in;
    const char *started;
    if (json_unpack(rows, "[{s:I, s:s}]", "session", &used_in, "started_utc", &started) == 0)
        json_array_append_new(
            warnings, json_sprintf("the code '%s' was already used, in session %lld on %.10s",
                                   participant, used_in, started));
    json_decref(rows);
    return warnings;
}

static void handle_session_start(struct request *request)
{
    struct station *station = request_station(request);
    const char *participant = NULL, *notes = NULL;
    struct problem problem;
    if (read_labels(request_body(request), &participant, &notes, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    if (participant && !*participant)
        participant = NULL;
    json_t *warnings = warn_of_reuse(request, participant, 0);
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

static void handle_session_list(struct request *request)
{
    const struct station *station = request_station(request);
    const char *participant = NULL;
    double limit = LIST_DEFAULT;
    struct problem problem;
    if (field_number(request_body(request), "limit", 1, LIST_MOST, &limit, &problem) < 0 ||
        field_text(request_body(request), "participant", REQUEST_NAME_MOST_BYTES, &participant,
                   &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    json_t *rows =
        read_rows(request,
                  "SELECT session, uuid, station, participant, notes, started_utc, duration,"
                  " status, ended_by, previous_session, excluded, simulated, driver, software"
                  " FROM sessions WHERE (?1 IS NULL OR participant = ?1)"
                  " AND (?2 IS NULL OR station = ?2) ORDER BY session DESC LIMIT ?3",
                  json_pack("[s?, s?, i]", participant, station ? station->name : NULL, (int)limit),
                  &problem);
    if (rows)
        request_succeed(request, json_pack("{s:o}", "sessions", rows));
    else
        request_fail(request, "failed", "%s", problem.text);
}

struct amendment {
    long session;
    const char *participant, *notes, *excluded, *reason; /* an empty text clears its field */
};

static int read_amendment(const json_t *body, struct amendment *amendment, struct problem *problem)
{
    double session = 0;
    if (json_is_false(json_object_get(body, "excluded")))
        amendment->excluded = "";
    else if (field_text(body, "excluded", REQUEST_NOTE_MOST_BYTES, &amendment->excluded, problem) <
             0)
        return -1;
    if (field_require(body, "session", problem) < 0 ||
        field_number(body, "session", 1, 1e15, &session, problem) < 0 ||
        read_labels(body, &amendment->participant, &amendment->notes, problem) < 0 ||
        field_text(body, "reason", REQUEST_NOTE_MOST_BYTES, &amendment->reason, problem) < 0)
        return -1;
    amendment->session = (long)session;
    if (!amendment->participant && !amendment->notes && !amendment->excluded)
        return problem_set(problem, "give 'participant', 'notes' or 'excluded'");
    return 0;
}

#define AMENDING(field)                                                                            \
    "INSERT INTO amendments SELECT session, ?3, '" field "', " field ", nullif(?2, ''), ?4"        \
    " FROM sessions WHERE session = ?1",                                                           \
        "UPDATE sessions SET " field " = nullif(?2, '') WHERE session = ?1"

static void amend(struct lab *lab, const struct amendment *amendment, const char *value,
                  const char *noting_sql, const char *updating_sql)
{
    if (!value)
        return;
    char utc[UTC_SIZE];
    database_format_utc((double)time(NULL), utc);
    struct batch *batch = storage_batch(lab->around.storage);
    json_int_t session = amendment->session;
    batch_add(batch, noting_sql,
              json_pack("[I, s, s, s?]", session, value, utc, amendment->reason));
    batch_add(batch, updating_sql, json_pack("[I, s]", session, value));
}

static void handle_session_amend(struct request *request)
{
    struct lab *lab = request_lab(request);
    struct amendment amendment = {0};
    struct problem problem;
    if (read_amendment(request_body(request), &amendment, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    json_t *rows = read_rows(request, "SELECT 1 FROM sessions WHERE session = ?",
                             json_pack("[I]", (json_int_t)amendment.session), &problem);
    bool exists = json_array_size(rows) > 0;
    json_decref(rows);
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
    amend(lab, &amendment, amendment.participant, AMENDING("participant"));
    amend(lab, &amendment, amendment.notes, AMENDING("notes"));
    amend(lab, &amendment, amendment.excluded, AMENDING("excluded"));
    request_succeed(request,
                    json_pack("{s:I, s:o}", "session", (json_int_t)amendment.session, "warnings",
                              warn_of_reuse(request, amendment.participant, amendment.session)));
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

static void handle_capture(struct request *request)
{
    struct station *station = request_station(request);
    double seconds = 0;
    bool reopen = false;
    struct problem problem;
    if (field_require(request_body(request), "seconds", &problem) < 0 ||
        field_number(request_body(request), "seconds", 0, CAPTURE_MOST_S, &seconds, &problem) < 0 ||
        field_flag(request_body(request), "reopen", &reopen, &problem) < 0) {
        request_refuse(request, &problem);
        return;
    }
    station->sensors.capture_end_clock = seconds > 0 ? monotonic_now() + seconds : 0;
    if (reopen)
        source_reopen(station->sensors.source);
    request_succeed(request,
                    json_pack("{s:s}", "driver", source_settings_driver(station->config->source)));
}

const struct operation operator_operations[] = {
    {"status", OPERATION_OPERATOR, handle_status},
    {"session_start", ON_STATION | OPERATION_DURABLE, handle_session_start},
    {"session_stop", ON_STATION | OPERATION_SESSION | OPERATION_DURABLE, handle_session_stop},
    {"session_list", OPERATION_OPERATOR, handle_session_list},
    {"session_amend", OPERATION_OPERATOR | OPERATION_DURABLE, handle_session_amend},
    {"baseline", ON_STATION | OPERATION_DURABLE, handle_baseline},
    {"reload", OPERATION_OPERATOR, handle_reload},
    {"capture", ON_STATION, handle_capture},
    {NULL},
};
