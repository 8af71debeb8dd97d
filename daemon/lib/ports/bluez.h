/* What BlueZ says of adapters and Bluetooth sensors. Nothing here reads or writes the bus. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <systemd/sd-bus.h>

#define BLUEZ_ADAPTER "org.bluez.Adapter1"
#define BLUEZ_DEVICE "org.bluez.Device1"
#define BLUEZ_CHARACTERISTIC "org.bluez.GattCharacteristic1"
#define BLUEZ_BATTERY "org.bluez.Battery1"

#define UUID_HEART_RATE_SERVICE "0000180d-0000-1000-8000-00805f9b34fb"
#define UUID_HEART_RATE_MEASUREMENT "00002a37-0000-1000-8000-00805f9b34fb"
#define UUID_BATTERY_LEVEL "00002a19-0000-1000-8000-00805f9b34fb"

/* The message's next value. What JSON cannot hold is null. */
json_t *bluez_read_value(sd_bus_message *message);

/* `objects` is the reply to GetManagedObjects: properties by interface, by path. Results are
 * borrowed from it, and NULL when there is none. */
json_t *bluez_property(const json_t *objects, const char *path, const char *interface,
                       const char *name);
/* One that is powered, if there is any. */
const char *bluez_adapter(json_t *objects);
const char *bluez_characteristic(json_t *objects, const char *device, const char *uuid);
/* The device of that address, or if it is NULL, of that name. `count` is how many different
 * addresses fit. */
const char *bluez_device(json_t *objects, const char *name, const char *address, int *count);
/* Whether the device changes its address every few minutes, as watches and phones do. */
bool bluez_address_rotates(const json_t *objects, const char *device);

/* A new list of the devices with a Heart Rate service: {"name", "address", "rssi", "connected"}. */
json_t *bluez_heart_sensors(json_t *objects);
