/* One HTTP request: its verdict, and the file or refusal that answers it. */
#pragma once

#include <libwebsockets.h>

#include "daemon/gateway/web/guard.h"

#define HTTP_PART_MOST_BYTES 512

/* Sent with every response. */
extern const struct lws_protocol_vhost_options http_security_headers;

struct verdict http_judge(struct lws *wsi, const struct web_settings *settings, bool upgrade);
/* The value of `name=` in the query, or "". */
const char *http_argument(struct lws *wsi, const char *name, char *buffer, int size);

/* These return what the libwebsockets callback should. A refusal ends the connection. */
int http_refuse(struct lws *wsi, unsigned status, const char *reason);
/* Each of `headers` ends with CR LF. */
int http_send_file(struct lws *wsi, const char *file, const char *type, const char *headers);
int http_serve_page(struct lws *wsi, struct verdict verdict, const char *pages);
