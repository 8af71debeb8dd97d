/* A study's recordings, listed as `participant,recording,trials`. */
#pragma once

#include "tools/affectlab/import/job.h"

struct manifest {
    const char *path;
    struct job *jobs;
    size_t *lines; /* of each job */
    size_t count, capacity, lines_capacity;
};

/* Reads every file that it names, and prints each fault. Keeps no samples. `notes` is for the rows
 * that have none, and may be NULL. */
int manifest_read(struct manifest *manifest, const struct job_settings *settings, const char *notes,
                  struct problem *problem);
/* Checks every row against the database, and then stores them one by one, showing its progress. */
int manifest_store(struct manifest *manifest, sqlite3 *database, struct problem *problem);
void manifest_release(struct manifest *manifest);
