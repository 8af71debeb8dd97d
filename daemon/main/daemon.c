#include "daemon/main/daemon.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/os/places.h"
#include "daemon/main/operator_token.h"
#include "daemon/requests/dispatch.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"

#define TICK_MS 500
#define PACED_STATIONS_LEAST 128
#define TURN_PER_STATION_S 4e-6
#define TURN_LONGEST_S 0.004

static const int handled_signals[] = {SIGTERM, SIGINT, SIGHUP};

struct daemon {
    const struct daemon_options *options;
    uv_loop_t loop;
    struct lab lab;
    struct dispatcher *dispatcher;
    uv_signal_t signals[COUNT_OF(handled_signals)];
    uv_timer_t tick, watchdog;
    uv_prepare_t turn_end;
    double turn_clock;
    unsigned long ticks;
    bool running, stopping, failed;
    char *summary; /* as last told to systemd */
};

static void stop(struct daemon *daemon)
{
    if (daemon->stopping)
        return;
    daemon->stopping = true;
    sd_notify(0, "STOPPING=1");
    struct station_shared *shared = &daemon->lab.shared;
    struct problem problem;
    lab_close(&daemon->lab);
    if (storage_finish(shared->storage, &problem) < 0) {
        log_error("%s", problem.text);
        daemon->failed = true;
    }
    lab_free(&daemon->lab);
    dispatcher_destroy(daemon->dispatcher);
    supervisor_stop(shared->gateway);
    uv_close((uv_handle_t *)&daemon->tick, NULL);
    uv_close((uv_handle_t *)&daemon->watchdog, NULL);
    uv_close((uv_handle_t *)&daemon->turn_end, NULL);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_close((uv_handle_t *)&daemon->signals[i], NULL);
        signal(handled_signals[i], SIG_IGN);
    }
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct daemon *daemon = handle->data;
    /* Without a config to read again, a hang-up can only be the terminal's. */
    if (number != SIGHUP || !daemon->options->config_is_file) {
        stop(daemon);
    } else if (daemon->running) {
        struct problem problem;
        sd_notify(0, "RELOADING=1");
        json_decref(lab_reload(&daemon->lab, &problem));
        sd_notify(0, "READY=1");
    }
}

/* What `systemctl status` shows. */
static void tell_summary(struct daemon *daemon)
{
    const struct lab *lab = &daemon->lab;
    size_t online = 0, recording = 0, alarms = json_object_size(lab->alarms);
    for (size_t i = 0; i < lab->station_count; i++) {
        online += lab->stations[i]->sensors.online;
        recording += lab->stations[i]->session.number != 0;
        alarms += json_object_size(lab->stations[i]->alarms);
    }
    char *summary = text_format("STATUS=stations: %zu, online: %zu, recording: %zu, alarms: %zu",
                                lab->station_count, online, recording, alarms);
    if (!daemon->summary || strcmp(summary, daemon->summary) != 0)
        sd_notify(0, summary);
    free(daemon->summary);
    daemon->summary = summary;
}

static void stop_if_sources_ended(struct daemon *daemon)
{
    const struct lab *lab = &daemon->lab;
    for (size_t i = 0; i < lab->station_count; i++)
        if (!lab->stations[i]->sensors.ended)
            return;
    for (size_t i = 0; i < lab->station_count; i++)
        daemon->failed |= json_object_get(lab->stations[i]->alarms, "sensor") != NULL;
    stop(daemon);
}

/* Not through the loop, which would first handle the requests that waited. */
static atomic_bool continued;

static void on_continued(int number)
{
    (void)number;
    continued = true;
}

static void notice_pause(struct daemon *daemon)
{
    lab_notice_pause(&daemon->lab, atomic_exchange(&continued, false));
}

static void on_tick(uv_timer_t *timer)
{
    struct daemon *daemon = timer->data;
    bool whole_second = daemon->ticks++ % 2;
    notice_pause(daemon);
    lab_tick(&daemon->lab, whole_second);
    if (whole_second)
        tell_summary(daemon);
    if (whole_second && daemon->options->show)
        daemon->options->show(&daemon->lab);
    if (daemon->options->stop_with_sources)
        stop_if_sources_ended(daemon);
}

static void on_watchdog(uv_timer_t *timer)
{
    (void)timer;
    sd_notify(0, "WATCHDOG=1");
}

/* A turn of the loop, with its write to the gateway, costs more than a sample does. With many
 * stations, waiting a moment lets each turn serve several. */
static void pace_turns(uv_prepare_t *prepare)
{
    struct daemon *daemon = prepare->data;
    if (daemon->lab.station_count < PACED_STATIONS_LEAST)
        return;
    double turn_s = fmin((double)daemon->lab.station_count * TURN_PER_STATION_S, TURN_LONGEST_S);
    double wait_s = daemon->turn_clock + turn_s - monotonic_now();
    if (wait_s > 0)
        usleep((useconds_t)(wait_s * 1e6));
    daemon->turn_clock = monotonic_now();
}

static void begin_running(struct daemon *daemon)
{
    daemon->running = true;
    lab_open(&daemon->lab);
    uv_update_time(&daemon->loop);
    uv_timer_start(&daemon->tick, on_tick, TICK_MS, TICK_MS);
    uint64_t watchdog_us;
    if (sd_watchdog_enabled(0, &watchdog_us) > 0)
        uv_timer_start(&daemon->watchdog, on_watchdog, 0, watchdog_us / 3000 + 1);

    const char *camera = daemon->lab.address[ENDPOINT_CAMERA];
    log_info("affectd %s is ready: camera %s, database %s", affectd_version,
             camera ? camera : "off", daemon->lab.database_path);
    sd_notify(0, "READY=1");
    if (daemon->options->introduce)
        daemon->options->introduce(&daemon->lab);
}

/* Sensors open only once the sockets have, so that a start that fails records nothing. */
static void on_gateway_started(void *context, const char *failure)
{
    struct daemon *daemon = context;
    if (daemon->running) {
        lab_alarm(&daemon->lab, "gateway", failure);
    } else if (failure) {
        log_error("%s", failure);
        daemon->failed = true;
        stop(daemon);
    } else {
        begin_running(daemon);
    }
}

static void on_request(void *context, struct caller caller, const char *text, size_t size)
{
    struct daemon *daemon = context;
    notice_pause(daemon);
    dispatcher_take(daemon->dispatcher, caller, text, size);
}

static json_t *gateway_settings(struct lab *lab)
{
    const struct config *config = lab->checked->config;
    json_t *settings = json_pack("{s:o}", "web_hosts", json_text(config->web_hosts));
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++)
        json_object_set_new(settings, endpoint_names[endpoint], json_text(lab->address[endpoint]));
    const char *web = lab->address[ENDPOINT_WEB];
    if (web) {
        char *token = operator_token(config->operator_token_path);
        bool everywhere = strncmp(web, "0.0.0.0:", 8) == 0;
        lab->console_link =
            text_format("http://%s%s/console/?token=%s", everywhere ? "127.0.0.1" : "",
                        everywhere ? strchr(web, ':') : web, token);
        json_object_set_new(settings, "operator_token", json_string(token));
        json_object_set_new(settings, "database", json_string(lab->database_path));
        free(token);
    }
    return settings;
}

/* Each station and each client holds a descriptor or two. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < 8192) {
        limit.rlim_cur = limit.rlim_max < 8192 ? limit.rlim_max : 8192;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void start(struct daemon *daemon)
{
    struct lab *lab = &daemon->lab;
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++) {
        uv_signal_init(&daemon->loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, handled_signals[i]);
    }
    uv_timer_init(&daemon->loop, &daemon->tick);
    uv_timer_init(&daemon->loop, &daemon->watchdog);
    uv_prepare_init(&daemon->loop, &daemon->turn_end);
    daemon->tick.data = daemon->turn_end.data = daemon;
    /* libuv runs the newest first, so this follows the gateway's write. */
    uv_prepare_start(&daemon->turn_end, pace_turns);
    daemon->dispatcher = dispatcher_create(lab);
    lab->shared.gateway =
        supervisor_start(&daemon->loop, gateway_settings(lab),
                         &(struct supervisor_sink){daemon, on_gateway_started, on_request});
}

int daemon_run(struct checked_config *checked, const struct daemon_options *options)
{
    /* A closed pipe or a file-size limit must be an error to handle, not the end. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCONT, on_continued);
    allow_many_descriptors();

    struct daemon daemon = {.options = options};
    struct station_shared *shared = &daemon.lab.shared;
    struct problem problem;
    uv_loop_init(&daemon.loop);
    lab_init(&daemon.lab, checked);
    daemon.lab.config_is_file = options->config_is_file;
    shared->loop = &daemon.loop;
    shared->storage = storage_open(&daemon.loop, checked->config->database_path, &problem);
    if (shared->storage) {
        start(&daemon);
        uv_run(&daemon.loop, UV_RUN_DEFAULT);
        supervisor_free(shared->gateway);
        storage_free(shared->storage);
    } else {
        log_error("%s", problem.text);
        lab_free(&daemon.lab);
        daemon.failed = true;
    }
    uv_loop_close(&daemon.loop);
    free(daemon.summary);
    return daemon.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
