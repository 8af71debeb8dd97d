/* A sensor behind a driver. It is always either being opened or being read. */
#include <math.h>
#include <stdlib.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/ports/source_values.h"
#include "daemon/sources/opener.h"
#include "daemon/sources/source_kind.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"

#define READ_BYTES 4096
#define READS_PER_TURN 64 /* a hidraw node's whole queue, at a report a read */
#define TURNS_AT_CLOSE 32 /* more than the kernel buffers for a pty */
#define AFTER_HANG_UP_S 0.1
#define AFTER_REFUSAL_S 1.0
#define CONGESTED_WAIT_S 0.1 /* between reads: a real sensor still gets through */
#define STALL_SAMPLES_LEAST 3
#define LEFTOVERS_S 0.1   /* from the first sample after opening */
#define LEAD_ALARMING_S 2 /* more than a device and its link can have buffered */

struct port_source {
    struct source source;
    char *path;
    double patience_s, stall_s;
    struct decoder *decoder;

    struct opening opening; /* its port is NULL while the opener is at work */
    struct opener *opener;
    uv_async_t news;
    uv_poll_t *poll;
    uv_timer_t timer;
    int open_handles;

    double stalls_at;
    double timer_due; /* while the timer runs */
    bool paused;      /* not polling, so that the writer of a fast stream waits for the database */
    long connections;
    double first_heard_at; /* of a sample, since the port was opened; else NaN */
    double opening_lead_s;
    bool too_fast;
};

static void on_timer(uv_timer_t *timer);
static void on_readable(uv_poll_t *poll, int status, int events);

static void tell_bytes(struct port_source *sensor, double clock, bool written, const uint8_t *bytes,
                       size_t size)
{
    const struct source_sink *sink = &sensor->source.sink;
    sink->bytes(sink->context, source_time_at(&sensor->source, clock), written, bytes, size);
}

static void deliver(struct port_source *sensor)
{
    for (const struct decoded *decoded; (decoded = decoder_next(sensor->decoder));)
        source_deliver(&sensor->source, &decoded->reading, &decoded->gap);
}

static void send_bytes(void *context, const uint8_t *bytes, size_t size)
{
    struct port_source *sensor = context;
    port_write(sensor->opening.port, bytes, size);
    if (size > 0)
        tell_bytes(sensor, monotonic_now(), true, bytes, size);
}

static void set_too_fast(struct port_source *sensor, bool too_fast)
{
    const struct source_sink *sink = &sensor->source.sink;
    if (too_fast != sensor->too_fast)
        sink->too_fast(sink->context, too_fast);
    sensor->too_fast = too_fast;
}

static void note_samples(struct port_source *sensor, double now)
{
    if (isnan(sensor->first_heard_at)) {
        sensor->first_heard_at = now;
        sensor->connections++;
    }
    /* An Arduino's USB chip hands over old lines while the board restarts. To call the silence
     * after them a stall would be to restart it again, for ever. */
    bool leftovers = sensor->opening.port->serial && now < sensor->first_heard_at + LEFTOVERS_S;
    double stalls_at =
        now + fmax(sensor->stall_s, STALL_SAMPLES_LEAST / decoder_rate(sensor->decoder));
    sensor->stalls_at = leftovers ? fmax(stalls_at, sensor->stalls_at) : stalls_at;
}

/* How many bytes were read, or -1 when the device is gone. */
static ssize_t read_waiting(struct port_source *sensor)
{
    uint8_t bytes[READ_BYTES];
    size_t size = 0;
    ssize_t count;
    int reads = sensor->opening.port->framing == FRAMING_REPORTS ? READS_PER_TURN : 1;
    do {
        count = port_read(sensor->opening.port, bytes + size, sizeof bytes - size);
        size += count > 0 ? (size_t)count : 0;
    } while (count > 0 && --reads > 0 && size < sizeof bytes / 2);
    if (size == 0)
        return count;

    double now = monotonic_now();
    long samples = decoder_counts(sensor->decoder)->samples;
    tell_bytes(sensor, now, false, bytes, size);
    decoder_feed(sensor->decoder, bytes, size, now);
    deliver(sensor);
    if (decoder_counts(sensor->decoder)->samples > samples)
        note_samples(sensor, now);
    return (ssize_t)size;
}

static void free_handle(uv_handle_t *handle)
{
    free(handle);
}

static void stop_reading(struct port_source *sensor, const char *gap_reason)
{
    for (int turn = 0; turn < TURNS_AT_CLOSE && read_waiting(sensor) > 0; turn++)
        continue;
    decoder_stop(sensor->decoder, gap_reason);
    deliver(sensor);
    set_too_fast(sensor, false);
    uv_timer_stop(&sensor->timer);
    uv_close((uv_handle_t *)sensor->poll, free_handle);
    sensor->poll = NULL;
}

static void begin_opening(struct port_source *sensor, double delay_s)
{
    sensor->opening.delay_s = delay_s;
    sensor->opener = opener_start(sensor->path, &sensor->opening, &sensor->news);
    sensor->opening.port = NULL;
}

static void reconnect(struct port_source *sensor, const char *gap_reason, struct problem *why,
                      double delay_s)
{
    stop_reading(sensor, gap_reason);
    problem_prefix(why, "%s: ", sensor->path);
    source_set_link(&sensor->source, false, why->text);
    begin_opening(sensor, delay_s);
}

static void lose(struct port_source *sensor)
{
    struct problem why;
    const char *reason = port_explain_loss(sensor->opening.port, sensor->path, &why);
    reconnect(sensor, reason, &why, AFTER_HANG_UP_S);
    decoder_sever(sensor->decoder);
}

/* Gives the port up if it is no good, and otherwise sets the timer. */
static void review(struct port_source *sensor)
{
    double now = monotonic_now();
    bool refused = decoder_failure(sensor->decoder) != NULL;
    if (refused || now >= sensor->stalls_at) {
        struct problem why;
        decoder_explain_silence(sensor->decoder, sensor->opening.settings.baud, &why);
        reconnect(sensor, "stall", &why, refused ? AFTER_REFUSAL_S : 0);
        return;
    }
    /* A program may pour a file into a pty, but a sensor cannot outrun its true rate. */
    const struct sample_clock *clock = decoder_clock(sensor->decoder);
    set_too_fast(sensor, !sensor->opening.port->is_pty && sample_clock_racing(clock) &&
                             sample_clock_lead(clock) > sensor->opening_lead_s + LEAD_ALARMING_S);
    bool was_paused = sensor->paused;
    sensor->paused = sample_clock_racing(clock) && source_congested(&sensor->source);
    if (sensor->paused)
        uv_poll_stop(sensor->poll);
    else if (was_paused)
        uv_poll_start(sensor->poll, UV_READABLE, on_readable);
    double due = sensor->paused ? now + CONGESTED_WAIT_S
                                : fmin(sensor->stalls_at, decoder_due(sensor->decoder));
    /* Each sample puts the stall off. A timer that is early costs less than moving it each time. */
    if (uv_is_active((uv_handle_t *)&sensor->timer) && sensor->timer_due <= due)
        return;
    sensor->timer_due = due;
    source_timer_at(&sensor->timer, on_timer, due);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)events;
    struct port_source *sensor = poll->data;
    if (status < 0 || read_waiting(sensor) < 0)
        lose(sensor);
    else
        review(sensor);
}

static void on_timer(uv_timer_t *timer)
{
    struct port_source *sensor = timer->data;
    /* Timers run before the poll, and a loop that was itself held up must not blame the sensor. */
    if (read_waiting(sensor) < 0) {
        lose(sensor);
        return;
    }
    decoder_wake(sensor->decoder, monotonic_now());
    deliver(sensor);
    review(sensor);
}

static void start_reading(struct port_source *sensor)
{
    const struct port *port = sensor->opening.port;
    uv_poll_t *poll = allocate(1, sizeof *poll);
    if (uv_poll_init(sensor->news.loop, poll, port->descriptor) < 0) {
        free(poll);
        struct problem why;
        problem_set(&why, "%s: not a serial port, hidraw node or pty", sensor->path);
        source_set_link(&sensor->source, false, why.text);
        begin_opening(sensor, AFTER_REFUSAL_S);
        return;
    }
    json_object_update_new(sensor->source.facts,
                           json_pack("{so ss ss}", "node", json_text(port->node), "transport",
                                     transport_names[port->transport], "framing",
                                     framing_names[port->framing]));
    sensor->poll = poll;
    poll->data = sensor;
    uv_poll_start(poll, UV_READABLE, on_readable);
    double now = monotonic_now();
    sensor->stalls_at = now + fmax(sensor->patience_s, sensor->stall_s);
    sensor->first_heard_at = NAN;
    sensor->opening_lead_s = sample_clock_lead(decoder_clock(sensor->decoder));
    tell_bytes(sensor, now, false, (const uint8_t *)"", 0);
    decoder_start(sensor->decoder, port->framing, now);
    review(sensor);
}

static void on_news(uv_async_t *news)
{
    struct port_source *sensor = news->data;
    struct problem reason = {""};
    if (sensor->opener && opener_collect(sensor->opener, &sensor->opening, &reason)) {
        sensor->opener = NULL;
        start_reading(sensor);
    } else if (reason.text[0]) {
        source_set_link(&sensor->source, false, reason.text);
    }
}

static void open_port(struct source *source, uv_loop_t *loop,
                      const struct source_settings *settings)
{
    struct port_source *sensor = (struct port_source *)source;
    sensor->path = text_copy(settings->port);
    sensor->patience_s = settings->plugin->patience_s;
    sensor->stall_s = source_number(settings, "stall");
    sensor->opening.settings = source_port_settings(settings);
    sensor->decoder = decoder_create(settings->plugin, settings->values, send_bytes, sensor);
    uv_async_init(loop, &sensor->news, on_news);
    uv_timer_init(loop, &sensor->timer);
    sensor->news.data = sensor->timer.data = sensor;
    sensor->open_handles = 2;
    begin_opening(sensor, 0);
}

static void on_closed(uv_handle_t *handle)
{
    struct port_source *sensor = handle->data;
    if (--sensor->open_handles > 0)
        return;
    decoder_destroy(sensor->decoder);
    free(sensor->path);
    source_free(&sensor->source);
}

static void close_port(struct source *source)
{
    struct port_source *sensor = (struct port_source *)source;
    if (sensor->opener) {
        opener_abandon(sensor->opener);
    } else {
        stop_reading(sensor, "closed");
        opener_discard(sensor->opening.port);
    }
    uv_close((uv_handle_t *)&sensor->news, on_closed);
    uv_close((uv_handle_t *)&sensor->timer, on_closed);
}

static void reopen(struct source *source)
{
    struct port_source *sensor = (struct port_source *)source;
    if (!sensor->opener)
        reconnect(sensor, "reopened", &(struct problem){"reopening on request"}, 0);
}

static double time_at(const struct source *source, double clock)
{
    return clock + sample_clock_lead(decoder_clock(((const struct port_source *)source)->decoder));
}

static void describe(const struct source *source, json_t *description)
{
    const struct port_source *sensor = (const struct port_source *)source;
    decoder_describe(sensor->decoder, description);
    json_object_set_new(description, "reconnects",
                        json_integer(sensor->connections > 0 ? sensor->connections - 1 : 0));
}

const struct source_kind port_kind = {
    .size = sizeof(struct port_source),
    .open = open_port,
    .close = close_port,
    .reopen = reopen,
    .time_at = time_at,
    .describe = describe,
};
