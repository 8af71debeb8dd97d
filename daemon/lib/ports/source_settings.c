#include "daemon/lib/ports/source_settings.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/ports/driver_host.h"
#include "daemon/lib/ports/plugin.h"
#include "daemon/lib/ports/source_values.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/json/fields.h"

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

static int check_with_driver(struct source_settings *settings, struct section *section,
                             struct problem *problem)
{
    struct driver_host host;
    driver_host_init(&host, settings->plugin, settings->values);
    driver_host_release(&host);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        settings->offered |= host.channels[channel].place >= 0 ? SIGNAL_BIT(channel) : 0;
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
    return builtin->finish ? builtin->finish(settings, section, problem) : 0;
}

/* Without a driver nobody can say which keys are wrong, so all pass but a misspelt `driver` or
 * `sensors`. */
static void excuse_keys(struct section *section)
{
    for (size_t i = 0; i < section->count; i++) {
        const char *key = section->settings[i].key;
        if (tolower((unsigned char)key[0]) != 'd' && strncasecmp(key, "sens", 4) != 0)
            section_text(section, key);
    }
}

static int read_named(struct source_settings *settings, struct section *section, const char *name,
                      const struct builtin_source *const *builtins, struct problem *problem)
{
    size_t plugin_count;
    char **plugins = plugin_names(&plugin_count);
    size_t count = plugin_count;
    while (builtins && builtins[count - plugin_count])
        count++;
    const char **names = allocate(count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = i < plugin_count ? plugins[i] : builtins[i - plugin_count]->name;
    int index = name_choose("driver", name, names, count, problem), status;
    if (index < 0)
        status = section_blame(section, "driver", problem);
    else if ((size_t)index < plugin_count)
        status = read_plugin(settings, section, names[index], problem);
    else // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the index is below `count`
        status = read_builtin(settings, section, builtins[index - plugin_count], problem);
    free(names);
    plugin_names_free(plugins);
    return status;
}

static int read_source(struct source_settings *settings, struct section *section,
                       const struct builtin_source *const *builtins, struct problem *problem)
{
    const char *name = section_text(section, "driver");
    if (!name || !*name) {
        excuse_keys(section);
        problem_set(problem, "it is missing; name one such as ble, iom, lines, replay or sim");
        return section_blame(section, "driver", problem);
    }
    if (!strchr(name, '/'))
        return read_named(settings, section, name, builtins, problem);
    char *path = section_path(section, "driver");
    int status = read_plugin(settings, section, path, problem);
    free(path);
    return status;
}

static bool is_drivers_key(const struct source_settings *settings, const char *key)
{
    return json_object_get(settings->values, key) != NULL;
}

static int read_signals(struct source_settings *settings, const char *list, struct problem *problem)
{
    char *names = text_copy(list), *rest = names;
    unsigned signals = 0;
    int channel = 0;
    for (const char *name; channel >= 0 && (name = strtok_r(rest, ", \t", &rest));) {
        channel = name_choose("signal", name, channel_names, CHANNEL_COUNT, problem);
        if (channel >= 0 && settings->offered && !(settings->offered & SIGNAL_BIT(channel)))
            channel = problem_set(problem, "with these settings the sensor has no %s", name);
        signals |= channel < 0 ? 0 : SIGNAL_BIT(channel);
    }
    free(names);
    settings->choice.signals = signals;
    if (channel >= 0 && !signals)
        return problem_set(problem, "it is empty; list some of bvp, sc, rr and hr");
    return channel < 0 ? -1 : 0;
}

/* A plugin that has a key of one of these names keeps it. */
static int read_choice(struct source_settings *settings, struct section *section,
                       struct problem *problem)
{
    if (!settings->choice.signals)
        settings->choice.signals = settings->offered;
    const char *list =
        is_drivers_key(settings, "signals") ? NULL : section_text(section, "signals");
    if (list && read_signals(settings, list, problem) < 0)
        return section_blame(section, "signals", problem);
    if (list)
        json_object_set_new(settings->written, "signals", json_text(list));
    if (is_drivers_key(settings, "invert"))
        return 0;
    if (section_flag(section, "invert", &settings->choice.invert, problem) < 0)
        return -1;
    if (settings->choice.invert)
        json_object_set_new(settings->written, "invert", json_string("yes"));
    return 0;
}

struct source_settings *source_settings_read(struct section *section, const char *name,
                                             const struct builtin_source *const *builtins,
                                             struct problem *problem)
{
    struct source_settings *settings = allocate(1, sizeof *settings);
    settings->name = text_copy(name);
    settings->values = json_object();
    settings->written = json_object();
    if (read_source(settings, section, builtins, problem) == 0 &&
        read_choice(settings, section, problem) == 0)
        return settings;
    section_text(section, "signals");
    section_text(section, "invert");
    source_settings_free(settings);
    return NULL;
}

static double pace(const struct source_settings *settings)
{
    return settings->paced ? source_speed(settings) : 1;
}

static int check_pair(const struct source_settings *a, const struct source_settings *b,
                      struct problem *problem)
{
    unsigned both = a->choice.signals & b->choice.signals;
    if (both || (!a->choice.signals && !b->choice.signals))
        return problem_set(problem,
                           "%s and %s %s %s; say which to take from each with its key 'signals'",
                           a->name, b->name, both ? "both give" : "may give",
                           both ? channel_names[ffs((int)both) - 1] : "the same signal");
    if (pace(a) != pace(b) ||
        fmax(source_number(a, "head_start"), 0) != fmax(source_number(b, "head_start"), 0))
        return problem_set(problem,
                           "%s and %s must keep the same time, so their 'speed' and 'head_start' "
                           "must agree",
                           a->name, b->name);
    return 0;
}

struct source_settings *source_settings_combine(struct source_settings *const *sensors,
                                                size_t count, struct problem *problem)
{
    if (count == 0)
        problem_set(problem, "it is empty; list the names of [sensor NAME] sections");
    if (count <= 1)
        return count ? sensors[0] : NULL;
    unsigned taken = 0;
    for (size_t i = 0; i < count; i++) {
        taken |= sensors[i]->choice.signals;
        for (size_t k = 0; k < i; k++)
            if (check_pair(sensors[k], sensors[i], problem) < 0)
                return NULL;
    }
    struct source_settings *all = allocate(1, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        struct source_settings *sensor = all->sensors[all->sensor_count++] = sensors[i];
        if (!sensor->choice.signals)
            sensor->choice.signals = ALL_SIGNALS & ~taken;
        all->choice.signals |= sensor->choice.signals;
        all->simulated |= sensor->simulated;
        char *before = all->driver;
        all->driver = text_format("%s%s%s", i ? before : "", i ? "+" : "", sensor->driver);
        free(before);
    }
    return all;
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
    struct source_settings *settings = source_settings_read(section, NULL, NULL, problem);
    if (settings && section_refuse_unknown(section, problem) < 0) {
        source_settings_free(settings);
        settings = NULL;
    }
    sections_free(&(struct sections){section, 1});
    return settings;
}

static void free_one(struct source_settings *settings)
{
    free(settings->name);
    free(settings->driver);
    free(settings->port);
    json_decref(settings->values);
    json_decref(settings->written);
    free(settings);
}

void source_settings_free(struct source_settings *settings)
{
    if (!settings)
        return;
    for (size_t i = 0; i < settings->sensor_count; i++)
        free_one(settings->sensors[i]);
    free_one(settings);
}

size_t source_settings_count(const struct source_settings *settings)
{
    return settings->sensor_count ? settings->sensor_count : 1;
}

const struct source_settings *source_settings_sensor(const struct source_settings *settings,
                                                     size_t index)
{
    return settings->sensor_count ? settings->sensors[index] : settings;
}

const char *source_settings_name(const struct source_settings *settings)
{
    return settings->name ? settings->name : settings->driver;
}

unsigned source_settings_signals(const struct source_settings *settings)
{
    return settings->choice.signals ? settings->choice.signals : ALL_SIGNALS;
}

void signal_choice_apply(struct signal_choice choice, struct reading *reading)
{
    for (int channel = 0; choice.signals && channel < CHANNEL_COUNT; channel++)
        if (!(choice.signals & SIGNAL_BIT(channel)))
            reading->sample.value[channel] = reading->raw[channel] = NAN;
    if (choice.invert)
        reading->sample.value[CHANNEL_BVP] = -reading->sample.value[CHANNEL_BVP];
}

const char *source_settings_clash(const struct source_settings *a, const struct source_settings *b)
{
    if (a->plugin && b->plugin)
        return strcmp(a->port, b->port) == 0 ? "port" : NULL;
    if (strcmp(a->driver, "ble") != 0 || strcmp(b->driver, "ble") != 0)
        return NULL;
    const char *key = source_text(a, "address") && source_text(b, "address") ? "address" : "name";
    const char *one = source_text(a, key), *other = source_text(b, key);
    return one && other && strcasecmp(one, other) == 0 ? key : NULL;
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

static bool same_sensor(const struct source_settings *a, const struct source_settings *b)
{
    return a->plugin == b->plugin && strcmp(a->driver, b->driver) == 0 &&
           strcmp(source_settings_name(a), source_settings_name(b)) == 0 &&
           strcmp(a->port ? a->port : "", b->port ? b->port : "") == 0 &&
           a->choice.signals == b->choice.signals && a->choice.invert == b->choice.invert &&
           json_equal(a->values, b->values);
}

bool source_settings_equal(const struct source_settings *a, const struct source_settings *b)
{
    bool equal = a->sensor_count == b->sensor_count;
    for (size_t i = 0; equal && i < source_settings_count(a); i++)
        equal = same_sensor(source_settings_sensor(a, i), source_settings_sensor(b, i));
    return equal;
}
