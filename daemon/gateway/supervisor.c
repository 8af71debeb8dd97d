#include "daemon/gateway/supervisor.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/places.h"
#include "model/base/memory.h"

/* Clients can crash a gateway at will, so the back-off after a crash stays short. */
#define FIRST_DELAY_MS 10
#define CRASH_DELAY_MOST_MS 200
#define FAILURE_DELAY_MOST_MS 2000
#define SETTLED_AFTER_MS 5000
/* Counted in checks rather than seconds, since the whole machine may have been paused. */
#define CHECK_EVERY_MS 1000
#define SILENT_CHECKS_MOST 5
#define STARTING_CHECKS_MOST 30

struct supervisor {
    uv_loop_t *loop;
    struct supervisor_sink sink;
    char *program, *settings;
    uv_timer_t timer; /* checks on the child, or waits to start the next */
    uv_process_t *child;
    struct link *link;
    unsigned starts, silent_checks;
    uint64_t start_time_ms, delay_ms;
    bool serving, failure_told, watched, stopping;
};

static void spawn(uv_timer_t *timer);

static void drop_link(void *context)
{
    struct supervisor *supervisor = context;
    if (supervisor->link)
        link_close(supervisor->link);
    supervisor->link = NULL;
    supervisor->watched = false;
}

static void tell_failure(struct supervisor *supervisor, const char *failure)
{
    if (!supervisor->failure_told) {
        supervisor->failure_told = true;
        supervisor->sink.started(supervisor->sink.context, failure);
    }
}

static void on_frame(void *context, const struct frame *frame, const char *payload)
{
    struct supervisor *supervisor = context;
    const struct supervisor_sink *sink = &supervisor->sink;
    supervisor->silent_checks = 0;
    if (frame->kind == FRAME_FAILED) {
        char *failure = text_format("%.*s", (int)frame->size, payload);
        tell_failure(supervisor, failure);
        free(failure);
        return;
    }
    if (!supervisor->serving) {
        supervisor->serving = true;
        sink->started(sink->context, NULL);
    }
    if (frame->kind == FRAME_ALIVE)
        supervisor->watched = frame->client;
    else if (frame->kind == FRAME_REQUEST && frame->ingress < INGRESS_COUNT &&
             !supervisor->stopping)
        sink->request(sink->context,
                      (struct caller){frame->client, frame->ingress, supervisor->starts}, payload,
                      frame->size);
}

static void start_again(struct supervisor *supervisor)
{
    if (supervisor->stopping)
        return;
    uint64_t most_ms = supervisor->serving ? CRASH_DELAY_MOST_MS : FAILURE_DELAY_MOST_MS;
    if (uv_now(supervisor->loop) - supervisor->start_time_ms > SETTLED_AFTER_MS)
        supervisor->delay_ms = 0;
    if (supervisor->delay_ms > most_ms)
        supervisor->delay_ms = most_ms;
    uv_timer_start(&supervisor->timer, spawn, supervisor->delay_ms, 0);
    supervisor->delay_ms = supervisor->delay_ms ? 2 * supervisor->delay_ms : FIRST_DELAY_MS;
}

static void forget_child(struct supervisor *supervisor)
{
    uv_close((uv_handle_t *)supervisor->child, (uv_close_cb)free);
    supervisor->child = NULL;
    drop_link(supervisor);
}

static void on_exit_of_child(uv_process_t *child, int64_t status, int signal_number)
{
    struct supervisor *supervisor = child->data;
    forget_child(supervisor);
    if (supervisor->stopping) {
        uv_close((uv_handle_t *)&supervisor->timer, NULL);
        return;
    }
    char *how = signal_number ? text_format("the gateway died (%s)", strsignal(signal_number))
                              : text_format("the gateway exited with status %d", (int)status);
    /* A client may crash it even before it has said that it serves. */
    if (supervisor->serving || signal_number == SIGABRT)
        log_warning("%s; restarting it, and recording goes on", how);
    else
        tell_failure(supervisor, how);
    free(how);
    start_again(supervisor);
}

static void check_on_child(uv_timer_t *timer)
{
    struct supervisor *supervisor = timer->data;
    if (++supervisor->silent_checks >
        (supervisor->serving ? SILENT_CHECKS_MOST : STARTING_CHECKS_MOST))
        uv_process_kill(supervisor->child, SIGKILL);
}

static int start_child(struct supervisor *supervisor, int input, int output)
{
    uv_stdio_container_t streams[LINK_OUTPUT + 1] = {
        [STDERR_FILENO] = {UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [LINK_INPUT] = {UV_INHERIT_FD, .data.fd = input},
        [LINK_OUTPUT] = {UV_INHERIT_FD, .data.fd = output},
    };
    uv_process_options_t options = {
        .exit_cb = on_exit_of_child,
        .file = supervisor->program,
        .args = (char *[]){supervisor->program, NULL},
        .stdio_count = COUNT_OF(streams),
        .stdio = streams,
    };
    supervisor->child = allocate(1, sizeof *supervisor->child);
    int status = uv_spawn(supervisor->loop, supervisor->child, &options);
    supervisor->child->data = supervisor;
    if (status < 0)
        forget_child(supervisor);
    return status;
}

static int link_to_child(struct supervisor *supervisor)
{
    int to_child[2], from_child[2];
    int status = uv_pipe(to_child, 0, 0);
    if (status < 0)
        return status;
    status = uv_pipe(from_child, 0, 0);
    if (status == 0) {
        supervisor->link = link_open(supervisor->loop, from_child[0], to_child[1],
                                     &(struct link_sink){supervisor, on_frame, drop_link});
        status = start_child(supervisor, to_child[0], from_child[1]);
        close(from_child[1]);
    } else {
        close(to_child[1]);
    }
    close(to_child[0]);
    return status;
}

static void spawn(uv_timer_t *timer)
{
    struct supervisor *supervisor = timer->data;
    supervisor->starts++;
    supervisor->start_time_ms = uv_now(supervisor->loop);
    supervisor->serving = supervisor->failure_told = false;
    supervisor->silent_checks = 0;

    int status = link_to_child(supervisor);
    if (status < 0) {
        char *failure = text_format("cannot run %s: %s", supervisor->program, uv_strerror(status));
        tell_failure(supervisor, failure);
        free(failure);
        start_again(supervisor);
        return;
    }
    link_send(supervisor->link,
              (struct frame){.size = strlen(supervisor->settings), .kind = FRAME_SETTINGS},
              supervisor->settings);
    uv_timer_start(timer, check_on_child, CHECK_EVERY_MS, CHECK_EVERY_MS);
}

struct supervisor *supervisor_start(uv_loop_t *loop, json_t *settings,
                                    const struct supervisor_sink *sink)
{
    struct supervisor *supervisor = allocate(1, sizeof *supervisor);
    supervisor->loop = loop;
    supervisor->sink = *sink;
    supervisor->program = place_path(PLACE_GATEWAY);
    supervisor->settings = json_dumps(settings, JSON_COMPACT);
    json_decref(settings);
    uv_timer_init(loop, &supervisor->timer);
    supervisor->timer.data = supervisor;
    uv_timer_start(&supervisor->timer, spawn, 0, 0);
    return supervisor;
}

void supervisor_stop(struct supervisor *supervisor)
{
    supervisor->stopping = true;
    drop_link(supervisor);
    if (!supervisor->child)
        uv_close((uv_handle_t *)&supervisor->timer, NULL);
}

void supervisor_free(struct supervisor *supervisor)
{
    free(supervisor->program);
    free(supervisor->settings);
    free(supervisor);
}

void supervisor_publish(struct supervisor *supervisor, enum frame_kind kind, const char *text,
                        size_t size)
{
    if (supervisor->link)
        link_send(supervisor->link, (struct frame){.size = size, .kind = kind}, text);
}

void supervisor_reply(struct supervisor *supervisor, struct caller caller, const char *text)
{
    if (supervisor->link && caller.gateway == supervisor->starts)
        link_send(supervisor->link,
                  (struct frame){caller.client, strlen(text), FRAME_REPLY, caller.ingress}, text);
}

bool supervisor_watched(const struct supervisor *supervisor)
{
    return supervisor->watched;
}

unsigned supervisor_restarts(const struct supervisor *supervisor)
{
    return supervisor->starts - 1;
}
