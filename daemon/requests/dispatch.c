#include "daemon/requests/dispatch.h"

#include <math.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <zlib.h>

#include "daemon/lib/config/addresses.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/labels.h"
#include "daemon/lib/store/replies.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "proto/messages/envelope.h"

#define PATIENCE_S 1.0
#define UNSTORED_MOST 4096
#define OPERATIONS_MOST 128
#define NO_SERVICE (-1)

struct request {
    struct dispatcher *dispatcher;
    struct envelope envelope;
    struct station *station;
    void *service;
    double clock;
    bool durable;
    json_int_t checksum;    /* tells a resend from another request with the same id */
    json_t *result;         /* of a durable request, until it is on disk */
    json_t *sought, *found; /* what to look up in the database first, and the result */

    struct caller caller;
    bool awaited; /* by that caller, who gets `busy` at the deadline */
    double deadline;
    TAILQ_ENTRY(request) awaiting;
};

struct dispatcher {
    struct lab *lab;
    const char *names[OPERATIONS_MOST];
    struct {
        const struct operation *operation;
        int service;
    } entries[OPERATIONS_MOST];
    size_t count;

    void *unstored; /* a tsearch tree of the durable requests under way, by id */
    size_t unstored_count, lookup_count;
    struct reply_filter stored;
    TAILQ_HEAD(, request) awaiting;
    uv_timer_t timer;
};

const json_t *request_body(const struct request *request)
{
    return request->envelope.body;
}

struct station *request_station(const struct request *request)
{
    return request->station;
}

void *request_service(const struct request *request)
{
    return request->service;
}

const json_t *request_labels(const struct request *request)
{
    return request->found;
}

struct lab *request_lab(const struct request *request)
{
    return request->dispatcher->lab;
}

bool request_from_operator(const struct request *request)
{
    return request->caller.ingress == INGRESS_CONTROL ||
           request->caller.ingress == INGRESS_WEB_OPERATOR;
}

const char *request_origin(const struct request *request)
{
    return request_from_operator(request) ? "operator" : "game";
}

double request_clock(const struct request *request)
{
    return request->clock;
}

double request_time(const struct request *request)
{
    if (isnan(request->envelope.at))
        return station_now(request->station);
    return sensors_time_at(&request->station->sensors, request->clock);
}

/* Takes over `text`. */
static void answer(struct request *request, char *text)
{
    struct dispatcher *dispatcher = request->dispatcher;
    if (request->awaited) {
        supervisor_reply(dispatcher->lab->shared.gateway, request->caller, text);
        TAILQ_REMOVE(&dispatcher->awaiting, request, awaiting);
    }
    request->awaited = false;
    free(text);
}

static void answer_busy(struct request *request)
{
    answer(request,
           envelope_failure(request->envelope.body, "busy", "not on disk yet; send it again"));
}

static void on_deadline(uv_timer_t *timer)
{
    struct dispatcher *dispatcher = timer->data;
    struct request *request;
    while ((request = TAILQ_FIRST(&dispatcher->awaiting)) && request->deadline <= monotonic_now())
        answer_busy(request);
    if (request)
        uv_timer_start(timer, on_deadline,
                       (uint64_t)fmax((request->deadline - monotonic_now()) * 1000, 0) + 1, 0);
}

static void await(struct request *request, struct caller caller)
{
    struct dispatcher *dispatcher = request->dispatcher;
    request->caller = caller;
    request->awaited = true;
    request->deadline = monotonic_now() + PATIENCE_S;
    TAILQ_INSERT_TAIL(&dispatcher->awaiting, request, awaiting);
    if (!uv_is_active((uv_handle_t *)&dispatcher->timer))
        uv_timer_start(&dispatcher->timer, on_deadline, (uint64_t)(PATIENCE_S * 1000), 0);
}

static int compare_ids(const void *one, const void *other)
{
    return strcmp(((const struct request *)one)->envelope.id,
                  ((const struct request *)other)->envelope.id);
}

static void release(struct request *request)
{
    if (request->durable) {
        tdelete(request, &request->dispatcher->unstored, compare_ids);
        request->dispatcher->unstored_count--;
    }
    json_decref(request->sought);
    json_decref(request->found);
    json_decref(request->envelope.body);
    json_decref(request->result);
    free(request);
}

static void finish(struct request *request, char *text)
{
    answer(request, text);
    release(request);
}

static void on_stored(void *context, bool stored)
{
    struct request *request = context;
    if (stored)
        answer(request, envelope_success(request->envelope.body, request->result));
    else
        answer_busy(request);
    release(request);
}

void request_succeed(struct request *request, json_t *fields)
{
    request->result = fields ? fields : json_object();
    if (!request->durable) {
        finish(request, envelope_success(request->envelope.body, request->result));
        return;
    }
    /* The reply is filed under a session so that it is erased with it. */
    json_int_t session = json_integer_value(json_object_get(fields, "session"));
    if (!session && request->station)
        session = request->station->session.number ? request->station->session.number
                                                   : request->station->earlier.number;
    struct storage *storage = request_lab(request)->shared.storage;
    replies_add(storage_batch(storage), session, request->envelope.id, request->result,
                request->checksum);
    reply_filter_add(&request->dispatcher->stored, request->envelope.id);
    storage_commit(storage, on_stored, request);
}

void request_fail(struct request *request, const char *code, const char *format, ...)
{
    struct problem problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);
    finish(request, envelope_failure(request->envelope.body, code, problem.text));
}

void request_refuse(struct request *request, const struct problem *problem)
{
    request_fail(request, "bad_request", "%s", problem->text);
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

static json_int_t checksum_of(const struct request *request, const struct operation *operation)
{
    json_t *content =
        json_pack("[s, s?, o]", operation->name, request->station ? request->station->name : NULL,
                  envelope_fields(request->envelope.body));
    char *text = json_dumps(content, JSON_COMPACT | JSON_SORT_KEYS);
    uLong checksum = crc32_z(0, (const Bytef *)text, strlen(text));
    free(text);
    json_decref(content);
    return (json_int_t)checksum;
}

static bool refused_as_reused(struct request *request, json_int_t first_checksum)
{
    bool reused = request->checksum != first_checksum;
    if (reused)
        request_fail(request, "conflict",
                     "another request had this 'id'; each needs its own, for all time");
    return reused;
}

/* True when the request is a resend, or cannot be taken, and has been dealt with. */
static bool settle_from_record(struct request *request)
{
    struct dispatcher *dispatcher = request->dispatcher;
    struct request **under_way =
        (struct request **)tfind(request, &dispatcher->unstored, compare_ids);
    if (under_way) {
        struct request *first = *under_way;
        if (refused_as_reused(request, first->checksum))
            return true;
        answer_busy(first);
        await(first, request->caller);
        TAILQ_REMOVE(&dispatcher->awaiting, request, awaiting);
        release(request);
        return true;
    }
    const char *reply = row_text(request->found, "reply");
    if (reply) {
        if (!refused_as_reused(request, row_integer(request->found, "checksum")))
            request_succeed(request, json_loads(reply, 0, NULL));
        return true;
    }
    if (dispatcher->unstored_count < UNSTORED_MOST)
        return false;
    request_fail(request, "busy", "the database is not taking requests; send it again");
    return true;
}

static void carry_out(struct request *request, const struct operation *operation)
{
    if (operation->flags & OPERATION_DURABLE) {
        if (!request->envelope.id[0]) {
            request_fail(request, "bad_request", "'id' is missing");
            return;
        }
        request->checksum = checksum_of(request, operation);
        if (settle_from_record(request))
            return;
        request->durable = true;
        required(tsearch(request, &request->dispatcher->unstored, compare_ids));
        request->dispatcher->unstored_count++;
    }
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
    request->dispatcher->lookup_count--;
    request->found = json_incref(found);
    if (found)
        route(request);
    else
        request_fail(request, "busy", "%s; send it again", problem->text);
}

/* True if the request must wait for the database's thread, which then routes it again. */
static bool looks_up_first(struct request *request, const struct operation *operation)
{
    struct dispatcher *dispatcher = request->dispatcher;
    bool labels = operation->flags & OPERATION_LABELS;
    bool may_be_resent = (operation->flags & OPERATION_DURABLE) &&
                         reply_filter_may_have(&dispatcher->stored, request->envelope.id);
    if (request->found || !(labels || may_be_resent) ||
        tfind(request, &dispatcher->unstored, compare_ids))
        return false;
    if (dispatcher->lookup_count >= UNSTORED_MOST) {
        request_fail(request, "busy", "the database is not taking requests; send it again");
        return true;
    }
    dispatcher->lookup_count++;
    request->sought = json_pack("{s:s, s:i, s:O?}", "id", request->envelope.id, "labels", labels,
                                "session", json_object_get(request->envelope.body, "session"));
    storage_look_up(dispatcher->lab->shared.storage, look_up, request->sought, on_found, request);
    return true;
}

static void route(struct request *request)
{
    struct dispatcher *dispatcher = request->dispatcher;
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
    if (envelope->station || (operation->flags & (OPERATION_STATION | OPERATION_SESSION))) {
        request->station = lab_station(dispatcher->lab, envelope->station, &problem);
        if (!request->station) {
            request_fail(request, "unknown_station", "%s", problem.text);
            return;
        }
        if (dispatcher->entries[index].service != NO_SERVICE)
            request->service = request->station->service_state[dispatcher->entries[index].service];
    }
    carry_out(request, operation);
}

void dispatcher_take(struct dispatcher *dispatcher, struct caller caller, const char *text,
                     size_t size)
{
    struct request *request = allocate(1, sizeof *request);
    request->dispatcher = dispatcher;
    await(request, caller);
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
    dispatcher->lab = lab;
    struct problem problem;
    if (reply_filter_load(&dispatcher->stored, storage_reader(lab->shared.storage), &problem) != 0)
        memset(dispatcher->stored.bits, 0xff, dispatcher->stored.bit_count / 8 + 1);
    TAILQ_INIT(&dispatcher->awaiting);
    uv_timer_init(lab->shared.loop, &dispatcher->timer);
    dispatcher->timer.data = dispatcher;
    enter(dispatcher, record_operations, NO_SERVICE);
    enter(dispatcher, steering_operations, NO_SERVICE);
    enter(dispatcher, operator_operations, NO_SERVICE);
    for (int i = 0; services[i]; i++)
        enter(dispatcher, services[i]->operations, i);
    return dispatcher;
}

static void on_closed(uv_handle_t *timer)
{
    struct dispatcher *dispatcher = timer->data;
    free(dispatcher->stored.bits);
    free(dispatcher);
}

void dispatcher_destroy(struct dispatcher *dispatcher)
{
    uv_close((uv_handle_t *)&dispatcher->timer, on_closed);
}
