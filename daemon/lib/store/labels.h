/* Whose each session is: listing sessions, and correcting their labels. */
#pragma once

#include "daemon/lib/store/batch.h"
#include "model/base/problem.h"

/* Rows of `sessions`, newest first; or NULL. Either filter may be NULL. */
json_t *labels_sessions(sqlite3 *database, const char *participant, const char *station, int limit,
                        struct problem *problem);
bool labels_session_exists(sqlite3 *database, int64_t session);
/* Each code in use outside `session`: `participant`, with the `session` and `started_utc` of its
 * newest use. NULL on failure. */
json_t *labels_participants(sqlite3 *database, int64_t session, struct problem *problem);

/* NULL leaves a field as it is, and "" clears it. */
struct amendment {
    long session;
    const char *participant, *notes, *excluded, *reason;
};
/* Each change is also kept in `amendments`. */
void labels_amend(struct batch *batch, const struct amendment *amendment);
