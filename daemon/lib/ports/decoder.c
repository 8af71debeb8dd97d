#include "daemon/lib/ports/decoder.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/lib/ports/source_settings.h"
#include "model/base/memory.h"
#include "model/clock/spike_guard.h"
#include "proto/json/fields.h"

#define NOISY_FOR_S 30.0 /* after a bad frame */
#define GUARD_WAIT_S 0.5 /* for the sample that would acquit a leap */
#define GAPS_WAITING (GUARD_HOLDS_MOST + 2)

struct decoder {
    struct driver_host host;
    struct decoder_counts counts;
    long bytes_explained; /* as of the start or the last sample */

    struct sample_clock *clock;
    double last_time;
    const char *break_reason;

    /* Timed, and waiting in the guard with the gaps that they end. */
    struct spike_guard guard;
    struct gap gaps[GAPS_WAITING];
    size_t gaps_in, gaps_out;
    double guard_due;

    struct decoded *released;
    size_t taken, count, capacity;
};

static bool noisy(const struct decoder *decoder)
{
    return decoder->host.now < decoder->host.damage_time + NOISY_FOR_S;
}

static void release(struct decoder *decoder, bool flushing)
{
    if (decoder->taken == decoder->count)
        decoder->taken = decoder->count = 0;
    for (struct reading reading;
         spike_guard_next(&decoder->guard, noisy(decoder), flushing, &reading);) {
        const struct gap *gap = &decoder->gaps[decoder->gaps_out % GAPS_WAITING];
        bool ends_gap = decoder->gaps_out < decoder->gaps_in && gap->end <= reading.sample.time;
        decoder->gaps_out += ends_gap;
        decoder->released = reserve(decoder->released, &decoder->capacity, decoder->count + 1,
                                    sizeof *decoder->released);
        decoder->released[decoder->count++] =
            (struct decoded){reading, ends_gap ? *gap : (struct gap){0}};
    }
}

const struct decoded *decoder_next(struct decoder *decoder)
{
    return decoder->taken < decoder->count ? &decoder->released[decoder->taken++] : NULL;
}

static void note_gap(struct decoder *decoder, const struct tick *tick)
{
    const char *const reasons[] = {
        [LOSS_COUNTED] = "lost samples",
        [LOSS_DAMAGED] = "line noise",
        [LOSS_TIMED] = "stall",
        [LOSS_BREAK] = decoder->break_reason ? decoder->break_reason : "stall",
    };
    decoder->gaps[decoder->gaps_in++ % GAPS_WAITING] =
        (struct gap){decoder->last_time, tick->time, tick->lost, reasons[tick->loss]};
    decoder->counts.lost_samples += tick->lost;
}

static void stamp(struct decoder *decoder, double now)
{
    struct unstamped *waiting = &decoder->host.waiting;
    if (decoder->host.samples > decoder->counts.samples)
        decoder->bytes_explained = decoder->counts.bytes;
    decoder->counts.samples = decoder->host.samples;
    decoder->counts.bad_frames = decoder->host.bad_frames;
    size_t count =
        unstamped_take(waiting, decoder->clock, waiting->count < UNSTAMPED_MOST ? now : INFINITY);
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const struct tick *tick = &waiting->ticks[i];
        struct reading *reading = &waiting->readings[i];
        reading->sample.time = tick->time;
        reading->arrival = tick->arrival + sample_clock_lead(decoder->clock);
        if (tick->loss != LOSS_NONE)
            note_gap(decoder, tick);
        decoder->last_time = tick->time;
        spike_guard_push(&decoder->guard, reading);
        release(decoder, false);
    }
    decoder->break_reason = NULL;
    decoder->guard_due = decoder->host.now + GUARD_WAIT_S;
}

struct decoder *decoder_create(const struct affectd_driver *driver, json_t *values,
                               port_writer *write, void *context)
{
    struct decoder *decoder = allocate(1, sizeof *decoder);
    driver_host_init(&decoder->host, driver, values);
    decoder->host.write = write;
    decoder->host.context = context;
    decoder->clock = sample_clock_create(&decoder->host.timing);
    return decoder;
}

void decoder_destroy(struct decoder *decoder)
{
    driver_host_release(&decoder->host);
    sample_clock_destroy(decoder->clock);
    free(decoder->released);
    free(decoder);
}

void decoder_join(struct decoder *decoder, enum framing framing)
{
    bool reports = framing == FRAMING_REPORTS;
    driver_host_join(&decoder->host, reports ? AFFECTD_FRAMING_REPORTS : AFFECTD_FRAMING_STREAM);
}

void decoder_start(struct decoder *decoder, enum framing framing, double now)
{
    decoder_join(decoder, framing);
    decoder->bytes_explained = decoder->counts.bytes;
    driver_host_start(&decoder->host, now);
}

void decoder_feed(struct decoder *decoder, const uint8_t *bytes, size_t size, double now)
{
    decoder->counts.bytes += (long)size;
    driver_host_feed(&decoder->host, bytes, size, now);
    stamp(decoder, now);
}

double decoder_due(const struct decoder *decoder)
{
    double due = fmin(decoder->host.wake_at, sample_clock_due(decoder->clock));
    return decoder->guard.held_count > 0 ? fmin(due, decoder->guard_due) : due;
}

void decoder_wake(struct decoder *decoder, double now)
{
    decoder->host.now = now;
    driver_host_wake(&decoder->host, now);
    stamp(decoder, now);
    if (now >= decoder->guard_due)
        release(decoder, true);
}

void decoder_stop(struct decoder *decoder, const char *reason)
{
    driver_host_stop(&decoder->host);
    stamp(decoder, INFINITY);
    release(decoder, true);
    sample_clock_break(decoder->clock);
    if (!decoder->break_reason)
        decoder->break_reason = reason;
}

void decoder_sever(struct decoder *decoder)
{
    sample_clock_sever(decoder->clock);
}

const char *decoder_failure(const struct decoder *decoder)
{
    return decoder->host.failed ? decoder->host.failure.text : NULL;
}

void decoder_explain_silence(const struct decoder *decoder, int baud, struct problem *problem)
{
    if (decoder_failure(decoder))
        problem_set(problem, "%s", decoder_failure(decoder));
    else if (decoder->counts.bytes > decoder->bytes_explained)
        problem_set(problem,
                    "bytes arrive, but no %s samples at %d baud; check the driver, its "
                    "settings and the baud rate",
                    decoder->host.driver->name, baud);
    else
        problem_set(problem, "the sensor is silent");
}

const struct decoder_counts *decoder_counts(const struct decoder *decoder)
{
    return &decoder->counts;
}

const struct sample_clock *decoder_clock(const struct decoder *decoder)
{
    return decoder->clock;
}

static double nominal(double rate_hz)
{
    return rate_hz > 0 ? rate_hz : NAN;
}

double decoder_rate(const struct decoder *decoder)
{
    double measured = sample_clock_rate(decoder->clock);
    return isnan(measured) ? nominal(decoder->host.timing.rate_hz) : measured;
}

bool decoder_has(const struct decoder *decoder, enum channel channel)
{
    return decoder->host.channels[channel].place >= 0;
}

json_t *channel_describe(enum channel channel, const char *unit, double rate_hz)
{
    return json_pack("{ss so so}", "name", channel_names[channel], "unit",
                     json_text(unit ? unit : channel_units[channel]), "rate",
                     json_measure(nominal(rate_hz)));
}

json_t *channels_describe(unsigned signals, double rate_hz)
{
    json_t *channels = json_array();
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (signals & SIGNAL_BIT(channel))
            json_array_append_new(
                channels,
                channel_describe(channel, NULL, channel < WAVEFORM_COUNT ? rate_hz : NAN));
    return channels;
}

void decoder_describe(const struct decoder *decoder, json_t *description)
{
    json_t *channels = json_array();
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        const struct declared_channel *declared = &decoder->host.channels[channel];
        if (decoder_has(decoder, channel))
            json_array_append_new(channels,
                                  channel_describe(channel, declared->unit, declared->rate_hz));
    }
    double rate_hz = sample_clock_rate(decoder->clock);
    double drift = rate_hz / nominal(decoder->host.timing.rate_hz) - 1;
    const struct decoder_counts *counts = &decoder->counts;
    json_object_update_new(
        description,
        json_pack("{so so so sI sI sI sI}", "channels", channels, "rate", json_measure(rate_hz),
                  "drift_ppm", json_measure(round(drift * 1e6)), "bytes", (json_int_t)counts->bytes,
                  "bad_frames", (json_int_t)counts->bad_frames, "lost_samples",
                  (json_int_t)counts->lost_samples, "blanked_values",
                  (json_int_t)decoder->guard.blanked));
}
