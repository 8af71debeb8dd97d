/* What clients may ask about a player's arousal, valence and cluster. */
#pragma once

#include "daemon/requests/request.h"
#include "daemon/station/service.h"
#include "model/estimate/tracker.h"

extern const struct operation affect_operations[];

struct affect_station {
    struct station *station;
    const json_t *clusters; /* the value of a `clusters` change; or NULL */
};

const struct tracker *affect_tracker(const struct affect_station *state);
/* False once no signal has come for a few seconds. */
bool affect_is_fresh(const struct affect_station *state);
/* arousal, valence and valence_is_proxy. */
json_t *affect_describe_feeling(const struct affect_station *state);
/* membership and cluster, which are null before the first reaction. */
json_t *affect_describe_membership(const struct affect_station *state);
