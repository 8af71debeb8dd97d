#include "tools/affectctl/doctor_sensor.h"

#include <errno.h>
#include <grp.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "daemon/lib/ports/port_list.h"
#include "daemon/lib/ports/probe.h"
#include "daemon/lib/ports/service_access.h"
#include "model/base/memory.h"
#include "model/features/body.h"
#include "tools/affectctl/doctor_ble.h"
#include "tools/affectctl/station_view.h"
#include "tools/command/show.h"

#define LISTEN_S 6.0
#define GROUP_ACCESS (S_IRGRP | S_IWGRP)

static void suggest_port(struct findings *findings, const char *driver)
{
    size_t count;
    struct port_entry *entries = port_list(&count), *match = NULL;
    for (size_t i = 0; i < count && !match; i++)
        if (port_entry_driver(&entries[i]) && strcmp(port_entry_driver(&entries[i]), driver) == 0)
            match = &entries[i];
    if (match)
        remedy(findings, "There is one of the kind at %s: set 'port' to that.",
               match->link[0] ? match->link : match->node);
    else
        remedy(findings, "Plug the sensor in, or set 'port' to one that `affectctl ports` lists. A "
                         "BITalino or Shimmer needs `rfcomm bind`.");
    free(entries);
}

static bool check_present(struct findings *findings, const char *port, const char *driver)
{
    struct stat node;
    if (stat(port, &node) == 0 || errno != ENOENT)
        return true;
    finding(findings, LEVEL_FAULT, "absent", "%s does not exist", port);
    suggest_port(findings, driver);
    return false;
}

static void explain_forbidden(struct findings *findings, const char *port)
{
    struct stat node;
    if (stat(port, &node) < 0) {
        finding(findings, LEVEL_FAULT, "permission", "%s: %m", port);
        remedy(findings, "Name the port by a path whose folders this user may enter.");
        return;
    }
    if (node.st_gid == 0 || (node.st_mode & GROUP_ACCESS) != GROUP_ACCESS) {
        finding(findings, LEVEL_FAULT, "udev", "no udev rule has given %s to a group (mode %03o)",
                port, node.st_mode & 0777);
        remedy(findings, "Copy 70-affectd.rules to /etc/udev/rules.d, run `udevadm control "
                         "--reload`, and plug the sensor in again.");
        return;
    }
    const struct group *group = getgrgid(node.st_gid);
    const char *name = group ? group->gr_name : "its group";
    finding(findings, LEVEL_FAULT, "group", "only the group '%s' may open %s", name, port);
    remedy(findings,
           "Add the user who runs affectd (`sudo adduser USER %s`), who must then log in again. "
           "For the service, USER is " SERVICE_USER
           ": restart it, and see that DeviceAllow= has the device.",
           name);
}

static void explain_sandbox(struct findings *findings, enum level level, const char *port)
{
    finding(findings, level, "sandbox", "the systemd unit, as shipped, keeps %s from the service",
            port);
    remedy(findings, "Name a port under /dev. For an unusual kind, add a DeviceAllow= line with "
                     "`systemctl edit affectd`.");
}

static void explain_busy(struct findings *findings, const char *port)
{
    struct port_holder holder;
    if (probe_holder(port, &holder))
        finding(findings, LEVEL_FAULT, "busy", "%s is in use; %s (process %d) has it open", port,
                holder.name, (int)holder.pid);
    else
        finding(findings, LEVEL_FAULT, "busy", "%s is in use; root could see by whom", port);
    remedy(findings, "Close that program: a serial monitor, ModemManager or another affectd. Two "
                     "stations cannot share a port either.");
}

/* A program that takes no lock steals bytes, and no open fails. Each pty has its emulator. */
static void check_shared(struct findings *findings, const char *port)
{
    char node[PATH_MAX];
    struct port_holder holder;
    if (realpath(port, node) && strncmp(node, "/dev/pts/", strlen("/dev/pts/")) != 0 &&
        probe_holder(port, &holder) && strcmp(holder.name, "affectd") != 0) {
        finding(findings, LEVEL_WARNING, "shared", "%s (process %d) also has %s open", holder.name,
                (int)holder.pid, port);
        remedy(findings, "Close it: each byte that it reads is lost to affectd.");
    }
}

/* `heart` is the best of the pulse, beat intervals and heart rate. */
static void judge_signal(struct findings *findings, const char *bvp, const char *heart,
                         const char *sc, bool inverted, const char *advice)
{
    bool by_pulse = strcmp(bvp, "absent") != 0 || strcmp(heart, "absent") == 0;
    bool poor = signal_is_poor(by_pulse ? bvp : heart) || signal_is_poor(sc);
    if (inverted) {
        finding(findings, LEVEL_FAULT, "inverted", "the pulse is upside down");
        remedy(findings, "Set 'invert = yes' for this sensor, or 'no' if it is set.");
    }
    finding(findings, poor ? LEVEL_FAULT : LEVEL_OK, "signal", "%s %s, skin %s",
            by_pulse ? "pulse" : "heart", by_pulse ? bvp : heart, sc);
    if (poor)
        remedy(findings, "Are the sensors being worn? %s", advice ? advice : "");
}

static void judge_frames(struct findings *findings, double bad, double samples)
{
    if (!(bad > 5 && bad > 0.02 * samples))
        return;
    finding(findings, LEVEL_WARNING, "frames", "%.0f damaged frames for %.0f samples", bad,
            samples);
    remedy(findings, "Check the cable, or the distance of a Bluetooth sensor.");
}

static void explain_offline(struct findings *findings, const json_t *source, const char *reason)
{
    const char *port = text_at(source, "port", NULL);
    if (port && !check_present(findings, port, text_at(source, "driver", "")))
        return;
    if (port && strstr(reason, "permission denied")) {
        explain_forbidden(findings, port);
    } else if (port && strstr(reason, "no such device") && service_sandbox_bars(port)) {
        explain_sandbox(findings, LEVEL_FAULT, port);
    } else if (port && strstr(reason, "in use")) {
        explain_busy(findings, port);
    } else {
        finding(findings, LEVEL_FAULT, strstr(reason, "baud") ? "driver" : "silent", "%s", reason);
        if (port)
            remedy(findings, "Check that the sensor is on. To try every driver and the usual baud "
                             "rates, stop affectd and run `affectctl doctor` again.");
    }
}

/* `link` has its `online`, `reason` and `rate`. */
static void examine_source(struct findings *findings, const json_t *source, const json_t *link,
                           double uptime_s)
{
    const char *reason = flag_at(link, "online") ? NULL : text_at(link, "reason", "offline");
    const char *driver = text_at(source, "driver", "-");
    double rate_hz = number_at(link, "rate");
    if (text_at(source, "node", NULL))
        check_shared(findings, text_at(source, "node", ""));
    if (strcmp(driver, "ble") == 0) {
        examine_ble_status(findings, source, reason);
    } else if (reason) {
        explain_offline(findings, source, reason);
    } else if (isnan(rate_hz)) {
        finding(findings, LEVEL_OK, "samples", "%s samples are arriving", driver);
    } else {
        finding(findings, LEVEL_OK, "samples", "%s samples at %.2f Hz", driver, rate_hz);
        judge_frames(findings, number_at(source, "bad_frames"), uptime_s * rate_hz);
    }
}

void examine_running(struct findings *findings, const json_t *station, double uptime_s)
{
    const json_t *sensors = json_object_get(station, "sensors"), *sensor;
    const json_t *quality = json_object_get(station, "quality");
    const char *name = findings->subject;
    size_t index;
    if (!sensors)
        examine_source(findings, json_object_get(station, "source"), station, uptime_s);
    json_array_foreach (sensors, index, sensor) {
        char *subject = text_format("%s/%s", name, text_at(sensor, "name", "-"));
        findings->subject = subject;
        examine_source(findings, sensor, sensor, uptime_s);
        findings->subject = name;
        free(subject);
    }
    if (!flag_at(station, "online"))
        return;
    judge_signal(findings, text_at(quality, "bvp", "absent"), text_at(quality, "heart", "absent"),
                 text_at(quality, "sc", "absent"), flag_at(quality, "inverted"),
                 text_at(quality, "advice", NULL));
    if (!flag_at(station, "recording")) {
        finding(findings, LEVEL_WARNING, "recording", "not recording");
        remedy(findings, "Run `affectctl session start CODE`.");
    }
}

static void explain_no_samples(struct findings *findings, const char *port,
                               const struct probe *probe)
{
    struct probe_guess guess;
    bool guessed = probe_guess(port, &guess);
    bool silent = !guessed && probe->verdict == PROBE_SILENT;
    finding(findings, LEVEL_FAULT, silent ? "silent" : "driver", "%s", probe->problem.text);
    if (guessed && guess.driver)
        remedy(findings, "It works with 'driver = %s' and 'baud = %d'.", guess.driver, guess.baud);
    else if (guessed)
        remedy(findings,
               "At 'baud = %d' it sends lines such as \"%s\": use 'driver = lines', and name the "
               "columns.",
               guess.baud, guess.line);
    else if (silent)
        remedy(findings, "No driver gets an answer. Check that the sensor is on and charged, and "
                         "that this is its port.");
    else
        remedy(findings, "No driver fits. `affectctl capture` saves its bytes for a bug report.");
}

struct listening {
    struct body *body;
    struct quality quality;
};

static void note_quality(void *context, const struct body_update *update)
{
    ((struct listening *)context)->quality = update->quality;
}

static void take_sample(void *context, const struct sample *sample)
{
    body_push(((struct listening *)context)->body, sample, note_quality, context);
}

static void judge_probe(struct findings *findings, const struct source_settings *source,
                        const struct probe *probe, const struct quality *quality)
{
    const char *port = source_settings_port(source);
    if (probe->verdict == PROBE_WORKS) {
        finding(findings, LEVEL_OK, "samples", "%s samples at %s Hz",
                source_settings_driver(source), as_number(probe->rate_hz, 2).text);
        judge_frames(findings, probe->bad_frames, probe->samples);
        judge_signal(findings, signal_state_name(quality->bvp), signal_state_name(quality->heart),
                     signal_state_name(quality->sc), quality->inverted, quality_advice(quality));
    } else if (probe->verdict != PROBE_UNOPENED && probe->verdict != PROBE_LOST) {
        explain_no_samples(findings, port, probe);
    } else if (probe->fault == PORT_FORBIDDEN) {
        explain_forbidden(findings, port);
    } else if (probe->fault == PORT_HELD) {
        explain_busy(findings, port);
    } else {
        finding(findings, LEVEL_FAULT, "port", "%s", probe->problem.text);
    }
}

static void examine_sensor(struct findings *findings, const struct source_settings *source,
                           bool for_service)
{
    const char *port = source_settings_port(source), *driver = source_settings_driver(source);
    if (strcmp(driver, "ble") == 0) {
        examine_ble(findings, source);
        return;
    }
    if (!probe_applies(source)) {
        finding(findings, LEVEL_OK, "samples", "the %s source has no port to try", driver);
        return;
    }
    if (!check_present(findings, port, driver))
        return;
    enum service_access access = for_service ? service_access(port) : SERVICE_UNKNOWN;
    if (access != SERVICE_UNKNOWN && service_sandbox_bars(port))
        explain_sandbox(findings, LEVEL_WARNING, port);
    if (access == SERVICE_FORBIDDEN) {
        explain_forbidden(findings, port);
        return;
    }
    check_shared(findings, port);
    struct listening listening = {body_create(), {SIGNAL_GAP, SIGNAL_GAP}};
    struct probe probe;
    probe_port(source, LISTEN_S, take_sample, &listening, &probe);
    body_destroy(listening.body);
    if (access == SERVICE_MAY_OPEN && probe.fault == PORT_FORBIDDEN) {
        finding(findings, LEVEL_WARNING, "samples",
                "the service may open %s, but you may not, so it was not tried", port);
        remedy(findings, "Start the service, or use sudo, and run `affectctl doctor` again.");
        return;
    }
    judge_probe(findings, source, &probe, &listening.quality);
}

void examine_stopped(struct findings *findings, const struct source_settings *sensors,
                     bool for_service)
{
    const char *name = findings->subject;
    size_t count = source_settings_count(sensors);
    for (size_t i = 0; i < count; i++) {
        const struct source_settings *sensor = source_settings_sensor(sensors, i);
        char *subject = text_format("%s/%s", name, source_settings_name(sensor));
        findings->subject = count > 1 ? subject : name;
        examine_sensor(findings, sensor, for_service);
        findings->subject = name;
        free(subject);
    }
}
