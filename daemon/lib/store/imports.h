/* What an import asks of the database, beyond the rows of a session. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "daemon/lib/store/database.h"

/* The session with these samples, as {session, participant, notes, events}. Its `session` is 0 if
 * it was forgotten, and the object is empty if there never was one. */
json_t *imports_find(sqlite3 *database, const char *digest, struct problem *problem);
/* Unless it is a second copy, the digest also becomes the UUID: so one file that is imported into
 * two databases merges as one session. */
int imports_set_digest(sqlite3 *database, int64_t session, const char *digest, bool is_copy,
                       struct problem *problem);

/* {participant, imported, first_time, last_time, changes, rests, started_utc}; the last is null
 * unless the start is known. */
json_t *imports_timeline(sqlite3 *database, int64_t session, struct problem *problem);
/* Rows of `trials` in order of their starts, each with `ratings`: the newest by question. */
json_t *imports_trials(sqlite3 *database, int64_t session, struct problem *problem);
/* Records as an amendment that trials came from this file, so that a merge takes them along. */
int imports_note_trials(sqlite3 *database, int64_t session, const char *file,
                        struct problem *problem);
/* An imported session's trials, ratings and rest. Refuses a session that was recorded live. */
int imports_drop_trials(sqlite3 *database, int64_t session, struct problem *problem);
/* Those from `time` on, which a rest that ends there supersedes. */
int imports_drop_baselines(sqlite3 *database, int64_t session, double time,
                           struct problem *problem);
