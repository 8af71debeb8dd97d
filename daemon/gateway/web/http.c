#include "daemon/gateway/web/http.h"

#include <arpa/inet.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define PAGE_POLICY                                                                                \
    "content-security-policy: default-src 'none'; script-src 'self'; style-src 'self'; "           \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; "                    \
    "frame-ancestors 'none'\r\n"

static const struct lws_protocol_vhost_options no_referrer = {.name = "referrer-policy:",
                                                              .value = "no-referrer"},
                                               no_sniffing = {.next = &no_referrer,
                                                              .name = "x-content-type-options:",
                                                              .value = "nosniff"};

const struct lws_protocol_vhost_options http_security_headers = {
    .next = &no_sniffing, .name = "cross-origin-resource-policy:", .value = "same-origin"};

/* One that is too long reads as something that no rule accepts, never as absent. */
static const char *header(struct lws *wsi, enum lws_token_indexes which,
                          char buffer[HTTP_PART_MOST_BYTES])
{
    buffer[0] = '\0';
    return lws_hdr_copy(wsi, buffer, HTTP_PART_MOST_BYTES, which) < 0 ? "?" : buffer;
}

static const char *path_of(struct lws *wsi, char buffer[HTTP_PART_MOST_BYTES])
{
    bool head = lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI) > 0;
    return header(wsi, head ? WSI_TOKEN_HEAD_URI : WSI_TOKEN_GET_URI, buffer);
}

const char *http_argument(struct lws *wsi, const char *name, char *buffer, int size)
{
    const char *value = lws_get_urlarg_by_name(wsi, name, buffer, size);
    return value ? value : "";
}

static const char *local_address(struct lws *wsi, char buffer[INET6_ADDRSTRLEN])
{
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    if (getsockname(lws_get_socket_fd(wsi), (struct sockaddr *)&address, &size) ||
        getnameinfo((struct sockaddr *)&address, size, buffer, INET6_ADDRSTRLEN, NULL, 0,
                    NI_NUMERICHOST))
        return "";
    /* An IPv4 client of a socket bound to [::]. */
    return strncmp(buffer, "::ffff:", 7) == 0 ? buffer + 7 : buffer;
}

struct verdict http_judge(struct lws *wsi, const struct web_settings *settings, bool upgrade)
{
    char path[HTTP_PART_MOST_BYTES], host[HTTP_PART_MOST_BYTES], origin[HTTP_PART_MOST_BYTES];
    char token[HTTP_PART_MOST_BYTES], address[INET6_ADDRSTRLEN];
    struct visit visit = {
        .path = path_of(wsi, path),
        .host = header(wsi, WSI_TOKEN_HOST, host),
        .origin = header(wsi, WSI_TOKEN_ORIGIN, origin),
        .token = http_argument(wsi, "token=", token, sizeof token),
        .local_address = local_address(wsi, address),
        .upgrade = upgrade,
    };
    struct verdict verdict = guard_judge(settings, &visit);
    if (!*visit.path && verdict.status != HTTP_STATUS_FORBIDDEN)
        return (struct verdict){HTTP_STATUS_METHOD_NOT_ALLOWED, "Only GET and HEAD are served."};
    return verdict;
}

int http_refuse(struct lws *wsi, unsigned status, const char *reason)
{
    unsigned char buffer[LWS_PRE + 1024], *start = buffer + LWS_PRE, *at = start;
    unsigned char *end = buffer + sizeof buffer;
    if (lws_add_http_common_headers(wsi, status, "text/plain; charset=utf-8", strlen(reason) + 1,
                                    &at, end) ||
        lws_add_http_header_by_token(wsi, WSI_TOKEN_CONNECTION, (const unsigned char *)"close", 5,
                                     &at, end) ||
        lws_finalize_http_header(wsi, &at, end))
        return -1;
    if (!lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI))
        at += lws_snprintf((char *)at, end - at, "%s\n", reason);
    lws_write(wsi, start, at - start, LWS_WRITE_HTTP_HEADERS);
    return -1;
}

int http_send_file(struct lws *wsi, const char *file, const char *type, const char *headers)
{
    int status = lws_serve_http_file(wsi, file, type, headers, (int)strlen(headers));
    return status < 0 || (status > 0 && lws_http_transaction_completed(wsi)) ? -1 : 0;
}

int http_serve_page(struct lws *wsi, struct verdict verdict, const char *pages)
{
    char path[HTTP_PART_MOST_BYTES], page[PATH_MAX];
    snprintf(page, sizeof page, "%s%s%s", pages, path_of(wsi, path),
             verdict.content_type ? "" : "/index.html");
    const char *file = verdict.library ? verdict.library : page;
    struct stat facts;
    if (stat(file, &facts) || !S_ISREG(facts.st_mode))
        return http_refuse(wsi, HTTP_STATUS_NOT_FOUND,
                           verdict.library ? "Install libjs-three and libjs-dygraphs."
                                           : "There is no such page.");

    const char *type = verdict.content_type ? verdict.content_type : "text/html; charset=utf-8";
    return http_send_file(wsi, file, type, PAGE_POLICY);
}
