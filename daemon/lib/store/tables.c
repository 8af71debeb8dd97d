#include "daemon/lib/store/tables.h"

#include <stdarg.h>
#include <strings.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "model/base/names.h"

json_t *tables_find(const json_t *named_rows, const char *name)
{
    size_t index;
    json_t *row;
    json_array_foreach (named_rows, index, row)
        if (strcasecmp(row_text(row, "name"), name) == 0)
            return row;
    return NULL;
}

bool tables_is_housekeeping(const char *name)
{
    static const char *const names[] = {"requests", "forgotten", "stopped_stations"};
    return name_find(name, names, COUNT_OF(names)) >= 0;
}

json_t *tables_list(sqlite3 *database, struct problem *problem)
{
    json_t *tables = database_query(database,
                                    "SELECT name, replace(sql, ' AUTOINCREMENT', '') AS sql"
                                    " FROM sqlite_schema WHERE type = 'table'"
                                    " AND name NOT GLOB 'sqlite_*'"
                                    " ORDER BY name <> 'sessions', name",
                                    NULL, problem);
    size_t index;
    json_t *table;
    json_array_foreach (tables, index, table) {
        json_t *columns = database_query(
            database,
            "SELECT name, \"notnull\" OR pk AS required,"
            " name GLOB '*_session' AS refers,"
            " name GLOB '*_session' OR name = 'session' COLLATE NOCASE AS is_session,"
            " type NOT IN ('INTEGER', 'REAL') AS is_text"
            " FROM pragma_table_info(?) ORDER BY cid",
            json_pack("[s]", row_text(table, "name")), problem);
        if (!columns) {
            json_decref(tables);
            return NULL;
        }
        json_object_set_new(table, "by_session",
                            json_integer(tables_find(columns, "session") != NULL));
        json_object_set_new(table, "columns", columns);
    }
    return tables;
}

static json_t *query_list(sqlite3 *database, json_t *parameters, struct problem *problem,
                          const char *format, va_list arguments)
{
    char *sql = sqlite3_vmprintf(format, arguments);
    json_t *rows = database_query(database, sql, parameters, problem);
    sqlite3_free(sql);
    return rows;
}

json_t *tables_query(sqlite3 *database, json_t *parameters, struct problem *problem,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *rows = query_list(database, parameters, problem, format, arguments);
    va_end(arguments);
    return rows;
}

int64_t tables_change(sqlite3 *database, json_t *parameters, struct problem *problem,
                      const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *rows = query_list(database, parameters, problem, format, arguments);
    va_end(arguments);
    int64_t changed = rows ? sqlite3_changes64(database) : -1;
    json_decref(rows);
    return changed;
}
