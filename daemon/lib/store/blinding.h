/* Reading a blinded study's sessions without learning their arms. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "daemon/lib/store/database.h"

/* The text of each study file that the session was run under. */
json_t *blinding_study_files(sqlite3 *database, int64_t session, struct problem *problem);
/* Whether a table or view is known to show no arm. */
bool blinding_keeps(const char *table);
/* From now on this connection sees every other one as empty, and trials without their condition
 * and data. The file is not altered. */
int blinding_apply(sqlite3 *database, struct problem *problem);
