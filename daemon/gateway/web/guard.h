/* Decides who may have what. Nothing here touches a socket or a file. */
#pragma once

#include "daemon/gateway/web/server.h"

enum route {
    ROUTE_CAMERA,
    ROUTE_GAME,
    ROUTE_MONITOR,
    ROUTE_CONTROL,
    ROUTE_PAGE,    /* a file or folder under the pages */
    ROUTE_LIBRARY, /* a file of Debian's */
    ROUTE_REPORT,  /* a stored session's */
    ROUTE_CSV,
};

/* What a request says, decoded. A part that is absent is "". */
struct visit {
    const char *path, *host, *origin, *token;
    const char *local_address; /* the numeric address that the connection came in on */
    bool upgrade;
};

struct verdict {
    unsigned status; /* 200, or a refusal */
    const char *reason;
    enum route route;
    const char *library;      /* the file of a ROUTE_LIBRARY */
    const char *content_type; /* NULL when the path names a folder */
};

struct verdict guard_judge(const struct web_settings *settings, const struct visit *visit);

/* Splits NAME, NAME:PORT or [IPV6]:PORT. The name loses its brackets; an absent port is "". */
struct authority {
    char name[256], port[6];
};
bool authority_parse(const char *text, size_t size, struct authority *authority);
