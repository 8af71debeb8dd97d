/* Any table of the database as CSV. */
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "tools/affectlab/data/exports/exports.h"
#include "tools/affectlab/data/output.h"
#include "tools/affectlab/data/schema.h"
#include "tools/affectlab/data/selection.h"

/* Tables that read better joined or renamed. Each starts with `session`. */
static const struct {
    const char *name, *query;
} tailored[] = {
    {"events", "SELECT session, time, name AS event, value, data, origin FROM events"
               " WHERE session = ?1 ORDER BY time, rowid"},
    {"answers",
     "SELECT a.session, a.time, ?2 AS participant, question, choice, rating, first_session,"
     " first_trial, one.condition AS first_condition, second_session, second_trial,"
     " two.condition AS second_condition,"
     " row_number() OVER (PARTITION BY question,"
     "  min(ifnull(first_session || '/' || first_trial, ''), second_session || '/' || "
     "second_trial),"
     "  max(ifnull(first_session || '/' || first_trial, ''), second_session || '/' || second_trial)"
     "  ORDER BY a.time DESC, a.rowid DESC) > 1 AS superseded FROM answers a"
     " LEFT JOIN trials one ON one.session = first_session AND one.trial = first_trial"
     " LEFT JOIN trials two ON two.session = second_session AND two.trial = second_trial"
     " WHERE a.session = ?1 ORDER BY a.time, a.rowid"},
    /* Not `config` or the clock, which describe the lab and not the session. */
    {"sessions", "SELECT session, uuid, station, participant, notes, started_utc, duration, status,"
                 " ended_by, previous_session, excluded, simulated, driver, device, software"
                 " FROM sessions WHERE session = ?1"},
};

void export_put_names(struct table_writer *writer, sqlite3_stmt *rows, int first)
{
    for (int i = first; i < sqlite3_column_count(rows); i++)
        table_put_text(writer, sqlite3_column_name(rows, i));
}

void export_put_row(struct table_writer *writer, sqlite3_stmt *rows, int first)
{
    for (int i = first; i < sqlite3_column_count(rows); i++) {
        if (sqlite3_column_type(rows, i) == SQLITE_TEXT)
            table_put_text(writer, (const char *)sqlite3_column_text(rows, i));
        else
            table_put_number(writer, archive_number(rows, i));
    }
}

/* Only the channels that some chosen session has, so that one session is a recording file. */
static char *samples_query(const struct export *export, struct problem *problem)
{
    bool any[CHANNEL_COUNT] = {0}, channels[CHANNEL_COUNT], none = true;
    for (size_t i = 0; i < json_array_size(export->sessions); i++) {
        int64_t session = row_integer(json_array_get(export->sessions, i), "session");
        if (archive_channels(export->database, session, channels, problem) != 0)
            return NULL;
        for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
            any[channel] |= channels[channel];
            none &= !channels[channel];
        }
    }
    char *names = NULL;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (any[channel] || (none && channel <= CHANNEL_SC))
            names = sqlite3_mprintf("%z, %s", names, channel_names[channel]);
    return sqlite3_mprintf(
        "SELECT session, time%z FROM all_samples WHERE session = ?1 ORDER BY time, number", names);
}

static char *table_query(const struct export *export, const char *name, struct problem *problem)
{
    if (strcmp(name, "samples") == 0)
        return samples_query(export, problem);
    for (size_t i = 0; i < COUNT_OF(tailored); i++)
        if (strcmp(name, tailored[i].name) == 0)
            return sqlite3_mprintf("%s", tailored[i].query);
    return sqlite3_mprintf("SELECT * FROM \"%w\" WHERE session = ?1", name);
}

static int write_rows(const struct export *export, sqlite3_stmt *rows, int first, FILE *file,
                      struct problem *problem)
{
    struct table_writer writer = {.file = file};
    export_put_names(&writer, rows, first);
    table_end_row(&writer);
    int status = 0;
    for (size_t i = 0; i < json_array_size(export->sessions) && status == 0; i++) {
        const json_t *session = json_array_get(export->sessions, i);
        sqlite3_reset(rows);
        sqlite3_bind_int64(rows, 1, row_integer(session, "session"));
        sqlite3_bind_text(rows, 2, row_text(session, "label"), -1, SQLITE_STATIC);
        while (!ferror(file) && (status = archive_step(rows, problem)) > 0) {
            export_put_row(&writer, rows, first);
            table_end_row(&writer);
        }
    }
    return status < 0 ? -1 : 0;
}

static int write_table(struct export *export, const char *name, FILE *file, struct problem *problem)
{
    if (strcmp(name, "trials") == 0)
        return export_trial_table(export, file, problem);
    char *query = table_query(export, name, problem);
    sqlite3_stmt *rows = query ? archive_select(export->database, query, 0, problem) : NULL;
    sqlite3_free(query);
    if (!rows)
        return -1;
    bool implied = selection.session != SELECTION_ALL && strcmp(name, "sessions") != 0 &&
                   strcmp(sqlite3_column_name(rows, 0), "session") == 0;
    int result = write_rows(export, rows, implied, file, problem);
    sqlite3_finalize(rows);
    return result;
}

/* The names of those that can be exported. Free the array. */
static const char **list_tables(const json_t *tables, size_t *count)
{
    const char **names = allocate(json_array_size(tables) + 1, sizeof *names);
    *count = 0;
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *table = json_array_get(tables, i);
        if (row_integer(table, "by_session") && strcmp(row_text(table, "name"), "requests") != 0)
            names[(*count)++] = row_text(table, "name");
    }
    return names;
}

int export_table(struct export *export, const char *name, FILE *file, struct problem *problem)
{
    json_t *tables = schema_tables(export->database, problem);
    size_t count;
    const char **names = list_tables(tables, &count);
    int index = tables ? name_choose("table", name, names, count, problem) : -1;
    int result = index < 0 ? -1 : write_table(export, names[index], file, problem);
    free(names);
    json_decref(tables);
    return result;
}

int export_all_tables(struct export *export, const char *folder, struct problem *problem)
{
    json_t *tables = schema_tables(export->database, problem);
    size_t count;
    const char **names = list_tables(tables, &count);
    int result = tables ? 0 : -1;
    for (size_t i = 0; i < count && result == 0; i++) {
        char *label = plain_label(names[i], "_-"), *file_name = text_format("%s.csv", label);
        FILE *file = output_open(folder, file_name, problem);
        result =
            output_close(file, file ? write_table(export, names[i], file, problem) : -1, problem);
        free(file_name);
        free(label);
    }
    free(names);
    json_decref(tables);
    return result;
}
