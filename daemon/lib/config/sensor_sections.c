#include "daemon/lib/config/sensor_sections.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/ports/source_settings.h"
#include "model/base/memory.h"
#include "model/base/names.h"

const char *section_name_as(const struct section *section, const char *kind)
{
    size_t length = strcspn(section->name, " \t");
    if (length != strlen(kind) || strncasecmp(section->name, kind, length) != 0)
        return NULL;
    return section->name + length + strspn(section->name + length, " \t");
}

static struct source_settings *read_one(struct section *section, const char *name,
                                        struct problem *problem)
{
    struct source_settings *source = source_settings_read(section, name, builtin_sources, problem);
    /* A misspelt key explains a missing one better than its absence does. */
    struct problem unknown;
    if ((source || strstr(problem->text, "it is missing")) &&
        section_refuse_unknown(section, &unknown) < 0) {
        *problem = unknown;
        source_settings_free(source);
        return NULL;
    }
    return source;
}

static struct section *find_sensor(const struct sections *sections, const char *name,
                                   struct problem *problem)
{
    const char **names = allocate(sections->count, sizeof *names);
    struct section *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sections->count && !found; i++) {
        names[count] = section_name_as(&sections->items[i], "sensor");
        if (names[count] && strcasecmp(names[count++], name) == 0)
            found = &sections->items[i];
    }
    if (!found && count > 0)
        name_choose("sensor", name, names, count, problem);
    else if (!found)
        problem_set(problem, "there is no [sensor %.64s] section", name);
    free(names);
    return found;
}

int station_sensors_refuse_shared(const struct sections *sections, const struct section *station,
                                  const struct source_settings *sensors,
                                  const struct source_settings *others, const char *owner,
                                  struct problem *problem)
{
    for (size_t i = 0; i < source_settings_count(sensors); i++) {
        const struct source_settings *sensor = source_settings_sensor(sensors, i);
        for (size_t k = 0; k < (others == sensors ? i : source_settings_count(others)); k++) {
            const char *key = source_settings_clash(sensor, source_settings_sensor(others, k));
            if (!key)
                continue;
            const struct section *section =
                section_knows(station, key)
                    ? station
                    : find_sensor(sections, source_settings_name(sensor), problem);
            problem_set(problem, "station %s has this %s too", owner, key);
            return section_blame(section, key, problem);
        }
    }
    return 0;
}

static bool has_been_read(const struct section *section)
{
    return section_knows(section, "driver");
}

static struct source_settings *read_named(const struct sections *sections,
                                          const struct section *station, const char *name,
                                          size_t earlier, struct problem *problem)
{
    struct section *section = find_sensor(sections, name, problem);
    if (section && has_been_read(section))
        problem_set(problem, "sensor %s is already listed, here or by another station", name);
    else if (section && earlier == SENSORS_MOST)
        problem_set(problem, "more than %d sensors", SENSORS_MOST);
    else if (section)
        return read_one(section, section_name_as(section, "sensor"), problem);
    section_blame(station, "sensors", problem);
    return NULL;
}

static struct source_settings *read_listed(const struct sections *sections, struct section *station,
                                           const char *list, struct problem *problem)
{
    struct source_settings *sources[SENSORS_MOST + 1] = {0};
    char *names = text_copy(list), *rest = names;
    size_t count = 0;
    bool fine = section_refuse_unknown(station, problem) == 0;
    for (const char *name; fine && (name = strtok_r(rest, ", \t", &rest)); count++) {
        sources[count] = read_named(sections, station, name, count, problem);
        fine = sources[count] != NULL;
    }
    free(names);
    struct source_settings *all = fine ? source_settings_combine(sources, count, problem) : NULL;
    if (fine && !all)
        section_blame(station, "sensors", problem);
    for (size_t i = 0; !all && i < count; i++)
        source_settings_free(sources[i]);
    return all;
}

struct source_settings *station_sensors_read(const struct sections *sections,
                                             struct section *station, struct problem *problem)
{
    const char *list = section_text(station, "sensors");
    if (!list)
        return read_one(station, NULL, problem);
    if (!section_text(station, "driver"))
        return read_listed(sections, station, list, problem);
    problem_set(problem, "with 'sensors', each driver and its keys go in a [sensor NAME] section");
    section_blame(station, "driver", problem);
    return NULL;
}

int sensor_section_check(const struct sections *sections, struct section *section,
                         struct problem *problem)
{
    const char *name = section_name_as(section, "sensor");
    const struct section *first = find_sensor(sections, name, problem);
    if (!name_is_plain(name))
        problem_set(problem, "write [sensor NAME], with 1 to 32 of a-z, 0-9, '_' and '-'");
    else if (first != section)
        problem_set(problem, "sensor %s is also on line %d", name, first->line);
    if (!name_is_plain(name) || first != section)
        return problem_prefix(problem, "%s:%d: ", section->path, section->line);
    if (has_been_read(section))
        return 0;
    struct source_settings *spare = read_one(section, name, problem);
    source_settings_free(spare);
    return spare ? 0 : -1;
}
