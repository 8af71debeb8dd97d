/* Any table of the database as CSV. */
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/export_rows.h"
#include "model/base/memory.h"
#include "tools/affectlab/data/selection.h"
#include "tools/affectlab/export/exports.h"
#include "tools/affectlab/export/file_labels.h"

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
            table_put_number(writer, database_number(rows, i));
    }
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
        export_rows_restart(rows, row_integer(session, "session"), row_text(session, "label"));
        while (!ferror(file) && (status = database_step(rows, problem)) > 0) {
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
    sqlite3_stmt *rows = export_rows_table(export->database, name, export->sessions, problem);
    if (!rows)
        return -1;
    bool implied = selection.session != SELECTION_ALL && strcmp(name, "sessions") != 0 &&
                   strcmp(sqlite3_column_name(rows, 0), "session") == 0;
    int result = write_rows(export, rows, implied, file, problem);
    sqlite3_finalize(rows);
    return result;
}

int export_table(struct export *export, const char *name, FILE *file, struct problem *problem)
{
    json_t *tables = export_rows_names(export->database, problem);
    size_t count = json_array_size(tables);
    const char **names = allocate(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = json_string_value(json_array_get(tables, i));
    int index = tables ? name_choose("table", name, names, count, problem) : -1;
    int result = index < 0 ? -1 : write_table(export, names[index], file, problem);
    free(names);
    json_decref(tables);
    return result;
}

int export_all_tables(struct export *export, const char *folder, struct problem *problem)
{
    json_t *tables = export_rows_names(export->database, problem);
    int result = tables ? 0 : -1;
    for (size_t i = 0; i < json_array_size(tables) && result == 0; i++) {
        const char *name = json_string_value(json_array_get(tables, i));
        char *label = plain_label(name, "_-"), *file_name = text_format("%s.csv", label);
        FILE *file = output_open(folder, file_name, problem);
        result = output_close(file, file ? write_table(export, name, file, problem) : -1, problem);
        free(file_name);
        free(label);
    }
    json_decref(tables);
    return result;
}
