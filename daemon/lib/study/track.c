#include "daemon/lib/study/track.h"

void track_add(json_t *track, json_t *point)
{
    const char *name;
    json_t *value;
    json_object_foreach (point, name, value) {
        if (!json_is_number(value))
            continue;
        if (!json_object_get(track, name))
            json_object_set_new(track, name, json_array());
        json_array_append(json_object_get(track, name), value);
    }
}

json_t *track_change(const json_t *track, const struct controls *controls)
{
    json_t *rows = json_array(), *time;
    size_t index;
    json_array_foreach (json_object_get(track, "time"), index, time) {
        json_t *row = json_pack("[O]", time);
        for (size_t i = 0; i < controls->count; i++) {
            const struct control *control = &controls->items[i];
            json_t *value = json_array_get(json_object_get(track, control->name), index);
            json_array_append_new(row, value ? json_incref(value) : json_real(control->range.home));
        }
        json_array_append_new(rows, row);
    }
    return rows;
}
