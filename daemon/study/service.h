/* The study service's state, for its request handlers. */
#pragma once

#include "daemon/lib/study/runner.h"
#include "daemon/requests/request.h"
#include "daemon/station/service.h"
#include "proto/messages/envelope.h"

extern const struct service study_service;
extern const struct operation study_operations[];

struct study_station {
    struct station *station;
    struct runner runner;
    /* Who began the running step. */
    struct {
        char client[REQUEST_NAME_MOST_BYTES + 1]; /* empty if it gave no name */
        double heard_clock;
        bool took_over; /* from another client, which may still be playing */
    } player;
};
