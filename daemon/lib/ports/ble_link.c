/* Every decision is made from a fresh list of BlueZ's objects. Signals only say when to ask for
 * one, so a missed or reordered signal cannot leave the link stuck. */
#include "daemon/lib/ports/ble_link.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/ports/bluez.h"
#include "daemon/lib/ports/source_values.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"

#define BLUEZ "org.bluez"
#define LIST_SOON_S 0.02
#define LIST_WAITING_S 0.5
#define LIST_CONNECTED_S 30.0
#define RETRY_S 0.4
#define BUS_RETRY_S 1.0
#define REPLY_WITHIN_S 5.0
#define CONNECT_WITHIN_S 45.0 /* BlueZ itself gives up sooner */
#define FIRST_PACKET_WITHIN_S 15.0
#define BATTERY_EVERY_S 300.0
#define MESSAGES_A_RUN 64
#define SENSORS_NAMED_MOST 4

const char *const ble_state_names[BLE_STATE_COUNT] = {
    "starting", "no_bluez",  "permission", "no_adapter", "powered_off",
    "unchosen", "not_found", "connecting", "no_service", "connected",
};

struct ble_link {
    struct ble_listener listener;
    char *name, *address; /* wanted; either may be NULL */
    double stall_s;
    struct ble_status status;
    struct ble_wait wait;

    sd_bus *bus;
    char *owner;     /* BlueZ's unique name on the bus */
    json_t *objects; /* the last list */
    double list_due, retry_due, battery_due;
    bool listing;

    const char *step; /* the method that is under way, or NULL */
    sd_bus_slot *step_slot;
    struct problem failure; /* of the last one; or empty */
    bool forbidden;
    char *scanning;     /* the adapter; or NULL */
    char *device;       /* that it has connected to, or is trying to; or NULL */
    char *measurement;  /* the characteristic whose packets it has asked for; or NULL */
    double gives_up_at; /* on a connected sensor that sends nothing; NaN while none is connected */
};

static void set_text(char **text, const char *to)
{
    char *copy = text_copy(to);
    free(*text);
    *text = copy;
}

__attribute__((format(printf, 3, 4))) static void
set_state(struct ble_link *link, enum ble_state state, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(link->status.reason.text, sizeof link->status.reason.text, format, arguments);
    va_end(arguments);
    link->status.state = state;
}

static void set_forbidden(struct ble_link *link)
{
    set_state(link, BLE_FORBIDDEN,
              "permission to use Bluetooth is denied: add the user who runs affectd to the group "
              "'bluetooth'");
}

static void list_soon(struct ble_link *link)
{
    link->list_due = fmin(link->list_due, monotonic_now() + LIST_SOON_S);
}

static void forget_connection(struct ble_link *link)
{
    set_text(&link->measurement, NULL);
    link->gives_up_at = NAN;
    link->battery_due = 0;
}

static void forget_bluez(struct ble_link *link)
{
    forget_connection(link);
    link->step_slot = sd_bus_slot_unref(link->step_slot);
    link->step = NULL;
    set_text(&link->owner, NULL);
    set_text(&link->scanning, NULL);
    set_text(&link->device, NULL);
    json_decref(link->objects);
    link->objects = NULL;
}

/* Calls. */

/* Starting BlueZ is the system's business, so none of these asks the bus to. */
static sd_bus_message *new_call(struct ble_link *link, const char *path, const char *interface,
                                const char *method)
{
    sd_bus_message *call = NULL;
    if (sd_bus_message_new_method_call(link->bus, &call, BLUEZ, path, interface, method) >= 0)
        sd_bus_message_set_auto_start(call, false);
    return call;
}

/* Takes over `call`. With no handler the reply is ignored. */
static bool send_call(struct ble_link *link, sd_bus_message *call, sd_bus_message_handler_t handler,
                      sd_bus_slot **slot, double within_s)
{
    bool sent = call && sd_bus_call_async(link->bus, slot, call, handler, link,
                                          (uint64_t)(within_s * 1e6)) >= 0;
    sd_bus_message_unref(call);
    return sent;
}

static void tell(struct ble_link *link, const char *path, const char *interface, const char *method)
{
    send_call(link, new_call(link, path, interface, method), NULL, NULL, 0);
}

static bool is_denial(const sd_bus_error *error)
{
    return sd_bus_error_has_names(error, SD_BUS_ERROR_ACCESS_DENIED,
                                  "org.bluez.Error.NotAuthorized", "org.bluez.Error.NotPermitted");
}

static int on_step_done(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct ble_link *link = context;
    const sd_bus_error *error = sd_bus_message_get_error(reply);
    link->forbidden = sd_bus_error_has_name(error, SD_BUS_ERROR_ACCESS_DENIED);
    link->failure.text[0] = '\0';
    if (error && !sd_bus_error_has_name(error, "org.bluez.Error.InProgress")) {
        problem_set(&link->failure, " (%s: %.200s)", link->step,
                    error->message ? error->message : error->name);
        set_text(strcmp(link->step, "StartDiscovery") == 0 ? &link->scanning : &link->measurement,
                 NULL);
    }
    link->retry_due = error ? monotonic_now() + RETRY_S : 0;
    link->step = NULL;
    link->step_slot = sd_bus_slot_unref(link->step_slot);
    list_soon(link);
    return 0;
}

/* One at a time, and after a failure not at once. */
static bool begin_step(struct ble_link *link, const char *path, const char *interface,
                       const char *method, double within_s)
{
    if (link->step || monotonic_now() < link->retry_due ||
        !send_call(link, new_call(link, path, interface, method), on_step_done, &link->step_slot,
                   within_s))
        return false;
    link->step = method;
    return true;
}

static void start_scan(struct ble_link *link, const char *adapter)
{
    if (link->scanning && strcmp(link->scanning, adapter) == 0)
        return;
    if (link->step || monotonic_now() < link->retry_due)
        return;
    sd_bus_message *filter = new_call(link, adapter, BLUEZ_ADAPTER, "SetDiscoveryFilter");
    if (filter)
        sd_bus_message_append(filter, "a{sv}", 1, "Transport", "s", "le");
    send_call(link, filter, NULL, NULL, 0);
    if (begin_step(link, adapter, BLUEZ_ADAPTER, "StartDiscovery", REPLY_WITHIN_S))
        set_text(&link->scanning, adapter);
}

/* A scan shares the radio with the connection. */
static void stop_scan(struct ble_link *link)
{
    if (link->scanning)
        tell(link, link->scanning, BLUEZ_ADAPTER, "StopDiscovery");
    set_text(&link->scanning, NULL);
}

static int on_battery(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    const void *bytes;
    size_t size;
    if (!sd_bus_message_get_error(reply) &&
        sd_bus_message_read_array(reply, 'y', &bytes, &size) > 0 && size > 0 &&
        *(const uint8_t *)bytes <= 100)
        ((struct ble_link *)context)->status.battery = *(const uint8_t *)bytes;
    return 0;
}

/* BlueZ reads the battery service itself, unless it was built not to. */
static void read_battery(struct ble_link *link)
{
    const json_t *level = bluez_property(link->objects, link->device, BLUEZ_BATTERY, "Percentage");
    const char *path = bluez_characteristic(link->objects, link->device, UUID_BATTERY_LEVEL);
    if (level) {
        link->status.battery = json_measure_value(level);
    } else if (path && monotonic_now() >= link->battery_due) {
        sd_bus_message *call = new_call(link, path, BLUEZ_CHARACTERISTIC, "ReadValue");
        if (call)
            sd_bus_message_append(call, "a{sv}", 0);
        send_call(link, call, on_battery, NULL, REPLY_WITHIN_S);
        link->battery_due = monotonic_now() + BATTERY_EVERY_S;
    }
}

/* Decisions. */

static void explain_absence(struct ble_link *link, int count)
{
    const char *wanted = link->address ? link->address : link->name;
    json_t *sensors = bluez_heart_sensors(link->objects), *sensor;
    struct problem seen = {"no heart-rate sensor is in sight"};
    size_t index;
    json_array_foreach (sensors, index, sensor) {
        const char *name = json_string_value(json_object_get(sensor, "name"));
        const char *address = json_string_value(json_object_get(sensor, "address"));
        struct problem before = seen;
        if (index < SENSORS_NAMED_MOST)
            problem_set(&seen, "%s '%.40s' (%.17s)%s",
                        index ? before.text : "in sight:", name ? name : "", address ? address : "",
                        index + 1 < json_array_size(sensors) ? "," : "");
        else
            problem_set(&seen, "%s%s", before.text, index == SENSORS_NAMED_MOST ? " and more" : "");
    }
    json_decref(sensors);
    if (!wanted)
        set_state(link, BLE_UNCHOSEN, "set the 'name' or 'address' of your sensor; %s", seen.text);
    else if (count > 1)
        set_state(link, BLE_UNCHOSEN, "several sensors are called '%s', so set 'address'; %s",
                  wanted, seen.text);
    else
        set_state(link, BLE_NOT_FOUND,
                  "'%s' is not found%s: wear it, and close any phone app that holds it; %s", wanted,
                  link->failure.text, seen.text);
}

static const char *device_text(const struct ble_link *link, const char *property)
{
    const char *text =
        json_string_value(bluez_property(link->objects, link->device, BLUEZ_DEVICE, property));
    return text ? text : "";
}

static bool device_is(const struct ble_link *link, const char *property)
{
    return json_is_true(bluez_property(link->objects, link->device, BLUEZ_DEVICE, property));
}

static void subscribe(struct ble_link *link, const char *called)
{
    const char *path =
        bluez_characteristic(link->objects, link->device, UUID_HEART_RATE_MEASUREMENT);
    if (!path) {
        set_state(link, BLE_NO_SERVICE,
                  "'%s' has no Heart Rate service: on a watch, turn on heart-rate broadcasting",
                  called);
        return;
    }
    if (!link->measurement &&
        begin_step(link, path, BLUEZ_CHARACTERISTIC, "StartNotify", REPLY_WITHIN_S))
        set_text(&link->measurement, path);
    if (!link->measurement)
        return;
    /* From now on a stranger's sensor of the same name is not taken for this one. */
    if (!link->address && !bluez_address_rotates(link->objects, link->device))
        set_text(&link->address, device_text(link, "Address"));
    set_state(link, BLE_CONNECTED, "'%s' is connected, and has sent nothing yet%s", called,
              link->failure.text);
    read_battery(link);
}

static void pursue(struct ble_link *link, const char *adapter)
{
    struct ble_status *status = &link->status;
    snprintf(status->name, sizeof status->name, "%s", device_text(link, "Name"));
    snprintf(status->address, sizeof status->address, "%s", device_text(link, "Address"));
    const char *called = *status->name ? status->name : status->address;
    set_state(link, BLE_CONNECTING,
              "connecting to '%s'%s: wear it, and close any phone app that holds it", called,
              link->failure.text);
    if (!device_is(link, "Connected")) {
        forget_connection(link);
        /* BlueZ still lists the old address of a sensor that has taken a new one. */
        if (!link->address && link->failure.text[0])
            start_scan(link, adapter);
        begin_step(link, link->device, BLUEZ_DEVICE, "Connect", CONNECT_WITHIN_S);
        return;
    }
    stop_scan(link);
    if (isnan(link->gives_up_at))
        link->gives_up_at = monotonic_now() + fmax(FIRST_PACKET_WITHIN_S, link->stall_s);
    if (device_is(link, "ServicesResolved"))
        subscribe(link, called);
}

static void decide(struct ble_link *link)
{
    const char *adapter = bluez_adapter(link->objects);
    int count;
    const char *device = bluez_device(link->objects, link->name, link->address, &count);
    bool ours = device && link->measurement && strcmp(device, link->device) == 0;
    set_text(&link->device, count == 1 || ours ? device : NULL);
    if (link->device) {
        pursue(link, adapter);
    } else if (!adapter) {
        set_state(link, BLE_NO_ADAPTER, "there is no Bluetooth adapter: plug one in");
    } else if (!json_is_true(bluez_property(link->objects, adapter, BLUEZ_ADAPTER, "Powered"))) {
        set_state(link, BLE_POWERED_OFF,
                  "Bluetooth is powered off: run `bluetoothctl power on`, and if that fails, "
                  "`rfkill unblock bluetooth`");
    } else {
        start_scan(link, adapter);
        explain_absence(link, count);
    }
    if (!link->device)
        forget_connection(link);
    if (link->forbidden)
        set_forbidden(link);
}

/* From the bus. */

static int on_list(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct ble_link *link = context;
    const sd_bus_error *error = sd_bus_message_get_error(reply);
    const char *owner = sd_bus_message_get_sender(reply);
    link->listing = false;
    /* A reply that is only late says nothing against packets that still arrive. */
    bool late = sd_bus_error_has_names(error, SD_BUS_ERROR_NO_REPLY, SD_BUS_ERROR_TIMEOUT);
    if (late && link->measurement) {
        list_soon(link);
    } else if (error || !owner) {
        forget_bluez(link);
        set_state(link, BLE_NO_BLUEZ,
                  "BlueZ is not running: install bluez, and run `systemctl start bluetooth`");
        if (is_denial(error))
            set_forbidden(link);
    } else {
        if (link->owner && strcmp(owner, link->owner) != 0)
            forget_bluez(link);
        set_text(&link->owner, owner);
        json_decref(link->objects);
        link->objects = bluez_read_value(reply);
        /* Powering an adapter off ends its scan. */
        if (link->scanning && !link->step &&
            !json_is_true(
                bluez_property(link->objects, link->scanning, BLUEZ_ADAPTER, "Discovering")))
            set_text(&link->scanning, NULL);
        decide(link);
    }
    double wait_s = link->status.state == BLE_CONNECTED ? LIST_CONNECTED_S : LIST_WAITING_S;
    link->list_due = fmin(link->list_due, monotonic_now() + wait_s);
    return 0;
}

static void take_packet(struct ble_link *link, const json_t *value)
{
    size_t size = json_array_size(value);
    uint8_t *bytes = allocate(size + 1, 1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)json_integer_value(json_array_get(value, i));
    link->gives_up_at = monotonic_now() + link->stall_s;
    link->listener.packet(link->listener.context, bytes, size);
    free(bytes);
}

static bool is_path(const char *path, const char *known)
{
    return known && strcmp(path, known) == 0;
}

static int on_properties(sd_bus_message *signal, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct ble_link *link = context;
    const char *path = sd_bus_message_get_path(signal), *interface;
    const char *sender = sd_bus_message_get_sender(signal);
    /* Any program on the bus can address a signal to us. */
    if (!sender || !is_path(sender, link->owner) ||
        sd_bus_message_read(signal, "s", &interface) < 0)
        return 0;
    if (!is_path(path, link->measurement) && !is_path(path, link->device) &&
        strcmp(interface, BLUEZ_ADAPTER) != 0)
        return 0;
    json_t *changed = bluez_read_value(signal), *value = json_object_get(changed, "Value");
    if (value && is_path(path, link->measurement))
        take_packet(link, value);
    else if (json_object_size(changed) > (json_object_get(changed, "RSSI") ? 1U : 0U))
        list_soon(link);
    /* It may be back before the next list, and would then have to be asked for packets again. */
    if (json_is_false(json_object_get(changed, "Connected")) && link->measurement) {
        forget_connection(link);
        set_state(link, BLE_CONNECTING, "the connection to the sensor was lost");
    }
    json_decref(changed);
    return 0;
}

static int on_news(sd_bus_message *signal, void *context, sd_bus_error *unused)
{
    (void)signal;
    (void)unused;
    struct ble_link *link = context;
    /* Passers-by come and go all the time. */
    double wait_s = link->status.state == BLE_CONNECTED ? 2 * LIST_WAITING_S : LIST_WAITING_S / 2;
    link->list_due = fmin(link->list_due, monotonic_now() + wait_s);
    return 0;
}

static void close_bus(struct ble_link *link)
{
    forget_bluez(link);
    if (link->bus && link->listener.closing)
        link->listener.closing(link->listener.context);
    link->bus = sd_bus_close_unref(link->bus);
    link->listing = false;
}

static void lose_bus(struct ble_link *link, int error)
{
    close_bus(link);
    link->list_due = monotonic_now() + BUS_RETRY_S;
    set_state(link, BLE_NO_BLUEZ, "the system bus, which Bluetooth needs, cannot be reached: %s",
              strerror(-error));
    if (error == -EACCES || error == -EPERM)
        set_forbidden(link);
}

static int open_bus(struct ble_link *link)
{
    static const struct {
        const char *rule;
        sd_bus_message_handler_t handler;
    } matches[] = {
        {"type='signal',sender='" BLUEZ "',member='PropertiesChanged'", on_properties},
        {"type='signal',sender='" BLUEZ "',interface='org.freedesktop.DBus.ObjectManager'",
         on_news},
        {"type='signal',member='NameOwnerChanged',arg0='" BLUEZ "'", on_news},
    };
    int status = sd_bus_open_system(&link->bus);
    for (size_t i = 0; i < COUNT_OF(matches) && status >= 0; i++)
        status = sd_bus_add_match_async(link->bus, NULL, matches[i].rule, matches[i].handler, NULL,
                                        link);
    return status;
}

/* Returns a negative errno if the bus is lost, or whether more is waiting. */
static int serve(struct ble_link *link)
{
    int status = !link->bus && monotonic_now() >= link->list_due ? open_bus(link) : 0;
    if (status < 0 || !link->bus)
        return status;
    for (int i = 0; i < MESSAGES_A_RUN && (status = sd_bus_process(link->bus, NULL)) > 0; i++)
        continue;
    if (status != 0)
        return status;
    if (monotonic_now() >= link->gives_up_at) {
        tell(link, link->device, BLUEZ_DEVICE, "Disconnect");
        forget_connection(link);
        if (link->status.state != BLE_NO_SERVICE)
            set_state(link, BLE_CONNECTING, "the sensor is silent, so it is being connected again");
        link->list_due = link->retry_due = monotonic_now() + RETRY_S;
    }
    if (monotonic_now() >= link->list_due && !link->listing) {
        link->listing = send_call(
            link, new_call(link, "/", "org.freedesktop.DBus.ObjectManager", "GetManagedObjects"),
            on_list, NULL, REPLY_WITHIN_S);
        link->list_due = INFINITY;
        return link->listing ? 0 : -ECONNRESET;
    }
    return 0;
}

struct ble_wait ble_link_run(struct ble_link *link)
{
    int status = serve(link);
    if (status < 0)
        lose_bus(link, status);
    link->wait = (struct ble_wait){-1, false, link->listing ? INFINITY : link->list_due};
    if (!link->bus)
        return link->wait;
    uint64_t timeout_us = UINT64_MAX;
    sd_bus_get_timeout(link->bus, &timeout_us);
    link->wait.descriptor = sd_bus_get_fd(link->bus);
    link->wait.writable = sd_bus_get_events(link->bus) & POLLOUT;
    link->wait.clock =
        fmin(fmin(link->wait.clock, link->gives_up_at), status > 0 ? 0 : (double)timeout_us / 1e6);
    return link->wait;
}

void ble_link_block(struct ble_link *link, double clock)
{
    struct pollfd watch = {link->wait.descriptor, POLLIN | (link->wait.writable ? POLLOUT : 0)};
    poll(&watch, 1, (int)ceil(fmax(fmin(clock, link->wait.clock) - monotonic_now(), 0) * 1000));
    ble_link_run(link);
}

struct ble_link *ble_link_create(const struct source_settings *settings,
                                 const struct ble_listener *listener)
{
    struct ble_link *link = allocate(1, sizeof *link);
    *link =
        (struct ble_link){*listener, .status = {BLE_STARTING, {"BlueZ has not answered yet"}, NAN},
                          .wait.descriptor = -1, .gives_up_at = NAN};
    if (settings) {
        link->name = text_copy(source_text(settings, "name"));
        link->address = text_copy(source_text(settings, "address"));
        link->stall_s = source_number(settings, "stall");
    }
    return link;
}

void ble_link_destroy(struct ble_link *link)
{
    if (link->device)
        tell(link, link->device, BLUEZ_DEVICE, "Disconnect");
    close_bus(link);
    free(link->name);
    free(link->address);
    free(link);
}

const struct ble_status *ble_link_status(const struct ble_link *link)
{
    return &link->status;
}

json_t *ble_link_sensors(const struct ble_link *link)
{
    return bluez_heart_sensors(link->objects);
}
