#include "daemon/gateway/web/guard.h"

#include <string.h>
#include <strings.h>

#include "model/base/memory.h"

#define JAVASCRIPT_DIR "/usr/share/javascript"
#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyz"

static const char *const socket_paths[] = {
    [ROUTE_CAMERA] = "/ws/camera",
    [ROUTE_GAME] = "/ws/game",
    [ROUTE_MONITOR] = "/ws/monitor",
    [ROUTE_CONTROL] = "/ws/control",
};

static const char *const operator_paths[] = {"/console", "/demo", "/ws/monitor", "/ws/control"};

static const struct {
    const char *path, *file;
} libraries[] = {
    {"/lib/three.js", JAVASCRIPT_DIR "/three/three.module.js"},
    {"/lib/dygraph.js", JAVASCRIPT_DIR "/dygraphs/dygraph.min.js"},
};

static const struct {
    const char *ending, *type;
} content_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

bool authority_parse(const char *text, size_t size, struct authority *authority)
{
    const char *end = text + size;
    bool bracketed = size > 0 && *text == '[';
    const char *name = text + bracketed;
    const char *name_end = memchr(name, bracketed ? ']' : ':', end - name);
    if (!name_end && bracketed)
        return false;
    name_end = name_end ? name_end : end;
    const char *port = name_end + bracketed;
    if (port < end && *port++ != ':')
        return false;

    size_t name_size = name_end - name, port_size = end - port;
    if (!name_size || name_size >= sizeof authority->name || port_size >= sizeof authority->port)
        return false;
    *authority = (struct authority){0};
    memcpy(authority->name, name, name_size);
    memcpy(authority->port, port, port_size);
    return strspn(authority->port, DIGITS) == port_size;
}

/* Whether a space-separated list has the name, and also the port if that is to count. */
static bool listed(const char *list, const struct authority *wanted, bool with_port)
{
    while (list && *(list += strspn(list, " "))) {
        size_t size = strcspn(list, " ");
        struct authority entry;
        if (authority_parse(list, size, &entry) && strcasecmp(entry.name, wanted->name) == 0 &&
            (!with_port || strcmp(entry.port, wanted->port) == 0))
            return true;
        list += size;
    }
    return false;
}

/* Any port will do: a tunnel changes the port, while DNS rebinding needs a foreign name. */
static bool own_name(const struct web_settings *settings, const struct visit *visit,
                     const struct authority *authority)
{
    return listed("localhost 127.0.0.1 [::1]", authority, false) ||
           listed(settings->address, authority, false) ||
           listed(settings->more_hosts, authority, false) ||
           strcmp(authority->name, visit->local_address) == 0;
}

/* Here the port counts, or any other server on this machine could script us. */
static bool own_origin(const struct web_settings *settings, const struct visit *visit,
                       const struct authority *host)
{
    const char *rest = visit->origin;
    if (strncmp(rest, "http://", 7) == 0)
        rest += 7;
    else if (strncmp(rest, "https://", 8) == 0)
        rest += 8;
    else
        return false;
    struct authority origin;
    if (!authority_parse(rest, strlen(rest), &origin))
        return false;
    return listed(settings->more_hosts, &origin, true) ||
           (own_name(settings, visit, &origin) && strcmp(origin.port, host->port) == 0);
}

static bool for_operator(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(operator_paths); i++)
        if (strncmp(path, operator_paths[i], strlen(operator_paths[i])) == 0)
            return true;
    return false;
}

/* Each file then has one spelling, so a prefix is enough to guard a folder. */
static bool plain_path(const char *path)
{
    return *path == '/' && !path[strspn(path, LETTERS DIGITS "/._-")] && !strstr(path, "//") &&
           !strstr(path, "/.");
}

static struct verdict refusal(unsigned status, const char *reason)
{
    return (struct verdict){.status = status, .reason = reason};
}

static struct verdict find_socket(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(socket_paths); i++)
        if (strcmp(path, socket_paths[i]) == 0)
            return (struct verdict){.status = 200, .route = i};
    return refusal(404, "There is no such WebSocket route.");
}

static struct verdict find_file(const char *path)
{
    struct verdict verdict = {.status = 200, .route = ROUTE_PAGE};
    if (strcmp(path, "/console/report") == 0)
        verdict.route = ROUTE_REPORT;
    if (strcmp(path, "/console/csv") == 0)
        verdict.route = ROUTE_CSV;
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (strcmp(path, libraries[i].path) == 0) {
            verdict.route = ROUTE_LIBRARY;
            verdict.library = libraries[i].file;
        }
    const char *ending = strrchr(path, '.');
    for (size_t i = 0; ending && i < COUNT_OF(content_types); i++)
        if (strcmp(ending, content_types[i].ending) == 0)
            verdict.content_type = content_types[i].type;
    if (!plain_path(path) || (ending && !verdict.content_type))
        return refusal(404, "There is no such page.");
    return verdict;
}

struct verdict guard_judge(const struct web_settings *settings, const struct visit *visit)
{
    struct authority host;
    if (!authority_parse(visit->host, strlen(visit->host), &host) ||
        !own_name(settings, visit, &host))
        return refusal(403, "This Host is not one of affectd's names. The config's web_hosts adds "
                            "names.");
    if (*visit->origin && !own_origin(settings, visit, &host))
        return refusal(403, "Pages from this Origin may not use affectd. The config's web_hosts "
                            "adds origins.");
    if (for_operator(visit->path) && !tokens_match(visit->token, settings->operator_token))
        return refusal(403, "This needs the operator's token. `affectctl status` prints the "
                            "console's link, with the token in it.");
    return visit->upgrade ? find_socket(visit->path) : find_file(visit->path);
}
