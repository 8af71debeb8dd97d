#include "daemon/requests/dispatch.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/lib/config/addresses.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/labels.h"
#include "daemon/lib/store/row.h"
#include "daemon/requests/games.h"
#include "daemon/requests/operations.h"
#include "daemon/requests/request_private.h"
#include "daemon/requests/unknown_fields.h"
#include "daemon/station/service.h"
#include "model/base/memory.h"

#define OPERATIONS_MOST 128
#define NO_SERVICE (-1)

struct dispatcher {
    struct request_pool pool; /* first, so that a request leads back here */
    const char *names[OPERATIONS_MOST];
    struct {
        const struct operation *operation;
        int service;
    } entries[OPERATIONS_MOST];
    size_t count, lookup_count;
};

static struct dispatcher *dispatcher_of(const struct request *request)
{
    return (struct dispatcher *)request->pool;
}

static bool is_authorised(const struct request *request)
{
    const struct lab *lab = request_lab(request);
    enum ingress ingress = request->caller.ingress;
    if (ingress == INGRESS_WEB_OPERATOR) /* the web server has checked the operator's token */
        return true;
    enum endpoint endpoint = ingress == INGRESS_GAME      ? ENDPOINT_GAME
                             : ingress == INGRESS_CONTROL ? ENDPOINT_CONTROL
                                                          : ENDPOINT_WEB;
    return !address_is_public(lab->address[endpoint]) ||
           tokens_match(request->envelope.token, lab->token);
}

static void carry_out(struct request *request, const struct operation *operation)
{
    if ((operation->flags & OPERATION_DURABLE) && !request_make_durable(request, operation))
        return;
    json_t *unknown = unknown_fields(request->envelope.body, operation, request->station);
    if (unknown && (operation->flags & OPERATION_STEERS)) {
        request_fail(request, "bad_request", "%s", json_string_value(json_array_get(unknown, 0)));
        json_decref(unknown);
        return;
    }
    request->unknown = unknown;
    if ((operation->flags & OPERATION_PLAYER) && request_filed_as_late(request, operation->name))
        return;
    if ((operation->flags & OPERATION_NO_STUDY) && request->station->session.in_study) {
        request_fail(request, "forbidden", "a study is running, and sets trials, goal and camera");
        return;
    }
    if (operation->flags & OPERATION_SESSION) {
        station_record_if_due(request->station);
        if (!request->station->session.number) {
            request_fail(request, "not_recording", "station %s is not recording",
                         request->station->name);
            return;
        }
    }
    if (!(operation->flags & OPERATION_PLAYS) || !games_refuse_second(request))
        operation->handle(request);
}

static json_t *look_up(sqlite3 *database, const json_t *sought, struct problem *problem)
{
    json_t *found = replies_find(database, row_text(sought, "id"), problem);
    if (!found || !row_integer(sought, "labels"))
        return found;
    int64_t session = (int64_t)fmin(fmax(row_number(sought, "session"), 0), 1e15);
    json_object_set_new(found, "exists", json_integer(labels_session_exists(database, session)));
    if (json_object_set_new(found, "participants", labels_participants(database, session, problem)))
        json_decrefp(&found);
    return found;
}

static void route(struct request *request);

static void on_found(void *context, json_t *found, const struct problem *problem)
{
    struct request *request = context;
    dispatcher_of(request)->lookup_count--;
    request->found = json_incref(found);
    if (found)
        route(request);
    else
        request_fail(request, "busy", "%s; send it again", problem->text);
}

/* True if the request must wait for the database's thread, which then routes it again. */
static bool looks_up_first(struct request *request, const struct operation *operation)
{
    struct dispatcher *dispatcher = dispatcher_of(request);
    bool labels = operation->flags & OPERATION_LABELS;
    bool may_be_resent = (operation->flags & OPERATION_DURABLE) &&
                         reply_filter_may_have(&dispatcher->pool.stored, request->envelope.id);
    if (request->found || !(labels || may_be_resent) || request_is_under_way(request))
        return false;
    if (dispatcher->lookup_count >= UNSTORED_MOST) {
        request_fail(request, "busy", "the database is not taking requests; send it again");
        return true;
    }
    dispatcher->lookup_count++;
    request->sought = json_pack("{s:s, s:i, s:O?}", "id", request->envelope.id, "labels", labels,
                                "session", json_object_get(request->envelope.body, "session"));
    storage_look_up(dispatcher->pool.lab->shared.storage, look_up, request->sought, on_found,
                    request);
    return true;
}

static void route(struct request *request)
{
    struct dispatcher *dispatcher = dispatcher_of(request);
    const struct envelope *envelope = &request->envelope;
    struct problem problem;
    int index = name_choose("op", envelope->op, dispatcher->names, dispatcher->count, &problem);
    if (index < 0) {
        request_fail(request, "unknown_op", "%s", problem.text);
        return;
    }
    const struct operation *operation = dispatcher->entries[index].operation;
    if ((operation->flags & OPERATION_OPERATOR) && !request_from_operator(request)) {
        request_fail(request, "forbidden", "only the operator may send '%s'", operation->name);
        return;
    }
    if (looks_up_first(request, operation))
        return;
    struct lab *lab = request_lab(request);
    if (envelope->station || (operation->flags & (OPERATION_STATION | OPERATION_SESSION)) ||
        (request_client(request) && lab->station_count == 1)) {
        request->station = lab_station(lab, envelope->station, &problem);
        if (!request->station) {
            request_fail(request, "unknown_station", "%s", problem.text);
            return;
        }
        if (dispatcher->entries[index].service != NO_SERVICE)
            request->service = request->station->service_state[dispatcher->entries[index].service];
        if (request_client(request))
            games_hear(request->station, request_client(request));
    }
    carry_out(request, operation);
}

void dispatcher_take(struct dispatcher *dispatcher, struct caller caller, const char *text,
                     size_t size)
{
    struct request *request = request_begin(&dispatcher->pool, caller);
    struct problem problem;
    if (envelope_read(text, size, &request->envelope, &problem) < 0) {
        request_refuse(request, &problem);
    } else if (!is_authorised(request)) {
        request_fail(request, "forbidden", "the 'token' is missing or wrong");
    } else {
        /* Nothing happens later than it is reported, whatever a client's offset says. */
        request->clock = fmin(request->envelope.at, monotonic_now());
        route(request);
    }
}

static void enter(struct dispatcher *dispatcher, const struct operation *table, int service)
{
    for (; table && table->name && dispatcher->count < OPERATIONS_MOST; table++) {
        dispatcher->names[dispatcher->count] = table->name;
        dispatcher->entries[dispatcher->count].operation = table;
        dispatcher->entries[dispatcher->count++].service = service;
    }
}

struct dispatcher *dispatcher_create(struct lab *lab)
{
    struct dispatcher *dispatcher = allocate(1, sizeof *dispatcher);
    request_pool_init(&dispatcher->pool, lab);
    enter(dispatcher, record_operations, NO_SERVICE);
    enter(dispatcher, steering_operations, NO_SERVICE);
    enter(dispatcher, operator_operations, NO_SERVICE);
    enter(dispatcher, sensor_operations, NO_SERVICE);
    for (int i = 0; lab->shared.services[i]; i++)
        enter(dispatcher, lab->shared.services[i]->operations, i);
    return dispatcher;
}

static void on_closed(uv_handle_t *timer)
{
    struct dispatcher *dispatcher = timer->data;
    free(dispatcher->pool.stored.bits);
    free(dispatcher);
}

void dispatcher_destroy(struct dispatcher *dispatcher)
{
    uv_close((uv_handle_t *)&dispatcher->pool.timer, on_closed);
}
