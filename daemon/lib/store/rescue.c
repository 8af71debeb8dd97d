#include "daemon/lib/store/rescue.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/queue_note.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/json/fields.h"

#define LOCK_WAIT_MS 250
#define NOTICE_S 60
#define PAGE_BYTES 4096

/* What cannot be recorded again. */
static const char *const spared_tables[] = {
    "requests",         "events",     "changes",        "answers",
    "trials",           "amendments", "sessions",       "baselines",
    "engine_revisions", "study_log",  "affect_ratings", "study_participants",
};

/* Each station writes to the last pages of its own rows in every table. Those must stay in the
 * cache, and the log must hold several commits, or each page is written twice for every one. */
void live_expect(struct live_database *live, size_t station_count)
{
    size_t cache_pages = 500 + 10 * station_count, log_pages = 1000 + 32 * station_count;
    char *sql = text_format("PRAGMA cache_size = %zu; PRAGMA wal_autocheckpoint = %zu;"
                            " PRAGMA journal_size_limit = %zu",
                            cache_pages, log_pages, 2 * log_pages * PAGE_BYTES);
    sqlite3_exec(live->claim.database, sql, NULL, NULL, NULL);
    free(sql);
    live->station_count = station_count;
}

static void attach(struct live_database *live)
{
    sqlite3 *database = live->claim.database;
    database_keep_log_files(database);
    live_expect(live, live->station_count);
    sqlite3_busy_timeout(database, LOCK_WAIT_MS);
    live->runner = batch_runner_create(database);
    live->queue_note = queue_note_open(database);
    live->state = FILE_INTACT;
    file_watch_start(&live->watch, database);
}

static void detach(struct live_database *live)
{
    if (live->runner) {
        queue_note_close(live->queue_note, live->claim.database);
        /* The log's name, or the database's, may now be another's. */
        sqlite3_db_config(live->claim.database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                          live->state != FILE_INTACT, NULL);
    }
    batch_runner_destroy(live->runner);
    live->runner = NULL;
    claim_close(&live->claim);
}

int live_open(struct live_database *live, const char *path, struct problem *problem)
{
    *live = (struct live_database){.spare = -1};
    if (claim_open(&live->claim, path, DATABASE_CREATE, problem) != 0)
        return -1;
    live->path = database_beside(live->claim.database, "");
    char *folder = text_copy(live->path);
    live->spare = open(dirname(folder), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    free(folder);
    attach(live);
    return 0;
}

void live_close(struct live_database *live)
{
    detach(live);
    if (live->spare >= 0)
        close(live->spare);
    free(live->path);
}

static bool is_spared(const char *sql)
{
    const char *into = strstr(sql, "INTO ");
    char table[32];
    const char *name = into ? into + strlen("INTO ") : sql + strlen("UPDATE ");
    snprintf(table, sizeof table, "%.*s", (int)strcspn(name, " "), name);
    return name_find(table, spared_tables, COUNT_OF(spared_tables)) >= 0;
}

void live_keep_spare(struct live_database *live, const struct batch *batch)
{
    struct batch spared = {0};
    batch_append(&spared, batch, is_spared);
    ssize_t written = spared.size ? write(live->spare, spared.bytes, spared.size) : 0;
    if (written > 0 && (size_t)written < spared.size)
        lseek(live->spare, -written, SEEK_CUR);
    batch_free(&spared);
}

/* The pages that were overwritten are gone, so the copy is made from the spare rows. */
static int rebuild(const struct live_database *live, sqlite3 *copy, struct problem *problem)
{
    off_t size = live->spare < 0 ? 0 : lseek(live->spare, 0, SEEK_CUR);
    struct batch batch = {allocate((size_t)size + 1, 1), (size_t)size};
    if (pread(live->spare, batch.bytes, batch.size, 0) != size)
        batch.size = 0;
    struct batch_runner *runner = batch_runner_create(copy);
    int result = database_begin(copy, problem);
    for (size_t offset = 0; result == 0 && offset < batch.size;)
        if (batch_run(runner, &batch, &offset) != SQLITE_OK && sqlite3_get_autocommit(copy))
            result = problem_set(problem, "%s", sqlite3_errmsg(copy));
    batch_runner_destroy(runner);
    batch_free(&batch);
    if (result != 0)
        return -1;
    return database_script(copy,
                           "INSERT INTO gaps SELECT session, 0, ifnull(duration,"
                           " (julianday() - julianday(started_utc)) * 86400), NULL,"
                           " 'another file was copied over the database' FROM sessions; COMMIT",
                           problem);
}

static char *make_rescue_file(const struct live_database *live, struct problem *problem)
{
    char *folder = text_copy(live->path);
    mkdir(dirname(folder), 0750); /* it may have gone with the database */
    free(folder);
    for (long long second = time(NULL);; second++) {
        char *path = text_format("%s" RESCUED_INFIX "%lld", live->path, second);
        if (mknod(path, S_IFREG | (live->watch.main.st_mode & 0660), 0) == 0)
            return path;
        bool taken = errno == EEXIST;
        problem_set(problem, "%s: %s", path, strerror(errno));
        free(path);
        if (!taken)
            return NULL;
    }
}

static int rescue(struct live_database *live, struct problem *problem)
{
    static const char *const causes[] = {
        [FILE_LOG_REMOVED] = "lost its -wal or -shm file",
        [FILE_MOVED] = "was moved, deleted or replaced",
        [FILE_OVERWRITTEN] = "was overwritten, and its signals are lost",
    };
    sqlite3 *database = live->claim.database;
    bool overwritten = live->state == FILE_OVERWRITTEN;
    /* A file that was moved has left its log behind. */
    if (live->state == FILE_MOVED)
        sqlite3_wal_checkpoint_v2(database, NULL, SQLITE_CHECKPOINT_FULL, NULL, NULL);
    if (live->state != FILE_LOG_REMOVED)
        file_watch_remove_log(&live->watch, database);

    struct claim copy = {.descriptor = -1};
    char *path = make_rescue_file(live, problem);
    if (!path || (!overwritten && database_copy(database, path, problem) != 0) ||
        claim_open(&copy, path, DATABASE_CREATE, problem) != 0 ||
        (overwritten && rebuild(live, copy.database, problem) != 0)) {
        claim_close(&copy);
        if (path)
            unlink(path);
        free(path);
        return problem_prefix(problem, "it %s, and no copy can be made: ", causes[live->state]);
    }
    problem_set(&live->notice, "the database %s; the record is saved, and goes on, in %s",
                causes[live->state], path);
    live->notice_end = INFINITY;
    free(path);
    detach(live);
    live->claim = copy;
    attach(live);
    return 0;
}

/* The connection can still read the log, and empties it into the database. False if another
 * program stands in the way, or has begun a log of its own. */
static bool renew_log(struct live_database *live)
{
    sqlite3 *database = live->claim.database, *renewed = NULL;
    char *path = database_beside(database, ""), *log = database_beside(database, "-wal");
    char *index = database_beside(database, "-shm");
    struct stat status;
    bool foreign =
        stat(log, &status) == 0 && status.st_ino != live->watch.log.st_ino && status.st_size > 0;
    if (!foreign &&
        sqlite3_wal_checkpoint_v2(database, NULL, SQLITE_CHECKPOINT_FULL, NULL, NULL) ==
            SQLITE_OK &&
        sqlite3_open_v2(path, &renewed, SQLITE_OPEN_READWRITE, NULL) == SQLITE_OK) {
        unlink(log);
        unlink(index);
        queue_note_close(live->queue_note, database);
        batch_runner_destroy(live->runner);
        sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        sqlite3_close(database); /* first, or the two would share the old index */
        sqlite3_exec(renewed, "PRAGMA synchronous = FULL", NULL, NULL, NULL);
        live->claim.database = renewed;
        attach(live);
    } else {
        sqlite3_close(renewed);
    }
    free(index);
    free(log);
    free(path);
    return live->state == FILE_INTACT;
}

int live_secure(struct live_database *live, struct problem *problem)
{
    if (live->state == FILE_INTACT)
        live->state = file_watch_check(&live->watch, live->claim.database);
    if (live->state == FILE_INTACT)
        return 0;
    if (live->state != FILE_LOG_REMOVED || !renew_log(live))
        return rescue(live, problem);
    if (!isinf(live->notice_end)) {
        problem_set(&live->notice, "the database's -wal or -shm file was removed while in use; "
                                   "its rows were saved in the database");
        live->notice_end = monotonic_now() + NOTICE_S;
    }
    return 0;
}

json_t *rescued_files(const char *path)
{
    json_t *paths = json_array();
    char *real = realpath(path, NULL);
    char *name = real ? strrchr(real, '/') + 1 : NULL;
    char *prefix = text_format("%s" RESCUED_INFIX, name ? name : "");
    struct dirent **entries = NULL;
    if (name)
        *name = '\0';
    int count = name ? scandir(real, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name;
        if (strncmp(entry, prefix, strlen(prefix)) == 0 &&
            !entry[strlen(prefix) + strspn(entry + strlen(prefix), "0123456789")])
            json_array_append_new(paths, json_sprintf("%s%s", real, entry));
        free(entries[i]);
    }
    free((void *)entries);
    free(prefix);
    free(real);
    return paths;
}
