/* Opens a port on a thread of its own, again and again until it succeeds. Opening or closing can
 * block for many seconds (Bluetooth above all), and libuv's pool has only four threads. */
#pragma once

#include <uv.h>

#include "daemon/lib/ports/port.h"
#include "daemon/lib/ports/port_list.h"

struct opening {
    struct port_settings settings;
    struct port_entry device; /* the USB device last seen at the path, in case it is renamed */
    struct port *port;        /* to be closed first, or NULL; at the end, the one opened */
    double delay_s;           /* before the first try */
};

struct opener;

/* Signals `news` on success, and whenever the reason for failing changes. */
struct opener *opener_start(const char *path, const struct opening *opening, uv_async_t *news);
/* True once the port is open: then the opener is gone. Otherwise `reason` is the latest, or "". */
bool opener_collect(struct opener *opener, struct opening *opening, struct problem *reason);
/* `news` is not touched again. */
void opener_abandon(struct opener *opener);

/* Closes a port without waiting for it. */
void opener_discard(struct port *port);
