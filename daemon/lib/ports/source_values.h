/* The inside of struct source_settings, for the sources themselves. */
#pragma once

#include <jansson.h>

#include "daemon/lib/ports/port.h"
#include "daemon/lib/ports/source_settings.h"
#include "drivers/affectd_driver.h"
#include "model/sim/player.h"
#include "proto/files/columns.h"

#define STALL_KEY_OF(seconds)                                                                      \
    AFFECTD_KEY("stall", AFFECTD_KEY_NUMBER, .preset = (seconds), .least = 0.1, .most = 3600)
#define STALL_KEY STALL_KEY_OF(1.5)

struct source_settings {
    char *name, *driver;
    const struct affectd_driver *plugin; /* NULL for a built-in source */
    char *port;
    json_t *values;  /* every key, checked and with defaults, as a driver is given them */
    json_t *written; /* the keys that the config sets, as text */
    bool simulated;
    bool paced;       /* it has a `speed` */
    unsigned offered; /* the signals that `signals` may list; 0 if only its stream can tell */
    struct signal_choice choice;

    /* Of several together, which have only `driver`, `simulated` and `choice` besides. */
    struct source_settings *sensors[SENSORS_MOST];
    size_t sensor_count;
};

/* A source that needs no plugin. One more is an entry in `builtin_sources` (builtin_settings.c) and
 * a struct source_kind of the same name (daemon/sources/source_kind.h). */
struct builtin_source {
    const char *name;
    const struct affectd_key *keys;
    /* Whatever the keys' types cannot check. Also sets `offered`. May be NULL. */
    int (*finish)(struct source_settings *settings, struct section *section,
                  struct problem *problem);
};

double source_number(const struct source_settings *settings, const char *key);
/* NULL when absent. */
const char *source_text(const struct source_settings *settings, const char *key);

/* Of a plugin. */
struct port_settings source_port_settings(const struct source_settings *settings);
/* Of replay and sim: INFINITY for `max`. */
double source_speed(const struct source_settings *settings);
/* Of replay. Its texts are the settings' own. */
struct recording_options source_recording_options(const struct source_settings *settings);
/* Of sim. */
struct player_settings source_player_settings(const struct source_settings *settings);
