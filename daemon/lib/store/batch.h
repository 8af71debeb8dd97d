/* Statements and their parameters, packed to be run later or on another thread. */
#pragma once

#include <jansson.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start from zeros. */
struct batch {
    uint8_t *bytes;
    size_t size, capacity;
};

void batch_free(struct batch *batch);

/* Begins a statement; the parameters that follow are its own. `sql` must outlive the batch. */
void batch_begin(struct batch *batch, const char *sql);
/* The same for a row of a series, whose first two parameters these are. Nothing may depend on its
 * order among the rows of other tables or sessions. */
void batch_begin_series(struct batch *batch, const char *sql, int64_t session, double time);
void batch_integer(struct batch *batch, int64_t value);
/* NaN is NULL. */
void batch_numbers(struct batch *batch, const double *values, size_t count);
void batch_number(struct batch *batch, double value);
/* NULL is NULL. */
void batch_text(struct batch *batch, const char *text);
/* A whole statement, with parameters as for database_run. Takes over `parameters`. */
void batch_add(struct batch *batch, const char *sql, json_t *parameters);

/* Copies those statements for which `wanted` holds, or all if it is NULL. */
void batch_append(struct batch *batch, const struct batch *more, bool (*wanted)(const char *sql));

/* Brings together the rows of each series, between the other statements. SQLite then finds the
 * pages that it needs in the processor's cache, however many stations are recorded. */
void batch_group(struct batch *batch);

/* The statement at `*offset` as [SQL, [PARAMETER, ...]], or NULL at the end. Advances. */
json_t *batch_next_as_json(const struct batch *batch, size_t *offset);

/* Keeps each statement prepared for its next use. Destroy it before closing the database. */
struct batch_runner;
struct batch_runner *batch_runner_create(sqlite3 *database);
void batch_runner_destroy(struct batch_runner *runner);

/* Runs from `*offset` to the end, within the caller's transaction. Returns SQLITE_OK, or the code
 * of the first statement that failed, with `*offset` just past it. */
int batch_run(struct batch_runner *runner, const struct batch *batch, size_t *offset);
