#include "daemon/lib/ports/port.h"

#include <errno.h>
#include <fcntl.h>
#include <libserialport.h>
#include <linux/major.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>

#include "model/base/memory.h"

#define BLUETOOTH_ADVICE "is the sensor on, charged and in range?"

const char *const transport_names[TRANSPORT_COUNT] = {"auto", "serial", "plain"};
const char *const framing_names[FRAMING_COUNT] = {"auto", "text", "reports"};

unsigned port_speed_code(int baud)
{
    static const struct {
        int baud;
        speed_t code;
    } speeds[] = {
        {300, B300},       {600, B600},       {1200, B1200},       {2400, B2400},
        {4800, B4800},     {9600, B9600},     {19200, B19200},     {38400, B38400},
        {57600, B57600},   {115200, B115200}, {230400, B230400},   {460800, B460800},
        {500000, B500000}, {921600, B921600}, {1000000, B1000000}, {2000000, B2000000},
    };
    for (size_t i = 0; i < COUNT_OF(speeds); i++)
        if (speeds[i].baud == baud)
            return speeds[i].code;
    return 0;
}

static enum port_fault explain_errno(struct problem *problem)
{
    switch (errno) {
    case ENOENT:
    case ENODEV:
    case ENXIO:
        problem_set(problem, "no such device; is the sensor plugged in?");
        return PORT_ABSENT;
    case EACCES:
    case EPERM:
        problem_set(problem, "permission denied; 'affectctl doctor' explains why");
        return PORT_FORBIDDEN;
    case EWOULDBLOCK:
        problem_set(problem, "in use: another affectd, station or program holds its lock");
        return PORT_HELD;
    case EBUSY:
        problem_set(problem, "in use: another program has it open exclusively");
        return PORT_HELD;
    case EHOSTDOWN:
    case EHOSTUNREACH:
    case ECONNREFUSED:
    case ECONNRESET:
        problem_set(problem, "no Bluetooth link (%m); " BLUETOOTH_ADVICE);
        return PORT_UNUSABLE;
    default:
        problem_set(problem, "%m");
        return PORT_UNUSABLE;
    }
}

static enum sp_return set_line(struct sp_port *serial, const struct port_settings *settings)
{
    const char *format = settings->format;
    struct sp_port_config *config;
    enum sp_return status = sp_new_config(&config);
    if (status != SP_OK)
        return status;
    sp_set_config_baudrate(config, settings->baud);
    sp_set_config_bits(config, format[0] - '0');
    sp_set_config_parity(config, format[1] == 'E'   ? SP_PARITY_EVEN
                                 : format[1] == 'O' ? SP_PARITY_ODD
                                                    : SP_PARITY_NONE);
    sp_set_config_stopbits(config, format[2] - '0');
    status = sp_set_config(serial, config);
    sp_free_config(config);
    /* Otherwise the bytes 11 and 13 vanish from the input. */
    return status == SP_OK ? sp_set_flowcontrol(serial, SP_FLOWCONTROL_NONE) : status;
}

/* Swaps the plain descriptor for libserialport's. Some of its versions take the lock themselves. */
static enum port_fault open_serial(struct port *port, const struct port_settings *settings,
                                   struct problem *problem)
{
    struct sp_port *serial;
    if (sp_get_port_by_name(port->node, &serial) != SP_OK) {
        problem_set(problem, "not a serial port; for a pty or hidraw node, leave out 'transport'");
        return PORT_UNUSABLE;
    }
    port_release(port);
    if (sp_open(serial, SP_MODE_READ_WRITE) != SP_OK) {
        enum port_fault fault = explain_errno(problem);
        sp_free_port(serial);
        return fault;
    }
    close(port->descriptor);
    port->serial = serial;
    sp_get_port_handle(serial, &port->descriptor);
    if (fcntl(port->descriptor, F_SETFD, FD_CLOEXEC) < 0 ||
        flock(port->descriptor, LOCK_EX | LOCK_NB) < 0)
        return explain_errno(problem);
    if (set_line(serial, settings) != SP_OK) {
        problem_set(problem, "it cannot be set to %d baud, %s", settings->baud, settings->format);
        return PORT_UNUSABLE;
    }
    return PORT_FINE;
}

static enum port_fault make_raw(int descriptor, int baud, struct problem *problem)
{
    struct termios line;
    if (tcgetattr(descriptor, &line) < 0)
        return explain_errno(problem);
    cfmakeraw(&line);
    line.c_cflag |= CLOCAL | CREAD;
    if (port_speed_code(baud))
        cfsetspeed(&line, port_speed_code(baud));
    return tcsetattr(descriptor, TCSANOW, &line) < 0 ? explain_errno(problem) : PORT_FINE;
}

static bool is_pty(const struct stat *status)
{
    unsigned kind = major(status->st_rdev);
    return kind >= UNIX98_PTY_SLAVE_MAJOR && kind < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT;
}

static enum port_fault attach(struct port *port, const char *path,
                              const struct port_settings *settings, struct problem *problem)
{
    struct stat status;
    if (!realpath(path, port->node) || stat(port->node, &status) < 0)
        return explain_errno(problem);
    if (!S_ISCHR(status.st_mode) && !S_ISFIFO(status.st_mode)) {
        problem_set(problem, "not a device; a recording or capture needs 'driver = replay'");
        return PORT_UNUSABLE;
    }
    port->descriptor = open(port->node, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (port->descriptor < 0 || flock(port->descriptor, LOCK_EX | LOCK_NB) < 0)
        return explain_errno(problem);

    bool tty = isatty(port->descriptor);
    port->is_pty = is_pty(&status);
    port->transport = settings->transport;
    if (port->transport == TRANSPORT_AUTO)
        port->transport = tty && !port->is_pty ? TRANSPORT_SERIAL : TRANSPORT_PLAIN;
    port->framing = settings->framing;
    if (port->framing == FRAMING_AUTO)
        port->framing = strstr(port->node, "/dev/hidraw") ? FRAMING_REPORTS : FRAMING_TEXT;
    if (port->transport == TRANSPORT_SERIAL)
        return open_serial(port, settings, problem);
    return tty ? make_raw(port->descriptor, settings->baud, problem) : PORT_FINE;
}

struct port *port_open(const char *path, const struct port_settings *settings,
                       enum port_fault *fault, struct problem *problem)
{
    struct port *port = allocate(1, sizeof *port);
    port->descriptor = -1;
    *fault = attach(port, path, settings, problem);
    if (*fault == PORT_FINE)
        return port;
    problem_prefix(problem, "%s: ", path);
    port_close(port);
    return NULL;
}

void port_release(struct port *port)
{
    flock(port->descriptor, LOCK_UN);
}

void port_close(struct port *port)
{
    if (!port)
        return;
    if (port->serial) {
        sp_close(port->serial);
        sp_free_port(port->serial);
    } else if (port->descriptor >= 0) {
        close(port->descriptor);
    }
    free(port);
}

ssize_t port_read(struct port *port, uint8_t *bytes, size_t size)
{
    if (port->serial) {
        int count = sp_nonblocking_read(port->serial, bytes, size);
        return count < 0 ? -1 : count;
    }
    ssize_t count = read(port->descriptor, bytes, size);
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    return count > 0 ? count : -1;
}

void port_write(struct port *port, const uint8_t *bytes, size_t size)
{
    /* A device that has gone shows in the next poll, and a lost command in the driver's timeout. */
    ssize_t ignored = port->serial ? sp_nonblocking_write(port->serial, bytes, size)
                                   : write(port->descriptor, bytes, size);
    (void)ignored;
}

static bool is_rfcomm(const char *path)
{
    return strncmp(basename(path), "rfcomm", strlen("rfcomm")) == 0;
}

const char *port_explain_loss(const struct port *port, const char *path, struct problem *problem)
{
    bool bluetooth = is_rfcomm(port->node) || is_rfcomm(path);
    problem_set(problem, "%s",
                bluetooth ? "the Bluetooth link dropped; " BLUETOOTH_ADVICE
                          : "the sensor was unplugged");
    return bluetooth ? "disconnected" : "unplugged";
}
