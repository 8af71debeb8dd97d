/* One of a station's LSL streams, described as XDF recorders expect. */
#pragma once

#include <uv.h>

#include "daemon/lib/config/config.h"
#include "daemon/lsl/library.h"
#include "model/engine/engine.h"

#define CHANNELS_PER_ESTIMATE 3
#define OUTLET_CHANNELS_MOST (MODELS_MOST * CHANNELS_PER_ESTIMATE)

enum outlet_kind {
    OUTLET_SIGNALS,
    OUTLET_ESTIMATES,
    OUTLET_CAMERA,
    OUTLET_MARKERS,
    OUTLET_KIND_COUNT,
};

extern const char *const outlet_kind_names[OUTLET_KIND_COUNT];

/* Changes with the outlet's channels, which follow the estimated states or the controls. It is 0
 * for channels that never change, and for the paper's camera. */
unsigned long outlet_layout(enum outlet_kind kind, const struct update *update);

/* NULL when liblsl cannot open it. */
lsl_outlet outlet_open(enum outlet_kind kind, const struct station_config *config,
                       const struct update *update);
/* Off the loop, since liblsl waits for its threads. */
void outlet_close(uv_loop_t *loop, lsl_outlet outlet);

/* A sample of any kind but markers, in the order of its channels. */
void outlet_values(enum outlet_kind kind, const struct update *update,
                   double values[OUTLET_CHANNELS_MOST]);
/* {"name", "heard"}, the second being whether any inlet is connected. */
json_t *outlet_describe(lsl_outlet outlet, enum outlet_kind kind,
                        const struct station_config *config);
