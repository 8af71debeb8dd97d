/* The config file, read and checked whole. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "daemon/lib/config/service_paths.h"
#include "daemon/lib/ini/section.h"
#include "model/base/names.h"

#define STATIONS_MOST 1024

enum endpoint {
    ENDPOINT_CAMERA,
    ENDPOINT_GAME,
    ENDPOINT_MONITOR,
    ENDPOINT_CONTROL,
    ENDPOINT_WEB,
    ENDPOINT_COUNT,
};

extern const char *const endpoint_names[ENDPOINT_COUNT];

struct source_settings;

struct station_config {
    char name[NAME_SIZE];
    const struct section *section;
    struct source_settings *source;
    json_t *setup;                /* the change that sets up its engine */
    bool record_at_once;          /* record = auto: a session starts with the first sample */
    bool publish_estimates;       /* in camera messages, and to game requests */
    char *study;                  /* a path, or the name of a shipped study; or NULL */
    char *clusters_path;          /* or NULL */
    char *lsl_outlets;            /* as written; or NULL */
    const char *osc, *osc_prefix; /* likewise, and borrowed from the section */
};

struct config {
    char *path, *text;
    struct sections sections;
    char *database_path;
    char *address[ENDPOINT_COUNT]; /* NULL when off; the web's is HOST:PORT */
    char *token;                   /* for requests from beyond loopback; or NULL */
    char *operator_token_path;     /* the console's token, which the daemon makes */
    char *web_hosts;               /* more names that the web server answers to; or NULL */
    double queue_minutes;          /* of each station's data, while the database is unwritable */
    double resume_within_s;        /* how soon after a crash a session carries on */
    double no_contact_minutes;     /* after which a session ends; 0 for never */
    struct station_config *stations;
    size_t station_count;
};

struct config *config_load(const char *path, struct problem *problem);
struct config *config_parse(const char *path, const char *text, struct problem *problem);
/* Only [daemon], so that a client finds the sockets even when a station's section is bad. */
struct config *config_load_endpoints(const char *path, struct problem *problem);
void config_free(struct config *config);

/* NULL when there is none. */
const struct station_config *config_station(const struct config *config, const char *name);
/* The file's text without other stations and their sensors, and with its token starred out. Free
 * it. */
char *config_text_to_store(const struct config *config, const struct station_config *station);
