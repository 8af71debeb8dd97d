#include <math.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/row.h"
#include "daemon/requests/request_private.h"
#include "model/base/memory.h"

#define PATIENCE_S 1.0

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
    return request->pool->lab;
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

const char *request_client(const struct request *request)
{
    const char *client = request->envelope.client;
    return client && *client && !request_from_operator(request) ? client : NULL;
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
    struct request_pool *pool = request->pool;
    if (request->awaited) {
        supervisor_reply(pool->lab->shared.gateway, request->caller, text);
        TAILQ_REMOVE(&pool->awaiting, request, awaiting);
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
    struct request_pool *pool = timer->data;
    struct request *request;
    while ((request = TAILQ_FIRST(&pool->awaiting)) && request->deadline <= monotonic_now())
        answer_busy(request);
    if (request)
        uv_timer_start(timer, on_deadline,
                       (uint64_t)fmax((request->deadline - monotonic_now()) * 1000, 0) + 1, 0);
}

static void await(struct request *request, struct caller caller)
{
    struct request_pool *pool = request->pool;
    request->caller = caller;
    request->awaited = true;
    request->deadline = monotonic_now() + PATIENCE_S;
    TAILQ_INSERT_TAIL(&pool->awaiting, request, awaiting);
    if (!uv_is_active((uv_handle_t *)&pool->timer))
        uv_timer_start(&pool->timer, on_deadline, (uint64_t)(PATIENCE_S * 1000), 0);
}

static int compare_ids(const void *one, const void *other)
{
    return strcmp(((const struct request *)one)->envelope.id,
                  ((const struct request *)other)->envelope.id);
}

static void release(struct request *request)
{
    if (request->durable) {
        tdelete(request, &request->pool->unstored, compare_ids);
        request->pool->unstored_count--;
    }
    json_decref(request->sought);
    json_decref(request->found);
    json_decref(request->unknown);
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
    if (request->unknown &&
        json_array_extend(json_object_get(fields, "warnings"), request->unknown) < 0)
        json_object_set(request->result, "warnings", request->unknown);
    if (!request->durable) {
        finish(request, envelope_success(request->envelope.body, request->result));
        return;
    }
    /* The reply is filed under a session so that it is erased with it. */
    json_int_t session = json_integer_value(json_object_get(fields, "session"));
    if (!session && request->station)
        session = request->station->session.number ? request->station->session.number
                                                   : request->station->ended.last;
    struct storage *storage = request_lab(request)->shared.storage;
    replies_add(storage_batch(storage), session, request->envelope.id, request->result,
                request->checksum);
    reply_filter_add(&request->pool->stored, request->envelope.id);
    storage_commit(storage, on_stored, request);
}

void request_fail(struct request *request, const char *code, const char *format, ...)
{
    struct problem problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);
    /* A field that is missing has often been misspelt. */
    if (request->unknown && strcmp(code, "bad_request") == 0)
        snprintf(strchr(problem.text, '\0'), sizeof problem.text - strlen(problem.text), " (%s)",
                 json_string_value(json_array_get(request->unknown, 0)));
    finish(request, envelope_failure(request->envelope.body, code, problem.text));
}

void request_refuse(struct request *request, const struct problem *problem)
{
    request_fail(request, "bad_request", "%s", problem->text);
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
    struct request_pool *pool = request->pool;
    struct request **under_way = (struct request **)tfind(request, &pool->unstored, compare_ids);
    if (under_way) {
        struct request *first = *under_way;
        if (refused_as_reused(request, first->checksum))
            return true;
        answer_busy(first);
        await(first, request->caller);
        TAILQ_REMOVE(&pool->awaiting, request, awaiting);
        release(request);
        return true;
    }
    const char *reply = row_text(request->found, "reply");
    if (reply) {
        if (!refused_as_reused(request, row_integer(request->found, "checksum")))
            request_succeed(request, json_loads(reply, 0, NULL));
        return true;
    }
    if (pool->unstored_count < UNSTORED_MOST)
        return false;
    request_fail(request, "busy", "the database is not taking requests; send it again");
    return true;
}

bool request_is_under_way(const struct request *request)
{
    return tfind(request, &request->pool->unstored, compare_ids) != NULL;
}

bool request_make_durable(struct request *request, const struct operation *operation)
{
    if (!request->envelope.id[0]) {
        request_fail(request, "bad_request", "'id' is missing");
        return false;
    }
    request->checksum = checksum_of(request, operation);
    if (settle_from_record(request))
        return false;
    request->durable = true;
    required(tsearch(request, &request->pool->unstored, compare_ids));
    request->pool->unstored_count++;
    return true;
}

struct request *request_begin(struct request_pool *pool, struct caller caller)
{
    struct request *request = allocate(1, sizeof *request);
    request->pool = pool;
    await(request, caller);
    return request;
}

void request_pool_init(struct request_pool *pool, struct lab *lab)
{
    pool->lab = lab;
    struct problem problem;
    if (reply_filter_load(&pool->stored, storage_reader(lab->shared.storage), &problem) != 0)
        memset(pool->stored.bits, 0xff, pool->stored.bit_count / 8 + 1);
    TAILQ_INIT(&pool->awaiting);
    uv_timer_init(lab->shared.loop, &pool->timer);
    pool->timer.data = pool;
}
