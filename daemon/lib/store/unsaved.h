/* What the database would not take by the time the daemon had to stop. It waits in a file beside
 * the database, one statement to a line, and goes in at the next start. */
#pragma once

#include "daemon/lib/store/recorder.h"

/* Free the result. */
char *unsaved_path(const char *database_path);
int unsaved_write(const char *path, const struct parcel *parcels, struct problem *problem);
/* Stores the file's rows, once only, and removes it. 1 if there was one, else 0; or -1.
 * Whoever claims the database does this first, since the file may hold sessions. */
int unsaved_restore(const char *database_path, sqlite3 *database, struct problem *problem);
