/* The services in this build. */
#pragma once

#include "daemon/lib/config/config.h"

#define SERVICES_MOST 8

struct service;

/* Ends with NULL. */
extern const struct service *const services[SERVICES_MOST + 1];

/* What each service has read for one station. */
struct service_settings {
    void *of[SERVICES_MOST];
    size_t loaded;
};

/* Unload them even after a failure. */
int services_load(const struct station_config *config, struct service_settings *settings,
                  struct problem *problem);
void services_unload(struct service_settings *settings);
