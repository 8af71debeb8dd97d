/* The thread that writes the database. Parcels go in, are committed in order, and come back. It
 * retries for as long as the disk is full or the database is locked. */
#pragma once

#include "daemon/lib/store/batch.h"
#include "model/base/problem.h"

/* Committed whole or not at all. */
struct parcel {
    struct parcel *next;
    struct batch batch;
    const char *query;        /* run after the batch; or NULL */
    json_t *query_parameters; /* an array, or NULL; only the recorder may touch it meanwhile */
    json_t *rows;             /* the query's result; NULL if it failed */
    bool continued;           /* shares a transaction with the next, if submitted with it */
};

struct recorder_health {
    struct problem trouble; /* why nothing can be written; empty when all is well */
    struct problem refusal; /* the cause of the first row ever refused; or empty */
    bool moved;             /* the file was renamed or deleted while open */
    double free_bytes;      /* NaN until known */
};

struct recorder;

/* Has `database` to itself until stopped. `notify` is called on the thread when parcels are done
 * or its health has changed. */
struct recorder *recorder_start(sqlite3 *database, void (*notify)(void *context), void *context);
/* Takes a chain of parcels. */
void recorder_submit(struct recorder *recorder, struct parcel *parcels);
/* The chain of those committed since the last call. */
struct parcel *recorder_collect(struct recorder *recorder, struct recorder_health *health);
/* Writes what is left, or gives up once that has failed for `patience_s`. Returns the chain of
 * those committed and not collected, and leaves the rest in `*unsaved`. */
struct parcel *recorder_stop(struct recorder *recorder, double patience_s, struct parcel **unsaved);
