/* The life of a request, for the dispatcher: it is answered once and stored once. */
#pragma once

#include <sys/queue.h>

#include "daemon/lib/store/replies.h"
#include "daemon/requests/request.h"
#include "daemon/station/lab.h"
#include "proto/messages/envelope.h"

#define UNSTORED_MOST 4096

struct request {
    struct request_pool *pool;
    struct envelope envelope;
    struct station *station;
    void *service;
    double clock;
    bool durable;
    json_int_t checksum;    /* tells a resend from another request with the same id */
    json_t *result;         /* of a durable request, until it is on disk */
    json_t *sought, *found; /* what to look up in the database first, and the result */
    json_t *unknown;        /* what unknown_fields found; or NULL */

    struct caller caller;
    bool awaited; /* by that caller, who gets `busy` at the deadline */
    double deadline;
    TAILQ_ENTRY(request) awaiting;
};

/* The requests that are under way. */
struct request_pool {
    struct lab *lab;
    void *unstored; /* a tsearch tree of the durable ones, by id */
    size_t unstored_count;
    struct reply_filter stored;
    TAILQ_HEAD(, request) awaiting;
    uv_timer_t timer;
};

void request_pool_init(struct request_pool *pool, struct lab *lab);
/* An empty request, whose caller now awaits its reply. */
struct request *request_begin(struct request_pool *pool, struct caller caller);
/* Whether a durable request with its id is under way. */
bool request_is_under_way(const struct request *request);
/* False if it is a resend, or cannot be taken, and has been dealt with. */
bool request_make_durable(struct request *request, const struct operation *operation);
