/* Trying a port without the daemon, to explain why it does not work. These calls block. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "daemon/lib/ports/port.h"
#include "daemon/lib/ports/source_settings.h"
#include "model/signal/sample.h"

enum probe_verdict {
    PROBE_WORKS,
    PROBE_UNOPENED, /* `fault` says why */
    PROBE_SILENT,   /* not one byte */
    PROBE_GARBLED,  /* bytes but no samples, as from a wrong driver or baud rate */
    PROBE_REFUSED,  /* the driver gave up on the device */
    PROBE_LOST,     /* it hung up */
};

struct probe {
    enum probe_verdict verdict;
    enum port_fault fault;
    struct problem problem; /* in words, unless it works */
    long bytes, samples, bad_frames;
    double rate_hz; /* NaN when unknown */
};

/* Push these into a struct body to judge the signal. */
typedef void probe_listener(void *context, const struct sample *sample);

/* Whether the source has a port to probe, which replay and sim have not. */
bool probe_applies(const struct source_settings *settings);
/* Reads for `seconds` after the first sample, and gives up if that does not come in time. A port
 * that a daemon holds is not disturbed. `listener` may be NULL. */
void probe_port(const struct source_settings *settings, double seconds, probe_listener *listener,
                void *context, struct probe *probe);

struct probe_guess {
    const char *driver; /* NULL when only the baud rate is known */
    int baud;
    char line[64]; /* a line of text that the device sent, if no driver fits; else "" */
};

/* Tries the installed drivers and the usual baud rates, for up to about 20 s. It writes handshakes,
 * so use it only on a port that is meant to be a sensor. False when nothing fits. */
bool probe_guess(const char *port, struct probe_guess *guess);

struct port_holder {
    pid_t pid;
    char name[32];
};

/* Another process that has the port open, among those that this user may inspect; an affectd
 * only if there is no other. */
bool probe_holder(const char *port, struct port_holder *holder);
