/* Runs statements that were written for one database on another, such as a restored backup, in
 * which the same number may be somebody else's session.
 *
 * Where the numbers differ, temporary tables hide the real ones and show the sessions under their
 * old numbers. The statements run on those, and their rows are then copied across by UUID. So no
 * statement needs to say which of its parameters are sessions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "daemon/lib/store/database.h"

/* Set `database`, and release `tables` afterwards. */
struct renumbering {
    sqlite3 *database;
    json_t *tables;
    int64_t first_free;
    bool hidden;
};

/* Whom each number means in this database; or NULL. */
json_t *renumber_describe(sqlite3 *database, struct problem *problem);
/* Within a transaction. `sessions` is from renumber_describe; with NULL, numbers are trusted. */
int renumber_begin(struct renumbering *renumbering, const json_t *sessions,
                   struct problem *problem);
/* A session that has rows and is not in the database is added, excluded, and named in `notice`. */
int renumber_end(struct renumbering *renumbering, struct problem *notice, struct problem *problem);
