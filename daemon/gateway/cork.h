/* nanomsg sends each message in a TCP packet of its own, which is most of what a message costs.
 * When several are waiting, corking the subscribers' connections lets them share packets. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CORK_CONNECTIONS_MOST 16

/* Start from zeros. */
struct cork {
    int connections[CORK_CONNECTIONS_MOST];
    size_t count;
    uint64_t accepted; /* how many the socket had accepted when they were listed */
    bool on;
};

/* Holds back what is sent to the first few clients of the nanomsg socket that is bound to
 * `address`. */
void cork_begin(struct cork *cork, int socket, const char *address);
/* Sends it. */
void cork_end(struct cork *cork);
