/* Finding and loading drivers. A plugin stays loaded until the process ends. */
#pragma once

#include <stddef.h>

#include "drivers/affectd_driver.h"
#include "model/base/problem.h"

/* `name` is an installed driver's, or a path with a slash in it. Checks the driver's table. */
const struct affectd_driver *plugin_load(const char *name, struct problem *problem);

/* The installed drivers, in order and ending with NULL. */
char **plugin_names(size_t *count);
void plugin_names_free(char **names);

/* Steps through a driver's keys, whatever their size: NULL gives the first, and the last NULL. */
const struct affectd_key *plugin_next_key(const struct affectd_driver *driver,
                                          const struct affectd_key *key);
