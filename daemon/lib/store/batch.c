#include "daemon/lib/store/batch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/json/fields.h"

enum tag {
    TAG_STATEMENT,
    TAG_SERIES, /* a statement too */
    TAG_NULL,
    TAG_INTEGER,
    TAG_NUMBER,
    TAG_TEXT,
};

struct item {
    enum tag tag;
    union {
        const char *text; /* or the statement's SQL */
        int64_t integer;
        double number;
    };
};

struct series_row {
    const char *sql;
    int64_t session;
    size_t start, size;
};

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct batch_runner {
    sqlite3 *database;
    struct prepared *prepared;
    size_t count, capacity;
};

static void put(struct batch *batch, enum tag tag, const void *value, size_t size)
{
    batch->bytes = reserve(batch->bytes, &batch->capacity, batch->size + 1 + size, 1);
    batch->bytes[batch->size] = tag;
    memcpy(batch->bytes + batch->size + 1, value, size);
    batch->size += 1 + size;
}

static struct item take(const struct batch *batch, size_t *offset)
{
    struct item item = {.tag = batch->bytes[(*offset)++]};
    const uint8_t *at = batch->bytes + *offset;
    if (item.tag == TAG_TEXT) {
        item.text = (const char *)at;
        *offset += strlen(item.text) + 1;
    } else if (item.tag <= TAG_SERIES) {
        memcpy(&item.text, at, sizeof item.text);
        *offset += sizeof item.text;
    } else if (item.tag != TAG_NULL) {
        memcpy(&item.integer, at, sizeof item.integer);
        *offset += sizeof item.integer;
    }
    return item;
}

static bool parameter_follows(const struct batch *batch, size_t offset)
{
    return offset < batch->size && batch->bytes[offset] > TAG_SERIES;
}

static void skip_parameters(const struct batch *batch, size_t *offset)
{
    while (parameter_follows(batch, *offset))
        take(batch, offset);
}

void batch_free(struct batch *batch)
{
    free(batch->bytes);
    *batch = (struct batch){0};
}

void batch_begin(struct batch *batch, const char *sql)
{
    put(batch, TAG_STATEMENT, &sql, sizeof sql);
}

void batch_begin_series(struct batch *batch, const char *sql, int64_t session, double time)
{
    put(batch, TAG_SERIES, &sql, sizeof sql);
    batch_integer(batch, session);
    batch_number(batch, time);
}

void batch_integer(struct batch *batch, int64_t value)
{
    put(batch, TAG_INTEGER, &value, sizeof value);
}

void batch_number(struct batch *batch, double value)
{
    if (isfinite(value))
        put(batch, TAG_NUMBER, &value, sizeof value);
    else
        put(batch, TAG_NULL, "", 0);
}

void batch_numbers(struct batch *batch, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        batch_number(batch, values[i]);
}

void batch_text(struct batch *batch, const char *text)
{
    if (text)
        put(batch, TAG_TEXT, text, strlen(text) + 1);
    else
        put(batch, TAG_NULL, "", 0);
}

void batch_add(struct batch *batch, const char *sql, json_t *parameters)
{
    batch_begin(batch, sql);
    for (size_t i = 0; i < json_array_size(parameters); i++) {
        const json_t *value = json_array_get(parameters, i);
        if (json_is_integer(value)) {
            batch_integer(batch, json_integer_value(value));
        } else if (json_is_boolean(value)) {
            batch_integer(batch, json_is_true(value));
        } else if (json_is_real(value)) {
            batch_number(batch, json_real_value(value));
        } else if (json_is_object(value) || json_is_array(value)) {
            char *text = json_dumps(value, JSON_COMPACT);
            batch_text(batch, text);
            free(text);
        } else {
            batch_text(batch, json_string_value(value));
        }
    }
    json_decref(parameters);
}

void batch_append(struct batch *batch, const struct batch *more, bool (*wanted)(const char *sql))
{
    for (size_t start = 0, end = 0; start < more->size; start = end) {
        const char *sql = take(more, &end).text;
        skip_parameters(more, &end);
        if (!wanted || (more->bytes[start] == TAG_STATEMENT && wanted(sql)))
            put(batch, more->bytes[start], more->bytes + start + 1, end - start - 1);
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct series_row *one = left, *other = right;
    if (one->sql != other->sql)
        return (uintptr_t)one->sql < (uintptr_t)other->sql ? -1 : 1;
    if (one->session != other->session)
        return one->session < other->session ? -1 : 1;
    return one->start < other->start ? -1 : 1;
}

static void arrange(struct batch *batch, struct series_row *rows, size_t count, size_t end)
{
    size_t start = rows[0].start;
    uint8_t *sorted = reallocate(NULL, end - start, 1), *at = sorted;
    qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < count; i++)
        at = mempcpy(at, batch->bytes + rows[i].start, rows[i].size);
    memcpy(batch->bytes + start, sorted, end - start);
    free(sorted);
}

void batch_group(struct batch *batch)
{
    struct series_row *rows = NULL;
    size_t count = 0, capacity = 0;
    for (size_t start = 0, end = 0; start < batch->size; start = end) {
        struct item statement = take(batch, &end);
        int64_t session = statement.tag == TAG_SERIES ? take(batch, &end).integer : 0;
        skip_parameters(batch, &end);
        if (statement.tag != TAG_SERIES)
            continue;
        rows = reserve(rows, &capacity, count + 1, sizeof *rows);
        rows[count++] = (struct series_row){statement.text, session, start, end - start};
        if (end == batch->size || batch->bytes[end] != TAG_SERIES) {
            arrange(batch, rows, count, end);
            count = 0;
        }
    }
    free(rows);
}

json_t *batch_next_as_json(const struct batch *batch, size_t *offset)
{
    if (*offset == batch->size)
        return NULL;
    const char *sql = take(batch, offset).text;
    json_t *parameters = json_array();
    while (parameter_follows(batch, *offset)) {
        struct item item = take(batch, offset);
        json_array_append_new(parameters, item.tag == TAG_INTEGER  ? json_integer(item.integer)
                                          : item.tag == TAG_NUMBER ? json_real(item.number)
                                          : item.tag == TAG_TEXT   ? json_text(item.text)
                                                                   : json_null());
    }
    return json_pack("[s, o]", sql, parameters);
}

struct batch_runner *batch_runner_create(sqlite3 *database)
{
    struct batch_runner *runner = allocate(1, sizeof *runner);
    runner->database = database;
    return runner;
}

void batch_runner_destroy(struct batch_runner *runner)
{
    if (!runner)
        return;
    for (size_t i = 0; i < runner->count; i++)
        sqlite3_finalize(runner->prepared[i].statement);
    free(runner->prepared);
    free(runner);
}

static int prepare(struct batch_runner *runner, const char *sql, sqlite3_stmt **statement)
{
    for (size_t i = 0; i < runner->count; i++) {
        if (runner->prepared[i].sql == sql) {
            *statement = runner->prepared[i].statement;
            return SQLITE_OK;
        }
    }
    int status =
        sqlite3_prepare_v3(runner->database, sql, -1, SQLITE_PREPARE_PERSISTENT, statement, NULL);
    if (status != SQLITE_OK)
        return status;
    runner->prepared =
        reserve(runner->prepared, &runner->capacity, runner->count + 1, sizeof *runner->prepared);
    runner->prepared[runner->count++] = (struct prepared){sql, *statement};
    return SQLITE_OK;
}

static void bind_item(sqlite3_stmt *statement, int index, const struct item *item)
{
    if (item->tag == TAG_INTEGER)
        sqlite3_bind_int64(statement, index, item->integer);
    else if (item->tag == TAG_NUMBER)
        sqlite3_bind_double(statement, index, item->number);
    else if (item->tag == TAG_TEXT)
        sqlite3_bind_text(statement, index, item->text, -1, SQLITE_STATIC);
}

int batch_run(struct batch_runner *runner, const struct batch *batch, size_t *offset)
{
    while (*offset < batch->size) {
        sqlite3_stmt *statement = NULL;
        int status = prepare(runner, take(batch, offset).text, &statement);
        for (int index = 1; parameter_follows(batch, *offset); index++) {
            struct item item = take(batch, offset);
            if (statement)
                bind_item(statement, index, &item);
        }
        if (status != SQLITE_OK)
            return status;
        sqlite3_step(statement);
        status = sqlite3_reset(statement);
        sqlite3_clear_bindings(statement);
        if (status != SQLITE_OK)
            return status;
    }
    return SQLITE_OK;
}
