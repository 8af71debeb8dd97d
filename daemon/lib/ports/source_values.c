#include "daemon/lib/ports/source_values.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "proto/json/fields.h"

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

double source_speed(const struct source_settings *settings)
{
    const char *text = source_text(settings, "speed");
    return strcasecmp(text, "max") == 0 ? INFINITY : strtod(text, NULL);
}
