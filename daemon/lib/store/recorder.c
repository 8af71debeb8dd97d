#include "daemon/lib/store/recorder.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <time.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/database.h"
#include "model/base/memory.h"

#define LOCK_WAIT_MS 250
#define RETRY_AFTER_NS 200000000
/* Keeps a retry cheap, and a backlog from needing all its disk space at once. */
#define TRANSACTION_BYTES (1 << 20)

struct chain {
    struct parcel *first, *last;
};

struct recorder {
    sqlite3 *database;
    struct batch_runner *runner;
    void (*notify)(void *context);
    void *context;
    pthread_t thread;
    struct problem refusal; /* the thread's own */

    pthread_mutex_t lock; /* guards everything below */
    pthread_cond_t wake;
    struct chain waiting, done;
    struct recorder_health health;
    double give_up_time; /* NaN until asked to stop */
};

static void chain_append(struct chain *chain, struct parcel *parcels)
{
    if (!parcels)
        return;
    *(chain->first ? &chain->last->next : &chain->first) = parcels;
    for (chain->last = parcels; chain->last->next;)
        chain->last = chain->last->next;
}

/* Such a statement would fail again, and must not hold up all that follow it. */
static bool is_statement_at_fault(int status)
{
    return status == SQLITE_CONSTRAINT || status == SQLITE_ERROR || status == SQLITE_MISMATCH ||
           status == SQLITE_TOOBIG || status == SQLITE_RANGE;
}

static int run_parcel(struct recorder *recorder, struct parcel *parcel)
{
    sqlite3 *database = recorder->database;
    for (size_t offset = 0; offset < parcel->batch.size;) {
        int status = batch_run(recorder->runner, &parcel->batch, &offset);
        if (status == SQLITE_OK)
            break;
        if (!is_statement_at_fault(status) || sqlite3_get_autocommit(database))
            return -1;
        if (!*recorder->refusal.text) {
            problem_set(&recorder->refusal,
                        "the database refused a row, which is lost, and may refuse more: %s",
                        sqlite3_errmsg(database));
            log_error("%s", recorder->refusal.text);
        }
    }
    if (!parcel->query)
        return 0;
    struct problem problem;
    json_decref(parcel->rows);
    parcel->rows =
        database_query(database, parcel->query, json_incref(parcel->query_parameters), &problem);
    if (!parcel->rows)
        log_error("a query failed: %s", problem.text);
    return sqlite3_get_autocommit(database) ? -1 : 0;
}

/* Commits from `first` up to `last` at most. Returns the last that it committed, or NULL. */
static struct parcel *commit(struct recorder *recorder, struct parcel *first, struct parcel *last,
                             struct problem *trouble)
{
    sqlite3 *database = recorder->database;
    if (sqlite3_exec(database, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK) {
        size_t bytes = 0;
        for (struct parcel *parcel = first; run_parcel(recorder, parcel) == 0;
             parcel = parcel->next) {
            bytes += parcel->batch.size;
            if (parcel != last && (parcel->continued || bytes < TRANSACTION_BYTES))
                continue;
            if (sqlite3_exec(database, "COMMIT", NULL, NULL, NULL) == SQLITE_OK)
                return parcel;
            break;
        }
    }
    problem_set(trouble, "%s", sqlite3_errmsg(database));
    sqlite3_exec(database, "ROLLBACK", NULL, NULL, NULL);
    /* Where the log cannot grow, emptying it lets its space be used again. */
    sqlite3_wal_checkpoint_v2(database, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    return NULL;
}

static void inspect_file(sqlite3 *database, struct recorder_health *health)
{
    int moved = 0;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    health->moved = moved;
    struct statvfs disk;
    health->free_bytes = statvfs(sqlite3_db_filename(database, "main"), &disk) == 0
                             ? (double)disk.f_bavail * (double)disk.f_frsize
                             : NAN;
}

/* Waits a second at most, so that an idle disk is watched too. False when it is time to stop. */
static bool await_parcels(struct recorder *recorder, bool failing, struct chain *work)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    pthread_mutex_lock(&recorder->lock);
    while (!recorder->waiting.first && isnan(recorder->give_up_time) &&
           pthread_cond_timedwait(&recorder->wake, &recorder->lock, &until) == 0)
        continue;
    *work = recorder->waiting;
    bool stopping = work->first ? failing && monotonic_now() > recorder->give_up_time
                                : !isnan(recorder->give_up_time);
    pthread_mutex_unlock(&recorder->lock);
    return !stopping;
}

static void *record(void *context)
{
    struct recorder *recorder = context;
    bool failing = false;
    for (struct chain work; await_parcels(recorder, failing, &work);) {
        struct recorder_health health = {0};
        struct parcel *committed =
            work.first ? commit(recorder, work.first, work.last, &health.trouble) : NULL;
        health.refusal = recorder->refusal;
        inspect_file(recorder->database, &health);

        pthread_mutex_lock(&recorder->lock);
        recorder->health = health;
        if (committed) {
            recorder->waiting.first = committed->next;
            committed->next = NULL;
            chain_append(&recorder->done, work.first);
        }
        pthread_mutex_unlock(&recorder->lock);
        recorder->notify(recorder->context);

        failing = work.first && !committed;
        if (failing)
            nanosleep(&(struct timespec){.tv_nsec = RETRY_AFTER_NS}, NULL);
    }
    return NULL;
}

struct recorder *recorder_start(sqlite3 *database, void (*notify)(void *context), void *context)
{
    struct recorder *recorder = allocate(1, sizeof *recorder);
    *recorder = (struct recorder){
        .database = database,
        .runner = batch_runner_create(database),
        .notify = notify,
        .context = context,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .wake = PTHREAD_COND_INITIALIZER,
        .give_up_time = NAN,
    };
    sqlite3_busy_timeout(database, LOCK_WAIT_MS);
    inspect_file(database, &recorder->health);
    if (pthread_create(&recorder->thread, NULL, record, recorder) != 0) {
        log_error("cannot start the database's thread");
        abort();
    }
    return recorder;
}

void recorder_submit(struct recorder *recorder, struct parcel *parcels)
{
    pthread_mutex_lock(&recorder->lock);
    chain_append(&recorder->waiting, parcels);
    pthread_mutex_unlock(&recorder->lock);
    pthread_cond_signal(&recorder->wake);
}

struct parcel *recorder_collect(struct recorder *recorder, struct recorder_health *health)
{
    pthread_mutex_lock(&recorder->lock);
    struct parcel *done = recorder->done.first;
    recorder->done = (struct chain){0};
    *health = recorder->health;
    pthread_mutex_unlock(&recorder->lock);
    return done;
}

struct parcel *recorder_stop(struct recorder *recorder, double patience_s, struct parcel **unsaved)
{
    pthread_mutex_lock(&recorder->lock);
    recorder->give_up_time = monotonic_now() + patience_s;
    pthread_mutex_unlock(&recorder->lock);
    pthread_cond_signal(&recorder->wake);
    pthread_join(recorder->thread, NULL);

    struct parcel *done = recorder->done.first;
    *unsaved = recorder->waiting.first;
    batch_runner_destroy(recorder->runner);
    free(recorder);
    return done;
}
