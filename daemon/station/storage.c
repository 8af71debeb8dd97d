#include "daemon/station/storage.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/database.h"
#include "daemon/lib/store/recorder.h"
#include "daemon/lib/store/rows.h"
#include "daemon/lib/store/unsaved.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"

#define COMMIT_EVERY_MS 400
#define BEHIND_BYTES (1 << 20)
/* Four channels at 1000 Hz need 105 kB. */
#define STATION_BYTES_PER_S 131072.0
#define STOP_PATIENCE_S 3.0
#define LATE_AFTER_S 5.0
#define LOW_SPACE_BYTES 100e6

struct waiter {
    storage_callback *done;
    void *context;
};

struct delivery {
    struct parcel parcel; /* first, so that a parcel can be cast back */
    struct waiter *waiters;
    size_t waiter_count, waiter_capacity;
    double sealed_time;
    struct delivery *later;
};

struct storage {
    char *path;
    int claim;
    sqlite3 *writer, *reader;
    struct recorder *recorder;
    uv_timer_t timer;
    uv_prepare_t turn_end;
    uv_async_t progress;

    struct batch batch;
    struct delivery *filling;         /* gets the batch when sealed */
    struct delivery *unsent;          /* the first sealed during this turn of the loop */
    struct delivery *oldest, *newest; /* sealed, and not yet on disk */
    size_t queued_bytes;
    bool urgent;

    double limit_s, limit_bytes;
    bool overdue;
    int64_t next_session, lost_samples;
    struct recorder_health health;
    struct problem trouble;
};

static double queued_seconds(const struct storage *storage)
{
    return storage->oldest ? monotonic_now() - storage->oldest->sealed_time : 0;
}

static struct delivery *seal(struct storage *storage)
{
    struct delivery *delivery = storage->filling;
    struct batch *batch = &delivery->parcel.batch;
    *batch = storage->batch;
    if (batch->size)
        batch->bytes = reallocate(batch->bytes, batch->size, 1);
    storage->batch = (struct batch){0};
    storage->filling = allocate(1, sizeof *storage->filling);
    storage->queued_bytes += batch->size;
    delivery->sealed_time = monotonic_now();

    if (storage->unsent)
        storage->newest->parcel.next = &delivery->parcel;
    else
        storage->unsent = delivery;
    *(storage->oldest ? &storage->newest->later : &storage->oldest) = delivery;
    storage->newest = delivery;
    return delivery;
}

/* Only between the loop's callbacks, so that what one of them wrote is committed together. */
static void submit(struct storage *storage)
{
    if (storage->batch.size || storage->filling->waiter_count)
        seal(storage);
    if (storage->unsent)
        recorder_submit(storage->recorder, &storage->unsent->parcel);
    storage->unsent = NULL;
    storage->urgent = false;
}

static void release(struct delivery *delivery)
{
    batch_free(&delivery->parcel.batch);
    json_decref(delivery->parcel.query_parameters);
    json_decref(delivery->parcel.rows);
    free(delivery->waiters);
    free(delivery);
}

static void conclude(struct storage *storage, struct parcel *parcels, bool stored)
{
    while (parcels) {
        struct delivery *delivery = (struct delivery *)parcels;
        const json_t *rows = !stored ? NULL : parcels->query ? parcels->rows : json_true();
        parcels = parcels->next;
        storage->oldest = delivery->later;
        storage->queued_bytes -= delivery->parcel.batch.size;
        for (size_t i = 0; i < delivery->waiter_count; i++)
            delivery->waiters[i].done(delivery->waiters[i].context, rows);
        release(delivery);
    }
}

static void on_progress(uv_async_t *async)
{
    struct storage *storage = async->data;
    conclude(storage, recorder_collect(storage->recorder, &storage->health), true);
    storage->overdue = queued_seconds(storage) > storage->limit_s;
}

static void notify_loop(void *context)
{
    uv_async_send(context);
}

static void on_timer(uv_timer_t *timer)
{
    struct storage *storage = timer->data;
    storage->overdue = queued_seconds(storage) > storage->limit_s;
    submit(storage);
}

static void on_turn_end(uv_prepare_t *prepare)
{
    struct storage *storage = prepare->data;
    if (storage->urgent || storage->batch.size > BEHIND_BYTES / 4)
        submit(storage);
}

static int open_connections(struct storage *storage, struct problem *problem)
{
    storage->claim = database_claim(storage->path, problem);
    if (storage->claim < 0 ||
        !(storage->writer = database_open(storage->path, DATABASE_CREATE, problem)))
        return -1;
    if (sqlite3_db_readonly(storage->writer, "main"))
        return problem_set(problem, "%s: this user may not write to it", storage->path);
    database_keep_log_files(storage->writer);

    int restored = unsaved_restore(storage->path, storage->writer, problem);
    if (restored > 0)
        log_info("stored the rows that waited beside %s", storage->path);
    if (restored < 0 || !(storage->reader = database_open(storage->path, DATABASE_READ, problem)))
        return -1;
    sqlite3_exec(storage->reader, "PRAGMA cache_size = 32", NULL, NULL, NULL);
    storage->next_session = rows_next_session(storage->reader, problem);
    sqlite3_busy_timeout(storage->reader, 0);
    return storage->next_session < 0 ? problem_prefix(problem, "%s: ", storage->path) : 0;
}

struct storage *storage_open(uv_loop_t *loop, const char *path, struct problem *problem)
{
    struct storage *storage = allocate(1, sizeof *storage);
    storage->path = text_copy(path);
    storage->filling = allocate(1, sizeof *storage->filling);
    if (open_connections(storage, problem) < 0) {
        storage_free(storage);
        return NULL;
    }
    uv_timer_init(loop, &storage->timer);
    uv_prepare_init(loop, &storage->turn_end);
    uv_async_init(loop, &storage->progress, on_progress);
    storage->timer.data = storage->turn_end.data = storage->progress.data = storage;
    uv_timer_start(&storage->timer, on_timer, COMMIT_EVERY_MS, COMMIT_EVERY_MS);
    uv_prepare_start(&storage->turn_end, on_turn_end);
    storage->recorder = recorder_start(storage->writer, notify_loop, &storage->progress);
    recorder_collect(storage->recorder, &storage->health);
    return storage;
}

/* The open file is the only copy of a database that was deleted while recording. */
static int rescue_moved_file(struct storage *storage, struct problem *problem)
{
    char *copy = text_format("%s-rescued-%lld", storage->path, (long long)time(NULL));
    mknod(copy, S_IFREG | 0640, 0); /* SQLite would make it readable by all */
    int result =
        database_run(storage->writer, "VACUUM INTO ?", json_pack("[o]", json_text(copy)), problem);
    if (result == 0)
        log_warning("the database was moved or deleted while in use; all of it is in %s", copy);
    free(copy);
    return result;
}

static int set_aside(struct storage *storage, const struct parcel *unsaved, struct problem *problem)
{
    char *path = unsaved_path(storage->path);
    int result = unsaved_write(path, unsaved, problem);
    if (result < 0)
        problem_prefix(problem, "the last %.0f s could not be saved: ", queued_seconds(storage));
    else
        log_warning("the last %.0f s wait in %s, and go into the database at the next start",
                    queued_seconds(storage), path);
    free(path);
    return result;
}

int storage_finish(struct storage *storage, struct problem *problem)
{
    submit(storage);
    struct parcel *unsaved;
    conclude(storage, recorder_stop(storage->recorder, STOP_PATIENCE_S, &unsaved), true);
    storage->recorder = NULL;
    int result = unsaved ? set_aside(storage, unsaved, problem) : 0;
    conclude(storage, unsaved, false);
    /* Those callbacks may have asked for more. */
    for (struct delivery *late; storage->unsent || storage->filling->waiter_count;) {
        seal(storage);
        late = storage->unsent;
        storage->unsent = NULL;
        conclude(storage, &late->parcel, false);
    }

    int moved = 0;
    sqlite3_file_control(storage->writer, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    if (moved && rescue_moved_file(storage, problem) < 0)
        result = -1;
    uv_close((uv_handle_t *)&storage->timer, NULL);
    uv_close((uv_handle_t *)&storage->turn_end, NULL);
    uv_close((uv_handle_t *)&storage->progress, NULL);
    return result;
}

void storage_free(struct storage *storage)
{
    sqlite3_close(storage->reader);
    sqlite3_close(storage->writer);
    if (storage->claim >= 0)
        close(storage->claim);
    batch_free(&storage->batch);
    release(storage->filling);
    free(storage->path);
    free(storage);
}

void storage_limit(struct storage *storage, double minutes, size_t station_count)
{
    storage->limit_s = minutes * 60;
    storage->limit_bytes =
        storage->limit_s * STATION_BYTES_PER_S * (double)station_count + 4 * BEHIND_BYTES;
}

struct batch *storage_batch(struct storage *storage)
{
    return &storage->batch;
}

static void add_waiter(struct delivery *delivery, storage_callback *done, void *context)
{
    delivery->waiters = reserve(delivery->waiters, &delivery->waiter_capacity,
                                delivery->waiter_count + 1, sizeof *delivery->waiters);
    delivery->waiters[delivery->waiter_count++] = (struct waiter){done, context};
}

void storage_commit(struct storage *storage, storage_callback *done, void *context)
{
    storage->urgent = true;
    if (done)
        add_waiter(storage->filling, done, context);
}

void storage_query(struct storage *storage, const char *sql, json_t *parameters,
                   storage_callback *done, void *context)
{
    /* Whoever waits for a commit waits for the rest of this turn too, and wants no rows. */
    struct delivery *waiting = storage->filling;
    storage->filling = allocate(1, sizeof *storage->filling);
    struct delivery *delivery = seal(storage);
    free(storage->filling);
    storage->filling = waiting;

    delivery->parcel.query = sql;
    delivery->parcel.query_parameters = json_deep_copy(parameters);
    delivery->parcel.continued = true;
    json_decref(parameters);
    add_waiter(delivery, done, context);
    storage->urgent = true;
}

sqlite3 *storage_reader(struct storage *storage)
{
    return storage->reader;
}

int64_t storage_new_session(struct storage *storage)
{
    return storage->next_session++;
}

bool storage_full(const struct storage *storage)
{
    return storage->overdue || (double)storage->queued_bytes > storage->limit_bytes;
}

void storage_count_lost_sample(struct storage *storage)
{
    storage->lost_samples++;
}

bool storage_behind(const struct storage *storage)
{
    return storage->queued_bytes + storage->batch.size > BEHIND_BYTES;
}

const char *storage_trouble(struct storage *storage)
{
    const char *cause = storage->health.trouble.text;
    if (!*cause && queued_seconds(storage) > LATE_AFTER_S)
        cause = "the disk is too slow or does not answer";
    if (storage->health.moved)
        problem_set(&storage->trouble,
                    "the database was moved or deleted; stop affectd cleanly to save a copy");
    else if (*cause)
        problem_set(&storage->trouble, "cannot write to the database: %s; %s", cause,
                    storage_full(storage) ? "the queue is full and samples are being lost"
                                          : "samples wait in memory");
    else
        return NULL;
    return storage->trouble.text;
}

const char *storage_refusal(const struct storage *storage)
{
    return *storage->health.refusal.text ? storage->health.refusal.text : NULL;
}

const char *storage_space_trouble(const struct storage *storage)
{
    return storage->health.free_bytes < LOW_SPACE_BYTES
               ? "less than 100 MB is free on the database's disk"
               : NULL;
}

json_t *storage_describe(const struct storage *storage)
{
    return json_pack("{s:o, s:b, s:o, s:I, s:f, s:f, s:f, s:I}", "database",
                     json_text(storage->path), "writable", !*storage->health.trouble.text,
                     "free_bytes", json_measure(storage->health.free_bytes), "queued_bytes",
                     (json_int_t)storage->queued_bytes, "queue_limit_bytes", storage->limit_bytes,
                     "queued_seconds", queued_seconds(storage), "queue_limit_seconds",
                     storage->limit_s, "lost_samples", (json_int_t)storage->lost_samples);
}
