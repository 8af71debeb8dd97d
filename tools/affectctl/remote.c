#include "tools/affectctl/remote.h"

#include <errno.h>
#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>
#include <uuid.h>

#include "daemon/lib/config/addresses.h"
#include "model/base/memory.h"
#include "tools/affectctl/station_view.h"
#include "tools/command/show.h"

#define TCP "tcp://"
#define ANY_HOST TCP "0.0.0.0:"
#define REQUEST_MOST_BYTES 60000
#define PATIENCE_S 10.0
#define RESEND_US 100000

struct remote_choice chosen;

const struct poptOption remote_options[] = {
    {"config", 'c', POPT_ARG_STRING, &chosen.config, 0,
     "the daemon's config (default: $AFFECTD_CONFIG, else " CONFIG_DEFAULT_PATH ")", "FILE"},
    {"control", 0, POPT_ARG_STRING, &chosen.control, 0,
     "its control endpoint instead: a socket's path, or tcp://HOST:PORT", "ADDRESS"},
    {"station", 's', POPT_ARG_STRING, &chosen.station, 0, "which station, if there are several",
     "NAME"},
    {"json", 0, POPT_ARG_NONE, &chosen.json, 0, "print JSON"},
    POPT_TABLEEND,
};

const char *remote_config_path(void)
{
    const char *named = getenv("AFFECTD_CONFIG");
    return chosen.config ? chosen.config : named && *named ? named : CONFIG_DEFAULT_PATH;
}

int remote_open(struct remote *remote, struct problem *problem)
{
    *remote = (struct remote){.control = WIRE_NEW(-1, WIRE_SILENCE_S),
                              .monitor = WIRE_NEW(-1, WIRE_SILENCE_S),
                              .token = text_copy(getenv("AFFECTD_TOKEN"))};
    if (chosen.control) {
        remote->control_address =
            text_format("%s%s", strstr(chosen.control, "://") ? "" : "ipc://", chosen.control);
        return 0;
    }
    struct config *config = config_load_endpoints(remote_config_path(), problem);
    if (!config)
        return problem_prefix(problem, "cannot find the daemon (see --config and --control): ");
    remote->control_address = text_copy(config->address[ENDPOINT_CONTROL]);
    remote->monitor_address = text_copy(config->address[ENDPOINT_MONITOR]);
    if (!remote->token)
        remote->token = text_copy(config->token);
    config_free(config);
    if (!remote->control_address)
        return problem_set(problem, "%s: the control endpoint is off", remote_config_path());
    return 0;
}

void remote_close(struct remote *remote)
{
    wire_close(&remote->control);
    wire_close(&remote->monitor);
    if (remote->monitor.cancel >= 0)
        close(remote->monitor.cancel);
    free(remote->control_address);
    free(remote->monitor_address);
    free(remote->token);
}

static int connect_to_path(struct wire *wire, const char *path, enum wire_kind kind)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return wire_fail(wire, ENAMETOOLONG, "%s", strerror(ENAMETOOLONG));
    memcpy(address.sun_path, path, strlen(path));
    return wire_connect(wire, (const struct sockaddr *)&address, sizeof address, kind);
}

static int connect_to(struct wire *wire, const char *address, enum wire_kind kind)
{
    if (address_socket_path(address))
        return connect_to_path(wire, address_socket_path(address), kind);
    const char *colon = strrchr(address, ':');
    if (strncmp(address, TCP, strlen(TCP)) != 0 || colon < address + strlen(TCP))
        return wire_fail(wire, EINVAL, "expected tcp://HOST:PORT or a socket's path");
    char *host = text_format("%.*s", (int)(colon - address - strlen(TCP)), address + strlen(TCP));
    int status = wire_connect_tcp(wire, host, colon + 1, kind);
    free(host);
    return status;
}

static int explain(struct wire *wire, const char *address, struct problem *problem)
{
    wire_close(wire);
    if (wire->error == ENOENT || wire->error == ECONNREFUSED)
        return problem_set(problem, "affectd is not running: nothing listens at %s", address);
    if (wire->error != EACCES || !address_socket_path(address))
        return problem_set(problem, "%s: %s", address, wire->cause);
    struct stat file;
    const struct group *group =
        stat(address_socket_path(address), &file) == 0 ? getgrgid(file.st_gid) : NULL;
    return problem_set(problem, "%s is for the daemon's group: join '%s', then log in again",
                       address, group ? group->gr_name : "affectd");
}

static char *request_text(const struct remote *remote, const char *op, json_t *fields)
{
    uuid_t random;
    char id[UUID_STR_LEN];
    uuid_generate_random(random);
    uuid_unparse(random, id);
    json_t *body = json_pack("{si ss ss}", "v", 1, "id", id, "op", op);
    json_object_update_new(body, fields);
    with_text(with_text(body, "station", chosen.station), "token", remote->token);
    char *text = json_dumps(body, JSON_COMPACT);
    json_decref(body);
    return text;
}

/* Resends the same id while the daemon is busy, or its gateway restarts. */
static json_t *exchange(struct remote *remote, const char *request, struct problem *problem)
{
    struct wire *wire = &remote->control;
    double deadline = wire_now() + PATIENCE_S;
    for (bool sent = false;; usleep(RESEND_US)) {
        const char *payload;
        size_t size;
        bool connected =
            wire->socket >= 0 || connect_to(wire, remote->control_address, WIRE_REQ) == 0;
        sent |= connected;
        if (connected && wire_exchange(wire, ++remote->tag, request, &payload, &size) == 0) {
            json_t *reply = json_loadb(payload, size, 0, NULL);
            const json_t *error = json_object_get(reply, "error");
            if (strcmp(text_at(error, "code", ""), "busy") != 0 && json_is_object(reply))
                return reply;
            problem_set(problem, "%s", text_at(error, "message", "the reply is not affectd's"));
            json_decref(reply);
        } else {
            explain(wire, remote->control_address, problem);
        }
        if (!sent)
            return NULL;
        if (wire_now() > deadline) {
            problem_prefix(problem, "not confirmed, though it may still take effect: ");
            return NULL;
        }
    }
}

json_t *remote_ask(struct remote *remote, const char *op, json_t *fields, struct problem *problem)
{
    char *request = request_text(remote, op, fields);
    json_t *reply = NULL;
    if (strlen(request) > REQUEST_MOST_BYTES)
        problem_set(problem, "the request is over %d bytes", REQUEST_MOST_BYTES);
    else
        reply = exchange(remote, request, problem);
    free(request);
    if (reply && !flag_at(reply, "ok")) {
        problem_set(problem, "%s", text_at(json_object_get(reply, "error"), "message", "refused"));
        json_decref(reply);
        return NULL;
    }
    json_object_del(reply, "v");
    json_object_del(reply, "id");
    json_object_del(reply, "ok");
    const char *name;
    json_t *station;
    json_object_foreach (json_object_get(reply, "stations"), name, station)
        hide_arm(station);
    return reply;
}

int remote_command(const char *op, json_t *fields, void (*show)(const json_t *reply))
{
    struct problem problem;
    struct remote remote;
    json_t *reply = NULL;
    if (remote_open(&remote, &problem) == 0)
        reply = remote_ask(&remote, op, json_incref(fields), &problem);
    json_decref(fields);
    remote_close(&remote);
    if (!reply)
        return command_fail(&problem);
    show_warnings(reply);
    if (chosen.json)
        command_print_json(json_incref(reply));
    else
        show(reply);
    json_decref(reply);
    return EXIT_SUCCESS;
}

/* A monitor bound to every interface is reached at the control endpoint's host. */
static char *reachable(const char *monitor, const char *control)
{
    if (!monitor || strncmp(monitor, ANY_HOST, strlen(ANY_HOST)) != 0 ||
        address_socket_path(control))
        return text_copy(monitor);
    return text_format("%.*s%s", (int)(strrchr(control, ':') - control), control,
                       strrchr(monitor, ':'));
}

int remote_subscribe(struct remote *remote, struct problem *problem)
{
    /* This also checks the station's name. */
    json_t *status = remote_ask(remote, "status", NULL, problem);
    if (!status)
        return -1;
    const char *address = text_at(json_object_get(status, "endpoints"), "monitor", "off");
    if (!remote->monitor_address && strcmp(address, "off") != 0)
        remote->monitor_address = reachable(address, remote->control_address);
    json_decref(status);
    wire_close(&remote->control);
    if (!remote->monitor_address)
        return problem_set(problem, "the monitor endpoint is off");
    if (connect_to(&remote->monitor, remote->monitor_address, WIRE_SUB) < 0)
        return explain(&remote->monitor, remote->monitor_address, problem);
    return 0;
}

void remote_catch_interrupts(struct remote *remote)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    remote->monitor.cancel = signalfd(-1, &signals, SFD_CLOEXEC);
}

bool remote_interrupted(const struct remote *remote, double wait_s)
{
    return poll(&(struct pollfd){remote->monitor.cancel, POLLIN}, 1, (int)(wait_s * 1000)) > 0;
}

static json_t *parse_message(const char *payload, size_t size)
{
    const char *space = memchr(payload, ' ', size);
    if (!space)
        return NULL;
    const char *slash = memchr(payload, '/', space - payload);
    size_t name_size = slash ? space - slash - 1 : 0;
    if (slash && chosen.station &&
        (name_size != strlen(chosen.station) || memcmp(slash + 1, chosen.station, name_size) != 0))
        return NULL;
    json_t *message = json_loadb(space, size - (space - payload), 0, NULL);
    json_object_set_new(message, "topic", json_stringn(payload, (slash ? slash : space) - payload));
    json_object_set_new(message, "station",
                        slash ? json_stringn(slash + 1, name_size) : json_null());
    hide_arm(message);
    return message;
}

json_t *remote_next_message(struct remote *remote, struct problem *problem)
{
    for (double deadline = wire_now() + WIRE_SILENCE_S; wire_now() < deadline;) {
        const char *payload;
        size_t size;
        if (wire_receive(&remote->monitor, &payload, &size) < 0) {
            explain(&remote->monitor, remote->monitor_address, problem);
            return NULL;
        }
        json_t *message = parse_message(payload, size);
        if (message)
            return message;
    }
    problem_set(problem, "the station has gone");
    return NULL;
}

json_t *with_text(json_t *fields, const char *key, const char *text)
{
    if (text && json_object_set_new(fields, key, json_string(text)) < 0) {
        json_decref(fields);
        exit(command_misuse("the %s is not UTF-8 text", key));
    }
    return fields;
}
