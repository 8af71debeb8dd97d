/* Where a participant sits: a station, or its stand-in in a simulation. Each function does as its
 * namesake in daemon/station/station.h. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "model/engine/engine.h"

struct seat {
    void *context;
    struct engine *(*engine)(void *context);
    double (*now)(void *context);
    /* These two return the new number. */
    long (*start_session)(void *context, const char *participant, const char *notes);
    long (*start_trial)(void *context, double time, const char *condition, const json_t *data);
    void (*stop_session)(void *context);
    void (*end_trial)(void *context, double time, const char *spoiled_because, const json_t *data);
    int (*change)(void *context, const char *kind, json_t *value, struct problem *problem);
    void (*blind)(void *context, bool blinded);
    void (*write)(void *context, const char *sql, json_t *parameters);
};
