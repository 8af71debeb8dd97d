#include "daemon/lib/store/file_watch.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/store/database.h"

/* The index's layout is at sqlite.org/walformat.html. */
#define INDEX_REGION_BYTES 32768
#define INDEX_CHECKPOINT_LOCK 1
#define HEADER_JOURNAL_MODE 18
#define INDEX_SALT 8
#define INDEX_BACKFILL 24
#define INDEX_BACKFILL_ATTEMPTED 32

/* Closing a descriptor of our own would drop SQLite's locks, so reads go through its. */
static sqlite3_file *file_of(sqlite3 *database)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    return file;
}

static struct checkpoint_marks read_marks(sqlite3_file *file)
{
    volatile void *region = NULL;
    file->pMethods->xShmMap(file, 0, INDEX_REGION_BYTES, 0, &region);
    const volatile uint32_t *words = region;
    return words ? (struct checkpoint_marks){words[INDEX_SALT], words[INDEX_BACKFILL],
                                             words[INDEX_BACKFILL_ATTEMPTED]}
                 : (struct checkpoint_marks){0};
}

/* All zeros for a file that is not there. */
static struct stat status_of(sqlite3 *database, const char *suffix)
{
    char *path = database_beside(database, suffix);
    struct stat status;
    if (stat(path, &status) != 0)
        status = (struct stat){0};
    free(path);
    return status;
}

static bool is_same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static struct file_watch look(sqlite3 *database)
{
    sqlite3_file *file = file_of(database);
    struct file_watch now = {.marks = read_marks(file)};
    now.main = status_of(database, "");
    now.log = status_of(database, "-wal");
    now.index = status_of(database, "-shm");
    file->pMethods->xRead(file, now.header, sizeof now.header, 0);
    return now;
}

void file_watch_start(struct file_watch *watch, sqlite3 *database)
{
    /* A first read makes the log's files. */
    sqlite3_exec(database, "SELECT 1 FROM sqlite_schema LIMIT 1", NULL, NULL, NULL);
    *watch = look(database);
}

static bool is_checkpoint_running(sqlite3_file *file)
{
    if (file->pMethods->xShmLock(file, INDEX_CHECKPOINT_LOCK, 1,
                                 SQLITE_SHM_LOCK | SQLITE_SHM_EXCLUSIVE) != SQLITE_OK)
        return true;
    file->pMethods->xShmLock(file, INDEX_CHECKPOINT_LOCK, 1,
                             SQLITE_SHM_UNLOCK | SQLITE_SHM_EXCLUSIVE);
    return false;
}

/* Only a checkpoint, ours or another program's, may write to the main file. */
static bool is_overwritten(const struct file_watch *before, const struct file_watch *now,
                           sqlite3_file *file)
{
    if (now->main.st_size == before->main.st_size &&
        memcmp(now->header, before->header, sizeof now->header) == 0)
        return false;
    if (now->header[HEADER_JOURNAL_MODE] != before->header[HEADER_JOURNAL_MODE])
        return true;
    if (is_checkpoint_running(file))
        return false;
    struct checkpoint_marks marks = read_marks(file);
    /* One that keeps failing, on a full disk, leaves the same marks each time. */
    bool unfinished = marks.attempted > marks.copied && now->main.st_size >= before->main.st_size;
    return !unfinished && memcmp(&marks, &before->marks, sizeof marks) == 0;
}

enum file_state file_watch_check(struct file_watch *watch, sqlite3 *database)
{
    struct file_watch now = look(database);
    if (!is_same_file(&now.main, &watch->main))
        return FILE_MOVED;
    if (is_overwritten(watch, &now, file_of(database)))
        return FILE_OVERWRITTEN;
    if (!is_same_file(&now.log, &watch->log) || !is_same_file(&now.index, &watch->index))
        return FILE_LOG_REMOVED;
    *watch = now;
    return FILE_INTACT;
}

static void remove_if_same(sqlite3 *database, const char *suffix, const struct stat *ours)
{
    struct stat status = status_of(database, suffix);
    char *path = database_beside(database, suffix);
    if (is_same_file(&status, ours))
        unlink(path);
    free(path);
}

void file_watch_remove_log(const struct file_watch *watch, sqlite3 *database)
{
    remove_if_same(database, "-wal", &watch->log);
    remove_if_same(database, "-shm", &watch->index);
}
