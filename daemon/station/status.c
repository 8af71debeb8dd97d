#include "daemon/station/status.h"

#include <math.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/station/alarms.h"
#include "daemon/station/service.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"

static json_t *describe_axes(const struct camera *camera)
{
    json_t *axes = json_object();
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        json_object_set_new(axes, axis_names[axis], json_measure(camera_axis_value(camera, axis)));
    return axes;
}

static json_t *describe_estimates(const struct update *latest)
{
    json_t *estimates = json_object();
    for (size_t i = 0; i < latest->estimate_count; i++) {
        const struct estimate *estimate = &latest->estimates[i];
        json_object_set_new(
            estimates, estimate->state,
            json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "value", json_measure(estimate->value),
                      "body_part", json_measure(estimate->body_part), "camera_part",
                      json_measure(estimate->camera_part), "target", json_measure(estimate->target),
                      "gradient", camera_to_json(&latest->camera, estimate->gradient), "warning",
                      json_text(estimate->warning)));
    }
    return estimates;
}

static json_t *describe_inputs(const struct game_inputs *inputs)
{
    json_t *values = json_object();
    for (size_t i = 0; i < inputs->count; i++)
        json_object_set_new(values, inputs->items[i].name, json_real(inputs->items[i].value));
    return values;
}

/* Old numbers are not shown as the player's once the sensor has gone. */
static json_t *describe_signals(const struct station *station, const struct body_update *body)
{
    struct body_update nothing = {
        .sample.value = {NAN, NAN},
        .quality = {station->sensors.online ? SIGNAL_SETTLING : SIGNAL_GAP,
                    station->sensors.online ? SIGNAL_SETTLING : SIGNAL_GAP},
        .heart_rate_bpm = NAN,
        .input_rate_hz = NAN,
    };
    nothing.quality.heart = nothing.quality.bvp;
    if (!body || !station->sensors.online)
        body = &nothing;
    const struct quality *quality = &body->quality;
    return json_pack("{s:o, s:o, s:o, s:{s:o, s:s, s:s, s:s, s:b, s:s?}}", "rate",
                     json_measure(body->input_rate_hz), "heart_rate",
                     json_measure(body->heart_rate_bpm), "sc",
                     json_measure(body->sample.value[CHANNEL_SC]), "quality", "score",
                     json_measure(quality->score), "bvp", signal_state_name(quality->bvp), "sc",
                     signal_state_name(quality->sc), "heart", signal_state_name(quality->heart),
                     "inverted", quality->inverted, "advice", quality_advice(quality));
}

static json_t *describe_baseline(const struct baseline *baseline)
{
    if (!baseline)
        return NULL;
    return json_pack("{s:o, s:o, s:b, s:o}", "start_time", json_measure(baseline->start_time),
                     "end_time", json_measure(baseline->end_time), "provisional",
                     baseline->provisional, "quality", json_measure(baseline->features.good_share));
}

static json_t *describe_session(const struct station *station)
{
    const struct trial *trial = session_trial(&station->session);
    json_t *open_trial = trial && trial->open
                             ? json_pack("{s:I, s:s?, s:f}", "trial", (json_int_t)trial->number,
                                         "name", trial->name, "start_time", trial->start_time)
                             : NULL;
    json_t *rest = isnan(station->session.rest.end_time)
                       ? NULL
                       : json_pack("{s:f}", "ends_at", station->session.rest.end_time);
    return json_pack("{s:b, s:b, s:I, s:o, s:f, s:I, s:o, s:o?, s:o?}", "recording",
                     station->session.number != 0, "stopped", station->stopped, "session",
                     (json_int_t)station->session.number, "participant",
                     json_text(station->session.participant), "time", station_now(station),
                     "samples", (json_int_t)station->session.sample_count, "age",
                     json_measure(monotonic_now() - station->sensors.last_clock), "rest", rest,
                     "trial", open_trial);
}

json_t *station_describe(struct station *station)
{
    const struct update *latest = engine_latest(station->session.engine);
    const char *reason;
    enum camera_state state = station_state(station, &reason);
    json_t *status = json_pack(
        "{s:b, s:b, s:s, s:o, s:b, s:o, s:o, s:o?, s:o, s:o}", "online", station->sensors.online,
        "simulated", source_settings_simulated(station->config->source), "state",
        camera_state_names[state], "reason", json_text(reason), "blinded", station->session.blinded,
        "camera", describe_axes(&latest->camera), "estimates", describe_estimates(latest),
        "baseline", describe_baseline(body_baseline(engine_body(station->session.engine))),
        "source", sensors_describe(&station->sensors), "alarms", alarms_describe(station->alarms));
    json_object_set_new(status, "controls", camera_to_json(&latest->camera, latest->camera.value));
    json_object_set_new(status, "inputs", describe_inputs(latest->game));
    json_t *source = json_object_get(status, "source");
    if (json_object_set(status, "sensors", json_object_get(source, "sensors")) == 0)
        json_object_del(source, "sensors");
    json_object_update_new(status, describe_session(station));
    json_object_update_new(status, describe_signals(station, latest->body));
    json_object_update_new(status, engine_describe(station->session.engine));
    TELL_SERVICES(station, describe, status);
    return status;
}
