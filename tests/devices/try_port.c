/* try_port list | holder PORT | guess PORT | DRIVER PORT [KEYS.json]: the port library, as JSON. */
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/ports/port_list.h"
#include "daemon/lib/ports/probe.h"
#include "tools/command/command.h"

static json_t *list(void)
{
    size_t count;
    struct port_entry *entries = port_list(&count);
    json_t *ports = json_array();
    for (const struct port_entry *entry = entries; entry < entries + count; entry++)
        json_array_append_new(ports, json_pack("{ss ss ss ss ss?}", "node", entry->node, "kind",
                                               entry->kind, "usb_id", entry->usb_id, "product",
                                               entry->product, "driver", port_entry_driver(entry)));
    free(entries);
    return ports;
}

static json_t *guess(const char *port)
{
    struct probe_guess found;
    probe_guess(port, &found);
    return json_pack("{ss? si ss}", "driver", found.driver, "baud", found.baud, "line", found.line);
}

static json_t *holder(const char *port)
{
    struct port_holder found;
    probe_holder(port, &found);
    return json_pack("{si ss}", "pid", found.pid, "name", found.name);
}

static json_t *probe(const char *driver, const char *port, const char *keys_text)
{
    static const char *const verdicts[] = {"works",   "unopened", "silent",
                                           "garbled", "refused",  "lost"};
    struct probe result;
    json_t *keys = json_loads(keys_text, 0, NULL);
    struct source_settings *settings =
        source_settings_make("", driver, port, keys, &result.problem);
    json_decref(keys);
    if (!settings)
        return json_pack("{ss}", "problem", result.problem.text);
    probe_port(settings, 0.3, NULL, NULL, &result);
    source_settings_free(settings);
    return json_pack("{ss ss si}", "verdict", verdicts[result.verdict], "problem",
                     result.problem.text, "samples", (int)result.samples);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        command_print_json(list());
    else if (strcmp(argv[1], "guess") == 0)
        command_print_json(guess(argv[2]));
    else if (strcmp(argv[1], "holder") == 0)
        command_print_json(holder(argv[2]));
    else
        command_print_json(probe(argv[1], argv[2], argc > 3 ? argv[3] : "{}"));
    return 0;
}
