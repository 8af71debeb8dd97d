/* Plays a recording through a session, which stores it with all that follows from it. */
#pragma once

#include "daemon/lib/store/rows.h"
#include "tools/affectlab/input/input.h"

/* Within the caller's transaction. `trials` and `rest`, which is one of them, may be NULL. Returns
 * the session's number, or -1. */
int64_t record_session(sqlite3 *database, struct input_file *input,
                       const struct session_facts *facts, const json_t *trials, const json_t *rest,
                       json_t *warnings, struct problem *problem);
