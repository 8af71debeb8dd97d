/* A file of trials: `start,end,label`, and a column for each state that was rated. */
#pragma once

#include <jansson.h>

#include "model/base/problem.h"

/* The recording that the times belong to. */
struct timeline {
    double first_time, last_time;
    double unix_time_at_zero; /* or NaN */
};

/* An array in time order of {start, end, line, label?, condition?, ratings: {STATE: number},
 * data?}, or NULL. In a file with a `participant` column, only that person's rows count;
 * `participant` may be NULL. Adds texts to `warnings`. */
json_t *trial_file_read(const char *path, const char *participant, const struct timeline *timeline,
                        json_t *warnings, struct problem *problem);
