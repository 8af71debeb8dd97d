#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

static const json_t *find(const struct affect_message *message, const char *path)
{
    const json_t *value = (const json_t *)message;
    while (value && *path) {
        size_t length = strcspn(path, ".");
        if (json_is_array(value) && strspn(path, "0123456789") == length)
            value = json_array_get(value, strtoul(path, NULL, 10));
        else
            value = json_object_getn(value, path, length);
        path += length + (path[length] == '.');
    }
    return value;
}

double affect_number(const struct affect_message *message, const char *path)
{
    const json_t *value = find(message, path);
    if (json_is_boolean(value))
        return json_is_true(value);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *affect_text(const struct affect_message *message, const char *path)
{
    return json_string_value(find(message, path));
}

char *affect_json(const struct affect_message *message)
{
    return json_dumps((const json_t *)message, JSON_COMPACT | JSON_REAL_PRECISION(15));
}

void affect_free(char *text)
{
    free(text);
}
