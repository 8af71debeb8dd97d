/* Where a station's samples come from: one sensor's `driver`, `port` and other keys, or several
 * sensors' together. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "daemon/lib/ini/section.h"
#include "model/clock/reading.h"

#define SENSORS_MOST 6 /* to a station: one for each signal */

#define SIGNAL_BIT(channel) (1U << (channel))
#define HEART_SIGNALS (SIGNAL_BIT(CHANNEL_RR) | SIGNAL_BIT(CHANNEL_HR))
#define ALL_SIGNALS (SIGNAL_BIT(CHANNEL_COUNT) - 1)

/* The keys `signals` and `invert`, which every sensor has. */
struct signal_choice {
    unsigned signals; /* 0 for whichever come */
    bool invert;
};

void signal_choice_apply(struct signal_choice choice, struct reading *reading);

struct source_settings;

/* The sources that need no plugin, for source_settings_read. Ends with NULL. */
extern const struct builtin_source *const builtin_sources[];

/* Loads the plugin and checks every key, but opens no port. Asks for all its keys before it
 * complains of a missing one. Keeps nothing of `section`. `name` may be NULL. */
struct source_settings *source_settings_read(struct section *section, const char *name,
                                             const struct builtin_source *const *builtins,
                                             struct problem *problem);
/* The same for a plugin, from an object of texts, such as {"baud": "9600"}, or NULL. Errors blame
 * `origin`. */
struct source_settings *source_settings_make(const char *origin, const char *driver,
                                             const char *port, json_t *keys,
                                             struct problem *problem);
/* Takes over the sensors' settings, unless it fails because they do not go together. */
struct source_settings *source_settings_combine(struct source_settings *const *sensors,
                                                size_t count, struct problem *problem);
/* NULL is allowed. */
void source_settings_free(struct source_settings *settings);

size_t source_settings_count(const struct source_settings *settings);
const struct source_settings *source_settings_sensor(const struct source_settings *settings,
                                                     size_t index);
/* Its section's, or else its driver's. */
const char *source_settings_name(const struct source_settings *settings);
/* Those that it may give, as SIGNAL_BITs. */
unsigned source_settings_signals(const struct source_settings *settings);
/* The key by which two sensors name the same device, or NULL. */
const char *source_settings_clash(const struct source_settings *a, const struct source_settings *b);
/* Of several, such as "ble+lines". */
const char *source_settings_driver(const struct source_settings *settings);
/* NULL for a source that has none. */
const char *source_settings_port(const struct source_settings *settings);
bool source_settings_simulated(const struct source_settings *settings);
/* False when a reload has to reopen the source. */
bool source_settings_equal(const struct source_settings *a, const struct source_settings *b);
