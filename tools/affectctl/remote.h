/* The running daemon, as the options and the environment say to find it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "daemon/lib/config/config.h"
#include "proto/clients/c/wire.h"
#include "tools/command/command.h"

extern struct remote_choice {
    char *config, *control, *station;
    int json;
} chosen;

extern const struct poptOption remote_options[];
#define REMOTE_OPTIONS                                                                             \
    {                                                                                              \
        NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)remote_options, 0, "Common options:"              \
    }

/* From --config, else AFFECTD_CONFIG, else the service's. */
const char *remote_config_path(void);

struct remote {
    char *control_address, *monitor_address, *token;
    struct wire control, monitor;
    unsigned tag;
};

/* Finds the addresses; connecting waits until it is needed. Close it even after a failure. */
int remote_open(struct remote *remote, struct problem *problem);
void remote_close(struct remote *remote);

/* Takes over `fields`, which may be NULL. Returns the fields of a good reply, or else NULL. */
json_t *remote_ask(struct remote *remote, const char *op, json_t *fields, struct problem *problem);

/* One request as a whole command: prints the reply as JSON or with `show`, and its warnings. */
int remote_command(const char *op, json_t *fields, void (*show)(const json_t *reply));

/* Connects to the monitor endpoint. */
int remote_subscribe(struct remote *remote, struct problem *problem);
/* Makes Ctrl-C and SIGTERM end remote_next_message, rather than the process. */
void remote_catch_interrupts(struct remote *remote);
bool remote_interrupted(const struct remote *remote, double wait_s);

/* The next message of the chosen station, or of any, with the halves of its topic added as `topic`
 * and `station`. NULL on failure, or after a silence longer than the daemon ever keeps. */
json_t *remote_next_message(struct remote *remote, struct problem *problem);

/* Sets a key unless `text` is NULL, and returns the object. Text that is not UTF-8 is misuse, and
 * ends the process. */
json_t *with_text(json_t *fields, const char *key, const char *text);
