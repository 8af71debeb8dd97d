/* One function for each of a game's requests. */
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "client.h"

#define SHOWN_EVERY_S 0.25
/* Changed inputs are sent soon, and all are repeated so that the daemon knows that they still hold.
 */
#define INPUTS_EVERY_S 0.1
#define INPUTS_AGAIN_S 1.0
/* They are no use late, so inputs and samples do not join a longer queue than this. */
#define BEHIND_MOST 16
#define PACKET_MOST_BYTES 512
#define BAD_JSON "fields and data must be JSON objects"

/* NULL, which "o*" leaves out, unless it is finite. */
static json_t *optional(double value)
{
    return json_real(value);
}

/* The fields are as for json_pack, and `data` joins them. */
static affect_ticket post(struct affect *client, const char *op, const char *data,
                          const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *fields = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    if (fields && data && json_object_set_new(fields, "data", json_loads(data, 0, NULL)) < 0) {
        json_decref(fields);
        return queue_add(client, op, NULL, BAD_JSON);
    }
    return queue_add(client, op, fields, "text must be given in UTF-8, and numbers finite");
}

affect_ticket affect_request(struct affect *client, const char *op, const char *fields)
{
    json_t *parsed = json_loads(fields ? fields : "{}", 0, NULL);
    if (json_is_object(parsed))
        return queue_add(client, op, parsed, NULL);
    json_decref(parsed);
    return queue_add(client, op, NULL, BAD_JSON);
}

affect_ticket affect_clock(struct affect *client)
{
    return affect_request(client, "clock", NULL);
}

affect_ticket affect_stations(struct affect *client)
{
    return affect_request(client, "stations", NULL);
}

affect_ticket affect_event(struct affect *client, const char *name)
{
    return affect_event_with(client, name, NAN, NULL);
}

affect_ticket affect_event_with(struct affect *client, const char *name, double value,
                                const char *data)
{
    return post(client, "event", data, "{ss so*}", "name", name, "value", optional(value));
}

affect_ticket affect_trial_start(struct affect *client, const char *name, const char *condition,
                                 const char *data)
{
    return post(client, "trial_start", data, "{ss* ss*}", "name", name, "condition", condition);
}

affect_ticket affect_trial_end(struct affect *client, const char *spoiled, const char *data)
{
    return post(client, "trial_end", data, "{ss*}", "spoiled", spoiled);
}

affect_ticket affect_answer(struct affect *client, const char *question, const char *choice,
                            const char *first, const char *second)
{
    return post(client, "answer", NULL, "{ss ss ss* ss*}", "question", question, "choice", choice,
                "first", first, "second", second);
}

affect_ticket affect_rate(struct affect *client, const char *question, double rating,
                          const char *trial)
{
    return post(client, "answer", NULL, "{ss sf ss*}", "question", question, "rating", rating,
                "trial", trial);
}

affect_ticket affect_goal(struct affect *client, const char *goal)
{
    return post(client, "goal", NULL, "{ss}", "goal", goal);
}

/* Where a control is shown until the daemon has answered. */
static void guess_home(struct affect *client, const char *name, const json_t *given)
{
    double low = affect_number(as_message(given), "low"),
           high = affect_number(as_message(given), "high");
    bool is_axis = false;
    for (int axis = 0; axis < AXES; axis++)
        is_axis |= strcmp(name, affect_axis_names[axis]) == 0;
    if (!is_axis || !isnan(low + high))
        camera_set_home(client, name, ((isnan(low) ? 0 : low) + (isnan(high) ? 1 : high)) / 2);
    camera_set_home(client, name, affect_number(as_message(given), "home"));
}

affect_ticket affect_declare_controls(struct affect *client, const char *controls)
{
    json_t *parsed = json_loads(controls, 0, NULL), *given;
    if (!parsed)
        return queue_add(client, "controls", NULL, "the controls must be a JSON object");
    const char *name;
    json_object_foreach (parsed, name, given)
        guess_home(client, name, given);
    return post(client, "controls", NULL, "{so}", "controls", parsed);
}

static const char *axis_name(enum affect_axis axis)
{
    return (unsigned)axis < AXES ? affect_axis_names[axis] : NULL;
}

static affect_ticket post_range(struct affect *client, const char *control, json_t *range)
{
    if (control) {
        camera_set_home(client, control, affect_number(as_message(range), "home"));
        return post(client, "ranges", NULL, "{so}", control, range);
    }
    json_decref(range);
    return queue_add(client, "ranges", NULL, "there is no such control");
}

affect_ticket affect_control_range(struct affect *client, const char *control, double low,
                                   double high, double home)
{
    return post_range(client, control,
                      json_pack("{so* so* so*}", "low", optional(low), "high", optional(high),
                                "home", optional(home)));
}

affect_ticket affect_control_limits(struct affect *client, const char *control, double min,
                                    double max)
{
    return post_range(client, control,
                      json_pack("{so* so*}", "min", optional(min), "max", optional(max)));
}

affect_ticket affect_range(struct affect *client, enum affect_axis axis, double low, double high,
                           double home)
{
    return affect_control_range(client, axis_name(axis), low, high, home);
}

affect_ticket affect_limits(struct affect *client, enum affect_axis axis, double min, double max)
{
    return affect_control_limits(client, axis_name(axis), min, max);
}

void affect_input(struct affect *client, const char *name, double value)
{
    struct view *view = &client->view;
    const json_t *before = json_object_get(view->inputs, name);
    if (json_is_number(before) ? json_number_value(before) == value : !isfinite(value))
        return;
    view->inputs_changed |=
        json_object_set_new(view->inputs, name, isfinite(value) ? json_real(value) : json_null()) ==
        0;
}

void inputs_send(struct affect *client, bool last)
{
    struct view *view = &client->view;
    double now = wire_now();
    double spacing_s = !view->inputs_changed ? (last ? INFINITY : INPUTS_AGAIN_S)
                       : last                ? 0
                                             : INPUTS_EVERY_S;
    if (!json_object_size(view->inputs) || now - view->inputs_time < spacing_s ||
        affect_queued(client) >= BEHIND_MOST)
        return;
    view->inputs_time = now;
    view->inputs_changed = false;
    post(client, "input", NULL, "{so}", "values", json_deep_copy(view->inputs));
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (view->inputs, next, name, value) {
        if (json_is_null(value))
            json_object_del(view->inputs, name);
    }
}

static bool keeps_up(struct affect *client)
{
    pthread_mutex_lock(&client->lock);
    bool ready = !client->request_link.problem[0] && client->waiting.count < BEHIND_MOST;
    pthread_mutex_unlock(&client->lock);
    return ready;
}

static json_t *list_numbers(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, isfinite(values[i]) ? json_real(values[i]) : json_null());
    return list;
}

void affect_samples(struct affect *client, const double *times, size_t count,
                    const struct affect_signal *signals, size_t signal_count)
{
    if (!keeps_up(client))
        return;
    json_t *columns = json_pack("{so}", "time", list_numbers(times, count));
    for (size_t i = 0; i < signal_count; i++)
        json_object_set_new(columns, signals[i].name, list_numbers(signals[i].values, count));
    post(client, "samples", NULL, "o", columns);
}

void affect_heart_packet(struct affect *client, const void *packet, size_t size)
{
    char hex[2 * PACKET_MOST_BYTES + 1] = "";
    for (size_t i = 0; i < size && i < PACKET_MOST_BYTES; i++)
        snprintf(hex + 2 * i, 3, "%02x", ((const unsigned char *)packet)[i]);
    if (keeps_up(client))
        post(client, "samples", NULL, "{s[f] s[s]}", "time", wire_now(), "packet", hex);
}

/* NULL unless every name is text and every number finite. */
static json_t *name_values(const char *const *names, const double *values, size_t count)
{
    json_t *named = json_object();
    for (size_t i = 0; i < count; i++) {
        if (json_object_set_new(named, names[i], json_real(values[i])) < 0) {
            json_decref(named);
            return NULL;
        }
    }
    return named;
}

affect_ticket affect_fix_controls(struct affect *client, const char *const *names,
                                  const double *values, size_t count)
{
    return post(client, "fixed", NULL, "{so}", "camera", name_values(names, values, count));
}

affect_ticket affect_fix(struct affect *client, double distance, double height, double coherence)
{
    return affect_fix_controls(client, affect_axis_names, (double[]){distance, height, coherence},
                               AXES);
}

affect_ticket affect_adapt(struct affect *client)
{
    return post(client, "fixed", NULL, "{sn}", "camera");
}

affect_ticket affect_hold(struct affect *client, bool hold)
{
    return post(client, "hold", NULL, "{sb}", "hold", hold);
}

affect_ticket affect_pause(struct affect *client, bool paused)
{
    return post(client, "hold", NULL, "{sb sb}", "hold", paused, "pause", true);
}

void affect_shown_controls(struct affect *client, const char *const *names, const double *values,
                           size_t count)
{
    double now = wire_now();
    if (now - client->view.shown_time < SHOWN_EVERY_S)
        return;
    client->view.shown_time = now;
    post(client, "shown", NULL, "o", name_values(names, values, count));
}

void affect_shown(struct affect *client, double distance, double height, double coherence)
{
    affect_shown_controls(client, affect_axis_names, (double[]){distance, height, coherence}, AXES);
}

affect_ticket affect_sim_arousal(struct affect *client, double offset)
{
    return post(client, "sim_arousal", NULL, "{sf}", "offset", offset);
}

affect_ticket affect_study_step(struct affect *client)
{
    return affect_request(client, "study_step", NULL);
}

affect_ticket affect_study_begin(struct affect *client, const char *step, bool timed)
{
    return post(client, "study_begin", NULL, "{ss sb}", "step", step, "timed", timed);
}

affect_ticket affect_study_done(struct affect *client, const char *step, const char *spoiled,
                                const char *data)
{
    return post(client, "study_done", data, "{ss ss*}", "step", step, "spoiled", spoiled);
}

affect_ticket affect_study_answer(struct affect *client, const char *step, const char *choice)
{
    return post(client, "study_done", NULL, "{ss ss}", "step", step, "choice", choice);
}

affect_ticket affect_affect(struct affect *client)
{
    return affect_request(client, "affect", NULL);
}

affect_ticket affect_membership(struct affect *client)
{
    return affect_request(client, "membership", NULL);
}

affect_ticket affect_predict(struct affect *client, const char *event)
{
    return post(client, "predict", NULL, "{ss}", "event", event);
}

affect_ticket affect_calibrate(struct affect *client, double arousal, double valence,
                               double seconds)
{
    return post(client, "calibrate", NULL, "{so* so* so*}", "arousal", optional(arousal), "valence",
                optional(valence), "seconds", optional(seconds));
}
