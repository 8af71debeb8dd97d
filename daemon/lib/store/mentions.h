/* A participant's code in the rows of other sessions. */
#pragma once

#include "daemon/lib/store/database.h"

/* Replaces the code, as a whole word, in what operators and games write freely: notes, marks and
 * reasons. Adds to `erased` the number of rows for each TABLE.COLUMN. Where that could harm someone
 * else's record, it adds a description of the place to `left` instead. */
int mentions_erase(sqlite3 *database, const char *code, json_t *erased, json_t *left,
                   struct problem *problem);
