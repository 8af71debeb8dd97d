/* Tells whether a database's files are still the ones that a connection has open. SQLite itself
 * goes on writing to a file that has lost its name, or that another has been copied over. */
#pragma once

#include <sqlite3.h>
#include <stdint.h>
#include <sys/stat.h>

enum file_state {
    FILE_INTACT,
    FILE_LOG_REMOVED, /* the -wal or the -shm */
    FILE_MOVED,       /* or deleted, or replaced by another file */
    FILE_OVERWRITTEN, /* the same file, with other contents */
};

/* Enough of the log's index to tell that there has been a checkpoint. */
struct checkpoint_marks {
    uint32_t salt, copied, attempted;
};

struct file_watch {
    struct stat main, log, index;
    uint8_t header[100];
    struct checkpoint_marks marks;
};

void file_watch_start(struct file_watch *watch, sqlite3 *database);
/* Call it before and after each transaction. */
enum file_state file_watch_check(struct file_watch *watch, sqlite3 *database);
/* Removes those of the -wal and -shm that are still this connection's. SQLite would apply them to
 * whichever database has the name. */
void file_watch_remove_log(const struct file_watch *watch, sqlite3 *database);
