#include "daemon/station/lab.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/os/places.h"
#include "daemon/lib/store/recovery.h"
#include "daemon/station/alarms.h"
#include "daemon/station/resume.h"
#include "daemon/station/status.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "proto/json/file.h"

/* Between two ticks, which are half a second apart. Without a SIGCONT as evidence, a machine that
 * is merely busy gets more leeway. */
#define STOP_LEAST_S 0.6
#define PAUSE_LEAST_S 3.0
#define SUSPEND_LEAST_S 0.5

/* Tells whether a stored reading of the daemon's clock still means anything. */
static void read_boot_id(struct station_shared *shared)
{
    struct problem problem;
    size_t size;
    char *text = file_read("/proc/sys/kernel/random/boot_id", 64, &size, &problem);
    if (text)
        snprintf(shared->boot_id, sizeof shared->boot_id, "%.36s", text);
    free(text);
}

void lab_init(struct lab *lab, struct checked_config *checked)
{
    *lab = (struct lab){
        .shared.config = checked->config,
        .shared.services = checked->services,
        .checked = checked,
        .database_path = text_copy(checked->config->database_path),
        .token = text_copy(checked->config->token),
        .alarms = json_object(),
        .start_clock = monotonic_now(),
    };
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++)
        lab->address[endpoint] = text_copy(checked->config->address[endpoint]);
    read_boot_id(&lab->shared);
}

static struct station *find(struct station *const *stations, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(stations[i]->name, name) == 0)
            return stations[i];
    return NULL;
}

static void destroy_later(void *station, bool stored)
{
    (void)stored;
    station_destroy(station);
}

static void free_config_later(void *checked, bool stored)
{
    (void)stored;
    checked_config_free(checked);
}

/* Brings the stations into line with the config. Those that go let go of their ports first. */
static void follow_config(struct lab *lab)
{
    const struct config *config = lab->shared.config = lab->checked->config;
    storage_limit(lab->shared.storage, config->queue_minutes, config->station_count);
    struct station **stations = allocate(config->station_count, sizeof *stations);
    for (size_t i = 0; i < config->station_count; i++)
        stations[i] = find(lab->stations, lab->station_count, config->stations[i].name);
    for (size_t i = 0; i < lab->station_count; i++) {
        if (!config_station(config, lab->stations[i]->name)) {
            station_close(lab->stations[i], "reload");
            storage_commit(lab->shared.storage, destroy_later, lab->stations[i]);
        }
    }
    for (size_t i = 0; i < config->station_count; i++) {
        const struct service_settings *settings = &lab->checked->settings[i];
        if (stations[i]) {
            station_reload(stations[i], &config->stations[i], settings, lab->checked->warnings);
        } else {
            stations[i] = station_create(&lab->shared, &config->stations[i]);
            if (lab->config_is_file)
                station_resume(stations[i]);
            station_start_services(stations[i], settings);
        }
    }
    free(lab->stations);
    lab->stations = stations;
    lab->station_count = config->station_count;

    size_t index;
    json_t *warning;
    json_array_foreach (lab->checked->warnings, index, warning)
        log_warning("%s", json_string_value(warning));
}

void lab_open(struct lab *lab)
{
    recovery_mark_interrupted(storage_batch(lab->shared.storage));
    storage_commit(lab->shared.storage, NULL, NULL);
    follow_config(lab);
    lab->awake_clock = monotonic_now();
    lab->suspended_s = monotonic_suspended_s();
}

static void warn_if_changed(struct checked_config *checked, const char *key, const char *old,
                            const char *now)
{
    if (strcmp(old ? old : "", now ? now : "") != 0)
        json_array_append_new(checked->warnings,
                              json_sprintf("the new '%s' takes effect at the next start", key));
}

json_t *lab_reload(struct lab *lab, struct problem *problem)
{
    struct checked_config *old = lab->checked, *checked = NULL;
    if (lab->config_is_file)
        checked =
            checked_config_create(config_load(old->config->path, problem), old->services, problem);
    else
        problem_set(problem, "this daemon was not started from a config file");
    if (!checked) {
        log_error("nothing was reloaded: %s", problem->text);
        return NULL;
    }
    const struct config *config = checked->config;
    warn_if_changed(checked, "database", lab->database_path, config->database_path);
    warn_if_changed(checked, "token", lab->token, config->token);
    warn_if_changed(checked, "web_hosts", old->config->web_hosts, config->web_hosts);
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++)
        warn_if_changed(checked, endpoint_names[endpoint], lab->address[endpoint],
                        config->address[endpoint]);

    lab->checked = checked;
    follow_config(lab);
    storage_commit(lab->shared.storage, free_config_later, old);
    log_info("reloaded %s", config->path);
    return json_incref(checked->warnings);
}

void lab_alarm(struct lab *lab, const char *name, const char *message)
{
    if (!alarms_set(lab->alarms, "affectd", name, message))
        return;
    json_t *alarm = json_pack("{s:s, s:o}", "name", name, "message", json_text(message));
    for (size_t i = 0; i < lab->station_count; i++)
        session_alarm(&lab->stations[i]->session, station_now(lab->stations[i]), alarm);
    json_object_update_new(
        alarm, json_pack("{s:i, s:f}", "session", 0, "time", monotonic_now() - lab->start_clock));
    monitor_publish(lab->shared.gateway, "alarm", alarm);
}

void lab_notice_pause(struct lab *lab, bool continued)
{
    double clock = monotonic_now(), suspended_s = monotonic_suspended_s();
    double since = lab->awake_clock, slept_s = suspended_s - lab->suspended_s;
    lab->awake_clock = clock;
    lab->suspended_s = suspended_s;
    if (slept_s < SUSPEND_LEAST_S)
        slept_s = 0;
    if (!slept_s && clock - since < (continued ? STOP_LEAST_S : PAUSE_LEAST_S))
        return;
    log_warning("%s for %.1f s", slept_s ? SPOILED_BY_SUSPEND : SPOILED_BY_PAUSE,
                clock - since + slept_s);
    for (size_t i = 0; i < lab->station_count; i++)
        station_note_pause(lab->stations[i], since, slept_s);
}

static void note_progress(struct storage *storage, const struct station *station)
{
    const struct session *session = &station->session;
    const struct source_settings *source = station->config->source;
    storage_note_session(
        storage, session->rows.uuid,
        json_pack("{s:f, s:s, s:o, s:s, s:i, s:s}", "time", station_now(station), "station",
                  station->name, "participant", json_text(session->participant), "driver",
                  source_settings_driver(source), "simulated", source_settings_simulated(source),
                  "started_utc", session->rows.started_utc));
}

void lab_tick(struct lab *lab, bool whole_second)
{
    lab_alarm(lab, "storage", storage_trouble(lab->shared.storage));
    lab_alarm(lab, "rows", storage_refusal(lab->shared.storage));
    lab_alarm(lab, "disk", storage_space_trouble(lab->shared.storage));
    for (size_t i = 0; i < lab->station_count; i++) {
        struct station *station = lab->stations[i];
        station_tick(station, whole_second);
        if (station->session.number && storage_failing(lab->shared.storage))
            note_progress(lab->shared.storage, station);
        if (whole_second && supervisor_watched(lab->shared.gateway))
            publish_monitor(&station->publisher, "status", 0, station_describe(station));
    }
}

void lab_close(struct lab *lab)
{
    for (size_t i = 0; i < lab->station_count; i++)
        station_close(lab->stations[i], "shutdown");
}

void lab_free(struct lab *lab)
{
    for (size_t i = 0; i < lab->station_count; i++)
        station_destroy(lab->stations[i]);
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++)
        free(lab->address[endpoint]);
    checked_config_free(lab->checked);
    json_decref(lab->alarms);
    free(lab->stations);
    free(lab->database_path);
    free(lab->token);
    free(lab->console_link);
}

struct station *lab_station(const struct lab *lab, const char *name, struct problem *problem)
{
    if (!name && lab->station_count == 1)
        return lab->stations[0];
    if (!name) {
        problem_set(problem, "there are %zu stations, so say which, such as '%s'",
                    lab->station_count, lab->stations[0]->name);
        return NULL;
    }
    const char *names[STATIONS_MOST];
    for (size_t i = 0; i < lab->station_count; i++)
        names[i] = lab->stations[i]->name;
    int index = name_choose("station", name, names, lab->station_count, problem);
    return index < 0 ? NULL : lab->stations[index];
}

json_t *lab_describe(const struct lab *lab, struct station *only)
{
    json_t *endpoints = json_object(), *stations = json_object();
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++)
        json_object_set_new(endpoints, endpoint_names[endpoint], json_text(lab->address[endpoint]));
    for (size_t i = 0; i < lab->station_count; i++)
        if (!only || lab->stations[i] == only)
            json_object_set_new(stations, lab->stations[i]->name,
                                station_describe(lab->stations[i]));
    return json_pack(
        "{s:s, s:f, s:o, s:o, s:s?, s:i, s:o, s:o, s:o}", "version", affectd_version, "uptime",
        monotonic_now() - lab->start_clock, "config", json_text(lab->checked->config->path),
        "endpoints", endpoints, "console", lab->console_link, "gateway_restarts",
        (int)supervisor_restarts(lab->shared.gateway), "alarms", alarms_describe(lab->alarms),
        "storage", storage_describe(lab->shared.storage), "stations", stations);
}
