/* The gateway's web server: pages, and WebSocket routes to the four nanomsg endpoints. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <uv.h>

#include "model/base/problem.h"
#include "proto/messages/envelope.h"

struct web_settings {
    const char *address;        /* HOST:PORT */
    const char *more_hosts;     /* further names for Host and Origin, space-separated; or NULL */
    const char *operator_token; /* opens operator pages, requests and the monitor feed */
    const char *database;       /* only affectlab opens it */
};

struct web_sink {
    void *context;
    /* `client` comes back in web_reply, by when that client may have gone. The core checks the
     * `token` field of a game's request; the server has checked an operator's token. */
    void (*request)(void *context, uint64_t client, bool from_operator, const char *text,
                    size_t size);
    /* Whether any page wants the monitor feed now. */
    void (*watched)(void *context, bool watched);
};

struct web;

/* The settings outlive the server. */
struct web *web_start(uv_loop_t *loop, const struct web_settings *settings,
                      const struct web_sink *sink, struct problem *problem);
/* Closes its handles as the loop runs on. */
void web_stop(struct web *web);
/* Only once the loop has run out, after web_stop. Takes NULL. */
void web_free(struct web *web);

/* None of these blocks. A message is "TOPIC {...}", as on nanomsg. */
void web_publish_camera(struct web *web, const char *message, size_t size);
void web_publish_monitor(struct web *web, const char *message, size_t size);
void web_reply(struct web *web, uint64_t client_id, const char *text, size_t size);
