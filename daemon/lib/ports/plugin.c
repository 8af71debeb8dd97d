#include "daemon/lib/ports/plugin.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/places.h"
#include "daemon/lib/ports/port.h"
#include "model/base/memory.h"
#include "model/base/names.h"

#define STATE_MOST_BYTES (16 << 20)
#define SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

const struct affectd_key *plugin_next_key(const struct affectd_driver *driver,
                                          const struct affectd_key *key)
{
    key = key ? (const struct affectd_key *)((const char *)key + key->size) : driver->keys;
    return key && key->size ? key : NULL;
}

static bool key_is_sound(const struct affectd_key *key)
{
    if (key->size < SIZE_THROUGH(struct affectd_key, preset_text) || !key->name ||
        !name_is_plain(key->name) || key->type > AFFECTD_KEY_TEXT)
        return false;
    return key->type != AFFECTD_KEY_CHOICE || (key->choices && key->choices[0]);
}

static const char *faulty_field(const struct affectd_driver *driver)
{
    if (driver->size < SIZE_THROUGH(struct affectd_driver, stop))
        return "size";
    if (!driver->name || !name_is_plain(driver->name))
        return "name";
    if (driver->baud <= 0)
        return "baud";
    if (driver->format && fnmatch(PORT_FORMAT_PATTERN, driver->format, 0) != 0)
        return "format";
    if (!(driver->patience_s > 0 && driver->patience_s <= 600))
        return "patience_s";
    if (driver->state_size > STATE_MOST_BYTES)
        return "state_size";
    if (!driver->configure)
        return "configure";
    if (!driver->feed)
        return "feed";
    for (const struct affectd_key *key = NULL; (key = plugin_next_key(driver, key));)
        if (!key_is_sound(key))
            return "keys";
    return NULL;
}

static const struct affectd_driver *load_file(const char *path, struct problem *problem)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        problem_set(problem, "%s", dlerror());
        return NULL;
    }
    const struct affectd_driver *driver = dlsym(library, "affectd_driver");
    if (!driver)
        problem_set(problem, "%s is no driver: it does not define affectd_driver", path);
    else if (driver->abi != AFFECTD_DRIVER_ABI)
        problem_set(problem, "%s was built for driver interface %u, and this is %d", path,
                    driver->abi, AFFECTD_DRIVER_ABI);
    else if (faulty_field(driver))
        problem_set(problem, "%s: affectd_driver.%s is not valid", path, faulty_field(driver));
    else
        return driver;
    dlclose(library);
    return NULL;
}

const struct affectd_driver *plugin_load(const char *name, struct problem *problem)
{
    if (strchr(name, '/'))
        return load_file(name, problem);
    char *folder = place_path(PLACE_DRIVERS), *path = text_format("%s/%s.so", folder, name);
    const struct affectd_driver *driver = load_file(path, problem);
    free(path);
    free(folder);
    return driver;
}

static int is_plugin(const struct dirent *entry)
{
    return fnmatch("?*.so", entry->d_name, FNM_PERIOD) == 0;
}

char **plugin_names(size_t *count)
{
    char *folder = place_path(PLACE_DRIVERS);
    struct dirent **entries = NULL;
    int found = scandir(folder, &entries, is_plugin, alphasort);
    free(folder);
    *count = found > 0 ? (size_t)found : 0;
    char **names = allocate(*count + 1, sizeof *names);
    for (size_t i = 0; i < *count; i++) {
        const char *file = entries[i]->d_name;
        names[i] = text_format("%.*s", (int)(strlen(file) - strlen(".so")), file);
        free(entries[i]);
    }
    free(entries);
    return names;
}

void plugin_names_free(char **names)
{
    for (char **name = names; *name; name++)
        free(*name);
    free(names);
}
