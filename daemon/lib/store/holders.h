/* The table `holders`. */
#pragma once

#include "daemon/lib/store/batch.h"
#include "model/base/problem.h"

/* Replaces the session's rows with a list of {what, by, client}. */
void holders_replace(struct batch *batch, int64_t session, const json_t *holders);
/* Such a list; NULL on failure. */
json_t *holders_read(sqlite3 *database, int64_t session, struct problem *problem);
