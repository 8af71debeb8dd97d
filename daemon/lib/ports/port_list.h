/* The serial ports and HID nodes of this machine. Listing opens none of them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Texts are "" where unknown. */
struct port_entry {
    char node[64];     /* /dev/ttyUSB0 */
    char link[256];    /* a name that survives replugging, such as /dev/serial/by-id/... */
    const char *kind;  /* "serial", "bluetooth" or "hidraw" */
    char usb_id[10];   /* "14fa:0001" */
    char product[128]; /* as the device names itself */
    char serial[128];  /* its serial number */
    char socket[64];   /* the USB interface's place on the bus, such as "1-1.2:1.0" */
};

/* Sorted by node. Free the result. */
struct port_entry *port_list(size_t *count);

/* The entry of an open node. False, leaving `entry` alone, for one that is not listed. */
bool port_identify(int descriptor, struct port_entry *entry);

/* The installed driver that claims this USB id, or NULL. */
const char *port_entry_driver(const struct port_entry *entry);

enum likeness {
    LIKENESS_NONE,
    LIKENESS_SERIAL, /* the same serial number, which cheap adapters all share */
    LIKENESS_SOCKET,
};

/* How surely this is the USB device once listed as `known`. */
enum likeness port_likeness(const struct port_entry *entry, const struct port_entry *known);

/* Where the USB device once listed as `known` is now: in the same socket, or else the only one
 * with its serial number. NULL when it is absent, or cannot be told from another. */
const struct port_entry *port_list_find(const struct port_entry *entries, size_t count,
                                        const struct port_entry *known);
