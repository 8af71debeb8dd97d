/* The two pages of `affectlab report`. Each session is a row from selection_sessions. */
#pragma once

#include "daemon/lib/store/database.h"

/* `from` and `to` may be infinite. */
int session_page_write(sqlite3 *database, json_t *session, double from, double to, const char *path,
                       struct problem *problem);
/* Signal quality, person by person. */
int quality_page_write(sqlite3 *database, json_t *sessions, const char *path,
                       struct problem *problem);
