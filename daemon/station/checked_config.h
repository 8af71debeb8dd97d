/* A config and every file that it names, all read and checked, so that using it cannot fail. */
#pragma once

#include "daemon/station/service.h"

struct checked_config {
    struct config *config;
    const struct service *const *services; /* ends with NULL */
    struct service_settings *settings;     /* one for each station */
    json_t *warnings;                      /* an array of texts */
};

/* Takes over `config`, which may be NULL after a failure to load it. */
struct checked_config *checked_config_create(struct config *config,
                                             const struct service *const *services,
                                             struct problem *problem);
void checked_config_free(struct checked_config *checked);
