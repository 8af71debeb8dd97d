/* One instance of a driver, and the services that its plugin calls. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "drivers/affectd_driver.h"
#include "model/base/names.h"
#include "model/base/problem.h"
#include "model/clock/unstamped.h"

/* Empty where any will do. */
extern const char *const channel_units[CHANNEL_COUNT];

/* Writes to the device. */
typedef void port_writer(void *context, const uint8_t *bytes, size_t size);

struct driver_host {
    struct affectd_host services; /* first, so that the plugin's pointer is ours too */
    const struct affectd_driver *driver;
    json_t *values;
    port_writer *write; /* or NULL */
    void *context;
    void *state;
    bool running;
    double now;

    /* What the driver has decoded. */
    struct unstamped waiting;
    long samples, bad_frames;
    unsigned damaged;   /* samples lost since the last one */
    double damage_time; /* of the last bad frame */

    /* What the driver has declared or asked for. */
    struct device_timing timing;
    struct declared_channel {
        int place; /* in the driver's samples; -1 when it has no such channel */
        char unit[16];
        double rate_hz;
    } channels[CHANNEL_COUNT];
    int place_count;
    double wake_at; /* INFINITY for never */
    bool failed;
    struct problem failure;
    char refused_key[NAME_SIZE];
};

/* Configures the driver with its keys' checked values; `failed` says whether it refused them. */
void driver_host_init(struct driver_host *host, const struct affectd_driver *driver,
                      json_t *values);
void driver_host_release(struct driver_host *host);

/* Makes it ready for bytes. Starting, which must follow this, also begins the handshake. */
void driver_host_join(struct driver_host *host, enum affectd_framing framing);
void driver_host_start(struct driver_host *host, double now);
void driver_host_feed(struct driver_host *host, const uint8_t *bytes, size_t size, double now);
/* Wakes the driver, if that is due. */
void driver_host_wake(struct driver_host *host, double now);
void driver_host_stop(struct driver_host *host);
