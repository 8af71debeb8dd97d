#include "tools/affectctl/station_view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/names.h"
#include "tools/command/show.h"

#define LABEL "  %-10s"

bool signal_is_poor(const char *state)
{
    return strcmp(state, "good") != 0 && strcmp(state, "settling") != 0 &&
           strcmp(state, "absent") != 0;
}

const char *signal_trouble(const json_t *station)
{
    const json_t *quality = json_object_get(station, "quality");
    if (!signal_is_poor(text_at(quality, "bvp", "absent")) && !flag_at(quality, "inverted") &&
        !signal_is_poor(text_at(quality, "heart", "absent")) &&
        !signal_is_poor(text_at(quality, "sc", "absent")))
        return NULL;
    return text_at(quality, "advice", "the signal is poor");
}

/* Between games too, since a game's goal outlasts it. */
static bool is_blinded(const json_t *station)
{
    const json_t *study = json_object_get(station, "study");
    return flag_at(study, "blinded") && text_at(study, "participant", NULL);
}

void hide_arm(json_t *station)
{
    static const char *const telling[] = {"camera",    "controls", "goal",
                                          "estimates", "warnings", "learned"};
    if (!is_blinded(station))
        return;
    for (size_t i = 0; i < COUNT_OF(telling); i++)
        json_object_set_new(station, telling[i], json_null());
    if (flag_at(station, "online"))
        json_object_update_new(station, json_pack("{ss sn}", "state", "blinded", "reason"));
}

char *holder_text(const json_t *holder)
{
    static const char *const kinds[] = {"fixed", "hold", "pause", "goal"};
    static const char *const deeds[] = {"fixed", "held", "paused", "goal set"};
    const char *what = text_at(holder, "what", "-"), *by = text_at(holder, "by", "-");
    int kind = name_find(what, kinds, COUNT_OF(kinds));
    return text_format(
        "%s by %s %s%s", kind < 0 ? what : deeds[kind], strcmp(by, "operator") == 0 ? "the" : "a",
        by, flag_at(holder, "gone") ? " that has gone; 'affectctl release' ends it" : "");
}

static void show_recording(const char *name, const json_t *station)
{
    show_text("%s%s: ", name, flag_at(station, "simulated") ? " (simulated)" : "");
    if (!flag_at(station, "recording")) {
        show_line("NOT RECORDING");
        return;
    }
    show_line("%s session %.0f, participant %s, %s, %.0f samples",
              flag_at(station, "online") ? "recording" : "NO SAMPLES for",
              number_at(station, "session"), text_at(station, "participant", "not named"),
              as_duration(number_at(station, "time")).text, number_at(station, "samples"));
}

/* `link` has its `online`, `reason` and `rate`. */
static void show_source(const json_t *source, const json_t *link)
{
    const char *name = text_at(source, "name", NULL);
    const char *place = text_at(source, "port", text_at(source, "device", NULL));
    show_text(LABEL "%s%s%s%s%s, ", "sensor", name ? name : "", name ? ": " : "",
              text_at(source, "driver", "-"), place ? " on " : "", place ? place : "");
    if (!flag_at(link, "online")) {
        show_line("OFFLINE: %s", text_at(link, "reason", "no samples"));
        return;
    }
    if (isnan(number_at(link, "rate")))
        show_text("online");
    else
        show_text("%.2f Hz", number_at(link, "rate"));
    if (!isnan(number_at(source, "battery")))
        show_text(", battery %.0f%%", number_at(source, "battery"));
    if (number_at(source, "lost_samples") > 0)
        show_text(", %.0f samples lost", number_at(source, "lost_samples"));
    putchar('\n');
}

static void show_sensor(const json_t *station)
{
    const json_t *sensors = json_object_get(station, "sensors"), *sensor;
    size_t index;
    if (!sensors)
        show_source(json_object_get(station, "source"), station);
    json_array_foreach (sensors, index, sensor)
        show_source(sensor, sensor);
    if (!flag_at(station, "online"))
        return;

    const json_t *quality = json_object_get(station, "quality");
    bool by_pulse = strcmp(text_at(quality, "bvp", "-"), "absent") != 0;
    show_line(LABEL "%s %s, %s bpm; skin %s, %s µS; quality %s", "signal",
              by_pulse ? "pulse" : "heart", text_at(quality, by_pulse ? "bvp" : "heart", "-"),
              as_number(number_at(station, "heart_rate"), 0).text, text_at(quality, "sc", "-"),
              as_number(number_at(station, "sc"), 2).text,
              as_number(number_at(quality, "score"), 2).text);
    if (text_at(quality, "advice", NULL))
        show_line(LABEL "%s", "advice", text_at(quality, "advice", ""));
}

static void show_steering(const json_t *station)
{
    if (is_blinded(station)) {
        show_line(LABEL "hidden: blinded", "camera");
        return;
    }
    const char *reason = flag_at(station, "online") ? text_at(station, "reason", NULL) : NULL;
    show_text(LABEL "%s", "camera", text_at(station, "state", "-"));
    if (reason)
        show_text(" (%s)", reason);
    const char *name, *separator = ":";
    const json_t *value;
    json_object_foreach (json_object_get(station, "controls"), name, value) {
        show_text("%s %s %.4g", separator, name, json_number_value(value));
        separator = ",";
    }
    putchar('\n');

    show_text(LABEL "%s", "goal", text_at(station, "goal", "-"));
    const char *state;
    const json_t *estimate;
    json_object_foreach (json_object_get(station, "estimates"), state, estimate)
        if (isfinite(number_at(estimate, "target") + number_at(estimate, "value")))
            show_text("; %s is %.2f", state, number_at(estimate, "value"));
    putchar('\n');
}

static void show_holders(const json_t *station)
{
    size_t index;
    const json_t *holder;
    json_array_foreach (json_object_get(station, "holders"), index, holder) {
        char *text = holder_text(holder);
        show_line(LABEL "%s", "", text);
        free(text);
    }
}

static void show_progress(const json_t *station)
{
    double now = number_at(station, "time");
    const json_t *rest = json_object_get(station, "rest");
    const json_t *baseline = json_object_get(station, "baseline");
    const json_t *trial = json_object_get(station, "trial");
    if (json_is_object(rest))
        show_line(LABEL "resting, %s to go", "baseline",
                  as_duration(number_at(rest, "ends_at") - now).text);
    else if (json_is_object(baseline))
        show_line(LABEL "%s to %s%s", "baseline",
                  as_duration(number_at(baseline, "start_time")).text,
                  as_duration(number_at(baseline, "end_time")).text,
                  flag_at(baseline, "provisional") ? ", provisional" : "");
    if (json_is_object(trial))
        show_line(LABEL "%.0f, open for %s", "trial", number_at(trial, "trial"),
                  as_duration(now - number_at(trial, "start_time")).text);
}

void show_study(const json_t *study)
{
    if (!json_is_object(study))
        return;
    show_line(LABEL "%s: %.0f of %.0f participants finished", "study", text_at(study, "name", "-"),
              number_at(study, "finished"), number_at(study, "participants"));
    if (!text_at(study, "participant", NULL))
        return;
    const json_t *step = json_object_get(study, "step");
    show_text(LABEL "%s in slot %.0f, step %.0f of %.0f: %s", "", text_at(study, "participant", ""),
              number_at(study, "slot"), number_at(step, "number"), number_at(step, "count"),
              text_at(step, "kind", "-"));
    if (isfinite(number_at(study, "game")))
        show_text(", game %.0f of %.0f", number_at(study, "game"), number_at(study, "games"));
    if (text_at(study, "condition", NULL))
        show_text(" (%s)", text_at(study, "condition", ""));
    putchar('\n');
    if (text_at(study, "repeat_reason", NULL))
        show_line(LABEL "to be done again: %s", "", text_at(study, "repeat_reason", ""));
}

void show_alarms(const json_t *owner)
{
    size_t index;
    const json_t *alarm;
    json_array_foreach (json_object_get(owner, "alarms"), index, alarm)
        show_line(LABEL "%s", "ALARM", text_at(alarm, "message", "-"));
}

void show_station(const char *name, const json_t *station)
{
    show_recording(name, station);
    show_sensor(station);
    show_steering(station);
    show_holders(station);
    show_progress(station);
    show_study(json_object_get(station, "study"));
    size_t index;
    const json_t *warning;
    json_array_foreach (json_object_get(station, "warnings"), index, warning)
        if (json_is_string(warning))
            show_line(LABEL "%s", "warning", json_string_value(warning));
    show_alarms(station);
}

void show_station_briefly(const char *name, const json_t *station)
{
    const json_t *alarm = json_array_get(json_object_get(station, "alarms"), 0);
    const char *trouble =
        flag_at(station, "online") ? signal_trouble(station) : text_at(station, "reason", NULL);
    trouble = text_at(alarm, "message", trouble);
    show_line("%s %s %s, %s, %s bpm, %s µS, quality %s%s%s", name,
              as_duration(number_at(station, "time")).text,
              flag_at(station, "recording") ? "recording" : "NOT RECORDING",
              text_at(station, "state", "-"), as_number(number_at(station, "heart_rate"), 0).text,
              as_number(number_at(station, "sc"), 2).text,
              as_number(number_at(json_object_get(station, "quality"), "score"), 2).text,
              trouble ? ": " : "", trouble ? trouble : "");
}
