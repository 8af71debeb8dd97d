#include "daemon/lib/ports/port_list.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <systemd/sd-device.h>

#include "daemon/lib/ports/plugin.h"
#include "model/base/memory.h"

/* libsystemd seeds its hash tables from globals, with no lock of its own. */
static pthread_mutex_t library_lock = PTHREAD_MUTEX_INITIALIZER;

static const char *attribute(sd_device *device, const char *name)
{
    const char *value;
    return sd_device_get_sysattr_value(device, name, &value) >= 0 ? value : "";
}

/* NULL for consoles, and for the placeholders of serial ports that are not fitted. */
static const char *kind_of(sd_device *device, const char *node)
{
    sd_device *parent;
    if (strstr(node, "/hidraw"))
        return "hidraw";
    if (strstr(node, "/rfcomm"))
        return "bluetooth";
    if (sd_device_get_parent(device, &parent) < 0 || strcmp(attribute(device, "type"), "0") == 0)
        return NULL;
    return "serial";
}

static void describe_usb(sd_device *device, struct port_entry *entry)
{
    sd_device *usb;
    const char *socket;
    if (sd_device_get_parent_with_subsystem_devtype(device, "usb", "usb_interface", &usb) >= 0 &&
        sd_device_get_sysname(usb, &socket) >= 0)
        snprintf(entry->socket, sizeof entry->socket, "%s", socket);
    if (sd_device_get_parent_with_subsystem_devtype(device, "usb", "usb_device", &usb) < 0)
        return;
    snprintf(entry->usb_id, sizeof entry->usb_id, "%s:%s", attribute(usb, "idVendor"),
             attribute(usb, "idProduct"));
    snprintf(entry->product, sizeof entry->product, "%s", attribute(usb, "product"));
    snprintf(entry->serial, sizeof entry->serial, "%s", attribute(usb, "serial"));
}

static void choose_link(sd_device *device, struct port_entry *entry)
{
    for (const char *link = sd_device_get_devlink_first(device); link;
         link = sd_device_get_devlink_next(device))
        if (!entry->link[0] || strstr(link, "/by-id/"))
            snprintf(entry->link, sizeof entry->link, "%s", link);
}

static int by_node(const void *a, const void *b)
{
    return strverscmp(((const struct port_entry *)a)->node, ((const struct port_entry *)b)->node);
}

static bool describe(sd_device *device, struct port_entry *entry)
{
    const char *node;
    if (sd_device_get_devname(device, &node) < 0 || !kind_of(device, node))
        return false;
    *entry = (struct port_entry){.kind = kind_of(device, node)};
    snprintf(entry->node, sizeof entry->node, "%s", node);
    describe_usb(device, entry);
    choose_link(device, entry);
    return true;
}

bool port_identify(int descriptor, struct port_entry *entry)
{
    struct stat status;
    sd_device *device = NULL;
    pthread_mutex_lock(&library_lock);
    bool known = fstat(descriptor, &status) == 0 &&
                 sd_device_new_from_stat_rdev(&device, &status) >= 0 && describe(device, entry);
    sd_device_unref(device);
    pthread_mutex_unlock(&library_lock);
    return known;
}

struct port_entry *port_list(size_t *count)
{
    size_t capacity = 1;
    struct port_entry *entries = allocate(capacity, sizeof *entries);
    *count = 0;
    sd_device_enumerator *devices;
    if (sd_device_enumerator_new(&devices) < 0)
        return entries;
    pthread_mutex_lock(&library_lock);
    sd_device_enumerator_allow_uninitialized(devices);
    sd_device_enumerator_add_match_subsystem(devices, "tty", true);
    sd_device_enumerator_add_match_subsystem(devices, "hidraw", true);
    for (sd_device *device = sd_device_enumerator_get_device_first(devices); device;
         device = sd_device_enumerator_get_device_next(devices)) {
        struct port_entry entry;
        if (!describe(device, &entry))
            continue;
        entries = reserve(entries, &capacity, *count + 1, sizeof entry);
        entries[(*count)++] = entry;
    }
    sd_device_enumerator_unref(devices);
    pthread_mutex_unlock(&library_lock);
    qsort(entries, *count, sizeof *entries, by_node);
    return entries;
}

const char *port_entry_driver(const struct port_entry *entry)
{
    size_t count;
    char **names = plugin_names(&count);
    const char *claimant = NULL;
    for (size_t i = 0; i < count && entry->usb_id[0] && !claimant; i++) {
        struct problem ignored;
        const struct affectd_driver *driver = plugin_load(names[i], &ignored);
        if (driver && driver->usb_ids && strcasestr(driver->usb_ids, entry->usb_id))
            claimant = driver->name;
    }
    plugin_names_free(names);
    return claimant;
}

static const char *interface_of(const struct port_entry *entry)
{
    return strchrnul(entry->socket, ':');
}

enum likeness port_likeness(const struct port_entry *entry, const struct port_entry *known)
{
    if (!known->usb_id[0] || strcmp(entry->usb_id, known->usb_id) != 0 ||
        strcmp(entry->kind, known->kind) != 0 || strcmp(entry->serial, known->serial) != 0)
        return LIKENESS_NONE;
    if (strcmp(entry->socket, known->socket) == 0)
        return LIKENESS_SOCKET;
    bool moved = known->serial[0] && strcmp(interface_of(entry), interface_of(known)) == 0;
    return moved ? LIKENESS_SERIAL : LIKENESS_NONE;
}

const struct port_entry *port_list_find(const struct port_entry *entries, size_t count,
                                        const struct port_entry *known)
{
    const struct port_entry *moved = NULL;
    size_t candidates = 0;
    for (size_t i = 0; i < count; i++) {
        enum likeness likeness = port_likeness(&entries[i], known);
        if (likeness == LIKENESS_SOCKET)
            return &entries[i];
        if (likeness == LIKENESS_SERIAL) {
            moved = &entries[i];
            candidates++;
        }
    }
    return candidates == 1 ? moved : NULL;
}
