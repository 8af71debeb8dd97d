#include "daemon/lib/ports/source_settings.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/ports/driver_host.h"
#include "daemon/lib/ports/lsl_settings.h"
#include "daemon/lib/ports/plugin.h"
#include "daemon/lib/ports/source_values.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/json/fields.h"

static const struct builtin_source *const builtins[] = {
    &replay_builtin,
    &sim_builtin,
    &lsl_builtin,
};

static int read_number(struct section *section, const struct affectd_key *key, double *number,
                       struct problem *problem)
{
    long integer = (long)*number;
    bool flag = *number != 0;
    int index = (int)*number, status = 0;
    size_t count = 0;
    switch (key->type) {
    case AFFECTD_KEY_INTEGER:
        status = section_integer(section, key->name, (long)key->least, (long)key->most, &integer,
                                 problem);
        *number = (double)integer;
        return status;
    case AFFECTD_KEY_FLAG:
        status = section_flag(section, key->name, &flag, problem);
        *number = flag;
        return status;
    case AFFECTD_KEY_CHOICE:
        while (key->choices[count])
            count++;
        status = section_choice(section, key->name, key->choices, count, &index, problem);
        *number = index;
        return status;
    default:
        return section_number(section, key->name, key->least, key->most, number, problem);
    }
}

static int read_key(struct source_settings *settings, struct section *section,
                    const struct affectd_key *key, struct problem *problem)
{
    const char *text = section_text(section, key->name);
    if (text)
        json_object_set_new(settings->written, key->name, json_text(text));
    if (key->type == AFFECTD_KEY_TEXT)
        return json_object_set_new(settings->values, key->name,
                                   json_text(text ? text : key->preset_text));
    double number = key->preset;
    if (read_number(section, key, &number, problem) < 0)
        return -1;
    return json_object_set_new(settings->values, key->name, json_measure(number));
}

/* Goes on after a mistake, so that every key becomes known; the first mistake is kept. */
static int read_keys(struct source_settings *settings, struct section *section,
                     const struct affectd_key *keys, int status, struct problem *problem)
{
    const struct affectd_driver owner = {.keys = keys};
    struct problem later;
    for (const struct affectd_key *key = NULL; (key = plugin_next_key(&owner, key));)
        status |= read_key(settings, section, key, status < 0 ? &later : problem);
    return status;
}

static int check_with_driver(const struct source_settings *settings, struct section *section,
                             struct problem *problem)
{
    struct driver_host host;
    driver_host_init(&host, settings->plugin, settings->values, &(struct driver_listener){0});
    driver_host_release(&host);
    if (!host.failed)
        return 0;
    *problem = host.failure;
    return section_blame(section, host.refused_key, problem);
}

/* The station's and the port's keys have been asked for by now. */
static int refuse_taken_keys(const struct affectd_driver *plugin, const struct section *section,
                             struct problem *problem)
{
    for (const struct affectd_key *key = NULL; (key = plugin_next_key(plugin, key));) {
        if (section_knows(section, key->name)) {
            problem_set(problem, "its key '%s' is one of affectd's own; the driver must rename it",
                        key->name);
            return section_blame(section, "driver", problem);
        }
    }
    return 0;
}

static int read_plugin(struct source_settings *settings, struct section *section, const char *name,
                       struct problem *problem)
{
    const struct affectd_driver *plugin = plugin_load(name, problem);
    if (!plugin)
        return section_blame(section, "driver", problem);
    settings->plugin = plugin;
    settings->driver = text_copy(plugin->name);
    settings->port = section_path(section, "port");
    const char *const transports[] = {transport_names[0], transport_names[1], transport_names[2],
                                      0};
    const char *const framings[] = {framing_names[0], framing_names[1], framing_names[2], 0};
    const struct affectd_key port_keys[] = {
        AFFECTD_KEY("baud", AFFECTD_KEY_INTEGER, .preset = plugin->baud, .least = 50, .most = 4e6),
        AFFECTD_KEY("transport", AFFECTD_KEY_CHOICE, .choices = transports),
        AFFECTD_KEY("framing", AFFECTD_KEY_CHOICE, .choices = framings),
        STALL_KEY,
        AFFECTD_KEYS_END,
    };
    int status = read_keys(settings, section, port_keys, 0, problem);
    if (refuse_taken_keys(plugin, section, problem) < 0 ||
        read_keys(settings, section, plugin->keys, status, problem) < 0)
        return -1;
    if (!settings->port) {
        problem_set(problem, "it is missing; 'affectctl ports' lists those of this machine");
        return section_blame(section, "port", problem);
    }
    return check_with_driver(settings, section, problem);
}

static int read_builtin(struct source_settings *settings, struct section *section,
                        const struct builtin_source *builtin, struct problem *problem)
{
    settings->driver = text_copy(builtin->name);
    if (read_keys(settings, section, builtin->keys, 0, problem) < 0)
        return -1;
    return builtin->finish(settings, section, problem);
}

/* Without a driver nobody can say which keys are wrong, so all pass but a misspelt `driver`. */
static void excuse_keys(struct section *section)
{
    for (size_t i = 0; i < section->count; i++) {
        const char *key = section->settings[i].key;
        if (tolower((unsigned char)key[0]) != 'd')
            section_text(section, key);
    }
}

static int read_named(struct source_settings *settings, struct section *section, const char *name,
                      struct problem *problem)
{
    size_t plugin_count;
    char **plugins = plugin_names(&plugin_count);
    size_t count = plugin_count + COUNT_OF(builtins);
    const char **names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = i < plugin_count ? plugins[i] : builtins[i - plugin_count]->name;
    int index = name_choose("driver", name, names, count, problem), status;
    if (index < 0)
        status = section_blame(section, "driver", problem);
    else if ((size_t)index < plugin_count)
        status = read_plugin(settings, section, names[index], problem);
    else
        status = read_builtin(settings, section, builtins[index - plugin_count], problem);
    free(names);
    plugin_names_free(plugins);
    return status;
}

static int read_source(struct source_settings *settings, struct section *section,
                       struct problem *problem)
{
    const char *name = section_text(section, "driver");
    if (!name || !*name) {
        excuse_keys(section);
        problem_set(problem, "it is missing; name one such as iom, lines, replay or sim");
        return section_blame(section, "driver", problem);
    }
    if (!strchr(name, '/'))
        return read_named(settings, section, name, problem);
    char *path = section_path(section, "driver");
    int status = read_plugin(settings, section, path, problem);
    free(path);
    return status;
}

struct source_settings *source_settings_read(struct section *section, struct problem *problem)
{
    struct source_settings *settings = allocate(1, sizeof *settings);
    settings->values = json_object();
    settings->written = json_object();
    if (read_source(settings, section, problem) == 0)
        return settings;
    source_settings_free(settings);
    return NULL;
}

static void add_setting(struct section *section, const char *key, const char *value)
{
    if (value)
        section->settings[section->count++] = (struct setting){text_copy(key), text_copy(value), 1};
}

struct source_settings *source_settings_make(const char *origin, const char *driver,
                                             const char *port, json_t *keys,
                                             struct problem *problem)
{
    struct section *section = allocate(1, sizeof *section);
    *section = (struct section){.path = text_copy(origin), .line = 1};
    section->settings = allocate(json_object_size(keys) + 2, sizeof *section->settings);
    add_setting(section, "driver", driver);
    add_setting(section, "port", port);
    const char *key;
    json_t *value;
    json_object_foreach (keys, key, value)
        add_setting(section, key, json_string_value(value));
    struct source_settings *settings = source_settings_read(section, problem);
    if (settings && section_refuse_unknown(section, problem) < 0) {
        source_settings_free(settings);
        settings = NULL;
    }
    sections_free(&(struct sections){section, 1});
    return settings;
}

void source_settings_free(struct source_settings *settings)
{
    if (!settings)
        return;
    free(settings->driver);
    free(settings->port);
    json_decref(settings->values);
    json_decref(settings->written);
    free(settings);
}

const char *source_settings_driver(const struct source_settings *settings)
{
    return settings->driver;
}

const char *source_settings_port(const struct source_settings *settings)
{
    return settings->port;
}

bool source_settings_simulated(const struct source_settings *settings)
{
    return settings->simulated;
}

bool source_settings_equal(const struct source_settings *a, const struct source_settings *b)
{
    return a->plugin == b->plugin && strcmp(a->driver, b->driver) == 0 &&
           strcmp(a->port ? a->port : "", b->port ? b->port : "") == 0 &&
           json_equal(a->values, b->values);
}

double source_number(const struct source_settings *settings, const char *key)
{
    return json_measure_value(json_object_get(settings->values, key));
}

const char *source_text(const struct source_settings *settings, const char *key)
{
    return json_string_value(json_object_get(settings->values, key));
}

struct port_settings source_port_settings(const struct source_settings *settings)
{
    struct port_settings port = {
        .baud = (int)source_number(settings, "baud"),
        .transport = (enum transport)source_number(settings, "transport"),
        .framing = (enum framing)source_number(settings, "framing"),
    };
    const char *format = settings->plugin->format;
    snprintf(port.format, sizeof port.format, "%s", format ? format : "8N1");
    return port;
}
