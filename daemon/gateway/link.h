/* The stream of frames between the core and its gateway. Neither side ever blocks on it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <uv.h>

/* The gateway's ends of its two pipes, which cost less than a socket. */
#define LINK_INPUT 3
#define LINK_OUTPUT 4

enum frame_kind {
    /* To the gateway. */
    FRAME_SETTINGS, /* JSON: an address per endpoint, web_hosts, operator_token and database */
    FRAME_CAMERA,
    FRAME_MONITOR,
    FRAME_REPLY,
    /* To the core. */
    FRAME_FAILED, /* why it could not start */
    FRAME_ALIVE,  /* once serving, then each second; `client` is 1 while the monitor is watched */
    FRAME_REQUEST,
};

/* Where a request came in. */
enum ingress {
    INGRESS_GAME,
    INGRESS_CONTROL,
    INGRESS_WEB_GAME,
    INGRESS_WEB_OPERATOR,
    INGRESS_COUNT,
};

struct frame {
    uint64_t client; /* of a request, and again of its reply */
    uint32_t size;
    uint16_t kind, ingress;
};

struct link_sink {
    void *context;
    void (*frame)(void *context, const struct frame *frame, const char *payload);
    void (*broken)(void *context);
    /* Called before and after several frames that came together. May be NULL. */
    void (*burst)(void *context, bool begins);
};

struct link;

/* Takes over the descriptors. SIGPIPE must be ignored. */
struct link *link_open(uv_loop_t *loop, int input, int output, const struct link_sink *sink);
/* Sends what the pipe will take, and frees itself as the loop runs on. No callback follows. */
void link_close(struct link *link);
/* Frames leave together, just before the loop next waits. While the other side is far behind,
 * camera and monitor messages are dropped. */
void link_send(struct link *link, struct frame frame, const char *payload);
