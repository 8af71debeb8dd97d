/* Where a station's samples come from: `driver`, `port` and the driver's own keys. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "daemon/lib/ini/section.h"

struct source_settings;

/* Loads the plugin and checks every key, but opens no port. Asks for all its keys before it
 * complains of a missing one. Keeps nothing of `section`. */
struct source_settings *source_settings_read(struct section *section, struct problem *problem);
/* The same from an object of texts, such as {"baud": "9600"}, or NULL. Errors blame `origin`. */
struct source_settings *source_settings_make(const char *origin, const char *driver,
                                             const char *port, json_t *keys,
                                             struct problem *problem);
/* NULL is allowed. */
void source_settings_free(struct source_settings *settings);

const char *source_settings_driver(const struct source_settings *settings);
/* NULL for a source that has none. */
const char *source_settings_port(const struct source_settings *settings);
bool source_settings_simulated(const struct source_settings *settings);
/* False when a reload has to reopen the source. */
bool source_settings_equal(const struct source_settings *a, const struct source_settings *b);
