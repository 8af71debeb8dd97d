/* What a study's analysis reads. Each gives NULL on failure. */
#pragma once

#include "daemon/lib/store/database.h"

/* A row for each study: `study`, and the `definition` that its newest participant had. */
json_t *study_results_definitions(sqlite3 *database, struct problem *problem);
/* The answers that count: `enrolment_session`, `question`, `choice`, the conditions `one` and
 * `other`, and for a simulated player the first game's `gain` in hidden enjoyment. */
json_t *study_results_answers(sqlite3 *database, const char *study, struct problem *problem);
/* One object of counts: participants, pilots, spoiled trials and the like. */
json_t *study_results_counts(sqlite3 *database, const char *study, struct problem *problem);
/* The rows of `sessions` in which someone other than a pilot played. */
json_t *study_results_sessions(sqlite3 *database, const char *study, struct problem *problem);
