/* A device node, open and locked: libserialport for real ttys, a plain descriptor for hidraw nodes
 * and ptys. Opening and closing may block; reading and writing never do. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "model/base/problem.h"

#define PORT_FORMAT_PATTERN "[5-8][NEO][12]"

enum transport {
    TRANSPORT_AUTO,
    TRANSPORT_SERIAL,
    TRANSPORT_PLAIN,
    TRANSPORT_COUNT
};
enum framing {
    FRAMING_AUTO,
    FRAMING_TEXT,
    FRAMING_REPORTS,
    FRAMING_COUNT
};

extern const char *const transport_names[TRANSPORT_COUNT];
extern const char *const framing_names[FRAMING_COUNT];

struct port_settings {
    int baud;
    char format[4]; /* such as "8N1" */
    enum transport transport;
    enum framing framing;
};

enum port_fault {
    PORT_FINE,
    PORT_ABSENT,
    PORT_FORBIDDEN,
    PORT_HELD,
    PORT_UNUSABLE, /* not a device, or it refused the settings */
};

struct port {
    int descriptor;
    char node[PATH_MAX];      /* with links resolved */
    enum transport transport; /* never auto */
    enum framing framing;     /* likewise */
    bool is_pty;              /* so a program is at its other end */
    struct sp_port *serial;
};

/* Bytes that are already waiting are kept. A port that is held is left exactly as it was. */
struct port *port_open(const char *path, const struct port_settings *settings,
                       enum port_fault *fault, struct problem *problem);
/* Lets others have the port at once, ahead of a port_close that may take long. */
void port_release(struct port *port);
/* NULL is allowed. */
void port_close(struct port *port);

/* How many bytes were read; 0 when there are none now, and -1 when the device is gone. */
ssize_t port_read(struct port *port, uint8_t *bytes, size_t size);
/* What does not fit in the kernel's buffer is dropped. */
void port_write(struct port *port, const uint8_t *bytes, size_t size);

/* Why the device at `path` has gone: a gap's reason, and in `problem` a sentence. */
const char *port_explain_loss(const struct port *port, const char *path, struct problem *problem);

/* The termios constant for a baud rate, or 0 if it has none. */
unsigned port_speed_code(int baud);
