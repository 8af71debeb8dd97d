/* A session at a glance. */
#pragma once

#include "daemon/lib/store/database.h"

/* Adds to a row of `sessions`: length (its duration, or how far it has got), good_share (of its
 * seconds), trials, answers, events, gaps and gap_time. Drops its config, and parses its device. */
int summary_add(sqlite3 *database, json_t *session, struct problem *problem);
/* The length as H:MM:SS. Free it. */
char *summary_length(const json_t *session);
