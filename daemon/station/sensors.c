#include "daemon/station/sensors.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/lib/os/monotonic.h"
#include "model/base/memory.h"

void sensors_open(struct sensors *sensors, uv_loop_t *loop, const struct source_settings *settings,
                  const struct source_sink *sink)
{
    free(sensors->offline_reason);
    *sensors = (struct sensors){.origin = NAN,
                                .begun_clock = monotonic_now(),
                                .last_clock = NAN,
                                .capture_end_clock = sensors->capture_end_clock};
    sensors->source = source_open(loop, settings, sink);
}

void sensors_close(struct sensors *sensors)
{
    /* The last samples need the source's clock as it was. */
    double clock = monotonic_now(), time = sensors_time_at(sensors, clock);
    source_close(sensors->source);
    sensors->source = NULL;
    sensors->begun_clock = clock - time;
}

void sensors_set_offline(struct sensors *sensors, const char *reason)
{
    sensors->online = !reason;
    if (reason) {
        free(sensors->offline_reason);
        sensors->offline_reason = text_copy(reason);
    }
}

double sensors_time_at(const struct sensors *sensors, double clock)
{
    if (isnan(sensors->origin) || !sensors->source)
        return clock - sensors->begun_clock;
    return source_time_at(sensors->source, clock) - sensors->origin;
}

/* A whole number of grid steps after the old origin, so that input on the grid stays on it. */
void sensors_restart_time(struct sensors *sensors, double now)
{
    sensors->origin += (floor(now * GRID_RATE_HZ) + 1) / GRID_RATE_HZ;
    sensors->begun_clock = monotonic_now();
}

double sensors_time_of(struct sensors *sensors, const struct reading *reading)
{
    double time = reading->sample.time;
    if (isnan(sensors->origin)) {
        /* A source's first sample shows how its timeline lies against the session's. */
        double clock = monotonic_now(), age = source_time_at(sensors->source, clock) - time;
        double elapsed = clock - sensors->begun_clock - age;
        sensors->origin = time - fmax(round(elapsed * GRID_RATE_HZ), 0) / GRID_RATE_HZ;
    }
    return time - sensors->origin;
}
