#include "daemon/station/publisher.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/database.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

void publisher_init(struct publisher *publisher, struct supervisor *gateway, const char *station,
                    const struct session *session)
{
    *publisher = (struct publisher){gateway, station, session};
    char uuid[UUID_SIZE];
    database_new_uuid(uuid);
    snprintf(publisher->run, sizeof publisher->run, "%s", uuid);
}

void publisher_share(struct publisher *publisher, struct shared_number number)
{
    size_t index = 0;
    while (index < publisher->shared_count && strcmp(publisher->shared[index].key, number.key) != 0)
        index++;
    if (index == SHARED_NUMBERS_MOST)
        return;
    publisher->shared[index] = number;
    publisher->shared_count += index == publisher->shared_count;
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

void publish_monitor(struct publisher *publisher, const char *topic, double time, json_t *message)
{
    char full_topic[2 * NAME_SIZE];
    snprintf(full_topic, sizeof full_topic, "%s/%s", topic, publisher->station);
    json_object_set_new(message, "session", json_integer(publisher->session->number));
    if (!json_object_get(message, "time"))
        json_object_set_new(message, "time", json_real(time));
    monitor_publish(publisher->gateway, full_topic, message);
}

void publish_event(struct publisher *publisher, const struct event *event)
{
    publish_monitor(publisher, "event", event->time,
                    json_pack("{s:s, s:o, s:O?, s:s}", "name", event->name, "value",
                              json_measure(event->value), "data", event->data, "origin",
                              event->origin));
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

static void monitor_update(struct publisher *publisher, const struct update *update)
{
    const struct body_update *body = update->body;
    json_t *sample = json_pack("{s:f}", "time", update->time);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (channel <= CHANNEL_SC || !isnan(body->sample.value[channel]))
            json_object_set_new(sample, channel_names[channel],
                                json_measure(body->sample.value[channel]));
    publish_monitor(publisher, "sample", update->time, sample);

    for (const struct beat *beat = body->beats; beat && beat < body->beats + body->beat_count;
         beat++)
        if (!beat->doubtful)
            publish_monitor(publisher, "beat", update->time,
                            json_pack("{s:f, s:o, s:o}", "time", beat->time, "interval",
                                      json_measure(beat->interval_s), "amplitude",
                                      json_measure(beat->amplitude)));
    if (body->new_second && update->features)
        publish_monitor(publisher, "features", update->time, describe_features(update->features));
}

/* `repeat` is NULL when the update is new. */
static void publish_camera(struct publisher *publisher, const struct update *update,
                           const struct repeat *repeat, bool with_estimates)
{
    struct camera_message message = {
        .station = publisher->station,
        .run = publisher->run,
        .session = publisher->session->number,
        .seq = ++publisher->seq,
        .time = update->time,
        .state = update->state,
        .reason = update->reason,
        .camera = update->camera,
        .quality = update->body ? update->body->quality.score : 0,
        .with_estimates = with_estimates,
        .estimates = update->estimates,
        .estimate_count = update->estimate_count,
        .shared = publisher->shared,
        .shared_count = publisher->shared_count,
    };
    if (repeat) {
        message.time = repeat->time;
        message.state = repeat->state;
        message.reason = repeat->reason;
        message.age_s = repeat->age_s;
        message.quality = repeat->fresh ? message.quality : 0;
        memset(message.camera.adjustment, 0, sizeof message.camera.adjustment);
    }
    if (publisher->session->blinded && message.state != CAMERA_OFFLINE) {
        message.state = CAMERA_ADAPTING;
        message.reason = NULL;
    }
    char text[CAMERA_MESSAGE_SIZE];
    supervisor_publish(publisher->gateway, FRAME_CAMERA, text,
                       camera_message_write(&message, text));
    publisher->published_clock = monotonic_now();
}

void publish_update(struct publisher *publisher, const struct update *update, bool with_estimates)
{
    publish_camera(publisher, update, NULL, with_estimates);
    if (supervisor_watched(publisher->gateway))
        monitor_update(publisher, update);
}

void publish_repeat(struct publisher *publisher, const struct repeat *repeat, bool with_estimates)
{
    publish_camera(publisher, engine_latest(publisher->session->engine), repeat, with_estimates);
}
