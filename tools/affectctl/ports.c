#include <stdlib.h>
#include <unistd.h>

#include "daemon/lib/ports/port_list.h"
#include "daemon/lib/ports/probe.h"
#include "proto/json/fields.h"
#include "tools/affectctl/remote.h"
#include "tools/command/show.h"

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
        show_line(
            "No serial or HID ports. Plug the sensor in; a Bluetooth one needs `rfcomm bind`.");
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

static int run(int operand_count UNUSED, const char *const *operands UNUSED)
{
    size_t count;
    struct port_entry *entries = port_list(&count);
    json_t *ports = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(ports, describe(&entries[i]));
    free(entries);
    if (chosen.json)
        command_print_json(json_pack("{sO}", "ports", ports));
    else
        show_ports(ports);
    json_decref(ports);
    return EXIT_SUCCESS;
}

const struct command ports_command = {
    .name = "ports",
    .summary = "list this machine's serial and HID ports, without opening them",
    .options = remote_options,
    .run = run,
};
