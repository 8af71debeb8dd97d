/* --demo and --replay: one station with no config file, shown in the terminal. */
#pragma once

#include "daemon/station/lab.h"

struct demo {
    const char *recording; /* NULL for the simulated player */
    const char *speed;     /* or NULL */
    const char *database;  /* NULL for one in a new temporary folder */
};

struct config *demo_config(const struct demo *demo, struct problem *problem);
/* Says how to subscribe and where the database is. */
void demo_introduce(const struct lab *lab);
/* One line of the player's state. */
void demo_show(const struct lab *lab);
