/* The rows that exports are made of. Each statement is as from database_select. */
#pragma once

#include <stdint.h>

#include "daemon/lib/store/database.h"

/* Every table that has a session's rows, and the views that gather controls and game inputs. */
json_t *export_rows_names(sqlite3 *database, struct problem *problem);
/* One of those, with the columns that any of `sessions` (their rows) has a use for. It starts on no
 * session: call export_rows_restart for each. */
sqlite3_stmt *export_rows_table(sqlite3 *database, const char *name, const json_t *sessions,
                                struct problem *problem);
void export_rows_restart(sqlite3_stmt *rows, int64_t session, const char *participant);

/* `time`, and a column for each control that was steered. */
sqlite3_stmt *export_rows_controls(sqlite3 *database, int64_t session, struct problem *problem);
/* Events, game inputs, trials and gaps, in the columns of a BIDS events file. */
sqlite3_stmt *export_rows_timeline(sqlite3 *database, int64_t session, struct problem *problem);
sqlite3_stmt *export_rows_answers(sqlite3 *database, int64_t session, struct problem *problem);
