/* The rows of schema/1-affect.sql: fuzzy arousal and valence, their scale, and reactions. */
#pragma once

#include <sqlite3.h>

#include "daemon/lib/store/rows.h"

/* Whatever is due of them. */
void affect_rows_add_update(struct session_rows *rows, const struct update *update);
/* The tracker's newest rating, of that stretch. */
void affect_rows_add_rating(struct session_rows *rows, double start, double end,
                            const struct tracker *tracker);

/* Each gives NULL on failure. */
/* The value of a `history` change, from this session and those that it carries on. */
json_t *affect_history(sqlite3 *database, int64_t session, struct problem *problem);
/* Rows of `affect_ratings`. */
json_t *affect_ratings(sqlite3 *database, int64_t session, struct problem *problem);
/* `session`, `uuid` and `simulated` of those that are not excluded, and have ratings or events that
 * a player could react to. */
json_t *affect_sessions(sqlite3 *database, struct problem *problem);
