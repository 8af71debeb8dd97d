/* Whether a stored session, run again, gives what was stored. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "daemon/lib/store/database.h"
#include "model/engine/engine.h"

/* Prints how many rows of each table were compared and how many differ. Fails, naming the first
 * difference, if any does. `engine` must be fresh. */
int verify_session(sqlite3 *database, int64_t session, struct engine *engine, bool as_json,
                   struct problem *problem);
