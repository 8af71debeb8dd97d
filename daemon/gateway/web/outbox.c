#include "daemon/gateway/web/outbox.h"

#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

static struct letter *remove_after(struct outbox *outbox, struct letter *previous)
{
    struct letter **link = previous ? &previous->next : &outbox->first;
    struct letter *letter = *link;
    *link = letter->next;
    if (outbox->last == letter)
        outbox->last = previous;
    outbox->bytes -= sizeof *letter + letter->size;
    return letter;
}

static void drop_same_topic(struct outbox *outbox, const char *text, size_t size)
{
    const char *space = memchr(text, ' ', size);
    size_t topic_size = space ? (size_t)(space - text) + 1 : size;
    struct letter *previous = NULL;
    for (struct letter *letter = outbox->first; letter; previous = letter, letter = letter->next)
        if (letter->size >= topic_size && memcmp(letter->text, text, topic_size) == 0) {
            free(remove_after(outbox, previous));
            return;
        }
}

bool outbox_put(struct outbox *outbox, enum outbox_policy policy, const char *text, size_t size)
{
    if (policy == OUTBOX_NEWEST_PER_TOPIC)
        drop_same_topic(outbox, text, size);
    /* The bound is on what already waits, so one long reply still gets through. */
    while (outbox->first && outbox->bytes >= OUTBOX_MOST_BYTES) {
        if (policy == OUTBOX_KEEP_ALL)
            return false;
        free(remove_after(outbox, NULL));
    }
    struct letter *letter = allocate(1, sizeof *letter + size);
    letter->size = size;
    memcpy(letter->text, text, size);
    *(outbox->last ? &outbox->last->next : &outbox->first) = letter;
    outbox->last = letter;
    outbox->bytes += sizeof *letter + size;
    return true;
}

struct letter *outbox_take(struct outbox *outbox)
{
    return outbox->first ? remove_after(outbox, NULL) : NULL;
}

void outbox_clear(struct outbox *outbox)
{
    while (outbox->first)
        free(remove_after(outbox, NULL));
}
