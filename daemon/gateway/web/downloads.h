/* A stored session's report or CSV. affectlab makes each in a process of its own, so neither the
 * daemon's loop nor the gateway's waits for it. */
#pragma once

#include <stdio.h>

#include "daemon/gateway/web/http.h"

#define DOWNLOADS_MOST 2

/* A free one is all zeros. */
struct download {
    struct lws *wsi;     /* NULL once the browser has gone */
    uv_process_t *child; /* NULL once it has ended */
    bool succeeded;
    FILE *output, *errors; /* without names, so that a crash leaves nobody's data behind */
    enum route route;
    char file_name[80];
};

/* These two return what the libwebsockets callback should. */
int download_begin(struct download downloads[DOWNLOADS_MOST], struct lws *wsi, enum route route,
                   const char *database, uv_loop_t *loop);
/* For a connection that has become writable. */
int download_send(struct download downloads[DOWNLOADS_MOST], struct lws *wsi);
/* For a connection that has closed. */
void download_cancel(struct download downloads[DOWNLOADS_MOST], const struct lws *wsi);
