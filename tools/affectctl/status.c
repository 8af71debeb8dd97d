#include <stdlib.h>
#include <string.h>

#include "proto/json/fields.h"
#include "tools/affectctl/remote.h"
#include "tools/affectctl/station_view.h"
#include "tools/command/show.h"

static int strict;

static void add_trouble(json_t *troubles, const char *subject, const char *what)
{
    json_array_append_new(troubles, json_sprintf("%s: %s", subject, what));
}

static void add_alarms(json_t *troubles, const char *subject, const json_t *owner)
{
    size_t index;
    const json_t *alarm;
    json_array_foreach (json_object_get(owner, "alarms"), index, alarm)
        add_trouble(troubles, subject, text_at(alarm, "message", "an alarm is raised"));
}

static void add_abandoned(json_t *troubles, const char *name, const json_t *station)
{
    size_t index;
    const json_t *holder;
    json_array_foreach (json_object_get(station, "holders"), index, holder) {
        char *text = holder_text(holder);
        if (flag_at(holder, "gone") && strcmp(text_at(holder, "what", ""), "goal") != 0)
            add_trouble(troubles, name, text);
        free(text);
    }
}

static json_t *find_troubles(const json_t *status)
{
    json_t *troubles = json_array();
    add_alarms(troubles, "affectd", status);
    if (!json_array_size(troubles) && !flag_at(json_object_get(status, "storage"), "writable"))
        add_trouble(troubles, "affectd", "the database cannot be written");
    const char *name;
    const json_t *station;
    json_object_foreach (json_object_get(status, "stations"), name, station) {
        size_t before = json_array_size(troubles);
        add_alarms(troubles, name, station);
        add_abandoned(troubles, name, station);
        if (json_array_size(troubles) > before)
            continue;
        if (!flag_at(station, "online"))
            add_trouble(troubles, name, text_at(station, "reason", "the sensor is offline"));
        else if (strict && !flag_at(station, "recording"))
            add_trouble(troubles, name, "not recording");
        else if (strict && signal_trouble(station))
            add_trouble(troubles, name, signal_trouble(station));
    }
    return troubles;
}

static void show_storage(const json_t *storage)
{
    show_text("  disk      %s, %s free", text_at(storage, "database", "-"),
              as_size(number_at(storage, "free_bytes")).text);
    if (!flag_at(storage, "writable"))
        show_text("; NOT WRITABLE, %s of %s queued",
                  as_duration(number_at(storage, "queued_seconds")).text,
                  as_duration(number_at(storage, "queue_limit_seconds")).text);
    if (number_at(storage, "lost_samples") > 0)
        show_text("; %.0f samples lost", number_at(storage, "lost_samples"));
    putchar('\n');
}

static void show_status(const json_t *status, const json_t *troubles)
{
    /* Monitoring systems show the first line. */
    size_t count = json_array_size(troubles);
    if (count > 1)
        show_line("TROUBLE: %s (and %zu more)", json_string_value(json_array_get(troubles, 0)),
                  count - 1);
    else if (count == 1)
        show_line("TROUBLE: %s", json_string_value(json_array_get(troubles, 0)));
    else
        show_line("OK");
    show_line("affectd %s, up %s", text_at(status, "version", "-"),
              as_duration(number_at(status, "uptime")).text);
    show_storage(json_object_get(status, "storage"));
    if (text_at(status, "console", NULL))
        show_line("  console   %s", text_at(status, "console", ""));
    show_alarms(status);
    const char *name;
    const json_t *station;
    json_object_foreach (json_object_get(status, "stations"), name, station)
        show_station(name, station);
}

static int run(int count UNUSED, const char *const *operands UNUSED)
{
    struct problem problem;
    struct remote remote;
    json_t *status =
        remote_open(&remote, &problem) == 0 ? remote_ask(&remote, "status", NULL, &problem) : NULL;
    remote_close(&remote);
    if (!status) {
        if (chosen.json)
            command_print_json(
                json_pack("{sb s[o]}", "healthy", false, "troubles", json_text(problem.text)));
        return command_fail(&problem);
    }
    json_t *troubles = find_troubles(status);
    bool healthy = json_array_size(troubles) == 0;
    json_object_set_new(status, "healthy", json_boolean(healthy));
    json_object_set_new(status, "troubles", troubles);
    if (chosen.json)
        command_print_json(json_incref(status));
    else
        show_status(status, troubles);
    json_decref(status);
    return healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct poptOption options[] = {
    {"strict", 0, POPT_ARG_NONE, &strict, 0,
     "also fail if a station is not recording, or its signal is poor"},
    REMOTE_OPTIONS,
    POPT_TABLEEND,
};

const struct command status_command = {
    .name = "status",
    .summary = "show rate, signal, recording and disk; exit 1 if anything is wrong",
    .options = options,
    .run = run,
};
