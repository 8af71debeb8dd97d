/* The database's own account of its tables, so that merge, forget and export miss none. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "daemon/lib/store/database.h"

/* An array of {name, sql, by_session, columns}, with `sessions` first. `by_session` says that it
 * has a column `session`. Each column is {name, required, is_text, is_session, refers}: `refers` is
 * 1 for a `*_session`, and `is_session` for `session` too. */
json_t *tables_list(sqlite3 *database, struct problem *problem);
/* One of affectd's tables that serve a daemon, and are no part of anybody's record. */
bool tables_is_housekeeping(const char *name);
/* Borrowed; or NULL. */
json_t *tables_find(const json_t *named_rows, const char *name);

/* As database_query and database_run, with the statement first put together by sqlite3_mprintf,
 * whose "%w" quotes a name. */
json_t *tables_query(sqlite3 *database, json_t *parameters, struct problem *problem,
                     const char *format, ...);
/* The number of rows changed, or -1. */
int64_t tables_change(sqlite3 *database, json_t *parameters, struct problem *problem,
                      const char *format, ...);
