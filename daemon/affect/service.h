/* Arousal, valence and cluster membership of a station's player. */
#pragma once

#include "daemon/requests/request.h"
#include "daemon/station/service.h"
#include "model/estimate/tracker.h"

extern const struct service affect_service;
extern const struct operation affect_operations[];

struct affect_station {
    struct station *station;
    struct meter meter;
    struct tracker tracker;
    struct point feeling; /* missing while there is no signal */
    bool proxy;
    struct calibration stored; /* as last written */
};

/* arousal, valence and valence_is_proxy. */
json_t *affect_describe_feeling(const struct affect_station *state);
/* membership and cluster, which are null before the first reaction. */
json_t *affect_describe_membership(const struct affect_station *state);
