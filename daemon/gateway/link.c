#include "daemon/gateway/link.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/base/memory.h"

#define READ_BYTES 65536
#define BURST_BYTES 1500
#define PIPE_BYTES (1 << 18)
#define MESSAGE_BACKLOG_BYTES (1 << 20)
#define BACKLOG_BYTES (64 << 20)

struct buffer {
    char *bytes;
    size_t size, capacity;
};

struct link {
    int input, output;
    struct link_sink sink;
    uv_poll_t readable, writable;
    uv_prepare_t turn_end;
    struct buffer in, out;
    bool blocked, closed;
    int open_handles;
};

static void append(struct buffer *buffer, const void *bytes, size_t size)
{
    buffer->bytes = reserve(buffer->bytes, &buffer->capacity, buffer->size + size, 1);
    memcpy(buffer->bytes + buffer->size, bytes, size);
    buffer->size += size;
}

static void consume(struct buffer *buffer, size_t size)
{
    buffer->size -= size;
    if (buffer->size)
        memmove(buffer->bytes, buffer->bytes + size, buffer->size);
}

static void on_writable(uv_poll_t *poll, int status, int events);

/* A failure shows as the end of the input, so it is not handled here. */
static void flush(struct link *link)
{
    ssize_t sent = write(link->output, link->out.bytes, link->out.size);
    if (sent > 0)
        consume(&link->out, (size_t)sent);
    bool blocked = link->out.size > 0;
    if (blocked != link->blocked)
        uv_poll_start(&link->writable, blocked ? UV_WRITABLE : 0, on_writable);
    link->blocked = blocked;
}

static void on_writable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    if (status == 0)
        flush(poll->data);
}

static void deliver(struct link *link)
{
    size_t used = 0;
    bool burst = link->sink.burst && link->in.size > BURST_BYTES;
    if (burst)
        link->sink.burst(link->sink.context, true);
    for (struct frame frame; !link->closed && link->in.size - used >= sizeof frame;) {
        memcpy(&frame, link->in.bytes + used, sizeof frame);
        if (link->in.size - used - sizeof frame < frame.size)
            break;
        link->sink.frame(link->sink.context, &frame, link->in.bytes + used + sizeof frame);
        used += sizeof frame + frame.size;
    }
    if (burst && !link->closed)
        link->sink.burst(link->sink.context, false);
    consume(&link->in, used);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct link *link = poll->data;
    struct buffer *in = &link->in;
    in->bytes = reserve(in->bytes, &in->capacity, in->size + READ_BYTES, 1);
    ssize_t got = read(link->input, in->bytes + in->size, READ_BYTES);
    bool ended = status < 0 || got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
    if (got > 0) {
        in->size += (size_t)got;
        deliver(link);
    }
    if (ended && !link->closed) {
        uv_poll_stop(poll);
        link->sink.broken(link->sink.context);
    }
}

static void on_turn_end(uv_prepare_t *prepare)
{
    struct link *link = prepare->data;
    if (link->out.size && !link->blocked)
        flush(link);
}

struct link *link_open(uv_loop_t *loop, int input, int output, const struct link_sink *sink)
{
    struct link *link = allocate(1, sizeof *link);
    link->input = input;
    link->output = output;
    fcntl(output, F_SETPIPE_SZ, PIPE_BYTES);
    link->sink = *sink;
    link->open_handles = 3;
    uv_poll_init(loop, &link->readable, input);
    uv_poll_init(loop, &link->writable, output);
    uv_prepare_init(loop, &link->turn_end);
    link->readable.data = link->writable.data = link->turn_end.data = link;
    uv_poll_start(&link->readable, UV_READABLE, on_readable);
    uv_prepare_start(&link->turn_end, on_turn_end);
    return link;
}

static void on_closed(uv_handle_t *handle)
{
    struct link *link = handle->data;
    if (--link->open_handles > 0)
        return;
    close(link->input);
    close(link->output);
    free(link->in.bytes);
    free(link->out.bytes);
    free(link);
}

void link_close(struct link *link)
{
    if (link->out.size)
        flush(link);
    link->closed = true;
    uv_close((uv_handle_t *)&link->readable, on_closed);
    uv_close((uv_handle_t *)&link->writable, on_closed);
    uv_close((uv_handle_t *)&link->turn_end, on_closed);
}

void link_send(struct link *link, struct frame frame, const char *payload)
{
    bool is_message = frame.kind == FRAME_CAMERA || frame.kind == FRAME_MONITOR;
    if (link->out.size > (is_message ? MESSAGE_BACKLOG_BYTES : BACKLOG_BYTES))
        return;
    append(&link->out, &frame, sizeof frame);
    append(&link->out, payload, frame.size);
    /* A long turn makes more than the pipe holds, so the other side must get some of it sooner. */
    if (link->out.size / READ_BYTES > (link->out.size - frame.size - sizeof frame) / READ_BYTES)
        flush(link);
}
