#include "tools/affectlab/devices/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pty.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "daemon/lib/ports/port.h"

#define HOST_CHECK_S 0.01

static int publish(const struct wire *wire, struct problem *problem)
{
    struct stat status;
    if (lstat(wire->link, &status) == 0 && !S_ISLNK(status.st_mode))
        return problem_set(problem, "%s: it exists, and is not a link", wire->link);
    if ((unlink(wire->link) < 0 && errno != ENOENT) || symlink(wire->node, wire->link) < 0)
        return problem_set(problem, "%s: %m", wire->link);
    return 0;
}

int wire_plug(struct wire *wire, struct problem *problem)
{
    /* Raw from the start, or it would echo. At 50 baud, so that the host must set the rate. */
    struct termios line = {.c_cflag = CREAD};
    cfmakeraw(&line);
    cfsetspeed(&line, B50);
    int slave;
    if (openpty(&wire->master, &slave, NULL, &line, NULL) < 0)
        return problem_set(problem, "cannot make a pty: %m");
    ttyname_r(slave, wire->node, sizeof wire->node);
    close(slave);
    fcntl(wire->master, F_SETFL, O_NONBLOCK);
    wire->waiting_size = 0;
    return wire->link ? publish(wire, problem) : 0;
}

void wire_unplug(struct wire *wire)
{
    if (wire->master < 0)
        return;
    char target[sizeof wire->node] = "";
    if (wire->link && readlink(wire->link, target, sizeof target - 1) > 0 &&
        strcmp(target, wire->node) == 0)
        unlink(wire->link);
    close(wire->master);
    wire->master = -1;
}

bool wire_has_host(const struct wire *wire)
{
    struct pollfd watch = {wire->master};
    return wire->master >= 0 && poll(&watch, 1, 0) == 0;
}

bool wire_baud_matches(const struct wire *wire)
{
    struct termios line;
    return wire->baud == 0 || (tcgetattr(wire->master, &line) == 0 &&
                               cfgetospeed(&line) == port_speed_code(wire->baud));
}

static void put(struct wire *wire, uint64_t byte)
{
    if (wire->waiting_size < WIRE_BUFFER_BYTES)
        wire->waiting[wire->waiting_size++] = (uint8_t)byte;
}

void wire_send(struct wire *wire, const uint8_t *bytes, size_t size)
{
    if (size == 0 || !wire_has_host(wire))
        return;
    bool garbled = !wire_baud_matches(wire);
    for (size_t i = 0; i < size; i++) {
        enum {
            LOST,
            ALTERED,
            STRAY,
            INTACT
        } fate = garbled ? ALTERED : INTACT;
        if (wire->noise > 0 && random_uniform(&wire->random) < wire->noise)
            fate = random_below(&wire->random, INTACT);
        if (fate == ALTERED || fate == STRAY)
            put(wire, random_bits(&wire->random));
        if (fate == STRAY || fate == INTACT)
            put(wire, bytes[i]);
    }
}

void wire_flush(struct wire *wire, double now)
{
    if (wire->waiting_size == 0 || now < wire->burst_at)
        return;
    ssize_t written = write(wire->master, wire->waiting, wire->waiting_size);
    if (written <= 0)
        return;
    wire->waiting_size -= (size_t)written;
    memmove(wire->waiting, wire->waiting + written, wire->waiting_size);
    if (wire->waiting_size == 0)
        wire->burst_at = now + wire->burst_s;
}

size_t wire_receive(struct wire *wire, uint8_t *bytes, size_t size, double wait_s)
{
    /* With no host the pty reports a hang-up at once, and cannot be waited on. */
    bool hosted = wire_has_host(wire);
    struct pollfd watch = {hosted ? wire->master : -1, POLLIN};
    if (wire->waiting_size > 0 && wire->burst_s == 0)
        watch.events |= POLLOUT;
    if (!hosted || wire->waiting_size > 0)
        wait_s = fmin(wait_s, HOST_CHECK_S);
    ppoll(&watch, 1, &(struct timespec){0, (long)(fmax(fmin(wait_s, 0.1), 0) * 1e9)}, NULL);
    ssize_t count = wire->master < 0 ? 0 : read(wire->master, bytes, size);
    return count > 0 && wire_baud_matches(wire) ? (size_t)count : 0;
}

bool wire_drained(const struct wire *wire)
{
    if (!wire_has_host(wire))
        return true;
    struct pollfd unread = {open(wire->node, O_RDONLY | O_NOCTTY | O_NONBLOCK), POLLIN};
    bool drained = wire->waiting_size == 0 && poll(&unread, 1, 0) == 0;
    close(unread.fd);
    return drained;
}
