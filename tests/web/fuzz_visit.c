/* The input's lines are a path, a Host, an Origin and a token. */
#include <stdlib.h>
#include <string.h>

#include "daemon/gateway/web/guard.h"
#include "model/base/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char *next_line(char **rest)
{
    const char *line = strsep(rest, "\n");
    return line ? line : "";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct web_settings settings = {"127.0.0.1:7480", "lab.example:8443", "secret"};
    char *text = allocate(size + 1, 1), *rest = text;
    memcpy(text, data, size);
    struct visit visit = {.local_address = "127.0.0.1", .upgrade = size % 2};
    visit.path = next_line(&rest);
    visit.host = next_line(&rest);
    visit.origin = next_line(&rest);
    visit.token = next_line(&rest);

    struct verdict verdict = guard_judge(&settings, &visit);
    bool private = verdict.route == ROUTE_MONITOR || verdict.route == ROUTE_CONTROL ||
                   verdict.route == ROUTE_REPORT || verdict.route == ROUTE_CSV;
    if (verdict.status == 200 &&
        (strstr(visit.path, "/..") || (private && strcmp(visit.token, "secret") != 0)))
        abort();
    free(text);
    return 0;
}
