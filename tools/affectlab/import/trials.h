/* Stores the trials of a file, with their ratings and the rest among them. */
#pragma once

#include "daemon/lib/store/rows.h"

/* The first trial with this label; for NULL, the first `baseline`, or else the first `rest`. */
const json_t *trials_rest(const json_t *trials, const char *label);

struct rest {
    double end_time, seconds; /* NaN for none */
};

/* As much of the end of that trial, which may be NULL, as was recorded and a baseline can hold. */
struct rest trials_rest_period(const json_t *trial, double first_time, double last_time);
void trials_warn_of_rest(const json_t *trial, json_t *warnings);

/* A new trial, and its ratings. */
void trials_put(struct session_rows *rows, int64_t number, const json_t *trial);

struct trial_addition {
    int64_t session;
    const char *path; /* for messages */
    const json_t *trials, *rest;
    bool replaces; /* those that an imported session has */
    json_t *warnings;
};

/* Adds to a stored session what it lacks, and refuses what contradicts it. Returns how many trials,
 * ratings and rests were added, or -1. */
int trials_add(sqlite3 *database, const struct trial_addition *addition, struct problem *problem);
