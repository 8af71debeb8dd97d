/* The database that a daemon records to. If its files are taken away, what was committed is saved
 * at once, as DATABASE-rescued-TIME, and recording goes on there. For one thread. */
#pragma once

#include "daemon/lib/store/batch.h"
#include "daemon/lib/store/claim.h"
#include "daemon/lib/store/file_watch.h"

#define RESCUED_INFIX "-rescued-"

struct live_database {
    char *path; /* the one that the config names */
    struct claim claim;
    struct batch_runner *runner;
    struct file_watch watch;
    enum file_state state; /* other than intact only until it has been mended */
    size_t station_count;
    int queue_note;
    int spare; /* a file with no name, which has this run's rows but for signals and their like */

    struct problem notice; /* of the last mending; or empty */
    double notice_end;     /* by the monotonic clock; infinite after a rescue */
};

/* Makes the database if it is missing. Close it even if this fails. */
int live_open(struct live_database *live, const char *path, struct problem *problem);
void live_close(struct live_database *live);
/* Sizes the page cache and the log for this many stations. */
void live_expect(struct live_database *live, size_t station_count);

/* Call it for each batch that has been committed. */
void live_keep_spare(struct live_database *live, const struct batch *batch);
/* 0 once all that was committed is in a file with a name. It may open another connection. */
int live_secure(struct live_database *live, struct problem *problem);

/* The paths of the rescued files beside a database. */
json_t *rescued_files(const char *path);
