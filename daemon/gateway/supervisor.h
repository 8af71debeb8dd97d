/* The core's side of the gateway: starts the child, restarts it, and passes messages to it. */
#pragma once

#include <jansson.h>

#include "daemon/gateway/link.h"

/* Where a reply goes. */
struct caller {
    uint64_t client;
    enum ingress ingress;
    unsigned gateway; /* which one took the request; a later one knows nothing of it */
};

struct supervisor_sink {
    void *context;
    /* Each time a gateway begins to serve (`failure` NULL), or cannot. */
    void (*started)(void *context, const char *failure);
    /* Every request must get exactly one supervisor_reply. */
    void (*request)(void *context, struct caller caller, const char *text, size_t size);
};

struct supervisor;

/* Takes over `settings`; see FRAME_SETTINGS. */
struct supervisor *supervisor_start(uv_loop_t *loop, json_t *settings,
                                    const struct supervisor_sink *sink);
/* The loop runs on until the child has gone; then free it. */
void supervisor_stop(struct supervisor *supervisor);
void supervisor_free(struct supervisor *supervisor);

/* `kind` is FRAME_CAMERA or FRAME_MONITOR. Dropped while there is no gateway. */
void supervisor_publish(struct supervisor *supervisor, enum frame_kind kind, const char *text,
                        size_t size);
void supervisor_reply(struct supervisor *supervisor, struct caller caller, const char *text);

/* Whether anyone reads the monitor endpoint. */
bool supervisor_watched(const struct supervisor *supervisor);
unsigned supervisor_restarts(const struct supervisor *supervisor);
