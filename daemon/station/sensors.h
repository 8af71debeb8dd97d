/* A station's sensors as one stream of readings in rising time. Each sensor has its own timeline,
 * link and reconnection. Times are the session's, with or without a recording, unless named
 * `clock`. */
#pragma once

#include "daemon/sources/source.h"

/* Never called from within sensors_open, or after sensors_close. */
struct sensors_listener {
    void *context;
    /* Before a sensor's reading is timed, and free to begin or end a session. `time` is NaN for
     * its first. Returns true if a session begins with this reading. */
    bool (*arriving)(void *context, double time);
    /* One with no values only advances time. */
    void (*reading)(void *context, const struct reading *reading);
    void (*gap)(void *context, double start, double end, long lost, const char *reason);
    /* `sensor` is its name, or "" if it is the only one. */
    void (*online)(void *context, const char *sensor);
    /* `online`, `ended`, `offline_reason`, `fault` or `too_fast` may have changed. */
    void (*changed)(void *context);
    void (*bytes)(void *context, double time, bool written, const uint8_t *bytes, size_t size);
    bool (*congested)(void *context);
};

struct sensors {
    struct sensor *items;
    size_t count;
    struct sensors_listener listener;
    uv_loop_t *loop;
    uv_timer_t *timer; /* while there are several, or one sends beats; else NULL */

    bool online;          /* any of them */
    bool ended;           /* all of them were recordings, and are over */
    bool too_fast;        /* any of them */
    char *offline_reason; /* the last for which all were offline; or NULL */
    char *fault;          /* why those that are offline are so; or NULL */

    double last_time;     /* of the newest reading passed on */
    double begun_clock;   /* at time 0 */
    double last_clock;    /* when the newest sample arrived; NaN before the first */
    double stepped_clock; /* the same, counting samples that only advance time */

    const struct sensor *captured;
    double capture_end_clock;
};

/* `sensors` is zeroed or closed, and must stay at this address. */
void sensors_open(struct sensors *sensors, uv_loop_t *loop, const struct source_settings *settings,
                  const struct sensors_listener *listener);
/* Before a session ends: passes on the readings that wait for a slower sensor, and the gap of each
 * sensor that is offline beside one that is not. */
void sensors_flush(struct sensors *sensors);
/* Delivers the last samples. Time runs on. */
void sensors_close(struct sensors *sensors);
/* After sensors_close. `reason` is copied. */
void sensors_set_offline(struct sensors *sensors, const char *reason);
void sensors_release(struct sensors *sensors);

double sensors_time_at(const struct sensors *sensors, double clock);
/* Makes `now`, or just after it, time 0. */
void sensors_restart_time(struct sensors *sensors, double now);

/* The source of the sensor called `name`, or if that is NULL of the only one that `suits`. */
struct source *sensors_choose(const struct sensors *sensors, const char *name,
                              bool (*suits)(const struct source *source), struct problem *problem);
/* Passes on that source's bytes until `end_clock`. */
void sensors_capture(struct sensors *sensors, const struct source *source, double end_clock);

/* As source_describe. Of several: "driver" and "channels" for them all, and "sensors", which adds
 * "name", "online", "reason", "age" and "late_samples" to the description of each. */
json_t *sensors_describe(const struct sensors *sensors);

/* As source_show_camera, source_notice_event and source_set_arousal. */
void sensors_show_camera(struct sensors *sensors, const struct camera *camera);
void sensors_notice_event(struct sensors *sensors, const char *name);
bool sensors_set_arousal(struct sensors *sensors, double offset);
