/* What the database would not take by the time the daemon had to stop. It waits in the file
 * DATABASE-unsaved, and goes in at the next start.
 *
 * Each line is JSON: a statement as [SQL, [PARAMETER, ...]]. The first cannot be run twice, which
 * tells a file that has gone in before. Since version 2, the second line is instead
 * {"sessions": [...]}, which says whom the statements' session numbers meant. */
#pragma once

#include "daemon/lib/store/batch.h"
#include "model/base/problem.h"

#define UNSAVED_SUFFIX "-unsaved"

int unsaved_write(sqlite3 *database, const struct batch *batch, struct problem *problem);
/* Stores the file's rows, if there is one, and removes it. The database may have been replaced
 * meanwhile: rows find their session by UUID, and one that is missing is added, with `notice`. */
int unsaved_restore(sqlite3 *database, struct problem *notice, struct problem *problem);
