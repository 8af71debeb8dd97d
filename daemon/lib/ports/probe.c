#include "daemon/lib/ports/probe.h"

#include <ctype.h>
#include <glob.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/ports/decoder.h"
#include "daemon/lib/ports/plugin.h"
#include "daemon/lib/ports/source_values.h"
#include "model/base/memory.h"

#define GUESS_READ_S 0.3
#define GUESS_WAIT_S 2.5   /* an Arduino restarts when its port is opened */
#define GARBAGE_ENOUGH 400 /* bytes without a sample */

struct trial {
    double seconds, patience_s;
    bool guessing;
    probe_listener *listener;
    void *context;

    struct port *port;
    char heard[GARBAGE_ENOUGH + 1]; /* the first bytes */
    size_t heard_size;
    struct signal_choice choice;
};

static void take_readings(struct trial *trial, struct decoder *decoder)
{
    for (const struct decoded *decoded; (decoded = decoder_next(decoder));) {
        struct reading chosen = decoded->reading;
        signal_choice_apply(trial->choice, &chosen);
        if (trial->listener)
            trial->listener(trial->context, &chosen.sample);
    }
}

static void send_bytes(void *context, const uint8_t *bytes, size_t size)
{
    port_write(((struct trial *)context)->port, bytes, size);
}

/* False when the device hangs up. */
static bool read_until(struct trial *trial, struct decoder *decoder, double deadline)
{
    struct pollfd watch = {trial->port->descriptor, POLLIN};
    double wait_s = fmin(deadline, decoder_due(decoder)) - monotonic_now();
    poll(&watch, 1, (int)ceil(fmax(wait_s, 0) * 1000));
    uint8_t bytes[4096];
    ssize_t size = watch.revents & POLLIN ? port_read(trial->port, bytes, sizeof bytes) : 0;
    for (ssize_t i = 0; i < size && trial->heard_size < GARBAGE_ENOUGH; i++)
        trial->heard[trial->heard_size++] = (char)(bytes[i] ? bytes[i] : 1);
    if (size > 0)
        decoder_feed(decoder, bytes, (size_t)size, monotonic_now());
    decoder_wake(decoder, monotonic_now());
    take_readings(trial, decoder);
    return size > 0 || (size == 0 && !(watch.revents & (POLLERR | POLLHUP)));
}

static enum probe_verdict listen_to(struct trial *trial, struct decoder *decoder)
{
    const struct decoder_counts *counts = decoder_counts(decoder);
    double deadline = monotonic_now() + trial->patience_s;
    decoder_start(decoder, trial->port->framing, monotonic_now());
    while (monotonic_now() < deadline) {
        bool first = counts->samples == 0;
        if (!read_until(trial, decoder, deadline))
            return PROBE_LOST;
        if (decoder_failure(decoder))
            return PROBE_REFUSED;
        if (first && counts->samples > 0)
            deadline = monotonic_now() + trial->seconds;
        if (trial->guessing && counts->samples == 0 && counts->bytes > GARBAGE_ENOUGH)
            break;
    }
    return counts->samples > 0 ? PROBE_WORKS : counts->bytes > 0 ? PROBE_GARBLED : PROBE_SILENT;
}

static void run(const struct source_settings *settings, struct trial *trial, struct probe *probe)
{
    *probe = (struct probe){.verdict = PROBE_UNOPENED, .rate_hz = NAN};
    struct port_settings line = source_port_settings(settings);
    trial->port = port_open(settings->port, &line, &probe->fault, &probe->problem);
    if (!trial->port)
        return;
    /* What an earlier guess left unread would be credited to this one. */
    if (trial->guessing)
        tcflush(trial->port->descriptor, TCIFLUSH);
    struct decoder *decoder = decoder_create(settings->plugin, settings->values, send_bytes, trial);
    probe->verdict = listen_to(trial, decoder);
    decoder_stop(decoder, "end");
    take_readings(trial, decoder);
    const struct decoder_counts *counts = decoder_counts(decoder);
    probe->bytes = counts->bytes;
    probe->samples = counts->samples;
    probe->bad_frames = counts->bad_frames;
    probe->rate_hz = decoder_rate(decoder);
    if (probe->verdict == PROBE_LOST)
        port_explain_loss(trial->port, settings->port, &probe->problem);
    else if (probe->verdict != PROBE_WORKS)
        decoder_explain_silence(decoder, line.baud, &probe->problem);
    if (probe->verdict != PROBE_WORKS)
        problem_prefix(&probe->problem, "%s: ", settings->port);
    decoder_destroy(decoder);
    port_close(trial->port);
}

bool probe_applies(const struct source_settings *settings)
{
    return settings->plugin != NULL;
}

void probe_port(const struct source_settings *settings, double seconds, probe_listener *listener,
                void *context, struct probe *probe)
{
    struct trial trial = {seconds, settings->plugin->patience_s, false, listener,
                          context, .choice = settings->choice};
    run(settings, &trial, probe);
}

/* Keeps a whole line, if nearly all that was heard is text. */
static void note_text(const struct trial *trial, int baud, struct probe_guess *guess)
{
    size_t readable = 0;
    for (size_t i = 0; i < trial->heard_size; i++)
        readable += isprint((unsigned char)trial->heard[i]) || strchr("\r\n\t", trial->heard[i]);
    const char *line = strchr(trial->heard, '\n');
    if (guess->line[0] || !line || readable * 10 < trial->heard_size * 9)
        return;
    line += strspn(line, "\r\n");
    size_t length = 0;
    while (length < sizeof guess->line - 1 &&
           (isprint((unsigned char)line[length]) || line[length] == '\t'))
        length++;
    memcpy(guess->line, line, length);
    guess->line[length] = '\0';
    guess->baud = baud;
}

/* A baud rate of 0 is the driver's own. */
static enum probe_verdict try_driver(const char *port, const char *driver, int baud,
                                     struct probe_guess *guess)
{
    struct probe probe;
    struct source_settings *settings = source_settings_make("", driver, port, NULL, &probe.problem);
    if (!settings)
        return PROBE_REFUSED;
    baud = baud ? baud : settings->plugin->baud;
    json_object_set_new(settings->values, "baud", json_real(baud));
    struct trial trial = {GUESS_READ_S, GUESS_WAIT_S, true};
    run(settings, &trial, &probe);
    if (probe.verdict == PROBE_WORKS && probe.samples <= 2 * probe.bad_frames)
        probe.verdict = PROBE_GARBLED;
    if (probe.verdict == PROBE_WORKS)
        *guess = (struct probe_guess){settings->plugin->name, baud};
    else
        note_text(&trial, baud, guess);
    source_settings_free(settings);
    return probe.verdict;
}

bool probe_guess(const char *port, struct probe_guess *guess)
{
    static const int other_bauds[] = {9600, 57600, 38400, 19200, 230400};
    *guess = (struct probe_guess){0};
    size_t count;
    char **names = plugin_names(&count);
    bool talks = false, opens = true;
    for (size_t i = 0; i < count && opens && !guess->driver; i++) {
        enum probe_verdict verdict = try_driver(port, names[i], 0, guess);
        talks |= verdict == PROBE_GARBLED;
        opens = verdict != PROBE_UNOPENED && verdict != PROBE_LOST;
    }
    plugin_names_free(names);
    /* Devices that talk unasked send text, and only theirs is a rate that people change. */
    for (size_t i = 0; i < COUNT_OF(other_bauds) && talks && !guess->baud; i++)
        if (try_driver(port, "iom", other_bauds[i], guess) != PROBE_WORKS && guess->baud)
            try_driver(port, "lines", other_bauds[i], guess);
    return guess->baud != 0;
}

/* In a container the same path may be another device. */
static bool links_to(const char *link, const char *node)
{
    char target[PATH_MAX] = "";
    struct stat held, wanted;
    return readlink(link, target, sizeof target - 1) > 0 && strcmp(target, node) == 0 &&
           stat(link, &held) == 0 && stat(node, &wanted) == 0 && held.st_dev == wanted.st_dev;
}

static void name_holder(struct port_holder *holder)
{
    char *path = text_format("/proc/%d/comm", (int)holder->pid);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return;
    if (fgets(holder->name, sizeof holder->name, file))
        holder->name[strcspn(holder->name, "\n")] = '\0';
    fclose(file);
}

bool probe_holder(const char *port, struct port_holder *holder)
{
    *holder = (struct port_holder){0};
    char node[PATH_MAX];
    glob_t links;
    if (!realpath(port, node) || glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &links) != 0)
        return false;
    for (size_t i = 0; i < links.gl_pathc && (!holder->pid || !strcmp(holder->name, "affectd"));
         i++) {
        pid_t pid = (pid_t)strtol(links.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        if (pid != getpid() && links_to(links.gl_pathv[i], node)) {
            *holder = (struct port_holder){pid};
            name_holder(holder);
        }
    }
    globfree(&links);
    return holder->pid != 0;
}
