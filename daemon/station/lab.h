/* All the stations, and what they run from. */
#pragma once

#include "daemon/station/checked_config.h"
#include "daemon/station/service.h"

struct lab {
    struct station_shared shared;
    struct checked_config *checked;
    struct station **stations; /* in the config's order, once open */
    size_t station_count;

    /* These hold until the daemon stops, whatever a reload says. */
    char *address[ENDPOINT_COUNT];
    char *database_path, *token;
    char *console_link; /* or NULL */

    json_t *alarms;
    double start_clock;
    double awake_clock, suspended_s; /* at the last lab_notice_pause */
    bool config_is_file;
};

/* Takes over the config. Fill in the loop, storage and gateway of `shared` before opening it. */
void lab_init(struct lab *lab, struct checked_config *checked);
void lab_open(struct lab *lab);
/* Before each tick and each request: finds out whether the daemon has been stopped or suspended
 * meanwhile. `continued` says that a SIGCONT has come. */
void lab_notice_pause(struct lab *lab, bool continued);
/* Twice a second. */
void lab_tick(struct lab *lab, bool whole_second);
/* Ends every session. Free it after storage_finish. */
void lab_close(struct lab *lab);
void lab_free(struct lab *lab);

/* Reads the config again. Returns an array of warnings; or NULL, with nothing changed. */
json_t *lab_reload(struct lab *lab, struct problem *problem);
void lab_alarm(struct lab *lab, const char *name, const char *message);

/* `name` may be NULL when there is only one. */
struct station *lab_station(const struct lab *lab, const char *name, struct problem *problem);
/* The reply to `status`, for one station or (with NULL) all. */
json_t *lab_describe(const struct lab *lab, struct station *only);
