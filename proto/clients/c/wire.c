#include "wire.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "system.h"

/* Room for the status of a thousand stations. */
#define MESSAGE_MOST (16u << 20)
#define READ_SIZE 65536
#define LENGTH_SIZE 8
#define TAG_SIZE 4

double wire_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

int wire_fail(struct wire *wire, int error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(wire->cause, sizeof wire->cause, format, arguments);
    va_end(arguments);
    wire->error = error;
    return -1;
}

static int fail_with(struct wire *wire, int error)
{
    return wire_fail(wire, error, "%s",
                     error == ETIMEDOUT ? "no answer" : system_error_text(error));
}

static int await(struct wire *wire, short events, double deadline)
{
    struct pollfd watched[] = {{wire->socket, events, 0}, {wire->cancel, POLLIN, 0}};
    int ready;
    do
        ready = system_poll(watched, 2, (int)ceil(fmax(deadline - wire_now(), 0) * 1000));
    while (ready < 0 && !system_error());
    if (ready <= 0)
        return fail_with(wire, ready < 0 ? system_error() : ETIMEDOUT);
    if (watched[1].revents)
        return fail_with(wire, ECANCELED);
    int error = 0;
    if (watched[0].revents & (POLLERR | POLLHUP))
        getsockopt(wire->socket, SOL_SOCKET, SO_ERROR, (char *)&error, &(socklen_t){sizeof error});
    return error ? fail_with(wire, error) : 0;
}

static int send_all(struct wire *wire, const char *bytes, size_t size, double deadline)
{
    while (size > 0) {
        if (await(wire, POLLOUT, deadline) < 0)
            return -1;
        ssize_t sent = send(wire->socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && system_error())
            return fail_with(wire, system_error());
        if (sent > 0) {
            bytes += sent;
            size -= sent;
        }
    }
    return 0;
}

static int make_room(struct wire *wire, size_t size)
{
    if (wire->start > 0)
        memmove(wire->received, wire->received + wire->start, wire->end - wire->start);
    wire->end -= wire->start;
    wire->start = 0;
    if (wire->capacity < size) {
        char *larger = realloc(wire->received, size);
        if (!larger)
            return fail_with(wire, ENOMEM);
        wire->received = larger;
        wire->capacity = size;
    }
    return 0;
}

/* Makes `size` bytes available from `start`. */
static int fill(struct wire *wire, size_t size, double deadline)
{
    while (wire->end - wire->start < size) {
        if (make_room(wire, size + READ_SIZE) < 0 || await(wire, POLLIN, deadline) < 0)
            return -1;
        ssize_t got = recv(wire->socket, wire->received + wire->end, wire->capacity - wire->end, 0);
        if (got == 0)
            return wire_fail(wire, ECONNRESET, "the daemon closed the connection");
        if (got < 0 && system_error())
            return fail_with(wire, system_error());
        if (got > 0)
            wire->end += got;
    }
    return 0;
}

static int greet(struct wire *wire, enum wire_kind kind, double deadline)
{
    /* The two kinds of a pair differ in their lowest bit. */
    const char ours[8] = {0, 'S', 'P', 0, 0, kind}, theirs[8] = {0, 'S', 'P', 0, 0, kind ^ 1};
    if (send_all(wire, ours, sizeof ours, deadline) < 0 || fill(wire, sizeof theirs, deadline) < 0)
        return -1;
    if (memcmp(wire->received, theirs, sizeof theirs) != 0)
        return wire_fail(wire, EPROTO, "this is not affectd's endpoint for %s",
                         kind == WIRE_SUB ? "messages" : "requests");
    wire->start = sizeof theirs;
    return 0;
}

int wire_connect(struct wire *wire, const struct sockaddr *address, size_t size,
                 enum wire_kind kind)
{
    double deadline = wire_now() + wire->timeout_s;
    wire_close(wire);
    wire->header_size = LENGTH_SIZE + (address->sa_family == AF_UNIX);
    int error = system_connect(&wire->socket, address, (socklen_t)size);
    if (error)
        return fail_with(wire, error);
    if (address->sa_family != AF_UNIX)
        setsockopt(wire->socket, IPPROTO_TCP, TCP_NODELAY, (const char *)&(int){1}, sizeof(int));
    return greet(wire, kind, deadline);
}

int wire_connect_tcp(struct wire *wire, const char *host, const char *port, enum wire_kind kind)
{
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = getaddrinfo(host, port, &hints, &found);
    if (status != 0)
        return wire_fail(wire, EHOSTUNREACH, "%s",
                         status == EAI_NONAME ? "the name is not known"
                                              : "the name cannot be looked up");
    status = -1;
    for (const struct addrinfo *each = found; each && status < 0; each = each->ai_next)
        status = wire_connect(wire, each->ai_addr, each->ai_addrlen, kind);
    freeaddrinfo(found);
    return status;
}

/* A message that times out half read is still whole at the next call. */
static int receive_by(struct wire *wire, const char **payload, size_t *size, double deadline)
{
    if (fill(wire, wire->header_size, deadline) < 0)
        return -1;
    uint32_t halves[2];
    memcpy(halves, wire->received + wire->start + wire->header_size - LENGTH_SIZE, LENGTH_SIZE);
    size_t length = halves[0] ? SIZE_MAX : ntohl(halves[1]);
    if (length > MESSAGE_MOST)
        return wire_fail(wire, EMSGSIZE, "a message is over %u MiB", MESSAGE_MOST >> 20);
    if (fill(wire, wire->header_size + length, deadline) < 0)
        return -1;
    *payload = wire->received + wire->start + wire->header_size;
    *size = length;
    wire->start += wire->header_size + length;
    return 0;
}

int wire_receive(struct wire *wire, const char **payload, size_t *size)
{
    return receive_by(wire, payload, size, wire_now() + wire->timeout_s);
}

int wire_exchange(struct wire *wire, unsigned tag, const char *request, const char **reply,
                  size_t *size)
{
    double deadline = wire_now() + wire->timeout_s;
    size_t request_size = strlen(request), total = wire->header_size + TAG_SIZE + request_size;
    uint32_t length[2] = {0, htonl(TAG_SIZE + request_size)}, marked = htonl(tag | 0x80000000u);
    char *frame = malloc(total + 1);
    if (!frame)
        return fail_with(wire, ENOMEM);
    frame[0] = 1; /* on ipc; on tcp the length covers it */
    memcpy(frame + wire->header_size - LENGTH_SIZE, length, LENGTH_SIZE);
    memcpy(frame + wire->header_size, &marked, TAG_SIZE);
    memcpy(frame + wire->header_size + TAG_SIZE, request, request_size + 1);
    int status = send_all(wire, frame, total, deadline);
    free(frame);
    while (status == 0 && (status = receive_by(wire, reply, size, deadline)) == 0) {
        if (*size >= TAG_SIZE && memcmp(*reply, &marked, TAG_SIZE) == 0) {
            *reply += TAG_SIZE;
            *size -= TAG_SIZE;
            return 0;
        }
    }
    return -1;
}

void wire_close(struct wire *wire)
{
    system_close(wire->socket);
    free(wire->received);
    wire->socket = -1;
    wire->received = NULL;
    wire->start = wire->end = wire->capacity = 0;
}
