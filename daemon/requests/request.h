/* A request from a game or an operator, as its handler sees it. See docs/protocol.md. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "model/base/problem.h"

struct lab;
struct request;
struct station;

enum operation_flag {
    OPERATION_OPERATOR = 1,   /* refused to games */
    OPERATION_STATION = 2,    /* acts on one station */
    OPERATION_SESSION = 4,    /* and needs it to be recording */
    OPERATION_DURABLE = 8,    /* acknowledged once what it wrote is on disk; never run twice */
    OPERATION_PLAYER = 16,    /* about one player: never carried out on the next */
    OPERATION_NO_STUDY = 32,  /* refused during a study, which does this itself */
    OPERATION_STEERS = 64,    /* refused if it has an unknown field, which others only warn of */
    OPERATION_CONTROLS = 128, /* the station's controls are among its fields */
    OPERATION_PLAYS = 256,    /* refused while another game has a trial open */
    OPERATION_LABELS = 1024,  /* needs request_labels, which are read before it is handled */
};

struct operation {
    const char *name;
    unsigned flags;
    /* Must call request_succeed or request_fail once, now or later. */
    void (*handle)(struct request *request);
    const char *fields; /* separated by spaces; NULL if the handler checks their names itself */
};

const json_t *request_body(const struct request *request);
struct lab *request_lab(const struct request *request);
struct station *request_station(const struct request *request);
/* The state of the service that owns the operation; NULL when it is off for this station. */
void *request_service(const struct request *request);
bool request_from_operator(const struct request *request);
/* "operator" or "game". */
const char *request_origin(const struct request *request);
/* The run of a game that sent it; NULL for a script or the operator. */
const char *request_client(const struct request *request);
/* Its `at`, or its arrival, on the daemon's clock. */
double request_clock(const struct request *request);
/* The session time of its `at`, or of its arrival. */
double request_time(const struct request *request);

/* {participants, exists}: labels_participants and labels_session_exists of the request's `session`.
 */
const json_t *request_labels(const struct request *request);

/* Takes over `fields`, an object or NULL, which joins the reply. */
void request_succeed(struct request *request, json_t *fields);
/* `code` is one of those in docs/protocol.md. */
void request_fail(struct request *request, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Fails with `bad_request`. */
void request_refuse(struct request *request, const struct problem *problem);
