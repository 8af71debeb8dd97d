/* The database as the loop sees it: rows are queued at once, and written by another thread. */
#pragma once

#include <uv.h>

#include "daemon/lib/store/batch.h"
#include "model/base/problem.h"

struct storage;
typedef void storage_callback(void *context, const json_t *rows);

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
 * is on disk, with `rows` NULL if the daemon stops first. */
void storage_commit(struct storage *storage, storage_callback *done, void *context);
/* Runs a query after everything added so far. Takes over `parameters`. */
void storage_query(struct storage *storage, const char *sql, json_t *parameters,
                   storage_callback *done, void *context);

/* A second connection, for small reads on the loop. It sees only what is committed. */
sqlite3 *storage_reader(struct storage *storage);
int64_t storage_new_session(struct storage *storage);

/* The queue is at its limit: samples must be dropped, and counted here. */
bool storage_full(const struct storage *storage);
void storage_count_lost_sample(struct storage *storage);
/* A source that could run faster should wait. */
bool storage_behind(const struct storage *storage);

/* Words for an alarm, or NULL. The text holds until the next call. */
const char *storage_trouble(struct storage *storage);
const char *storage_refusal(const struct storage *storage);
const char *storage_space_trouble(const struct storage *storage);
json_t *storage_describe(const struct storage *storage);
