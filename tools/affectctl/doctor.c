#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "daemon/lib/config/goal_signals.h"
#include "model/base/memory.h"
#include "tools/affectctl/doctor_sensor.h"
#include "tools/affectctl/remote.h"
#include "tools/command/show.h"

#define DISK_LOW_BYTES 500e6
#define SETTLE_MOST_S 8.0
#define POLL_US 250000

static struct config *examine_config(struct findings *findings)
{
    struct problem problem;
    struct config *config = config_load(remote_config_path(), &problem);
    findings->subject = "config";
    if (!config)
        finding(findings, LEVEL_FAULT, "config", "%s", problem.text);
    else
        finding(findings, LEVEL_OK, "config", "%s", config->path);
    for (size_t i = 0; config && i < config->station_count; i++) {
        const struct station_config *station = &config->stations[i];
        findings->subject = station->name;
        if ((!chosen.station || strcmp(chosen.station, station->name) == 0) &&
            goal_check_signals(station->setup, source_settings_signals(station->source), &problem))
            finding(findings, LEVEL_FAULT, "goal", "%s", problem.text);
    }
    return config;
}

static void judge_space(struct findings *findings, double bytes)
{
    finding(findings, bytes < DISK_LOW_BYTES ? LEVEL_WARNING : LEVEL_OK, "space", "%s free",
            as_size(bytes).text);
}

static bool is_settling(const json_t *status)
{
    const char *name;
    const json_t *station;
    json_object_foreach (json_object_get(status, "stations"), name, station) {
        const json_t *quality = json_object_get(station, "quality");
        bool starting = number_at(status, "uptime") < SETTLE_MOST_S &&
                        json_array_size(json_object_get(station, "alarms")) == 0;
        const json_t *sensor;
        size_t index;
        bool all_online = flag_at(station, "online");
        json_array_foreach (json_object_get(station, "sensors"), index, sensor)
            all_online &= flag_at(sensor, "online");
        if (all_online ? !strcmp(text_at(quality, "heart", ""), "settling") ||
                             !strcmp(text_at(quality, "sc", ""), "settling")
                       : starting)
            return true;
    }
    return false;
}

/* Gives a sensor that has just been opened or put on some seconds to show what it does. */
static json_t *settled_status(struct remote *remote, struct problem *problem)
{
    for (double deadline = wire_now() + SETTLE_MOST_S;; usleep(POLL_US)) {
        json_t *status = remote_ask(remote, "status", NULL, problem);
        if (!is_settling(status) || wire_now() > deadline)
            return status;
        json_decref(status);
    }
}

static void examine_daemon(struct findings *findings, const json_t *status)
{
    finding(findings, LEVEL_OK, "running", "affectd %s, up %s", text_at(status, "version", "-"),
            as_duration(number_at(status, "uptime")).text);
    size_t index;
    const json_t *alarm, *station;
    json_array_foreach (json_object_get(status, "alarms"), index, alarm)
        finding(findings, LEVEL_FAULT, "alarm", "%s", text_at(alarm, "message", "-"));
    findings->subject = "disk";
    judge_space(findings, number_at(json_object_get(status, "storage"), "free_bytes"));
    const char *name;
    json_object_foreach (json_object_get(status, "stations"), name, station) {
        findings->subject = name;
        examine_running(findings, station, number_at(status, "uptime"));
    }
}

static void examine_without_daemon(struct findings *findings, const struct config *config)
{
    char *path = text_copy(config->database_path);
    struct statvfs disk;
    findings->subject = "disk";
    if (statvfs(dirname(path), &disk) == 0)
        judge_space(findings, (double)disk.f_bavail * disk.f_frsize);
    else
        finding(findings, LEVEL_WARNING, "space", "the folder of %s: %m", config->database_path);
    free(path);
    if (chosen.station && !config_station(config, chosen.station)) {
        findings->subject = "config";
        finding(findings, LEVEL_FAULT, "config", "there is no station '%s'", chosen.station);
    }
    for (size_t i = 0; i < config->station_count; i++) {
        findings->subject = config->stations[i].name;
        if (!chosen.station || strcmp(chosen.station, findings->subject) == 0)
            examine_stopped(findings, config->stations[i].source, is_service_config(config->path));
    }
}

static void examine(struct findings *findings, const struct config *config)
{
    struct problem problem;
    struct remote remote;
    bool found = remote_open(&remote, &problem) == 0;
    json_t *status = found ? settled_status(&remote, &problem) : NULL;
    bool stopped = remote.control.error == ENOENT || remote.control.error == ECONNREFUSED;
    remote_close(&remote);
    findings->subject = "daemon";
    if (status) {
        examine_daemon(findings, status);
    } else if (config && (stopped || !found)) {
        finding(findings, LEVEL_WARNING, "running", "%s", problem.text);
        remedy(findings, "Start it with `systemctl start affectd` or `affectd --config %s`.",
               config->path);
        examine_without_daemon(findings, config);
    } else if (found) {
        finding(findings, LEVEL_FAULT, "running", "%s", problem.text);
    }
    json_decref(status);
}

static int run(int count UNUSED, const char *const *operands UNUSED)
{
    struct findings findings = {json_array()};
    struct config *config = chosen.control && !chosen.config ? NULL : examine_config(&findings);
    examine(&findings, config);
    if (config)
        config_free(config);
    if (chosen.json)
        command_print_json(
            json_pack("{si sO}", "faults", findings.faults, "findings", findings.list));
    json_decref(findings.list);
    return findings.faults ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "find and explain set-up faults, with or without a running daemon",
    .options = remote_options,
    .run = run,
};
