/* Which stream and which of its channels a station's config means. */
#pragma once

#include <stddef.h>

#include "daemon/lib/ports/lsl_settings.h"
#include "daemon/lsl/library.h"

/* It owns its texts, so another thread may read it. Each is NULL where the config is silent. */
struct choice {
    char *trait[STREAM_TRAIT_COUNT];
    char *channel[CHANNEL_COUNT]; /* a label, or a number from 1 */
    bool sc_scaled;
};

struct layout {
    int count;                /* of the stream's channels */
    int place[CHANNEL_COUNT]; /* -1 where there is none */
    double rate_hz;           /* nominal; 0 when irregular */
};

struct choice choice_read(const struct source_settings *settings);
void choice_release(struct choice *choice);

/* The index of the only stream that fits. Guessing between two could record the wrong player. */
int choose_stream(const struct choice *choice, const lsl_streaminfo *streams, int count,
                  struct problem *problem);
/* Before connecting, when liblsl sizes its buffers by what the stream claims. */
int check_stream(lsl_streaminfo stream, struct problem *problem);
/* `stream` has its description. */
int choose_channels(const struct choice *choice, lsl_streaminfo stream, struct layout *layout,
                    struct problem *problem);
/* {"name", "type", "source_id", "host"} */
json_t *stream_describe(lsl_streaminfo stream);
