/* The message that goes out with every sample. It is written by hand, since it must be quick and
 * allocate nothing. See docs/protocol.md. */
#pragma once

#include <stdint.h>

#include "model/engine/engine.h"

#define CAMERA_MESSAGE_SIZE 49152

struct shared_number {
    const char *key;
    double value; /* NaN is null */
    bool is_flag; /* sent as true or false */
};

struct camera_message {
    const char *station, *run;
    int64_t session;
    uint64_t seq;
    double time;
    enum camera_state state;
    const char *reason; /* or NULL */
    struct camera camera;
    double quality;
    double age_s; /* NaN before the first sample */

    bool with_estimates;
    const struct estimate *estimates;
    size_t estimate_count;
    const struct shared_number *shared;
    size_t shared_count;
};

/* "camera/STATION {...}", with a NUL after it. Returns its length. */
size_t camera_message_write(const struct camera_message *message, char text[CAMERA_MESSAGE_SIZE]);
