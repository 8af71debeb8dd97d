/* Reads participants' recordings into epochs, one at a time. */
#pragma once

#include <jansson.h>

#include "model/analysis/events/epochs.h"
#include "model/base/problem.h"
#include "proto/files/table_writer.h"

struct event_kind {
    char *name;
    size_t count; /* within the recordings */
};

/* Starts zeroed, but for the first three lines. */
struct epoch_study {
    struct epochs *epochs;
    const char *only, *ignored; /* patterns for events' names, between commas; or NULL */
    struct table_writer each_event, each_participant; /* written if they have a file */

    struct event_kind kinds[EPOCH_KINDS_MOST];
    size_t kind_count, participant_count;
    size_t outside; /* events that no recording reaches */
    bool simulated;
};

/* Each file is a participant. `events_path` may be NULL. */
int epochs_read_files(struct epoch_study *study, const char *const *paths, size_t count,
                      const char *events_path, struct problem *problem);
int epochs_read_manifest(struct epoch_study *study, const char *path, struct problem *problem);
int epochs_read_databases(struct epoch_study *study, const json_t *paths, struct problem *problem);
