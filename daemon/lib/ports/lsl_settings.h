/* The keys of the lsl source. They need no liblsl, so every program can read such a config. */
#pragma once

#include "daemon/lib/ports/source_values.h"

#define STREAM_CHANNELS_MOST 4096

enum stream_trait {
    STREAM_NAME,
    STREAM_TYPE,
    STREAM_SOURCE_ID,
    STREAM_HOST,
    STREAM_TRAIT_COUNT
};

/* The keys that choose a stream. */
extern const char *const stream_trait_keys[STREAM_TRAIT_COUNT];

/* The choices of `timestamps`. */
enum stamping {
    STAMPING_SENDER,
    STAMPING_SMOOTHED,
    STAMPING_ARRIVAL
};

extern const struct builtin_source lsl_builtin;

/* True when the text names a channel by its place rather than by its label. */
bool is_channel_number(const char *text);
