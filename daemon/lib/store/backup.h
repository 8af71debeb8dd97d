/* A copy of a database, to be restored or merged later. */
#pragma once

#include "daemon/lib/store/database.h"

/* Fills the empty file at `path`. Returns {sessions, recording}: how many it has, and how many of
 * them were open. Those get `ended_by` 'backup', and no daemon carries them on: by the time that it
 * is restored, somebody else may be wearing the sensor. */
json_t *backup_write(sqlite3 *database, const char *path, struct problem *problem);
