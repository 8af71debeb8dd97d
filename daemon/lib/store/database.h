/* Opening the SQLite file, and statements whose parameters and rows are JSON. */
#pragma once

#include <jansson.h>
#include <sqlite3.h>
#include <stdint.h>
#include <sys/types.h>

#include "model/base/problem.h"

#define DATABASE_VERSION 2
#define UUID_SIZE 37
#define UTC_SIZE 32

enum database_mode {
    DATABASE_READ,   /* shows an older version as this one, and leaves its file alone */
    DATABASE_WRITE,  /* migrates an older version */
    DATABASE_CREATE, /* and makes a missing file, private to its owner and group */
};

/* Refuses, untouched, a file from a newer version or from another program. */
sqlite3 *database_open(const char *path, enum database_mode mode, struct problem *problem);
/* Leaves the -wal and -shm files at closing, since a reader who may not write to the folder cannot
 * make them. database_open does this by itself where it finds them. */
void database_keep_log_files(sqlite3 *database);

/* The file's path, with links resolved, and then `suffix`. Free it. */
char *database_beside(sqlite3 *database, const char *suffix);
/* The permissions for a file that is to be as private as this one. */
mode_t database_mode_bits(sqlite3 *database);
/* Writes one snapshot into an empty file, and checks it. It never holds up a writer. */
int database_copy(sqlite3 *database, const char *path, struct problem *problem);

/* A transaction that will write. */
int database_begin(sqlite3 *database, struct problem *problem);
int database_commit(sqlite3 *database, struct problem *problem);
/* Harmless if there is none. */
void database_rollback(sqlite3 *database);

void database_new_uuid(char uuid[UUID_SIZE]);
/* Seconds since 1970 as the database writes them. */
void database_format_utc(double seconds, char utc[UTC_SIZE]);

/* To the next row of a statement from this folder: 1, 0 at the end, or -1. */
int database_step(sqlite3_stmt *rows, struct problem *problem);
/* NaN for anything but a number. */
double database_number(sqlite3_stmt *rows, int column);

/* The rest take SQL, and so are for this folder alone. */

/* Runs one statement and returns its rows as an array of objects, or NULL. Takes over
 * `parameters`, an array or NULL; objects and arrays within it are bound as JSON text. */
json_t *database_query(sqlite3 *database, const char *sql, json_t *parameters,
                       struct problem *problem);
/* The same, but only the first row: an empty object if there is none. */
json_t *database_row(sqlite3 *database, const char *sql, json_t *parameters,
                     struct problem *problem);
/* The same, but an array of each row's first column. */
json_t *database_column(sqlite3 *database, const char *sql, json_t *parameters,
                        struct problem *problem);
/* The same without the rows: 0 or -1. */
int database_run(sqlite3 *database, const char *sql, json_t *parameters, struct problem *problem);
/* Any number of statements, with no parameters. */
int database_script(sqlite3 *database, const char *sql, struct problem *problem);
/* For more rows than memory should hold: a statement with `session` as its first parameter, to
 * step through and pass to sqlite3_finalize; or NULL. */
sqlite3_stmt *database_select(sqlite3 *database, const char *sql, int64_t session,
                              struct problem *problem);
