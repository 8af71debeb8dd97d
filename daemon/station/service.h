/* What a feature that lives beside the engine (studies, LSL outlets, OSC) provides to a station.
 * daemon/main/services.c lists them. Everything runs on the loop, and any hook may be NULL. */
#pragma once

#include "daemon/station/station.h"

struct operation;

struct service {
    /* Reads its files and checks them, for start, --check and reload. `*settings` may stay NULL. */
    int (*load)(const struct station_config *config, void **settings, struct problem *problem);
    void (*unload)(void *settings);

    /* Before the loop runs, and after any interrupted session has been carried on. This is the
     * only time that `database` may be read directly. NULL leaves the service off. */
    void *(*create)(struct station *station, const void *settings, sqlite3 *database);
    /* The old settings are unloaded once this returns. */
    void (*reload)(void *state, const void *settings);
    /* The callbacks of its queries have all run by now. */
    void (*destroy)(void *state);

    /* A session began or ended: forget the player, unless its `previous` is set. */
    void (*session)(void *state);
    /* The operator corrected the code of a session, at any station; it may be empty. */
    void (*relabel)(void *state, long session, const char *participant);
    /* Times are the session's. */
    void (*sample)(void *state, const struct sample *sample);
    void (*update)(void *state, const struct update *update);
    /* Also marks, and `trial_start` and `trial_end`, whose origin is "trial". */
    void (*event)(void *state, const struct event *event);
    /* Once a second, with or without a sensor. */
    void (*tick)(void *state);
    /* Adds its own key to the station's status. */
    void (*describe)(void *state, json_t *status);

    /* Ends with a NULL name. request_service gives the handler its state. */
    const struct operation *operations;
};

#define TELL_SERVICES(station, hook, ...)                                                          \
    for (size_t service = 0; (station)->shared->services[service]; service++)                      \
        if ((station)->service_state[service] && (station)->shared->services[service]->hook)       \
    (station)->shared->services[service]->hook((station)->service_state[service], ##__VA_ARGS__)
