/* The services in this build, which meson lists. */
#pragma once

#include "daemon/station/service.h"

/* Ends with NULL. */
extern const struct service *const all_services[SERVICES_MOST + 1];
