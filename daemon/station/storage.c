#include "daemon/station/storage.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/queue_note.h"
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
    struct submission submission; /* first, so that it can be cast back */
    struct waiter *waiters;
    size_t waiter_count, waiter_capacity;
    double sealed_time;
    struct delivery *later;
};

struct awaited_lookup {
    struct lookup lookup; /* first, likewise */
    storage_lookup_callback *done;
    void *context;
};

struct storage {
    struct recorder *recorder;
    sqlite3 *borrowed; /* or NULL */
    uv_timer_t timer;
    uv_prepare_t turn_end;
    uv_async_t progress;
    uv_fs_event_t file_changed;

    struct batch batch;
    struct delivery *filling;         /* gets the batch when sealed */
    struct delivery *oldest, *newest; /* sealed, and not yet on disk */
    size_t queued_bytes;
    bool urgent;
    json_t *noted_sessions;

    double limit_s, limit_bytes;
    size_t behind_bytes;
    bool overdue;
    int64_t next_session, lost_samples;
    struct recorder_health health;
    struct problem trouble;
};

static double queued_seconds(const struct storage *storage)
{
    return storage->oldest ? monotonic_now() - storage->oldest->sealed_time : 0;
}

/* NULL if there is nothing to commit. */
static struct submission *seal(struct storage *storage)
{
    struct delivery *delivery = storage->filling;
    if (!storage->batch.size && !delivery->waiter_count)
        return NULL;
    struct batch *batch = &delivery->submission.batch;
    *batch = storage->batch;
    if (batch->size)
        batch->bytes = reallocate(batch->bytes, batch->size, 1);
    storage->batch = (struct batch){0};
    storage->filling = allocate(1, sizeof *storage->filling);
    storage->queued_bytes += batch->size;
    delivery->sealed_time = monotonic_now();
    *(storage->newest ? &storage->newest->later : &storage->oldest) = delivery;
    storage->newest = delivery;
    return &delivery->submission;
}

static void give_back(struct storage *storage)
{
    if (storage->borrowed)
        recorder_give_back(storage->recorder);
    storage->borrowed = NULL;
}

/* Only between the loop's callbacks, so that what one of them wrote is committed together. */
static void submit(struct storage *storage)
{
    struct submission *submission = seal(storage);
    if (submission)
        recorder_submit(storage->recorder, submission);
    storage->urgent = false;
}

static void release(struct delivery *delivery)
{
    batch_free(&delivery->submission.batch);
    free(delivery->waiters);
    free(delivery);
}

static void conclude(struct storage *storage, struct submission *submissions, bool stored)
{
    while (submissions) {
        struct delivery *delivery = (struct delivery *)submissions;
        submissions = submissions->next;
        storage->oldest = delivery->later;
        if (storage->newest == delivery)
            storage->newest = NULL;
        storage->queued_bytes -= delivery->submission.batch.size;
        for (size_t i = 0; i < delivery->waiter_count; i++)
            delivery->waiters[i].done(delivery->waiters[i].context, stored);
        release(delivery);
    }
}

static void collect(struct storage *storage, bool stopping)
{
    struct recorder_results results = recorder_collect(storage->recorder, &storage->health);
    while (results.lookups) {
        struct awaited_lookup *awaited = (struct awaited_lookup *)results.lookups;
        struct lookup *lookup = &awaited->lookup;
        results.lookups = lookup->next;
        if (stopping)
            problem_set(&lookup->problem, "affectd is stopping");
        awaited->done(awaited->context, stopping ? NULL : lookup->rows, &lookup->problem);
        json_decref(lookup->rows);
        free(awaited);
    }
    conclude(storage, results.committed, true);
    storage->overdue = queued_seconds(storage) > storage->limit_s;
}

static void on_progress(uv_async_t *async)
{
    collect(async->data, false);
}

static void notify_loop(void *context)
{
    uv_async_send(context);
}

static void on_timer(uv_timer_t *timer)
{
    struct storage *storage = timer->data;
    storage->overdue = queued_seconds(storage) > storage->limit_s;
    if (json_object_size(storage->noted_sessions) > 0) {
        if (!storage_failing(storage))
            json_object_clear(storage->noted_sessions);
        recorder_note_queue(storage->recorder, json_deep_copy(storage->noted_sessions));
    }
    submit(storage);
}

static void on_turn_end(uv_prepare_t *prepare)
{
    struct storage *storage = prepare->data;
    give_back(storage);
    if (storage->urgent || storage->batch.size > storage->behind_bytes / 4)
        submit(storage);
}

/* Whoever opened a replacement before the thread's next look would apply our log to it. */
static void on_file_changed(uv_fs_event_t *handle, const char *name, int events, int status)
{
    (void)name, (void)events, (void)status;
    struct storage *storage = handle->data;
    recorder_wake(storage->recorder);
}

struct storage *storage_open(uv_loop_t *loop, const char *path, struct problem *problem)
{
    struct storage *storage = allocate(1, sizeof *storage);
    storage->filling = allocate(1, sizeof *storage->filling);
    storage->noted_sessions = json_object();
    uv_async_init(loop, &storage->progress, on_progress);
    storage->recorder = recorder_start(path, notify_loop, &storage->progress, problem);
    if (!storage->recorder) {
        uv_close((uv_handle_t *)&storage->progress, NULL);
        uv_run(loop, UV_RUN_NOWAIT);
        storage_free(storage);
        return NULL;
    }
    uv_timer_init(loop, &storage->timer);
    uv_prepare_init(loop, &storage->turn_end);
    uv_fs_event_init(loop, &storage->file_changed);
    storage->timer.data = storage->turn_end.data = storage;
    storage->progress.data = storage->file_changed.data = storage;
    uv_timer_start(&storage->timer, on_timer, COMMIT_EVERY_MS, COMMIT_EVERY_MS);
    uv_prepare_start(&storage->turn_end, on_turn_end);
    uv_fs_event_start(&storage->file_changed, on_file_changed, path, 0);
    storage->next_session = recorder_first_session(storage->recorder);
    queue_note_add_gaps(storage_reader(storage), &storage->batch);
    archive_warn_of_side_files(path);
    collect(storage, false);
    return storage;
}

int storage_finish(struct storage *storage, struct problem *problem)
{
    give_back(storage);
    submit(storage);
    struct submission *unsaved;
    int result = recorder_stop(storage->recorder, STOP_PATIENCE_S, &unsaved, problem);
    collect(storage, true);
    if (result < 0)
        problem_prefix(problem, "the last %.0f s could not be saved: ", queued_seconds(storage));
    else if (unsaved)
        log_warning("the last %.0f s wait in %s" UNSAVED_SUFFIX
                    ", and go into the database at the next start",
                    queued_seconds(storage), storage->health.path);
    if (*storage->health.notice.text)
        log_warning("%s", storage->health.notice.text);
    /* Those callbacks may ask for more. */
    for (unsaved = unsaved ? unsaved : seal(storage); unsaved; unsaved = seal(storage))
        conclude(storage, unsaved, false);

    uv_close((uv_handle_t *)&storage->timer, NULL);
    uv_close((uv_handle_t *)&storage->turn_end, NULL);
    uv_close((uv_handle_t *)&storage->progress, NULL);
    uv_close((uv_handle_t *)&storage->file_changed, NULL);
    return result;
}

void storage_free(struct storage *storage)
{
    if (storage->recorder)
        recorder_destroy(storage->recorder);
    batch_free(&storage->batch);
    release(storage->filling);
    json_decref(storage->noted_sessions);
    free(storage);
}

void storage_limit(struct storage *storage, double minutes, size_t station_count)
{
    recorder_expect(storage->recorder, station_count);
    storage->behind_bytes = BEHIND_BYTES + STATION_BATCH_BYTES * station_count;
    storage->limit_s = minutes * 60;
    storage->limit_bytes =
        storage->limit_s * STATION_BYTES_PER_S * (double)station_count + 4 * BEHIND_BYTES;
}

struct batch *storage_batch(struct storage *storage)
{
    return &storage->batch;
}

void storage_commit(struct storage *storage, storage_callback *done, void *context)
{
    struct delivery *delivery = storage->filling;
    storage->urgent = true;
    if (!done)
        return;
    delivery->waiters = reserve(delivery->waiters, &delivery->waiter_capacity,
                                delivery->waiter_count + 1, sizeof *delivery->waiters);
    delivery->waiters[delivery->waiter_count++] = (struct waiter){done, context};
}

void storage_look_up(struct storage *storage, lookup_function *function, const json_t *argument,
                     storage_lookup_callback *done, void *context)
{
    struct awaited_lookup *awaited = allocate(1, sizeof *awaited);
    *awaited = (struct awaited_lookup){{NULL, function, argument}, done, context};
    recorder_look_up(storage->recorder, &awaited->lookup);
}

sqlite3 *storage_reader(struct storage *storage)
{
    if (!storage->borrowed)
        storage->borrowed = recorder_borrow(storage->recorder);
    return storage->borrowed;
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
    return storage->queued_bytes + storage->batch.size > storage->behind_bytes;
}

bool storage_failing(const struct storage *storage)
{
    return *storage->health.trouble.text || queued_seconds(storage) > LATE_AFTER_S;
}

void storage_note_session(struct storage *storage, const char *uuid, json_t *facts)
{
    json_object_set_new(storage->noted_sessions, uuid, facts);
}

const char *storage_trouble(struct storage *storage)
{
    const char *cause = storage->health.trouble.text;
    if (!storage_failing(storage))
        return *storage->health.notice.text ? storage->health.notice.text : NULL;
    problem_set(&storage->trouble, "cannot write to the database: %s; %s",
                *cause ? cause : "the disk is too slow or does not answer",
                storage_full(storage) ? "the queue is full and samples are being lost"
                                      : "samples wait in memory");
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
                     json_text(storage->health.path), "writable", !*storage->health.trouble.text,
                     "free_bytes", json_measure(storage->health.free_bytes), "queued_bytes",
                     (json_int_t)storage->queued_bytes, "queue_limit_bytes", storage->limit_bytes,
                     "queued_seconds", queued_seconds(storage), "queue_limit_seconds",
                     storage->limit_s, "lost_samples", (json_int_t)storage->lost_samples);
}
