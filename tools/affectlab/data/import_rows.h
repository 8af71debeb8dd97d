/* Writing an intake as a session, with the beats, quality and features that follow from it. */
#pragma once

#include "daemon/lib/store/rows.h"
#include "tools/affectlab/data/formats/intake.h"

/* Within the caller's transaction. Returns the session's number, or -1. */
int64_t import_rows(sqlite3 *database, struct intake *intake, const struct session_facts *facts,
                    struct problem *problem);
