#include "daemon/lib/store/recorder.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <time.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/queue_note.h"
#include "daemon/lib/store/rescue.h"
#include "daemon/lib/store/rows.h"
#include "daemon/lib/store/unsaved.h"
#include "model/base/memory.h"

#define RETRY_AFTER_NS 200000000
/* Keeps a retry cheap, and a backlog from needing all its disk space at once. */
#define TRANSACTION_BYTES (1 << 20)

struct chain {
    struct submission *first, *last;
};

struct work {
    struct chain submissions;
    struct lookup *lookups;
    json_t *note;
    size_t station_count; /* or 0 for no change */
};

struct recorder {
    void (*notify)(void *context);
    void *context;
    pthread_t thread;
    int64_t first_session;

    pthread_mutex_t using; /* guards these three */
    struct live_database live;
    struct problem refusal;
    bool refused;

    pthread_mutex_t lock; /* guards everything below */
    pthread_cond_t wake;
    bool woken;
    struct work waiting, done;
    bool secure; /* what is done may be acknowledged */
    struct recorder_health health;
    double give_up_time; /* NaN until asked to stop */
};

static void append_submissions(struct chain *chain, struct submission *first,
                               struct submission *last)
{
    *(chain->first ? &chain->last->next : &chain->first) = first;
    chain->last = last;
}

static void append_lookups(struct lookup **list, struct lookup *more)
{
    while (*list)
        list = &(*list)->next;
    *list = more;
}

/* Such a statement would fail again, and must not hold up all that follow it. */
static bool is_statement_at_fault(int status)
{
    return status == SQLITE_CONSTRAINT || status == SQLITE_ERROR || status == SQLITE_MISMATCH ||
           status == SQLITE_TOOBIG || status == SQLITE_RANGE;
}

static int run_batch(struct recorder *recorder, struct batch *batch)
{
    sqlite3 *database = recorder->live.claim.database;
    batch_group(batch);
    for (size_t offset = 0; offset < batch->size;) {
        int status = batch_run(recorder->live.runner, batch, &offset);
        if (status == SQLITE_OK)
            break;
        if (!is_statement_at_fault(status) || sqlite3_get_autocommit(database))
            return -1;
        if (!recorder->refused)
            problem_set(&recorder->refusal,
                        "the database refused a row, which is lost, and may refuse more: %s",
                        sqlite3_errmsg(database));
        recorder->refused = true;
    }
    return 0;
}

/* Commits some of the chain, from its start. Returns the last that it committed, or NULL. */
static struct submission *commit(struct recorder *recorder, struct chain chain,
                                 struct problem *trouble)
{
    sqlite3 *database = recorder->live.claim.database;
    size_t bytes = 0, most = TRANSACTION_BYTES + STATION_BATCH_BYTES * recorder->live.station_count;
    for (struct submission *last = database_begin(database, trouble) == 0 ? chain.first : NULL;
         last && run_batch(recorder, &last->batch) == 0; last = last->next) {
        bytes += last->batch.size;
        if (last != chain.last && bytes < most)
            continue;
        if (database_commit(database, trouble) != 0)
            break;
        for (const struct submission *one = chain.first; one != last; one = one->next)
            live_keep_spare(&recorder->live, &one->batch);
        live_keep_spare(&recorder->live, &last->batch);
        return last;
    }
    problem_set(trouble, "%s", sqlite3_errmsg(database));
    database_rollback(database);
    return NULL;
}

static void inspect(const struct recorder *recorder, struct recorder_health *health)
{
    const struct live_database *live = &recorder->live;
    health->refusal = recorder->refusal;
    if (monotonic_now() < live->notice_end)
        health->notice = live->notice;
    snprintf(health->path, sizeof health->path, "%s",
             sqlite3_db_filename(live->claim.database, "main"));
    struct statvfs disk;
    health->free_bytes =
        statvfs(health->path, &disk) == 0 ? (double)disk.f_bavail * (double)disk.f_frsize : NAN;
}

/* Waits a second at most, so that an idle disk is watched too. False when it is time to stop. */
static bool await_work(struct recorder *recorder, bool failing, struct work *work)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    pthread_mutex_lock(&recorder->lock);
    struct work *waiting = &recorder->waiting;
    while (!waiting->submissions.first && !recorder->woken && isnan(recorder->give_up_time) &&
           pthread_cond_timedwait(&recorder->wake, &recorder->lock, &until) == 0)
        continue;
    bool stopping = failing ? monotonic_now() > recorder->give_up_time
                            : !waiting->submissions.first && !isnan(recorder->give_up_time);
    if (!stopping) {
        *work = *waiting;
        *waiting = (struct work){work->submissions};
    }
    recorder->woken = false;
    pthread_mutex_unlock(&recorder->lock);
    return !stopping;
}

/* False if something could not be written. */
static bool do_work(struct recorder *recorder, const struct work *work)
{
    struct live_database *live = &recorder->live;
    struct recorder_health health = {0};
    struct submission *committed = NULL;
    bool secure = live_secure(live, &health.trouble) == 0;
    if (work->station_count)
        live_expect(live, work->station_count);
    if (secure && work->submissions.first) {
        committed = commit(recorder, work->submissions, &health.trouble);
        secure = live_secure(live, &health.trouble) == 0;
        /* Where the log cannot grow, emptying it lets its space be used again. */
        if (secure && !committed)
            sqlite3_wal_checkpoint_v2(live->claim.database, NULL, SQLITE_CHECKPOINT_PASSIVE, NULL,
                                      NULL);
    }
    for (struct lookup *lookup = work->lookups; lookup; lookup = lookup->next) {
        lookup->problem = health.trouble;
        if (secure)
            lookup->rows =
                lookup->function(live->claim.database, lookup->argument, &lookup->problem);
    }
    if (work->note)
        queue_note_write(live->queue_note, work->note);
    json_decref(work->note);
    inspect(recorder, &health);

    pthread_mutex_lock(&recorder->lock);
    recorder->health = health;
    recorder->secure = secure;
    append_lookups(&recorder->done.lookups, work->lookups);
    if (committed) {
        recorder->waiting.submissions.first = committed->next;
        committed->next = NULL;
        append_submissions(&recorder->done.submissions, work->submissions.first, committed);
    }
    pthread_mutex_unlock(&recorder->lock);
    return !*health.trouble.text;
}

static void *record(void *context)
{
    struct recorder *recorder = context;
    bool failing = false;
    for (struct work work; await_work(recorder, failing, &work);) {
        recorder_borrow(recorder);
        failing = !do_work(recorder, &work);
        recorder_give_back(recorder);
        recorder->notify(recorder->context);
        if (failing)
            nanosleep(&(struct timespec){.tv_nsec = RETRY_AFTER_NS}, NULL);
    }
    return NULL;
}

struct recorder *recorder_start(const char *path, void (*notify)(void *context), void *context,
                                struct problem *problem)
{
    struct recorder *recorder = allocate(1, sizeof *recorder);
    *recorder = (struct recorder){
        .notify = notify,
        .context = context,
        .using = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .wake = PTHREAD_COND_INITIALIZER,
        .give_up_time = NAN,
    };
    if (live_open(&recorder->live, path, problem) == 0)
        recorder->first_session = rows_next_session(recorder->live.claim.database, problem);
    if (recorder->first_session > 0) {
        recorder->refusal = recorder->live.claim.notice;
        inspect(recorder, &recorder->health);
        if (pthread_create(&recorder->thread, NULL, record, recorder) == 0)
            return recorder;
        problem_set(problem, "cannot start the database's thread");
    }
    recorder_destroy(recorder);
    return NULL;
}

int64_t recorder_first_session(const struct recorder *recorder)
{
    return recorder->first_session;
}

static void unlock_and_wake(struct recorder *recorder)
{
    recorder->woken = true;
    pthread_mutex_unlock(&recorder->lock);
    pthread_cond_signal(&recorder->wake);
}

void recorder_expect(struct recorder *recorder, size_t station_count)
{
    pthread_mutex_lock(&recorder->lock);
    recorder->waiting.station_count = station_count;
    pthread_mutex_unlock(&recorder->lock);
}

void recorder_submit(struct recorder *recorder, struct submission *submission)
{
    pthread_mutex_lock(&recorder->lock);
    append_submissions(&recorder->waiting.submissions, submission, submission);
    unlock_and_wake(recorder);
}

void recorder_look_up(struct recorder *recorder, struct lookup *lookup)
{
    pthread_mutex_lock(&recorder->lock);
    append_lookups(&recorder->waiting.lookups, lookup);
    unlock_and_wake(recorder);
}

void recorder_wake(struct recorder *recorder)
{
    pthread_mutex_lock(&recorder->lock);
    unlock_and_wake(recorder);
}

void recorder_note_queue(struct recorder *recorder, json_t *sessions)
{
    pthread_mutex_lock(&recorder->lock);
    json_decref(recorder->waiting.note);
    recorder->waiting.note = sessions;
    unlock_and_wake(recorder);
}

struct recorder_results recorder_collect(struct recorder *recorder, struct recorder_health *health)
{
    pthread_mutex_lock(&recorder->lock);
    struct recorder_results results = {.lookups = recorder->done.lookups};
    recorder->done.lookups = NULL;
    if (recorder->secure) {
        results.committed = recorder->done.submissions.first;
        recorder->done.submissions = (struct chain){0};
    }
    *health = recorder->health;
    pthread_mutex_unlock(&recorder->lock);
    return results;
}

sqlite3 *recorder_borrow(struct recorder *recorder)
{
    pthread_mutex_lock(&recorder->using);
    return recorder->live.claim.database;
}

void recorder_give_back(struct recorder *recorder)
{
    pthread_mutex_unlock(&recorder->using);
}

static int set_aside(struct recorder *recorder, const struct submission *unsaved,
                     struct problem *problem)
{
    struct batch all = {0};
    for (; unsaved; unsaved = unsaved->next)
        batch_append(&all, &unsaved->batch, NULL);
    int result = unsaved_write(recorder->live.claim.database, &all, problem);
    batch_free(&all);
    return result;
}

int recorder_stop(struct recorder *recorder, double patience_s, struct submission **unsaved,
                  struct problem *problem)
{
    pthread_mutex_lock(&recorder->lock);
    recorder->give_up_time = monotonic_now() + patience_s;
    unlock_and_wake(recorder);
    pthread_join(recorder->thread, NULL);

    append_lookups(&recorder->done.lookups, recorder->waiting.lookups);
    int result = live_secure(&recorder->live, problem);
    recorder->secure = result == 0;
    inspect(recorder, &recorder->health);
    *unsaved = recorder->waiting.submissions.first;
    if (result != 0 && recorder->done.submissions.first) {
        recorder->done.submissions.last->next = *unsaved;
        *unsaved = recorder->done.submissions.first;
    }
    if (*unsaved && set_aside(recorder, *unsaved, problem) != 0)
        result = -1;
    if (result == 0)
        queue_note_write(recorder->live.queue_note, NULL);
    return result;
}

void recorder_destroy(struct recorder *recorder)
{
    live_close(&recorder->live);
    json_decref(recorder->waiting.note);
    free(recorder);
}
