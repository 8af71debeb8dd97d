/* Sends a station's controls and tension as Open Sound Control 1.0 messages, one to a datagram. */
#include "daemon/station/service.h"

#include <arpa/inet.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "model/base/memory.h"

#define PREFIX_SIZE 129
#define DATAGRAM_SIZE 256
#define REPEAT_AFTER_S 0.5
#define NOT_IN_ADDRESSES " #*,?[]{}"

struct osc_settings {
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } to;
    char prefix[PREFIX_SIZE];
};

struct osc {
    struct station *station;
    const struct osc_settings *settings; /* NULL while off */
    int descriptor;
    int error; /* of the last send, or 0 */
    double sent_clock;
};

/* A name is not looked up, since that could stall the loop during a reload. */
static int read_address(const char *text, struct osc_settings *settings, struct problem *problem)
{
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    int status = -1;
    if (port > 0 && port <= UINT16_MAX && !*end) {
        int bracketed = text[0] == '[' && colon[-1] == ']';
        char *host = text_format("%.*s", (int)(colon - text) - 2 * bracketed, text + bracketed);
        status = bracketed ? uv_ip6_addr(host, (int)port, &settings->to.v6)
                           : uv_ip4_addr(strcmp(host, "localhost") ? host : "127.0.0.1", (int)port,
                                         &settings->to.v4);
        free(host);
    }
    return status ? problem_set(problem, "write off, or the receiver's numeric address and port, "
                                         "such as 127.0.0.1:9000")
                  : 0;
}

static bool is_prefix(const char *text)
{
    size_t length = strlen(text);
    for (size_t i = 0; i < length; i++)
        if (text[i] < '!' || text[i] > '~' || strchr(NOT_IN_ADDRESSES, text[i]))
            return false;
    return text[0] == '/' && length < PREFIX_SIZE && !strstr(text, "//");
}

static bool is_loopback(const struct osc_settings *settings)
{
    return settings->to.any.sa_family == AF_INET6
               ? IN6_IS_ADDR_LOOPBACK(&settings->to.v6.sin6_addr)
               : ntohl(settings->to.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static int load(const struct station_config *config, void **loaded, struct problem *problem)
{
    if (!config->osc || strcasecmp(config->osc, "off") == 0)
        return 0;
    struct osc_settings settings = {0};
    if (read_address(config->osc, &settings, problem))
        return section_blame(config->section, "osc", problem);
    if (!config->osc_prefix) {
        snprintf(settings.prefix, PREFIX_SIZE, "/affect/%s", config->name);
    } else if (is_prefix(config->osc_prefix)) {
        int length = (int)strlen(config->osc_prefix);
        snprintf(settings.prefix, PREFIX_SIZE, "%.*s",
                 length - (config->osc_prefix[length - 1] == '/'), config->osc_prefix);
    } else {
        problem_set(problem,
                    "write an OSC address of at most %d characters, such as /avatar/parameters",
                    PREFIX_SIZE - 1);
        return section_blame(config->section, "osc_prefix", problem);
    }
    if (!is_loopback(&settings))
        log_warning("%s: osc = %s sends over the network, with no encryption", config->name,
                    config->osc);
    *loaded = memcpy(allocate(1, sizeof settings), &settings, sizeof settings);
    return 0;
}

/* An OSC string ends with one to four zeros, which `at` must already hold. */
static char *put_string(char *at, const char *first, const char *second)
{
    size_t length = (size_t)(stpcpy(stpcpy(at, first), second) - at);
    return at + (length / 4 + 1) * 4;
}

/* Its argument is `text`, or else `number`. */
static void send_message(struct osc *osc, const char *name, const char *text, double number)
{
    char datagram[DATAGRAM_SIZE] = "", last[NAME_SIZE + 1];
    snprintf(last, sizeof last, "/%s", name);
    char *at = put_string(put_string(datagram, osc->settings->prefix, last), ",", text ? "s" : "f");
    if (text) {
        at = put_string(at, text, "");
    } else {
        union {
            float number;
            uint32_t bits;
        } argument = {(float)number};
        argument.bits = htonl(argument.bits);
        at = mempcpy(at, &argument, sizeof argument);
    }
    bool sent = sendto(osc->descriptor, datagram, (size_t)(at - datagram), 0,
                       &osc->settings->to.any, sizeof osc->settings->to) >= 0;
    osc->error = sent || errno == EAGAIN ? 0 : errno;
}

/* `fresh` is false for a repeat, when no samples are arriving. */
static void send_state(struct osc *osc, const struct update *update, bool fresh)
{
    const struct station *station = osc->station;
    for (size_t i = 0; i < update->camera.count; i++)
        send_message(osc, update->camera.names[i], NULL, update->camera.value[i]);
    const struct estimate *tension = update_estimate(update, TENSION_STATE);
    if (fresh && tension && isfinite(tension->value) && station_shares_estimates(station))
        send_message(osc, TENSION_STATE, NULL, tension->value);
    send_message(osc, "quality", NULL, fresh ? update->body->quality.score : 0);
    const char *reason;
    enum camera_state state = station_state(station, &reason);
    if (station->session.blinded && state != CAMERA_OFFLINE)
        state = CAMERA_ADAPTING;
    send_message(osc, "state", camera_state_names[state], 0);
}

static void on_update(void *state, const struct update *update)
{
    struct osc *osc = state;
    if (!osc->settings)
        return;
    send_state(osc, update, true);
    osc->sent_clock = monotonic_now();
}

static void tick(void *state)
{
    struct osc *osc = state;
    if (osc->settings && monotonic_now() - osc->sent_clock > REPEAT_AFTER_S)
        send_state(osc, engine_latest(osc->station->session.engine), false);
    char *message = osc->error ? text_format("OSC cannot be sent: %s", strerror(osc->error)) : NULL;
    station_alarm(osc->station, "osc", message);
    free(message);
}

static void reload(void *state, const void *settings)
{
    struct osc *osc = state;
    if (osc->descriptor >= 0)
        close(osc->descriptor);
    *osc = (struct osc){osc->station, settings, .descriptor = -1};
    if (settings)
        osc->descriptor =
            socket(osc->settings->to.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static void *create(struct station *station, const void *settings, sqlite3 *database)
{
    (void)database;
    struct osc *osc = allocate(1, sizeof *osc);
    *osc = (struct osc){station, .descriptor = -1};
    reload(osc, settings);
    return osc;
}

static void destroy(void *state)
{
    reload(state, NULL);
    free(state);
}

const struct service osc_service = {
    .load = load,
    .unload = free,
    .create = create,
    .reload = reload,
    .destroy = destroy,
    .update = on_update,
    .tick = tick,
};
