/* Whether a station's config needs liblsl. */
#pragma once

#include <string.h>
#include <strings.h>

#include "daemon/lib/config/config.h"
#include "daemon/lib/ports/source_settings.h"

static inline bool wants_outlets(const struct station_config *config)
{
    const char *list = config->lsl_outlets;
    return list && *list && strcasecmp(list, "off") != 0;
}

static inline bool wants_inlet(const struct station_config *config)
{
    bool any = false;
    for (size_t i = 0; i < source_settings_count(config->source); i++)
        any |= !strcmp(source_settings_driver(source_settings_sensor(config->source, i)), "lsl");
    return any;
}

/* NULL when none does. */
static inline const char *key_wanting_lsl(const struct station_config *config)
{
    return wants_inlet(config) ? "driver" : wants_outlets(config) ? "lsl_outlets" : NULL;
}
