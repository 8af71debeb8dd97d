/* The study service's state, for its request handlers. */
#pragma once

#include "daemon/lib/study/runner.h"
#include "daemon/station/service.h"

extern const struct service study_service;
extern const struct operation study_operations[];

struct study_station {
    struct station *station;
    struct runner runner;
};

/* Brings the runner up to date with the time, and with what others did to the session. */
void study_station_refresh(struct study_station *state);
