/* One session's BIDS files: signals, controls, events and answers. */
#pragma once

#include "tools/affectlab/export/exports.h"

/* Writes one session's files into `folder`, each named `stem` and a suffix. */
int bids_write_session(sqlite3 *database, const json_t *session, const char *folder,
                       const char *stem, const char *task, struct problem *problem);

/* A writer of tab-separated values to FOLDER/STEMSUFFIX. Its file is NULL on failure. */
struct table_writer bids_open(const char *folder, const char *stem, const char *suffix,
                              struct problem *problem);
/* Takes over `value`. */
int bids_write_json(const char *folder, const char *stem, const char *suffix, json_t *value,
                    struct problem *problem);
/* A column's entry in a JSON file. `units` may be NULL. */
json_t *bids_column(const char *description, const char *units);
