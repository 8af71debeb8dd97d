#include "daemon/gateway/web/server.h"

#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "daemon/gateway/web/downloads.h"
#include "daemon/gateway/web/http.h"
#include "daemon/gateway/web/listener.h"
#include "daemon/gateway/web/outbox.h"
#include "daemon/lib/os/log.h"
#include "daemon/lib/os/places.h"
#include "model/base/memory.h"

#define MOST_CONNECTIONS 256
#define HEADERS_MOST_BYTES 16384
#define HEADERS_MOST_SECONDS 10
/* Small, so that a stalled page's messages soon wait in its outbox, where they cost no system call
 * and newer ones push them out. */
#define CAMERA_SOCKET_BYTES 4096
#define MONITOR_SOCKET_BYTES 16384

_Static_assert(LETTER_HEADROOM >= LWS_PRE, "no room for a frame's header");

/* One WebSocket. libwebsockets allocates it, zeroed. */
struct client {
    LIST_ENTRY(client) link;
    struct lws *wsi;
    uint64_t id;
    enum route route;
    char topic_end[48]; /* "/STATION ", or empty for every station */
    struct outbox outbox;
    char *request;
    size_t request_size, request_capacity;
};

struct web {
    const struct web_settings *settings;
    struct web_sink sink;
    char *pages;
    void *loop;
    struct lws_context *context;
    struct lws_vhost *vhost;
    int listener;
    uv_poll_t arrivals;
    LIST_HEAD(, client) clients;
    struct download downloads[DOWNLOADS_MOST];
    uint64_t last_id;
    unsigned connections, watchers;
    bool stopping;
};

static void count_watcher(struct web *web, int change)
{
    bool watched = web->watchers > 0;
    web->watchers += change;
    if (watched != (web->watchers > 0) && !web->stopping)
        web->sink.watched(web->sink.context, !watched);
}

static int client_open(struct web *web, struct client *client, struct lws *wsi)
{
    struct verdict verdict = http_judge(wsi, web->settings, true);
    if (verdict.status != HTTP_STATUS_OK)
        return -1;
    *client = (struct client){.wsi = wsi, .id = ++web->last_id, .route = verdict.route};
    char buffer[512];
    const char *station = http_argument(wsi, "station=", buffer, sizeof buffer);
    if (*station)
        snprintf(client->topic_end, sizeof client->topic_end, "/%.40s ", station);
    LIST_INSERT_HEAD(&web->clients, client, link);

    int room = client->route == ROUTE_CAMERA ? CAMERA_SOCKET_BYTES : MONITOR_SOCKET_BYTES;
    if (client->route == ROUTE_CAMERA || client->route == ROUTE_MONITOR)
        setsockopt(lws_get_socket_fd(wsi), SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
    if (client->route == ROUTE_MONITOR)
        count_watcher(web, 1);
    return 0;
}

static void client_close(struct web *web, struct client *client)
{
    if (!client || !client->wsi)
        return;
    LIST_REMOVE(client, link);
    outbox_clear(&client->outbox);
    free(client->request);
    if (client->route == ROUTE_MONITOR)
        count_watcher(web, -1);
    *client = (struct client){0};
}

static int hang_up(struct client *client, enum lws_close_status status, const char *reason)
{
    lws_close_reason(client->wsi, status, (unsigned char *)reason, strlen(reason));
    return -1;
}

static int client_receive(struct web *web, struct client *client, const char *bytes, size_t size)
{
    if (client->route != ROUTE_GAME && client->route != ROUTE_CONTROL)
        return hang_up(client, LWS_CLOSE_STATUS_POLICY_VIOLATION, "a feed takes no messages");
    if (client->request_size + size > REQUEST_MOST_BYTES)
        return hang_up(client, LWS_CLOSE_STATUS_MESSAGE_TOO_LARGE, "a request is at most 64 KiB");
    client->request =
        reserve(client->request, &client->request_capacity, client->request_size + size + 1, 1);
    if (size)
        memcpy(client->request + client->request_size, bytes, size);
    client->request_size += size;
    if (!lws_is_final_fragment(client->wsi))
        return 0;

    size_t whole = client->request_size;
    client->request_size = 0;
    client->request[whole] = '\0';
    web->sink.request(web->sink.context, client->id, client->route == ROUTE_CONTROL,
                      client->request, whole);
    return 0;
}

static int client_send(struct client *client)
{
    struct letter *letter;
    while ((letter = outbox_take(&client->outbox))) {
        int sent =
            lws_write(client->wsi, (unsigned char *)letter->text, letter->size, LWS_WRITE_TEXT);
        free(letter);
        if (sent < 0)
            return -1;
        if (client->outbox.first && lws_send_pipe_choked(client->wsi)) {
            lws_callback_on_writable(client->wsi);
            break;
        }
    }
    return 0;
}

static int confirm_upgrade(struct web *web, struct lws *wsi, const char *protocol)
{
    struct verdict verdict = http_judge(wsi, web->settings, true);
    if (verdict.status != HTTP_STATUS_FORBIDDEN && strcasecmp(protocol, "websocket") != 0)
        return http_refuse(wsi, HTTP_STATUS_BAD_REQUEST, "The only upgrade is to WebSocket.");
    return verdict.status == HTTP_STATUS_OK ? 0 : http_refuse(wsi, verdict.status, verdict.reason);
}

static int serve(struct web *web, struct lws *wsi)
{
    struct verdict verdict = http_judge(wsi, web->settings, false);
    if (verdict.status != HTTP_STATUS_OK)
        return http_refuse(wsi, verdict.status, verdict.reason);
    if (verdict.route == ROUTE_REPORT || verdict.route == ROUTE_CSV)
        return download_begin(web->downloads, wsi, verdict.route, web->settings->database,
                              web->loop);
    return http_serve_page(wsi, verdict, web->pages);
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *client, void *in,
                    size_t size)
{
    struct web *web = lws_context_user(lws_get_context(wsi));
    switch (reason) {
    case LWS_CALLBACK_WSI_CREATE:
        lws_set_opaque_user_data(wsi, web);
        web->connections++;
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        /* The library's own pipe also ends here, without having been counted. */
        web->connections -= lws_get_opaque_user_data(wsi) == web;
        download_cancel(web->downloads, wsi);
        return 0;
    case LWS_CALLBACK_HTTP:
        return serve(web, wsi);
    case LWS_CALLBACK_HTTP_WRITEABLE:
        return download_send(web->downloads, wsi);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return confirm_upgrade(web, wsi, in);
    case LWS_CALLBACK_RAW_ADOPT: /* CONNECT */
        return -1;
    case LWS_CALLBACK_ESTABLISHED:
        return client_open(web, client, wsi);
    case LWS_CALLBACK_RECEIVE:
        return client_receive(web, client, in, size);
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return client_send(client);
    case LWS_CALLBACK_CLOSED:
        client_close(web, client);
        return 0;
    default:
        return lws_callback_http_dummy(wsi, reason, client, in, size);
    }
}

static void on_arrival(uv_poll_t *handle, int status, int events)
{
    (void)status, (void)events;
    struct web *web = handle->data;
    int fd = accept4(web->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd < 0)
        return;
    if (web->connections >= MOST_CONNECTIONS) {
        close(fd);
        return;
    }
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    lws_adopt_socket_vhost(web->vhost, fd);
}

static void on_library_error(int level, const char *line)
{
    (void)level;
    log_error("libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

static bool create_context(struct web *web)
{
    static const struct lws_protocols protocols[] = {
        {.name = "affectd", .callback = on_event, .per_session_data_size = sizeof(struct client)},
        {0},
    };
    static const lws_retry_bo_t silence = {.secs_since_valid_ping = 30,
                                           .secs_since_valid_hangup = 60};
    struct lws_context_creation_info info = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_UV_NO_SIGSEGV_SIGFPE_SPIN |
                   LWS_SERVER_OPTION_SKIP_SERVER_CANONICAL_NAME,
        .foreign_loops = &web->loop,
        .pcontext = &web->context,
        .user = web,
        .gid = -1,
        .uid = -1,
        .headers = &http_security_headers,
        .retry_and_idle_policy = &silence,
        .max_http_header_data = HEADERS_MOST_BYTES,
        .timeout_secs_ah_idle = HEADERS_MOST_SECONDS,
        /* Else its tables are sized by the descriptor limit, which can be a million. */
        .fd_limit_per_thread = MOST_CONNECTIONS + 16,
    };
    lws_set_log_level(LLL_ERR, on_library_error);
    web->context = lws_create_context(&info);
    web->vhost = web->context ? lws_get_vhost_by_name(web->context, "default") : NULL;
    /* From here on its errors are clients' mistakes, with which anyone could fill the journal. */
    lws_set_log_level(0, on_library_error);
    return web->vhost != NULL;
}

struct web *web_start(uv_loop_t *loop, const struct web_settings *settings,
                      const struct web_sink *sink, struct problem *problem)
{
    int listener = listener_open(settings->address, problem);
    if (listener < 0)
        return NULL;
    struct web *web = allocate(1, sizeof *web);
    *web = (struct web){.settings = settings,
                        .sink = *sink,
                        .pages = place_path(PLACE_PAGES),
                        .loop = loop,
                        .listener = listener};
    if (!create_context(web)) {
        problem_set(problem, "libwebsockets cannot start: is libwebsockets-evlib-uv installed?");
        web_free(web);
        return NULL;
    }
    uv_poll_init(loop, &web->arrivals, listener);
    web->arrivals.data = web;
    uv_poll_start(&web->arrivals, UV_READABLE, on_arrival);
    return web;
}

void web_stop(struct web *web)
{
    web->stopping = true;
    uv_close((uv_handle_t *)&web->arrivals, NULL);
    lws_context_destroy(web->context);
}

/* On a borrowed loop the library frees itself in a second call. That unloads its libuv plugin, so
 * none of the plugin's close callbacks may still be due. */
void web_free(struct web *web)
{
    if (!web)
        return;
    if (web->context)
        lws_context_destroy(web->context);
    close(web->listener);
    free(web->pages);
    free(web);
}

/* A topic without a station, such as the daemon's alarms, concerns every station. */
static bool concerns(const struct client *client, const char *message, size_t size)
{
    const char *space = memchr(message, ' ', size);
    const char *slash = space ? memchr(message, '/', space - message) : NULL;
    return !*client->topic_end || !slash ||
           strncmp(slash, client->topic_end, space + 1 - slash) == 0;
}

static void publish(struct web *web, enum route route, enum outbox_policy policy,
                    const char *message, size_t size)
{
    for (struct client *client = LIST_FIRST(&web->clients); client;
         client = LIST_NEXT(client, link))
        if (client->route == route && concerns(client, message, size)) {
            if (!client->outbox.first)
                lws_callback_on_writable(client->wsi);
            outbox_put(&client->outbox, policy, message, size);
        }
}

void web_publish_camera(struct web *web, const char *message, size_t size)
{
    publish(web, ROUTE_CAMERA, OUTBOX_NEWEST_PER_TOPIC, message, size);
}

void web_publish_monitor(struct web *web, const char *message, size_t size)
{
    publish(web, ROUTE_MONITOR, OUTBOX_DROP_OLDEST, message, size);
}

void web_reply(struct web *web, uint64_t client_id, const char *text, size_t size)
{
    struct client *client = LIST_FIRST(&web->clients);
    while (client && client->id != client_id)
        client = LIST_NEXT(client, link);
    if (!client)
        return;
    if (outbox_put(&client->outbox, OUTBOX_KEEP_ALL, text, size))
        lws_callback_on_writable(client->wsi);
    else /* It asks without reading. After reconnecting it may resend, which changes nothing. */
        lws_set_timeout(client->wsi, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_ASYNC);
}
