#include "daemon/lib/ports/bluez.h"

#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "proto/json/fields.h"

static json_t *read_basic(sd_bus_message *message, char type)
{
    union {
        uint8_t byte;
        int16_t small;
        int flag;
        const char *text;
        uint64_t widest;
    } value = {.widest = 0};
    if (sd_bus_message_read_basic(message, type, &value) <= 0)
        return NULL;
    switch (type) {
    case SD_BUS_TYPE_BYTE:
        return json_integer(value.byte);
    case SD_BUS_TYPE_INT16:
        return json_integer(value.small);
    case SD_BUS_TYPE_BOOLEAN:
        return json_boolean(value.flag);
    case SD_BUS_TYPE_STRING:
    case SD_BUS_TYPE_OBJECT_PATH:
        return json_text(value.text);
    default:
        return json_null();
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): the bus limits nesting to 64 */
json_t *bluez_read_value(sd_bus_message *message)
{
    char type;
    const char *contents;
    if (sd_bus_message_peek_type(message, &type, &contents) <= 0)
        return NULL;
    if (!contents)
        return read_basic(message, type);
    bool is_map = type == SD_BUS_TYPE_ARRAY && contents[0] == SD_BUS_TYPE_DICT_ENTRY_BEGIN;
    if (sd_bus_message_enter_container(message, type, contents) <= 0)
        return NULL;
    json_t *whole = is_map ? json_object() : json_array(), *part;
    while ((part = bluez_read_value(message))) {
        const char *key = json_string_value(json_array_get(part, 0));
        if (!is_map)
            json_array_append(whole, part);
        else if (key)
            json_object_set(whole, key, json_array_get(part, 1));
        json_decref(part);
    }
    sd_bus_message_exit_container(message);
    if (type != SD_BUS_TYPE_VARIANT)
        return whole;
    part = json_incref(json_array_get(whole, 0));
    json_decref(whole);
    return part;
}

json_t *bluez_property(const json_t *objects, const char *path, const char *interface,
                       const char *name)
{
    return json_object_get(json_object_get(json_object_get(objects, path), interface), name);
}

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcasecmp(json_string_value(value), text) == 0;
}

static bool is_powered(const json_t *objects, const char *adapter)
{
    return adapter && json_is_true(bluez_property(objects, adapter, BLUEZ_ADAPTER, "Powered"));
}

const char *bluez_adapter(json_t *objects)
{
    const char *path, *found = NULL;
    json_t *object;
    json_object_foreach (objects, path, object)
        if (json_object_get(object, BLUEZ_ADAPTER) && !is_powered(objects, found))
            found = path;
    return found;
}

const char *bluez_characteristic(json_t *objects, const char *device, const char *uuid)
{
    size_t length = strlen(device);
    const char *path;
    json_t *object;
    json_object_foreach (objects, path, object)
        if (strncmp(path, device, length) == 0 && path[length] == '/' &&
            is_text(json_object_get(json_object_get(object, BLUEZ_CHARACTERISTIC), "UUID"), uuid))
            return path;
    return NULL;
}

const char *bluez_device(json_t *objects, const char *name, const char *address, int *count)
{
    const char *path, *found = NULL, *found_address = "";
    json_t *object;
    *count = 0;
    json_object_foreach (objects, path, object) {
        const json_t *device = json_object_get(object, BLUEZ_DEVICE);
        const json_t *own = json_object_get(device, "Address");
        if (!json_is_string(own) ||
            !is_powered(objects, json_string_value(json_object_get(device, "Adapter"))) ||
            !(address ? is_text(own, address)
                      : name && is_text(json_object_get(device, "Name"), name)))
            continue;
        *count += !is_text(own, found_address);
        if (!found || json_is_true(json_object_get(device, "Connected"))) {
            found = path;
            found_address = json_string_value(own);
        }
    }
    return found;
}

bool bluez_address_rotates(const json_t *objects, const char *device)
{
    /* A random address is lasting only if its top two bits are set. */
    const char *address =
        json_string_value(bluez_property(objects, device, BLUEZ_DEVICE, "Address"));
    return is_text(bluez_property(objects, device, BLUEZ_DEVICE, "AddressType"), "random") &&
           address && !strchr("CDEFcdef", address[0]);
}

json_t *bluez_heart_sensors(json_t *objects)
{
    json_t *sensors = json_array(), *object, *uuid;
    const char *path;
    size_t index;
    json_object_foreach (objects, path, object) {
        const json_t *device = json_object_get(object, BLUEZ_DEVICE);
        json_array_foreach (json_object_get(device, "UUIDs"), index, uuid)
            if (is_text(uuid, UUID_HEART_RATE_SERVICE))
                json_array_append_new(
                    sensors, json_pack("{sO? sO? sO? sb}", "name", json_object_get(device, "Name"),
                                       "address", json_object_get(device, "Address"), "rssi",
                                       json_object_get(device, "RSSI"), "connected",
                                       json_is_true(json_object_get(device, "Connected"))));
    }
    return sensors;
}
