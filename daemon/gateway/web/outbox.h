/* Messages waiting for one page, bounded so that a stalled page costs the others nothing. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define OUTBOX_MOST_BYTES 131072
/* libwebsockets writes a frame's header in front of its payload. */
#define LETTER_HEADROOM 32

struct letter {
    struct letter *next;
    size_t size;
    char headroom[LETTER_HEADROOM];
    char text[];
};

enum outbox_policy {
    OUTBOX_NEWEST_PER_TOPIC, /* a message replaces the waiting one of its topic */
    OUTBOX_DROP_OLDEST,
    OUTBOX_KEEP_ALL,
};

/* Starts zeroed. */
struct outbox {
    struct letter *first, *last;
    size_t bytes;
};

/* Copies the text. False when the outbox is full and the policy drops nothing. */
bool outbox_put(struct outbox *outbox, enum outbox_policy policy, const char *text, size_t size);
/* The oldest, or NULL. Free it. */
struct letter *outbox_take(struct outbox *outbox);
void outbox_clear(struct outbox *outbox);
