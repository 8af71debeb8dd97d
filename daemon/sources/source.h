/* One sensor's supply of samples: a port behind a driver, or a built-in source. It never blocks
 * the loop, and reopens a lost sensor by itself.
 *
 * Times are on the source's timeline. They rise, and only beats may share one. For a sensor that
 * timeline is the daemon's clock; replay and sim may run theirs faster. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

#include "daemon/lib/ports/source_settings.h"
#include "model/clock/reading.h"
#include "model/control/camera.h"

/* Never called from within source_open, or after source_close. Only `ended` may close or reopen
 * the source. */
struct source_sink {
    void *context;
    void (*reading)(void *context, const struct reading *reading);
    /* Before the reading that ends the gap. `lost` is a count of samples, or -1 if unknown. */
    void (*gap)(void *context, double start, double end, long lost, const char *reason);
    /* On each change of state or reason. A source begins offline. */
    void (*link)(void *context, bool online, const char *reason);
    /* Bytes as read from the port, or as written to it. A size of 0 marks its opening. */
    void (*bytes)(void *context, double time, bool written, const uint8_t *bytes, size_t size);
    /* A replay is over. `failure` is NULL unless the file was bad. */
    void (*ended)(void *context, const char *failure);
    /* True while a source that runs faster than real time should wait. */
    bool (*congested)(void *context);
    /* On each change: a sensor sends far more than its nominal rate, so its times are wrong. */
    void (*too_fast)(void *context, bool too_fast);
};

struct source;

/* Keeps nothing of `settings`. */
struct source *source_open(uv_loop_t *loop, const struct source_settings *settings,
                           const struct source_sink *sink);
/* Delivers what has already arrived, stops the device, and frees itself as the loop runs on. */
void source_close(struct source *source);
/* Closes the port and opens it again, so that a capture includes the handshake. */
void source_reopen(struct source *source);

/* The source's time at this moment of the daemon's clock. */
double source_time_at(const struct source *source, double clock);
/* Whether its samples exist in advance, as those of replay and sim do. */
bool source_is_paced(const struct source *source);
/* Of a paced source: no reading that is still to come is earlier. */
double source_next_time(const struct source *source);
/* Whether it reads a port, whose bytes can be captured. */
bool source_has_bytes(const struct source *source);

/* {"driver", "port", "channels": [{"name", "unit", "rate"}], "rate", "drift_ppm", "bytes",
 * "bad_frames", "lost_samples", "blanked_values", "reconnects", "node", "transport", "framing",
 * "settings"}, as far as they apply. */
json_t *source_describe(const struct source *source);

/* Only the simulated player reacts to these three; the last says whether this is one. */
void source_show_camera(struct source *source, const struct camera *camera);
void source_notice_event(struct source *source, const char *name);
bool source_set_arousal(struct source *source, double offset);
