/* Finds a Bluetooth heart-rate sensor through BlueZ, connects to it, and connects again whenever it
 * is lost. It never blocks: the caller polls its descriptor and calls ble_link_run. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "daemon/lib/ports/source_settings.h"
#include "model/base/problem.h"

enum ble_state {
    BLE_STARTING,
    BLE_NO_BLUEZ, /* or no system bus */
    BLE_FORBIDDEN,
    BLE_NO_ADAPTER,
    BLE_POWERED_OFF,
    BLE_UNCHOSEN, /* the config names no sensor, or a name that several have */
    BLE_NOT_FOUND,
    BLE_CONNECTING,
    BLE_NO_SERVICE,
    BLE_CONNECTED, /* and packets have been asked for */
    BLE_STATE_COUNT,
};

/* Such as "powered_off", for status and for doctor's checks. */
extern const char *const ble_state_names[BLE_STATE_COUNT];

struct ble_status {
    enum ble_state state;
    struct problem reason;      /* in words, with what to do */
    double battery;             /* in percent, or NaN */
    char name[64], address[18]; /* of the sensor last found; or "" */
};

struct ble_listener {
    void *context;
    void (*packet)(void *context, const uint8_t *bytes, size_t size);
    /* The descriptor is about to be closed. May be NULL. */
    void (*closing)(void *context);
};

struct ble_link;

/* With NULL `settings`, or ones that name no sensor, it only looks for sensors. */
struct ble_link *ble_link_create(const struct source_settings *settings,
                                 const struct ble_listener *listener);
/* Lets the sensor go, so that a phone can have it. */
void ble_link_destroy(struct ble_link *link);

/* What to wait for before the next run. */
struct ble_wait {
    int descriptor; /* or -1 */
    bool writable;  /* as well as readable */
    double clock;   /* at the latest */
};

struct ble_wait ble_link_run(struct ble_link *link);
/* Waits and runs once, for a program with no event loop. Returns by `clock`. */
void ble_link_block(struct ble_link *link, double clock);

const struct ble_status *ble_link_status(const struct ble_link *link);
/* As bluez_heart_sensors. */
json_t *ble_link_sensors(const struct ble_link *link);
