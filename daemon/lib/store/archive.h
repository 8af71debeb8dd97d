/* Reading stored sessions back. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "daemon/lib/store/database.h"
#include "daemon/lib/store/row.h"
#include "model/engine/engine.h"

/* Warns of rows that a daemon left beside the database, and that a reader therefore misses. */
void archive_warn_of_side_files(const char *path);
/* Opens a database to read one snapshot of it, whatever a daemon adds meanwhile, and so warns. */
sqlite3 *archive_snapshot(const char *path, struct problem *problem);

/* Rows of `sessions` in order, as objects keyed by column name and `engine_revision`; or NULL. */
json_t *archive_sessions(sqlite3 *database, struct problem *problem);
/* One such row. A miss says which sessions there are. */
json_t *archive_session(sqlite3 *database, int64_t session, struct problem *problem);
/* Of a lead_in_owner: the participant, or the follower if the whole session is theirs, or else
 * "session-" and part of the first UUID. Free it. */
char *archive_label(const json_t *owner);
/* The same of a session; or NULL. */
char *archive_participant(sqlite3 *database, int64_t session, struct problem *problem);
/* length (its duration, or how far it has got), good_share (of its seconds), trials, answers,
 * events, gaps and gap_time. */
json_t *archive_summary(sqlite3 *database, int64_t session, struct problem *problem);
/* Rows of `events` in time order; or NULL. */
json_t *archive_events(sqlite3 *database, int64_t session, struct problem *problem);
/* Which channels have a value anywhere in the session. */
int archive_channels(sqlite3 *database, int64_t session, bool channels[CHANNEL_COUNT],
                     struct problem *problem);
/* The names of the controls that the session steered or its game showed, the camera's first. */
json_t *archive_control_names(sqlite3 *database, int64_t session, struct problem *problem);
/* The names of the states that it stored estimates of. */
json_t *archive_estimated_states(sqlite3 *database, int64_t session, struct problem *problem);

/* A session's device samples in time order, in flat memory. */
struct archive_samples;
struct archive_samples *archive_samples_open(sqlite3 *database, int64_t session,
                                             struct problem *problem);
/* 1, 0 at the end, or -1. */
int archive_samples_next(struct archive_samples *samples, struct sample *sample,
                         struct problem *problem);
void archive_samples_close(struct archive_samples *samples);

/* Runs a session again through `engine`, which must be fresh from engine_create, applying each
 * stored change where it came. The updates are exactly the live ones. A session with no set-up of
 * its own, as an imported one is, gets the default set-up. The listener may call
 * body_features(engine_body(engine), ...), and before this the caller may call body_keep. */
int archive_replay(sqlite3 *database, int64_t session, struct engine *engine,
                   engine_listener *listener, void *context, struct problem *problem);
/* Only its samples and the game's numbers, through an engine that the caller has set up. */
int archive_replay_inputs(sqlite3 *database, int64_t session, struct engine *engine,
                          engine_listener *listener, void *context, struct problem *problem);
