#include "daemon/lib/ports/driver_host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/files/recording.h"

#define RATE_LEAST_HZ 0.1
#define RATE_MOST_HZ 10000

const char *const channel_units[CHANNEL_COUNT] = {"", "uS", "mV", "mV", "ms", "bpm"};

static struct driver_host *host_of(struct affectd_host *services)
{
    return (struct driver_host *)services;
}

static double number(struct affectd_host *services, const char *key)
{
    json_t *value = json_object_get(host_of(services)->values, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static const char *text(struct affectd_host *services, const char *key)
{
    return json_string_value(json_object_get(host_of(services)->values, key));
}

static void refuse(struct affectd_host *services, const char *key, const char *reason)
{
    struct driver_host *host = host_of(services);
    if (host->failed)
        return;
    host->failed = true;
    problem_set(&host->failure, "%s", reason);
    snprintf(host->refused_key, sizeof host->refused_key, "%s", key);
}

static void fail(struct affectd_host *services, const char *reason)
{
    refuse(services, "driver", reason);
}

static int declare_channel(struct affectd_host *services, const char *name, const char *unit,
                           double rate_hz)
{
    struct driver_host *host = host_of(services);
    if (host->place_count == AFFECTD_CHANNELS_MOST) {
        fail(services, "it declares more than 16 channels");
        return 0;
    }
    int channel = name_find(name, channel_names, CHANNEL_COUNT);
    if (channel >= 0 && *channel_units[channel] &&
        strcmp(unit ? unit : "", channel_units[channel]) != 0)
        fail(services, "it must give sc in \"uS\", and EMG in \"mV\"");
    if (channel >= 0) {
        struct declared_channel *declared = &host->channels[channel];
        *declared = (struct declared_channel){.place = host->place_count, .rate_hz = rate_hz};
        snprintf(declared->unit, sizeof declared->unit, "%s", unit ? unit : "");
    }
    return host->place_count++;
}

static void declare_timing(struct affectd_host *services, const struct affectd_timing *timing)
{
    double rate_hz = timing->rate_hz, step = timing->counter_step;
    if (rate_hz != 0 && !(rate_hz >= RATE_LEAST_HZ && rate_hz <= RATE_MOST_HZ))
        refuse(services, "rate", "the rate must be from 0.1 to 10000 Hz");
    else if (timing->counter_modulus && !(step > 0 && 2 * step <= (double)timing->counter_modulus))
        refuse(services, "counter_step", "the step must be above 0, and at most half the modulus");
    else
        host_of(services)->timing = (struct device_timing){rate_hz, timing->counter_modulus, step};
}

static void sample(struct affectd_host *services, const struct affectd_sample *taken)
{
    struct driver_host *host = host_of(services);
    if (!host->running)
        return;
    struct reading reading = {0};
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        int place = host->channels[channel].place;
        reading.sample.value[channel] = place < 0 ? NAN : recording_value(taken->value[place]);
        reading.raw[channel] = place < 0 ? NAN : recording_value(taken->raw[place]);
    }
    unstamped_add(&host->waiting, (struct tick){host->now, taken->counter, host->damaged},
                  &reading);
    host->damaged = 0;
    host->samples++;
}

static void damage(struct affectd_host *services, unsigned lost)
{
    struct driver_host *host = host_of(services);
    if (!host->running)
        return;
    host->damaged += lost;
    host->bad_frames++;
    host->damage_time = host->now;
}

static void send_bytes(struct affectd_host *services, const uint8_t *bytes, size_t size)
{
    struct driver_host *host = host_of(services);
    if (host->running && host->write)
        host->write(host->context, bytes, size);
}

static void wake_after(struct affectd_host *services, double seconds)
{
    struct driver_host *host = host_of(services);
    host->wake_at = seconds >= 0 ? host->now + fmax(seconds, 0.001) : INFINITY;
}

static void configure(struct driver_host *host)
{
    memset(host->state, 0, host->driver->state_size);
    host->place_count = 0;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        host->channels[channel].place = -1;
    host->driver->configure(host->state, &host->services);
    bool useful = false;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        useful |= host->channels[channel].place >= 0;
    if (!useful)
        fail(&host->services, "with these settings it reads none of bvp, sc and the EMG channels");
}

void driver_host_init(struct driver_host *host, const struct affectd_driver *driver, json_t *values)
{
    *host = (struct driver_host){
        .services =
            {
                .size = sizeof host->services,
                .number = number,
                .text = text,
                .declare_channel = declare_channel,
                .declare_timing = declare_timing,
                .refuse = refuse,
                .sample = sample,
                .damage = damage,
                .send = send_bytes,
                .wake_after = wake_after,
                .fail = fail,
            },
        .driver = driver,
        .values = json_incref(values),
        .damage_time = -INFINITY,
        .state = allocate(1, driver->state_size + 1),
        .wake_at = INFINITY,
    };
    configure(host);
}

void driver_host_release(struct driver_host *host)
{
    json_decref(host->values);
    unstamped_release(&host->waiting);
    free(host->state);
}

void driver_host_join(struct driver_host *host, enum affectd_framing framing)
{
    host->services.framing = framing;
    host->failed = false;
    if (host->driver->start)
        configure(host);
    host->running = true;
}

void driver_host_start(struct driver_host *host, double now)
{
    host->now = now;
    if (host->driver->start)
        host->driver->start(host->state, &host->services);
}

void driver_host_feed(struct driver_host *host, const uint8_t *bytes, size_t size, double now)
{
    host->now = now;
    if (host->running && !host->failed)
        host->driver->feed(host->state, &host->services, bytes, size);
}

void driver_host_wake(struct driver_host *host, double now)
{
    if (now < host->wake_at)
        return;
    host->now = now;
    host->wake_at = INFINITY;
    if (host->running && !host->failed && host->driver->wake)
        host->driver->wake(host->state, &host->services);
}

void driver_host_stop(struct driver_host *host)
{
    if (host->running && host->driver->stop)
        host->driver->stop(host->state, &host->services);
    host->running = false;
    host->wake_at = INFINITY;
}
