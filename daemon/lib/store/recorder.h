/* The thread that uses the daemon's database. Submissions go in, are committed in order, and come
 * back. It retries for as long as the disk is full or the database is locked. */
#pragma once

#include <limits.h>

#include "daemon/lib/store/batch.h"
#include "model/base/problem.h"

/* About ten seconds of a station's rows at 32 Hz. */
#define STATION_BATCH_BYTES 32768

/* Committed whole or not at all. */
struct submission {
    struct submission *next;
    struct batch batch;
};

/* Gives rows, or NULL with a problem. It runs on the thread, and so may use nothing else. */
typedef json_t *lookup_function(sqlite3 *database, const json_t *argument, struct problem *problem);

/* A read of what is committed. It does not wait for a fault to end. */
struct lookup {
    struct lookup *next;
    lookup_function *function;
    const json_t *argument;
    json_t *rows;
    struct problem problem;
};

struct recorder_health {
    struct problem trouble; /* why nothing can be written; empty when all is well */
    struct problem notice;  /* what was done about files that were taken away; or empty */
    struct problem refusal; /* of rows that were refused, lost or set apart; or empty */
    double free_bytes;      /* NaN until known */
    char path[PATH_MAX];    /* of the file in use */
};

/* What the thread has done since it was last asked. */
struct recorder_results {
    struct submission *committed;
    struct lookup *lookups;
};

struct recorder;

/* Claims the database, and makes it if missing. `notify` is called on the thread when there are
 * results, or its health may have changed. */
struct recorder *recorder_start(const char *path, void (*notify)(void *context), void *context,
                                struct problem *problem);
/* The first number that no session had at the start. */
int64_t recorder_first_session(const struct recorder *recorder);
/* Sizes its cache and transactions for this many stations. */
void recorder_expect(struct recorder *recorder, size_t station_count);
void recorder_submit(struct recorder *recorder, struct submission *submission);
void recorder_look_up(struct recorder *recorder, struct lookup *lookup);
/* Has the thread check its files now. */
void recorder_wake(struct recorder *recorder);
/* For queue_note_write. Takes over `sessions`. */
void recorder_note_queue(struct recorder *recorder, json_t *sessions);
struct recorder_results recorder_collect(struct recorder *recorder, struct recorder_health *health);

/* Waits for the thread's connection, and keeps it idle until that is given back. */
sqlite3 *recorder_borrow(struct recorder *recorder);
void recorder_give_back(struct recorder *recorder);

/* Writes what is left, or once that has failed for `patience_s`, puts it in the unsaved file and in
 * `*unsaved`. -1 if that file could not be written. Collect once more, and then destroy it. */
int recorder_stop(struct recorder *recorder, double patience_s, struct submission **unsaved,
                  struct problem *problem);
void recorder_destroy(struct recorder *recorder);
