#include <stdlib.h>
#include <unistd.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/ports/ble_link.h"
#include "daemon/lib/ports/port_list.h"
#include "daemon/lib/ports/probe.h"
#include "proto/json/fields.h"
#include "tools/affectctl/remote.h"
#include "tools/command/show.h"

#define SCAN_S 3.0 /* a strap announces itself about once a second */

static json_t *text_if_known(const char *text)
{
    return json_text(text && *text ? text : NULL);
}

static json_t *describe(const struct port_entry *entry)
{
    struct port_holder holder;
    json_t *used_by =
        probe_holder(entry->node, &holder)
            ? json_pack("{si so}", "pid", (int)holder.pid, "name", json_text(holder.name))
            : json_null();
    return json_pack("{so so ss so so so sb so}", "port", json_text(entry->node), "link",
                     text_if_known(entry->link), "kind", entry->kind, "usb_id",
                     text_if_known(entry->usb_id), "product", text_if_known(entry->product),
                     "driver", text_if_known(port_entry_driver(entry)), "accessible",
                     access(entry->node, R_OK | W_OK) == 0, "used_by", used_by);
}

static json_t *port_row(const json_t *port)
{
    const json_t *user = json_object_get(port, "used_by");
    json_t *state = json_is_object(user) ? json_sprintf("used by %s", text_at(user, "name", "?"))
                    : flag_at(port, "accessible") ? json_string("-")
                                                  : json_string("no permission");
    return json_pack("[sssosss]", text_at(port, "port", "-"), text_at(port, "kind", "-"),
                     text_at(port, "driver", "-"), state, text_at(port, "usb_id", "-"),
                     text_at(port, "product", "-"), text_at(port, "link", ""));
}

static void show_ports(const json_t *ports)
{
    if (json_array_size(ports) == 0) {
        show_line("No serial or HID ports. Plug the sensor in; a BITalino or Shimmer needs `rfcomm "
                  "bind`.");
        return;
    }
    json_t *rows = json_pack("[[sssssss]]", "PORT", "KIND", "DRIVER", "STATE", "USB ID", "PRODUCT",
                             "LASTING NAME");
    size_t index;
    const json_t *port;
    json_array_foreach (ports, index, port)
        json_array_append_new(rows, port_row(port));
    show_table(rows);
}

static json_t *scan_bluetooth(void)
{
    struct ble_link *link = ble_link_create(NULL, &(struct ble_listener){0});
    const struct ble_status *status = ble_link_status(link);
    double end = monotonic_now() + SCAN_S;
    while ((status->state == BLE_STARTING || status->state == BLE_UNCHOSEN) &&
           monotonic_now() < end)
        ble_link_block(link, end);
    bool scanned = status->state == BLE_UNCHOSEN;
    json_t *found = json_pack(
        "{ss so so}", "state", scanned ? "ok" : ble_state_names[status->state], "reason",
        json_text(scanned ? NULL : status->reason.text), "sensors", ble_link_sensors(link));
    ble_link_destroy(link);
    return found;
}

static void show_bluetooth(const json_t *bluetooth)
{
    const json_t *sensors = json_object_get(bluetooth, "sensors"), *sensor;
    if (json_array_size(sensors) == 0) {
        show_line(
            "No Bluetooth heart-rate sensors: %s.",
            text_at(bluetooth, "reason", "wear yours, and close any phone app that holds it"));
        return;
    }
    json_t *rows = json_pack("[[sssss]]", "ADDRESS", "DRIVER", "STATE", "SIGNAL (dBm)", "NAME");
    size_t index;
    json_array_foreach (sensors, index, sensor)
        json_array_append_new(rows, json_pack("[sssss]", text_at(sensor, "address", "-"), "ble",
                                              flag_at(sensor, "connected") ? "connected" : "-",
                                              as_number(number_at(sensor, "rssi"), 0).text,
                                              text_at(sensor, "name", "")));
    putchar('\n');
    show_table(rows);
}

static int run(int operand_count UNUSED, const char *const *operands UNUSED)
{
    size_t count;
    struct port_entry *entries = port_list(&count);
    json_t *ports = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(ports, describe(&entries[i]));
    free(entries);
    json_t *bluetooth = scan_bluetooth();
    if (chosen.json) {
        command_print_json(json_pack("{sO sO}", "ports", ports, "bluetooth", bluetooth));
    } else {
        show_ports(ports);
        show_bluetooth(bluetooth);
    }
    json_decref(bluetooth);
    json_decref(ports);
    return EXIT_SUCCESS;
}

const struct command ports_command = {
    .name = "ports",
    .summary = "list this machine's serial and HID ports and Bluetooth heart-rate sensors",
    .options = remote_options,
    .run = run,
};
