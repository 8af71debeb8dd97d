/* affectd-gateway: every socket that clients reach. It holds no sensor and no database, so it can
 * die and be restarted without costing a sample. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/gateway/admission.h"
#include "daemon/gateway/link.h"
#include "daemon/gateway/sockets.h"
#include "daemon/gateway/web/server.h"
#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "proto/messages/envelope.h"

#define HEARTBEAT_MS 1000

struct gateway {
    uv_loop_t loop;
    struct link *link;
    json_t *settings;
    struct web_settings web_settings;
    struct sockets *sockets;
    struct web *web;
    uv_timer_t heartbeat;
    uv_signal_t termination;
    struct admission admission[INGRESS_COUNT];
    bool page_watches, said_watched, failed;
};

static bool is_watched(const struct gateway *gateway)
{
    return gateway->page_watches || sockets_have_clients(gateway->sockets, ENDPOINT_MONITOR);
}

static void say_alive(struct gateway *gateway)
{
    gateway->said_watched = is_watched(gateway);
    link_send(gateway->link, (struct frame){gateway->said_watched, .kind = FRAME_ALIVE}, "");
}

static void notice_watchers(struct gateway *gateway)
{
    if (!gateway->said_watched && is_watched(gateway))
        say_alive(gateway);
}

static void on_heartbeat(uv_timer_t *timer)
{
    say_alive(timer->data);
}

static bool is_web(enum ingress ingress)
{
    return ingress == INGRESS_WEB_GAME || ingress == INGRESS_WEB_OPERATOR;
}

static uint32_t connection_of(enum ingress ingress, uint64_t client)
{
    return is_web(ingress) ? (uint32_t)client : sockets_connection(client);
}

static void reply(struct gateway *gateway, enum ingress ingress, uint64_t client, const char *text,
                  size_t size)
{
    if (is_web(ingress))
        web_reply(gateway->web, client, text, size);
    else
        sockets_reply(gateway->sockets, ingress == INGRESS_GAME ? ENDPOINT_GAME : ENDPOINT_CONTROL,
                      client, text, size);
}

static void take_request(struct gateway *gateway, enum ingress ingress, uint64_t client,
                         const char *text, size_t size)
{
    if (!gateway->link)
        return;
    struct problem problem;
    bool fits = envelope_check_size(size, &problem) == 0;
    if (fits && admission_ask(&gateway->admission[ingress], connection_of(ingress, client),
                              monotonic_now(), &problem) == 0) {
        notice_watchers(gateway);
        link_send(gateway->link, (struct frame){client, size, FRAME_REQUEST, ingress}, text);
        return;
    }
    json_t *request = fits ? json_loadb(text, size, 0, NULL) : NULL;
    char *refusal = envelope_failure(request, fits ? "busy" : "bad_request", problem.text);
    reply(gateway, ingress, client, refusal, strlen(refusal));
    free(refusal);
    json_decref(request);
}

static void on_socket_request(void *context, enum endpoint endpoint, uint64_t client,
                              const char *text, size_t size)
{
    take_request(context, endpoint == ENDPOINT_GAME ? INGRESS_GAME : INGRESS_CONTROL, client, text,
                 size);
}

static void on_page_request(void *context, uint64_t client, bool from_operator, const char *text,
                            size_t size)
{
    take_request(context, from_operator ? INGRESS_WEB_OPERATOR : INGRESS_WEB_GAME, client, text,
                 size);
}

static void on_page_watches(void *context, bool watched)
{
    struct gateway *gateway = context;
    gateway->page_watches = watched;
    if (gateway->link)
        notice_watchers(gateway);
}

static const char *setting(const struct gateway *gateway, const char *key)
{
    return json_string_value(json_object_get(gateway->settings, key));
}

static int serve(struct gateway *gateway, struct problem *problem)
{
    const char *addresses[ENDPOINT_COUNT];
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++)
        addresses[endpoint] = setting(gateway, endpoint_names[endpoint]);
    gateway->sockets = sockets_open(&gateway->loop, addresses, on_socket_request, gateway, problem);
    if (!gateway->sockets)
        return -1;
    if (addresses[ENDPOINT_WEB]) {
        gateway->web_settings =
            (struct web_settings){addresses[ENDPOINT_WEB], setting(gateway, "web_hosts"),
                                  setting(gateway, "operator_token"), setting(gateway, "database")};
        struct web_sink sink = {gateway, on_page_request, on_page_watches};
        if (!(gateway->web = web_start(&gateway->loop, &gateway->web_settings, &sink, problem)))
            return -1;
    }
    uv_timer_start(&gateway->heartbeat, on_heartbeat, 0, HEARTBEAT_MS);
    return 0;
}

static void stop(void *context)
{
    struct gateway *gateway = context;
    link_close(gateway->link);
    gateway->link = NULL;
    uv_close((uv_handle_t *)&gateway->heartbeat, NULL);
    uv_close((uv_handle_t *)&gateway->termination, NULL);
    if (gateway->web)
        web_stop(gateway->web);
    if (gateway->sockets)
        sockets_close(gateway->sockets);
}

static void on_termination(uv_signal_t *handle, int number)
{
    (void)number;
    stop(handle->data);
}

static void start(struct gateway *gateway, const char *settings, size_t size)
{
    struct problem problem;
    gateway->settings = json_loadb(settings, size, 0, NULL);
    if (serve(gateway, &problem) == 0)
        return;
    link_send(gateway->link, (struct frame){.size = strlen(problem.text), .kind = FRAME_FAILED},
              problem.text);
    gateway->failed = true;
    stop(gateway);
}

static void on_frame(void *context, const struct frame *frame, const char *payload)
{
    struct gateway *gateway = context;
    if (frame->kind == FRAME_SETTINGS) {
        start(gateway, payload, frame->size);
    } else if (frame->kind == FRAME_CAMERA) {
        sockets_publish(gateway->sockets, ENDPOINT_CAMERA, payload, frame->size);
        if (gateway->web)
            web_publish_camera(gateway->web, payload, frame->size);
        notice_watchers(gateway);
    } else if (frame->kind == FRAME_MONITOR) {
        sockets_publish(gateway->sockets, ENDPOINT_MONITOR, payload, frame->size);
        if (gateway->web)
            web_publish_monitor(gateway->web, payload, frame->size);
    } else if (frame->kind == FRAME_REPLY) {
        admission_answered(&gateway->admission[frame->ingress],
                           connection_of(frame->ingress, frame->client));
        reply(gateway, frame->ingress, frame->client, payload, frame->size);
    }
}

static void on_burst(void *context, bool begins)
{
    struct gateway *gateway = context;
    if (gateway->sockets)
        sockets_gather(gateway->sockets, begins);
}

int main(void)
{
    struct stat link;
    if (fstat(LINK_OUTPUT, &link) != 0 || !S_ISFIFO(link.st_mode)) {
        log_error("affectd-gateway is started by affectd, not by hand");
        return 2;
    }
    closefrom(LINK_OUTPUT + 1); /* liblsl leaves its sockets open across exec */
    /* A terminal sends these to both processes; this one stops when the core does. */
    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);

    static struct gateway gateway;
    uv_loop_init(&gateway.loop);
    uv_timer_init(&gateway.loop, &gateway.heartbeat);
    uv_signal_init(&gateway.loop, &gateway.termination);
    gateway.heartbeat.data = gateway.termination.data = &gateway;
    uv_signal_start(&gateway.termination, on_termination, SIGTERM);
    gateway.link = link_open(&gateway.loop, LINK_INPUT, LINK_OUTPUT,
                             &(struct link_sink){&gateway, on_frame, stop, on_burst});
    uv_run(&gateway.loop, UV_RUN_DEFAULT);
    web_free(gateway.web);
    uv_loop_close(&gateway.loop);
    json_decref(gateway.settings);
    return gateway.failed;
}
