#include "daemon/station/sensors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/json/fields.h"

#define STEP_S (1.0 / GRID_RATE_HZ)
#define SAME_TIME_S 1e-6
/* How long the others wait for a sensor's waveform. The least keeps a station from going stale when
 * one stalls; a link that has proved slower gets more. */
#define WAIT_LEAST_S 0.75
#define WAIT_MARGIN_S 0.25
#define DELAY_MOST_S 3.0
#define DELAY_MEMORY_S 60
#define QUEUE_CONGESTED 1024
#define GAP_LEAST_S 1.0

/* Times are on the source's own timeline, so that a new session need not alter them. */
struct sensor {
    struct sensors *all;
    struct source *source;
    char name[NAME_SIZE];
    bool online, ended, too_fast;
    char *reason; /* why it is offline, or last was; or NULL */
    bool failed;  /* and that is a fault, unlike a recording's end */

    double origin;                /* at the session's time 0; NaN until it has delivered */
    double first_time, last_time; /* of its readings */
    double last_clock;
    bool sends_waves, sends_beats; /* since it came online */
    double delay_s;                /* how old its readings have lately been on arrival, at most */

    struct reading *queue;
    size_t taken, queued, capacity;
    long late_samples, late_run; /* in all, and since the last that was in time */
    double late_since;
};

#define EACH_SENSOR(one, all)                                                                      \
    for (struct sensor * (one) = (all)->items; (one) < (all)->items + (all)->count; (one)++)

/* Time. */

static double time_of(const struct sensor *sensor, double clock)
{
    return source_time_at(sensor->source, clock) - sensor->origin;
}

double sensors_time_at(const struct sensors *sensors, double clock)
{
    double online = NAN, any = NAN;
    EACH_SENSOR (sensor, sensors) {
        double time = isnan(sensor->origin) ? NAN : time_of(sensor, clock);
        any = fmax(any, time);
        online = sensor->online ? fmin(online, time) : online;
    }
    return !isnan(online) ? online : !isnan(any) ? any : clock - sensors->begun_clock;
}

/* A whole number of grid steps after the old origin, so that input on the grid stays on it. */
void sensors_restart_time(struct sensors *sensors, double now)
{
    EACH_SENSOR (sensor, sensors)
        sensor->origin += (floor(now * GRID_RATE_HZ) + 1) / GRID_RATE_HZ;
    sensors->begun_clock = monotonic_now();
    sensors->last_time = -INFINITY;
}

/* A sensor's first reading shows how its timeline lies against the session's. */
static double find_origin(const struct sensor *sensor, double time)
{
    const struct sensors *sensors = sensor->all;
    double clock = monotonic_now(), own_now = source_time_at(sensor->source, clock);
    bool first = true;
    EACH_SENSOR (other, sensors) {
        if (isnan(other->origin))
            continue;
        /* Recordings and simulations begin together, whichever the loop came to first. */
        if (source_is_paced(sensor->source) && source_is_paced(other->source))
            return time - (other->first_time - other->origin);
        first = false;
    }
    double now = sensors_time_at(sensors, clock);
    if (!first)
        return own_now - now;
    return time - fmax(round((now - (own_now - time)) * GRID_RATE_HZ), 0) / GRID_RATE_HZ;
}

static void begin_with(struct sensor *sensor, double time)
{
    double shift_s = time - sensor->origin;
    EACH_SENSOR (other, sensor->all)
        other->origin += shift_s;
    sensor->origin = time;
}

/* Merging. */

static bool has_any(const double *values, int from, int until)
{
    while (from < until && isnan(values[from]))
        from++;
    return from < until;
}

static bool has_waves(const struct reading *reading)
{
    return has_any(reading->sample.value, 0, WAVEFORM_COUNT) ||
           has_any(reading->raw, 0, WAVEFORM_COUNT);
}

static bool has_beats(const struct reading *reading)
{
    return has_any(reading->sample.value, WAVEFORM_COUNT, CHANNEL_COUNT);
}

static void report_gap(struct sensor *sensor, double start, double end, long lost,
                       const char *reason)
{
    const struct sensors_listener *listener = &sensor->all->listener;
    char *named = sensor->all->count > 1 ? text_format("%s: %s", sensor->name, reason) : NULL;
    listener->gap(listener->context, start - sensor->origin, end - sensor->origin, lost,
                  named ? named : reason);
    free(named);
}

/* A beat may be passed on late, since the engine times beats by their intervals. A waveform's
 * sample is of use only at its own time. */
static void pass_on(struct sensor *sensor, struct reading *reading)
{
    struct sensors *sensors = sensor->all;
    double time = reading->sample.time - sensor->origin;
    /* Taken before this session began, and so perhaps from someone else's hand. */
    if (time < 0)
        return;
    if (time <= sensors->last_time && has_waves(reading)) {
        sensor->late_samples++;
        if (sensor->late_run++ == 0)
            sensor->late_since = reading->sample.time;
        for (int channel = 0; channel < WAVEFORM_COUNT; channel++)
            reading->sample.value[channel] = reading->raw[channel] = NAN;
    } else if (sensor->late_run && has_waves(reading)) {
        report_gap(sensor, sensor->late_since, reading->sample.time, sensor->late_run,
                   "came too late");
        sensor->late_run = 0;
    }
    if (time <= sensors->last_time && !has_beats(reading))
        return;
    reading->sample.time = sensors->last_time = fmax(time, sensors->last_time);
    reading->arrival -= sensor->origin;
    sensors->stepped_clock = monotonic_now();
    if (!sample_is_empty(&reading->sample))
        sensors->last_clock = sensors->stepped_clock;
    sensors->listener.reading(sensors->listener.context, reading);
}

/* The time up to which a sensor has delivered all that the others should wait for. */
static double delivered_until(const struct sensor *sensor, double clock)
{
    if (source_is_paced(sensor->source) && !sensor->ended)
        return isnan(sensor->origin)
                   ? -INFINITY
                   : source_next_time(sensor->source) - sensor->origin - 2 * SAME_TIME_S;
    if (!sensor->online || isnan(sensor->origin))
        return INFINITY;
    double wait_s =
        sensor->sends_waves ? fmax(sensor->delay_s + WAIT_MARGIN_S, WAIT_LEAST_S) : sensor->delay_s;
    return fmax(sensor->last_time - sensor->origin, time_of(sensor, clock) - wait_s);
}

static double complete_until(const struct sensors *sensors, double clock)
{
    double time = INFINITY;
    EACH_SENSOR (sensor, sensors)
        time = fmin(time, delivered_until(sensor, clock));
    return time;
}

static double waiting_time(const struct sensor *sensor)
{
    return sensor->taken < sensor->queued
               ? sensor->queue[sensor->taken].sample.time - sensor->origin
               : INFINITY;
}

static struct reading take_waiting(struct sensor *sensor)
{
    struct reading reading = sensor->queue[sensor->taken++];
    if (2 * sensor->taken >= sensor->queued) {
        sensor->queued -= sensor->taken;
        memmove(sensor->queue, sensor->queue + sensor->taken, sensor->queued * sizeof reading);
        sensor->taken = 0;
    }
    return reading;
}

/* No two sensors give the same signal, so their readings of one moment make one. */
static void join(struct reading *reading, const struct reading *other)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        reading->sample.value[channel] =
            fmax(reading->sample.value[channel], other->sample.value[channel]);
        reading->raw[channel] = fmax(reading->raw[channel], other->raw[channel]);
    }
}

static void release_until(struct sensors *sensors, double limit)
{
    while (sensors->count > 1) {
        struct sensor *first = sensors->items;
        EACH_SENSOR (sensor, sensors)
            first = waiting_time(sensor) < waiting_time(first) ? sensor : first;
        double time = waiting_time(first);
        if (isinf(time) || time > limit)
            return;
        struct reading reading = take_waiting(first);
        EACH_SENSOR (sensor, sensors) {
            if (sensor != first && waiting_time(sensor) <= time + SAME_TIME_S) {
                struct reading other = take_waiting(sensor);
                join(&reading, &other);
            }
        }
        pass_on(first, &reading);
    }
}

/* Beats come about once a second, and the controls must move between them. */
static void on_timer(uv_timer_t *timer)
{
    struct sensors *sensors = timer->data;
    double clock = monotonic_now(), limit = complete_until(sensors, clock);
    release_until(sensors, limit);
    double time = fmin(limit, sensors_time_at(sensors, clock));
    EACH_SENSOR (sensor, sensors) {
        if (sensor->online && sensor->sends_beats && time > sensors->last_time + STEP_S / 2) {
            struct reading step = reading_empty(time + sensor->origin);
            pass_on(sensor, &step);
        }
    }
}

static void start_timer(struct sensors *sensors)
{
    if (sensors->timer)
        return;
    sensors->timer = allocate(1, sizeof *sensors->timer);
    uv_timer_init(sensors->loop, sensors->timer);
    sensors->timer->data = sensors;
    uv_timer_start(sensors->timer, on_timer, 1000 / GRID_RATE_HZ, 1000 / GRID_RATE_HZ);
}

static void learn_delay(struct sensor *sensor, double time, double clock)
{
    double delay_s = source_time_at(sensor->source, clock) - time;
    double kept_s = sensor->delay_s / (1 + fmax(time - sensor->last_time, 0) / DELAY_MEMORY_S);
    sensor->delay_s = fmin(fmax(kept_s, delay_s), DELAY_MOST_S);
}

/* From the sources. */

static void on_reading(void *context, const struct reading *given)
{
    struct sensor *sensor = context;
    struct sensors *sensors = sensor->all;
    struct reading reading = *given;
    double time = reading.sample.time;
    bool begins = sensors->listener.arriving(sensors->listener.context, time - sensor->origin);
    if (isnan(sensor->origin)) {
        sensor->origin = find_origin(sensor, time);
        sensor->first_time = time;
        if (sensors->last_time > GAP_LEAST_S && !begins)
            report_gap(sensor, sensor->origin, time, -1,
                       sensor->reason ? sensor->reason : "no samples arrived");
    }
    if (begins)
        begin_with(sensor, time);
    sensor->sends_waves |= has_waves(&reading);
    sensor->sends_beats |= has_beats(&reading);
    if (sensor->sends_beats)
        start_timer(sensors);
    if (!sensors->timer) {
        pass_on(sensor, &reading);
        return;
    }

    double clock = sensor->last_clock = monotonic_now();
    learn_delay(sensor, time, clock);
    sensor->last_time = time;
    if (sensors->count == 1) {
        pass_on(sensor, &reading);
    } else if (has_waves(&reading) || has_beats(&reading)) {
        sensor->queue =
            reserve(sensor->queue, &sensor->capacity, sensor->queued + 1, sizeof reading);
        sensor->queue[sensor->queued++] = reading;
    }
    release_until(sensors, complete_until(sensors, clock));
}

static void on_gap(void *context, double start, double end, long lost, const char *reason)
{
    report_gap(context, start, end, lost, reason);
}

static void replace_text(char **text, char *by)
{
    free(*text);
    *text = by;
}

static void add_reason(char **list, const struct sensor *sensor)
{
    replace_text(list, sensor->all->count == 1
                           ? text_copy(sensor->reason)
                           : text_format("%s%s%s: %s", *list ? *list : "", *list ? "; " : "",
                                         sensor->name, sensor->reason));
}

static void sum_up(struct sensors *sensors)
{
    char *reasons = NULL;
    replace_text(&sensors->fault, NULL);
    sensors->online = sensors->too_fast = false;
    sensors->ended = true;
    EACH_SENSOR (sensor, sensors) {
        sensors->online |= sensor->online;
        sensors->too_fast |= sensor->too_fast;
        sensors->ended &= sensor->ended;
        if (!sensor->online && sensor->reason)
            add_reason(&reasons, sensor);
        if (!sensor->online && sensor->failed)
            add_reason(&sensors->fault, sensor);
    }
    if (sensors->online || !reasons)
        free(reasons);
    else
        replace_text(&sensors->offline_reason, reasons);
    sensors->listener.changed(sensors->listener.context);
}

static void set_offline(struct sensor *sensor, const char *reason, bool failed)
{
    sensor->online = sensor->sends_waves = sensor->sends_beats = false;
    sensor->failed = failed;
    replace_text(&sensor->reason, text_copy(reason));
    release_until(sensor->all, complete_until(sensor->all, monotonic_now()));
}

static void on_link(void *context, bool online, const char *reason)
{
    struct sensor *sensor = context;
    sensor->online = online;
    const struct sensors_listener *listener = &sensor->all->listener;
    if (online)
        listener->online(listener->context, sensor->all->count > 1 ? sensor->name : "");
    else
        set_offline(sensor, reason, true);
    sum_up(sensor->all);
}

static void on_ended(void *context, const char *failure)
{
    struct sensor *sensor = context;
    sensor->ended = true;
    set_offline(sensor, failure ? failure : "the recording has ended", failure != NULL);
    sum_up(sensor->all);
}

static void on_too_fast(void *context, bool too_fast)
{
    struct sensor *sensor = context;
    sensor->too_fast = too_fast;
    sum_up(sensor->all);
}

static void on_bytes(void *context, double time, bool written, const uint8_t *bytes, size_t size)
{
    const struct sensor *sensor = context;
    const struct sensors *sensors = sensor->all;
    if (sensor == sensors->captured && monotonic_now() <= sensors->capture_end_clock)
        sensors->listener.bytes(sensors->listener.context, sensors_time_at(sensors, time), written,
                                bytes, size);
}

static bool is_congested(void *context)
{
    const struct sensor *sensor = context;
    const struct sensors_listener *listener = &sensor->all->listener;
    return sensor->queued - sensor->taken >= QUEUE_CONGESTED ||
           listener->congested(listener->context);
}

/* From the station. */

void sensors_open(struct sensors *sensors, uv_loop_t *loop, const struct source_settings *settings,
                  const struct sensors_listener *listener)
{
    sensors_release(sensors);
    size_t count = source_settings_count(settings);
    *sensors = (struct sensors){allocate(count, sizeof *sensors->items),
                                count,
                                *listener,
                                loop,
                                .last_time = -INFINITY,
                                .begun_clock = monotonic_now(),
                                .last_clock = NAN};
    EACH_SENSOR (sensor, sensors) {
        const struct source_settings *own =
            source_settings_sensor(settings, (size_t)(sensor - sensors->items));
        *sensor = (struct sensor){sensors, .origin = NAN, .last_time = NAN, .last_clock = NAN};
        snprintf(sensor->name, sizeof sensor->name, "%s", source_settings_name(own));
        sensor->source =
            source_open(loop, own,
                        &(struct source_sink){sensor, on_reading, on_gap, on_link, on_bytes,
                                              on_ended, is_congested, on_too_fast});
    }
    if (count > 1)
        start_timer(sensors);
}

void sensors_flush(struct sensors *sensors)
{
    release_until(sensors, INFINITY);
    EACH_SENSOR (sensor, sensors) {
        double since = fmax(sensor->last_time - sensor->origin, 0);
        if (sensor->online || !sensors->online || sensors->last_time - since <= GAP_LEAST_S)
            continue;
        char *reason = text_format("%s: %s", sensor->name,
                                   sensor->reason ? sensor->reason : "no samples arrived");
        sensors->listener.gap(sensors->listener.context, since, sensors->last_time, -1, reason);
        free(reason);
    }
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

void sensors_close(struct sensors *sensors)
{
    /* The last samples need the sources' clocks as they were. */
    double clock = monotonic_now(), time = sensors_time_at(sensors, clock);
    /* A source frees itself only as the loop runs on. */
    EACH_SENSOR (sensor, sensors)
        source_close(sensor->source);
    sensors_flush(sensors);
    EACH_SENSOR (sensor, sensors) {
        free(sensor->queue);
        free(sensor->reason);
    }
    if (sensors->timer)
        uv_close((uv_handle_t *)sensors->timer, free_handle);
    sensors->timer = NULL;
    sensors->count = 0;
    sensors->begun_clock = clock - time;
}

void sensors_set_offline(struct sensors *sensors, const char *reason)
{
    replace_text(&sensors->offline_reason, text_copy(reason));
    sensors->online = false;
}

void sensors_release(struct sensors *sensors)
{
    free(sensors->items);
    free(sensors->offline_reason);
    free(sensors->fault);
}

struct source *sensors_choose(const struct sensors *sensors, const char *name,
                              bool (*suits)(const struct source *source), struct problem *problem)
{
    const char *names[SENSORS_MOST];
    struct source *sources[SENSORS_MOST];
    size_t count = 0;
    EACH_SENSOR (sensor, sensors) {
        names[count] = sensor->name;
        sources[count] = sensor->source;
        count += suits(sensor->source);
    }
    problem->text[0] = '\0';
    if (count > 1 && !name)
        problem_set(problem, "name the sensor, such as '%s' or '%s'", names[0], names[1]);
    if (count == 0 || !name)
        return count == 1 ? sources[0] : NULL;
    int index = name_choose("sensor", name, names, count, problem);
    return index < 0 ? NULL : sources[index];
}

void sensors_capture(struct sensors *sensors, const struct source *source, double end_clock)
{
    sensors->capture_end_clock = end_clock;
    EACH_SENSOR (sensor, sensors)
        if (sensor->source == source)
            sensors->captured = sensor;
}

json_t *sensors_describe(const struct sensors *sensors)
{
    if (sensors->count == 1)
        return source_describe(sensors->items->source);
    json_t *list = json_array(), *channels = json_array();
    char *drivers = NULL;
    EACH_SENSOR (sensor, sensors) {
        json_t *one = source_describe(sensor->source);
        json_array_extend(channels, json_object_get(one, "channels"));
        replace_text(&drivers, text_format("%s%s%s", drivers ? drivers : "", drivers ? "+" : "",
                                           json_string_value(json_object_get(one, "driver"))));
        json_object_update_new(
            one, json_pack("{ss sb so so sI}", "name", sensor->name, "online", sensor->online,
                           "reason", json_text(sensor->online ? NULL : sensor->reason), "age",
                           json_measure(monotonic_now() - sensor->last_clock), "late_samples",
                           (json_int_t)sensor->late_samples));
        json_array_append_new(list, one);
    }
    json_t *description = json_pack("{so so so}", "driver", json_text(drivers), "channels",
                                    channels, "sensors", list);
    free(drivers);
    return description;
}

void sensors_show_camera(struct sensors *sensors, const struct camera *camera)
{
    EACH_SENSOR (sensor, sensors)
        source_show_camera(sensor->source, camera);
}

void sensors_notice_event(struct sensors *sensors, const char *name)
{
    EACH_SENSOR (sensor, sensors)
        source_notice_event(sensor->source, name);
}

bool sensors_set_arousal(struct sensors *sensors, double offset)
{
    bool any = false;
    EACH_SENSOR (sensor, sensors)
        any |= source_set_arousal(sensor->source, offset);
    return any;
}
