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
    return strcmp(source_settings_driver(config->source), "lsl") == 0;
}

/* NULL when none does. */
static inline const char *key_wanting_lsl(const struct station_config *config)
{
    return wants_inlet(config) ? "driver" : wants_outlets(config) ? "lsl_outlets" : NULL;
}
