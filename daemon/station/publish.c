/* A station's camera and monitor messages. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/station/inside.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define STALE_AFTER_S 1.0

enum camera_state station_state(const struct station *station, const char **reason)
{
    const struct update *latest = engine_latest(station->engine);
    if (!station->online) {
        *reason = station->offline_reason ? station->offline_reason : "waiting for the sensor";
        return CAMERA_OFFLINE;
    }
    if (latest->state == CAMERA_ADAPTING &&
        monotonic_now() - station->timeline.last_clock > STALE_AFTER_S) {
        *reason = "no samples are arriving";
        return CAMERA_HOLDING;
    }
    *reason = latest->reason;
    return latest->state;
}

bool station_shares_estimates(const struct station *station)
{
    return station->config->publish_estimates && !station->blinded;
}

void station_share(struct station *station, struct shared_number number)
{
    size_t index = 0;
    while (index < station->shared_count && strcmp(station->shared[index].key, number.key) != 0)
        index++;
    if (index == SHARED_NUMBERS_MOST)
        return;
    station->shared[index] = number;
    station->shared_count += index == station->shared_count;
}

void station_publish_camera(struct station *station, const struct update *update)
{
    const struct update *latest = update ? update : engine_latest(station->engine);
    double clock = monotonic_now();
    struct camera_message message = {
        .station = station->name,
        .run = station->run,
        .session = station->session.number,
        .seq = ++station->seq,
        .time = latest->time,
        .state = latest->state,
        .reason = latest->reason,
        .camera = latest->camera,
        .quality = latest->body ? latest->body->quality.score : 0,
        .with_estimates = station_shares_estimates(station),
        .estimates = latest->estimates,
        .estimate_count = latest->estimate_count,
        .shared = station->shared,
        .shared_count = station->shared_count,
    };
    if (!update) {
        message.time = station_now(station);
        message.state = station_state(station, &message.reason);
        message.age_s = clock - station->timeline.last_clock;
        if (!station->online || message.age_s > STALE_AFTER_S)
            message.quality = 0;
        memset(message.camera.adjustment, 0, sizeof message.camera.adjustment);
    }
    if (station->blinded && message.state != CAMERA_OFFLINE) {
        message.state = CAMERA_ADAPTING;
        message.reason = NULL;
    }
    char text[CAMERA_MESSAGE_SIZE];
    supervisor_publish(station->around->gateway, FRAME_CAMERA, text,
                       camera_message_write(&message, text));
    station->published_clock = clock;
}

void monitor_publish(struct supervisor *gateway, const char *topic, json_t *message)
{
    json_object_set_new(message, "v", json_integer(PROTOCOL_VERSION));
    char *body = json_dumps(message, JSON_COMPACT | JSON_REAL_PRECISION(12));
    char *text = text_format("%s %s", topic, body ? body : "{}");
    supervisor_publish(gateway, FRAME_MONITOR, text, strlen(text));
    free(text);
    free(body);
    json_decref(message);
}

void station_monitor(struct station *station, const char *topic, json_t *message)
{
    char full_topic[2 * NAME_SIZE];
    snprintf(full_topic, sizeof full_topic, "%s/%s", topic, station->name);
    json_object_set_new(message, "session", json_integer(station->session.number));
    if (!json_object_get(message, "time"))
        json_object_set_new(message, "time", json_real(station_now(station)));
    monitor_publish(station->around->gateway, full_topic, message);
}

bool station_watched(const struct station *station)
{
    return supervisor_watched(station->around->gateway);
}

static json_t *describe_features(const struct feature_set *features)
{
    json_t *values = json_object(), *missing = json_object();
    for (int i = 0; i < FEATURE_COUNT; i++) {
        json_object_set_new(values, feature_names[i], json_measure(features->value[i]));
        if (features->gap[i] != FEATURE_PRESENT)
            json_object_set_new(missing, feature_names[i],
                                json_string(feature_gap_text(features->gap[i])));
    }
    return json_pack("{s:f, s:f, s:f, s:o, s:o, s:o}", "time", features->time, "window",
                     features->window_s, "filled", features->filled_s, "good_share",
                     json_measure(features->good_share), "features", values, "missing", missing);
}

void station_monitor_update(struct station *station, const struct update *update)
{
    const struct body_update *body = update->body;
    json_t *sample = json_pack("{s:f}", "time", update->time);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (channel <= CHANNEL_SC || !isnan(body->sample.value[channel]))
            json_object_set_new(sample, channel_names[channel],
                                json_measure(body->sample.value[channel]));
    station_monitor(station, "sample", sample);

    for (const struct beat *beat = body->beats; beat && beat < body->beats + body->beat_count;
         beat++)
        if (!beat->doubtful)
            station_monitor(station, "beat",
                            json_pack("{s:f, s:o, s:o}", "time", beat->time, "interval",
                                      json_measure(beat->interval_s), "amplitude",
                                      json_measure(beat->amplitude)));
    if (body->new_second && update->features)
        station_monitor(station, "features", describe_features(update->features));
}
