#include "daemon/station/alarms.h"

#include "daemon/lib/os/log.h"
#include "proto/json/fields.h"

bool alarms_set(json_t *alarms, const char *owner, const char *name, const char *message)
{
    if (!message) {
        bool cleared = json_object_del(alarms, name) == 0;
        if (cleared)
            log_info("%s: %s alarm cleared", owner, name);
        return cleared;
    }
    json_t *text = json_text(message);
    bool changed = !json_equal(text, json_object_get(alarms, name));
    json_object_set_new(alarms, name, text);
    if (changed)
        log_warning("%s: %s alarm: %s", owner, name, message);
    return changed;
}

json_t *alarms_describe(json_t *alarms)
{
    json_t *list = json_array(), *message;
    const char *name;
    json_object_foreach (alarms, name, message)
        json_array_append_new(list, json_pack("{s:s, s:O}", "name", name, "message", message));
    return list;
}
