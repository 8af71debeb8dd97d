/* Copying one database's sessions into another, under new numbers. */
#pragma once

#include "daemon/lib/store/database.h"

/* Within the destination's transaction. For each session of the source, adds to `outcomes`
 * {source, source_session, session, outcome}: "added", "updated", "present" or "forgotten". */
int merge_database(sqlite3 *destination, const char *source_path, json_t *outcomes,
                   json_t *warnings, struct problem *problem);
