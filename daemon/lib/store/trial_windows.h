/* Placing each trial's windows, and measuring them by replay. The rules are in trials.h. */
#pragma once

#include "daemon/lib/store/trials.h"

/* `trials` are all of one session, with their times set. Fills in pauses, features, baseline and
 * controls, and excludes those still counting that are too short or too poor. */
int trial_windows_measure(sqlite3 *database, struct stored_trial *trials, size_t count,
                          const struct trial_rules *rules, struct problem *problem);
