#include "daemon/sources/pacer.h"

#include <math.h>

#include "daemon/lib/os/monotonic.h"

#define SLICE_S 0.001 /* of each turn of the loop, for a source that is behind */
#define CONGESTED_WAIT_S 0.005
#define ORIGIN_STEP_S (1.0 / 1024) /* a binary fraction keeps a 32 Hz grid exact */

static void play(struct pacer *pacer);

static void on_timer(uv_timer_t *timer)
{
    play(timer->data);
}

static void on_idle(uv_idle_t *idle)
{
    play(idle->data);
}

static double onto_timeline(const struct pacer *pacer, double time)
{
    return time - pacer->first_time + pacer->origin;
}

static void finish(struct pacer *pacer, const char *failure)
{
    struct source *source = &pacer->source;
    pacer->over = true;
    source->sink.ended(source->sink.context, failure);
}

static int fetch(struct pacer *pacer, struct problem *problem)
{
    struct reading *reading = &pacer->reading;
    pacer->gap.reason = NULL;
    int status = pacer->next(pacer, reading, &pacer->gap, problem);
    pacer->pending = status > 0;
    if (status <= 0)
        return status;
    if (!pacer->started) {
        pacer->first_time = reading->sample.time;
        pacer->mark_clock = monotonic_now();
        pacer->origin = floor(pacer->mark_clock / ORIGIN_STEP_S) * ORIGIN_STEP_S;
        pacer->mark_time = pacer->origin + pacer->head_start_s;
        pacer->started = true;
    }
    reading->sample.time = onto_timeline(pacer, reading->sample.time);
    reading->arrival = onto_timeline(pacer, reading->arrival);
    pacer->gap.start = onto_timeline(pacer, pacer->gap.start);
    pacer->gap.end = onto_timeline(pacer, pacer->gap.end);
    return 1;
}

static double due_clock(const struct pacer *pacer)
{
    return pacer->mark_clock + (pacer->reading.sample.time - pacer->mark_time) / pacer->speed;
}

static void play(struct pacer *pacer)
{
    uv_idle_stop(&pacer->idle);
    double began = monotonic_now(), now = began;
    for (;;) {
        struct problem problem;
        int status = pacer->pending ? 1 : fetch(pacer, &problem);
        if (status <= 0) {
            finish(pacer, status < 0 ? problem.text : NULL);
            return;
        }
        if (due_clock(pacer) > now) {
            source_timer_at(&pacer->timer, on_timer, due_clock(pacer));
            return;
        }
        bool hurried = pacer->speed > 1 || pacer->reading.sample.time < pacer->mark_time;
        if (hurried && source_congested(&pacer->source)) {
            source_timer_at(&pacer->timer, on_timer, now + CONGESTED_WAIT_S);
            return;
        }
        if (now > began + SLICE_S) {
            uv_idle_start(&pacer->idle, on_idle);
            return;
        }
        pacer->pending = false;
        pacer->last_time = pacer->reading.sample.time;
        pacer->last_clock = now;
        source_deliver(&pacer->source, &pacer->reading, &pacer->gap);
        now = monotonic_now();
    }
}

void pacer_start(struct pacer *pacer, uv_loop_t *loop)
{
    uv_timer_init(loop, &pacer->timer);
    uv_idle_init(loop, &pacer->idle);
    pacer->timer.data = pacer->idle.data = pacer;
    pacer->open_handles = 2;
    uv_idle_start(&pacer->idle, on_idle);
}

static void on_closed(uv_handle_t *handle)
{
    struct pacer *pacer = handle->data;
    if (--pacer->open_handles == 0)
        source_free(&pacer->source);
}

void pacer_close(struct pacer *pacer)
{
    uv_close((uv_handle_t *)&pacer->timer, on_closed);
    uv_close((uv_handle_t *)&pacer->idle, on_closed);
}

/* Time runs on from the newest sample, but never past one that has yet to go out. */
double pacer_time_at(const struct source *source, double clock)
{
    const struct pacer *pacer = (const struct pacer *)source;
    double speed = pacer->over || isinf(pacer->speed) ? 1 : pacer->speed;
    double time = pacer->last_time + (clock - pacer->last_clock) * speed;
    return pacer->pending && clock <= monotonic_now() ? fmin(time, pacer->reading.sample.time)
                                                      : time;
}

double pacer_next_time(const struct source *source)
{
    return ((const struct pacer *)source)->reading.sample.time;
}
