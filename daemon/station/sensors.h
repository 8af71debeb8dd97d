/* A station's source of samples: whether it is there, and how its time lies against the session's.
 * Times are the session's, with or without a recording, unless named `clock`. */
#pragma once

#include "daemon/sources/source.h"

struct sensors {
    struct source *source; /* NULL once closed */
    bool online, ended;
    char *offline_reason; /* the last; or NULL */
    double origin;        /* the source's time at time 0; NaN until it has delivered */
    double begun_clock;   /* at time 0 */
    double last_clock;    /* when the newest sample arrived; NaN before the first */
    double stepped_clock; /* the same, counting samples that only advance time */
    double capture_end_clock;
};

void sensors_open(struct sensors *sensors, uv_loop_t *loop, const struct source_settings *settings,
                  const struct source_sink *sink);
/* Delivers the last samples. Time runs on. */
void sensors_close(struct sensors *sensors);
/* `reason` is copied, and NULL means online. */
void sensors_set_offline(struct sensors *sensors, const char *reason);

double sensors_time_at(const struct sensors *sensors, double clock);
/* Makes `now`, or just after it, time 0. */
void sensors_restart_time(struct sensors *sensors, double now);
/* The session's time of a reading that has just arrived. */
double sensors_time_of(struct sensors *sensors, const struct reading *reading);
