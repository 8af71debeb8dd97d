/* The right to add sessions to a database. One program has it at a time, since the daemon numbers
 * its own sessions without asking the disk. */
#pragma once

#include "daemon/lib/store/database.h"

struct claim {
    sqlite3 *database;
    int descriptor;
    struct problem notice; /* what the operator should know of rows that were taken in; or empty */
};

/* Opens the database to write, and takes in what a daemon left beside it. Close it even if this
 * fails. */
int claim_open(struct claim *claim, const char *path, enum database_mode mode,
               struct problem *problem);
/* Rolls back whatever was not committed. */
void claim_close(struct claim *claim);
