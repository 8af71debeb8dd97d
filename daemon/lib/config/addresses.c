#include "daemon/lib/config/addresses.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>
#include <zlib.h>

#include "daemon/lib/os/places.h"
#include "model/base/memory.h"

#define SOCKET_PATH_MOST_BYTES (sizeof((struct sockaddr_un){0}).sun_path - 1)
#define SCHEME_BYTES 6

const char *const endpoint_names[ENDPOINT_COUNT] = {"camera", "game", "monitor", "control", "web"};

static const char *const defaults[ENDPOINT_COUNT] = {
    [ENDPOINT_CAMERA] = "tcp://127.0.0.1:7420",
    [ENDPOINT_GAME] = "tcp://127.0.0.1:7421",
    [ENDPOINT_WEB] = "127.0.0.1:7480",
};

static const char *after(const char *scheme, const char *address)
{
    return strncasecmp(address, scheme, strlen(scheme)) == 0 ? address + strlen(scheme) : NULL;
}

const char *address_socket_path(const char *address)
{
    return address ? after("ipc://", address) : NULL;
}

bool address_is_public(const char *address)
{
    if (!address || address_socket_path(address))
        return false;
    const char *host = after("tcp://", address) ? address + SCHEME_BYTES : address;
    return !after("127.", host);
}

/* HOST:PORT with a numeric host, which is all that nanomsg binds. */
static char *host_and_port(const char *scheme, const char *text, struct problem *problem)
{
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (port < 1 || port > 65535 || (*end && strcmp(end, "/") != 0)) {
        problem_set(problem, "expected %sHOST:PORT, with a port from 1 to 65535", scheme);
        return NULL;
    }
    char *written = text_format("%.*s", (int)(colon - text), text), *address = NULL;
    const char *host = strcasecmp(written, "localhost") == 0 ? "127.0.0.1"
                       : strcmp(written, "*") == 0           ? "0.0.0.0"
                                                             : written;
    struct in_addr parsed;
    if (inet_pton(AF_INET, host, &parsed) == 1)
        address = text_format("%s%s:%ld", scheme, host, port);
    else
        problem_set(problem, "'%.64s' is not an IPv4 address, such as 127.0.0.1 or 0.0.0.0", host);
    free(written);
    return address;
}

/* The daemon and affectctl work out the same shorter place for a folder that is too deep. */
static char *default_socket(const char *folder, const char *name)
{
    char *real = realpath(folder, NULL);
    const char *place = real ? real : folder;
    char *address = text_format("ipc://%s/%s.sock", place, name);
    if (strlen(address) - SCHEME_BYTES > SOCKET_PATH_MOST_BYTES) {
        free(address);
        address = text_format("ipc:///tmp/affectd-%08lx-%s.sock",
                              crc32_z(0, (const Bytef *)place, strlen(place)), name);
    }
    free(real);
    return address;
}

static char *written_socket(const struct section *section, const char *path,
                            struct problem *problem)
{
    char *whole = path_beside(section->path, path), *address = text_format("ipc://%s", whole);
    free(whole);
    if (*path && strlen(address) - SCHEME_BYTES <= SOCKET_PATH_MOST_BYTES)
        return address;
    problem_set(problem, "a socket's path must be 1 to %zu bytes long", SOCKET_PATH_MOST_BYTES);
    free(address);
    return NULL;
}

static char *written_address(const struct section *section, enum endpoint endpoint,
                             const char *text, struct problem *problem)
{
    if (endpoint == ENDPOINT_WEB)
        return host_and_port("", after("http://", text) ? after("http://", text) : text, problem);
    if (after("tcp://", text))
        return host_and_port("tcp://", text + SCHEME_BYTES, problem);
    if (after("ipc://", text))
        return written_socket(section, text + SCHEME_BYTES, problem);
    problem_set(problem, "expected tcp://HOST:PORT, ipc://PATH or off");
    return NULL;
}

static const char *without_scheme(const char *address)
{
    return strstr(address, "://") ? address + SCHEME_BYTES : address;
}

int addresses_read(struct section *section, const char *socket_folder,
                   char *addresses[ENDPOINT_COUNT], struct problem *problem)
{
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++) {
        const char *name = endpoint_names[endpoint], *text = section_text(section, name);
        if (text && strcasecmp(text, "off") == 0)
            continue;
        addresses[endpoint] = text ? written_address(section, endpoint, text, problem)
                              : defaults[endpoint] ? text_copy(defaults[endpoint])
                                                   : default_socket(socket_folder, name);
        if (!addresses[endpoint])
            return section_blame(section, name, problem);
        for (int earlier = 0; earlier < endpoint; earlier++) {
            if (addresses[earlier] && strcmp(without_scheme(addresses[earlier]),
                                             without_scheme(addresses[endpoint])) == 0) {
                problem_set(problem, "the same address as '%s'", endpoint_names[earlier]);
                return section_blame(section, name, problem);
            }
        }
    }
    return 0;
}
