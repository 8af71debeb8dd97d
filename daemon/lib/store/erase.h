/* Erasing a participant, or one session, so that no byte of them stays in the file. */
#pragma once

#include "daemon/lib/store/database.h"

/* Takes the file for this connection alone, and deletes within a transaction. Give a `code` or a
 * session's `uuid`. Returns NULL, or:
 *   sessions   the numbers of those erased whole
 *   lead_ins   {session, from} of each that led in to them; one with `from` above 0 keeps the rest
 *   rows       how many went from each table
 *   mentions   how many of other sessions' rows lost the code, by TABLE.COLUMN
 *   left       the places that still have it
 *   warnings */
json_t *erase_begin(sqlite3 *database, const char *code, const char *uuid, struct problem *problem);
/* Commits, and rebuilds the file. Closing the database instead undoes everything. */
int erase_commit(sqlite3 *database, struct problem *problem);
