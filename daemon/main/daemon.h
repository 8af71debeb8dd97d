/* The daemon's life: start, signals, systemd, and a stop that loses nothing. */
#pragma once

#include "daemon/station/lab.h"

struct daemon_options {
    bool config_is_file;
    bool stop_with_sources; /* once every replay has ended */
    /* Each may be NULL. The first is called once all is running, the second every second. */
    void (*introduce)(const struct lab *lab);
    void (*show)(const struct lab *lab);
};

/* Takes over the config, and returns the exit status. */
int daemon_run(struct checked_config *checked, const struct daemon_options *options);
