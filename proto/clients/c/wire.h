/* One connection in nanomsg's wire format. Unlike nanomsg, it can say why it failed. */
#pragma once

#include <stddef.h>

/* The daemon publishes, and answers, at least once a second. */
#define WIRE_SILENCE_S 2.5

enum wire_kind {
    WIRE_SUB = 0x21,
    WIRE_REQ = 0x30,
};

struct sockaddr;

struct wire {
    int cancel;       /* a descriptor that ends every wait once it is readable; or -1 */
    double timeout_s; /* for each call */
    int socket;
    size_t header_size;
    char *received;
    size_t start, end, capacity;
    int error; /* the errno of the last failure */
    char cause[256];
};

#define WIRE_NEW(cancel_descriptor, seconds)                                                       \
    ((struct wire){.cancel = (cancel_descriptor), .timeout_s = (seconds), .socket = -1})

/* These return 0, or -1 with `error` and `cause` set. */
int wire_connect_tcp(struct wire *wire, const char *host, const char *port, enum wire_kind kind);
int wire_connect(struct wire *wire, const struct sockaddr *address, size_t size,
                 enum wire_kind kind);
/* `*payload` lasts until the next call, and has no NUL after it. */
int wire_receive(struct wire *wire, const char **payload, size_t *size);
/* Sends a request, and waits for the reply that repeats `tag`. */
int wire_exchange(struct wire *wire, unsigned tag, const char *request, const char **reply,
                  size_t *size);
int wire_fail(struct wire *wire, int error, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* It may then connect again. */
void wire_close(struct wire *wire);

/* Seconds of CLOCK_MONOTONIC. */
double wire_now(void);
