/* The database's own account of its tables, so that merge, forget and export miss none. */
#pragma once

#include "daemon/lib/store/database.h"

/* An array of {name, by_session, columns}, with `sessions` first. `by_session` says that it has a
 * column `session`. Each column is {name, required, refers}: `refers` is 1 for a `*_session`. */
json_t *schema_tables(sqlite3 *database, struct problem *problem);
/* Borrowed; or NULL. */
json_t *schema_find(const json_t *named_rows, const char *name);

/* As database_query and database_run, with the statement first put together by sqlite3_mprintf,
 * whose "%w" quotes a name. */
json_t *schema_query(sqlite3 *database, json_t *parameters, struct problem *problem,
                     const char *format, ...);
/* The number of rows changed, or -1. */
int64_t schema_change(sqlite3 *database, json_t *parameters, struct problem *problem,
                      const char *format, ...);
