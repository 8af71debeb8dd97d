/* The database as the loop sees it: rows are queued at once, and another thread writes and reads.
 */
#pragma once

#include <uv.h>

#include "daemon/lib/store/recorder.h"

struct storage;
typedef void storage_callback(void *context, bool stored);
/* `rows` is borrowed; if it is NULL, `problem` says why. */
typedef void storage_lookup_callback(void *context, json_t *rows, const struct problem *problem);

/* Claims the database, and makes it if missing. */
struct storage *storage_open(uv_loop_t *loop, const char *path, struct problem *problem);
/* Runs every callback still due. Nothing queued after this is stored. */
int storage_finish(struct storage *storage, struct problem *problem);
/* After storage_finish, and once the loop has ended. */
void storage_free(struct storage *storage);

/* While nothing can be written, rows wait this long; the stations set a ceiling in bytes. */
void storage_limit(struct storage *storage, double minutes, size_t station_count);

/* Where to add rows. It is always the same batch. */
struct batch *storage_batch(struct storage *storage);
/* Commits what has been added without the usual wait. `done` may be NULL; it is called once that
 * is on disk, or the daemon has stopped first. */
void storage_commit(struct storage *storage, storage_callback *done, void *context);
/* Runs `function` on the other thread, and then `done` here: before the callback of any commit that
 * it did not see. `argument` must stay as it is until then. */
void storage_look_up(struct storage *storage, lookup_function *function, const json_t *argument,
                     storage_lookup_callback *done, void *context);
/* Only for setting a station up, at a start or a reload. Nothing is written until the end of this
 * turn of the loop, when the connection goes back to its thread. */
sqlite3 *storage_reader(struct storage *storage);
int64_t storage_new_session(struct storage *storage);

/* The queue is at its limit: samples must be dropped, and counted here. */
bool storage_full(const struct storage *storage);
void storage_count_lost_sample(struct storage *storage);
/* A source that could run faster should wait. */
bool storage_behind(const struct storage *storage);
/* While this holds, tell storage_note_session how far each session has got. */
bool storage_failing(const struct storage *storage);
/* Takes over `facts`, which are as queue_note_write wants them. */
void storage_note_session(struct storage *storage, const char *uuid, json_t *facts);

/* Words for an alarm, or NULL. The text holds until the next call. */
const char *storage_trouble(struct storage *storage);
const char *storage_refusal(const struct storage *storage);
const char *storage_space_trouble(const struct storage *storage);
json_t *storage_describe(const struct storage *storage);
