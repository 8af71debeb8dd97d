/* A lead-in is what a station recorded with no code just before a participant's session began. For
 * as far back as the sensor's contact is unbroken, it is that participant's body. */
#pragma once

#include <stdint.h>

#include "daemon/lib/store/database.h"

/* Whose a session is. Gives `participant`, which is its own code or that of a session that it
 * carries on; or else `follower`, the code that it leads in to, with the time `from` which it does;
 * and `first_uuid`, of the oldest session that it carries on. NULL on failure. */
json_t *lead_in_owner(sqlite3 *database, int64_t session, struct problem *problem);
