#include "daemon/lib/store/renumber.h"

#include <string.h>

#include "daemon/lib/store/recovery.h"
#include "daemon/lib/store/row.h"
#include "daemon/lib/store/tables.h"
#include "model/base/memory.h"
#include "model/base/names.h"

#define INCOMPLETE "'only its last rows are here: the database was replaced before they went in'"

/* Statements alter or read these. To the others they only add. */
static const char *const altered_tables[] = {"sessions", "trials", "gaps", "study_log"};

/* For sqlite3_mprintf, given a column twice. A session that the other database did not have goes by
 * the negative of its number. */
#define OLD_NUMBER "ifnull((SELECT old FROM numbers WHERE new = t.\"%w\"), -t.\"%w\")"
#define NEW_NUMBER                                                                                 \
    "ifnull((SELECT new FROM numbers WHERE old = t.\"%w\"), nullif(max(-t.\"%w\", 0), 0))"

json_t *renumber_describe(sqlite3 *database, struct problem *problem)
{
    return database_query(database,
                          "SELECT session, uuid, station, participant, started_utc, duration,"
                          " status, simulated, driver, software,"
                          " iif(status = 'open', " SESSION_LAST_TIME ", NULL) AS reached"
                          " FROM sessions s",
                          NULL, problem);
}

static bool is_altered(const json_t *table)
{
    return name_find(row_text(table, "name"), altered_tables, COUNT_OF(altered_tables)) >= 0;
}

/* The table's columns, with each session's number translated. Release with sqlite3_free. */
static char *translated_columns(const json_t *table, const char *translation)
{
    char *list = NULL;
    size_t index;
    json_t *column;
    json_array_foreach (json_object_get(table, "columns"), index, column) {
        const char *name = row_text(column, "name");
        char *value =
            sqlite3_mprintf(row_integer(column, "is_session") ? translation : "\"%w\"", name, name);
        list = sqlite3_mprintf("%z%s%z", list, index ? "," : "", value);
    }
    return list;
}

static int hide_table(sqlite3 *database, const json_t *table, struct problem *problem)
{
    const char *name = row_text(table, "name");
    if (tables_change(database, NULL, problem, "CREATE TEMP%s",
                      row_text(table, "sql") + strlen("CREATE")) < 0)
        return -1;
    if (!is_altered(table))
        return 0;
    return tables_change(database, NULL, problem,
                         "INSERT INTO temp.\"%w\" SELECT %z FROM main.\"%w\" t NOT INDEXED", name,
                         translated_columns(table, OLD_NUMBER), name) < 0
               ? -1
               : 0;
}

static int reveal_table(sqlite3 *database, const json_t *table, struct problem *problem)
{
    const char *name = row_text(table, "name");
    if (is_altered(table) &&
        tables_change(database, NULL, problem, "DELETE FROM main.\"%w\"", name) < 0)
        return -1;
    if (tables_change(database, NULL, problem,
                      "INSERT OR IGNORE INTO main.\"%w\" SELECT %z FROM temp.\"%w\" t NOT INDEXED"
                      " WHERE session IS NULL OR " NEW_NUMBER " NOT NULL",
                      name, translated_columns(table, NEW_NUMBER), name, "session", "session") < 0)
        return -1;
    return tables_change(database, NULL, problem, "DROP TABLE temp.\"%w\"", name) < 0 ? -1 : 0;
}

static int for_each_table(const struct renumbering *renumbering,
                          int (*act)(sqlite3 *, const json_t *, struct problem *),
                          struct problem *problem)
{
    size_t index;
    json_t *table;
    json_array_foreach (renumbering->tables, index, table)
        if (row_integer(table, "by_session") && act(renumbering->database, table, problem) != 0)
            return -1;
    return 0;
}

int renumber_begin(struct renumbering *renumbering, const json_t *sessions, struct problem *problem)
{
    sqlite3 *database = renumbering->database;
    renumbering->first_free = rows_next_session(database, problem);
    renumbering->tables = tables_list(database, problem);
    if (renumbering->first_free < 0 || !renumbering->tables ||
        database_run(database,
                     "CREATE TEMP TABLE numbers AS SELECT value ->> 'session' AS old,"
                     " session AS new, value AS facts, " SESSION_LAST_TIME " AS stored"
                     " FROM json_each(?) LEFT JOIN sessions s ON uuid = value ->> 'uuid'",
                     json_pack("[o]", sessions ? json_deep_copy(sessions) : json_array()),
                     problem) != 0 ||
        database_script(database,
                        "CREATE INDEX numbers_by_old ON numbers (old);"
                        "CREATE INDEX numbers_by_new ON numbers (new);"
                        "CREATE TEMP TABLE used (session INTEGER UNIQUE)",
                        problem) != 0)
        return -1;
    json_t *row = database_row(database,
                               "SELECT total(old IS NOT new) > 0"
                               " OR count(*) <> (SELECT count(*) FROM sessions) AS differ"
                               " FROM numbers",
                               NULL, problem);
    if (!row)
        return -1;
    renumbering->hidden = sessions && row_integer(row, "differ");
    json_decref(row);
    if (!renumbering->hidden)
        return 0;
    if (for_each_table(renumbering, hide_table, problem) != 0)
        return -1;
    return database_script(
        database,
        "INSERT INTO temp.sessions (session, uuid, station, participant, started_utc, duration,"
        " status, simulated, driver, software, excluded) SELECT old, facts ->> 'uuid',"
        " facts ->> 'station', facts ->> 'participant', facts ->> 'started_utc',"
        " facts ->> 'duration', facts ->> 'status', facts ->> 'simulated', facts ->> 'driver',"
        " facts ->> 'software', " INCOMPLETE " FROM numbers WHERE new IS NULL",
        problem);
}

/* Lists in `used` the sessions that the table's rows name. */
static int note_used(sqlite3 *database, const json_t *table, struct problem *problem)
{
    const char *name = row_text(table, "name");
    size_t index;
    json_t *column;
    json_array_foreach (json_object_get(table, "columns"), index, column)
        if (row_integer(column, "is_session") && strcmp(name, "sessions") != 0 &&
            tables_change(database, NULL, problem,
                          "INSERT OR IGNORE INTO used SELECT DISTINCT \"%w\" FROM temp.\"%w\"",
                          row_text(column, "name"), name) < 0)
            return -1;
    return 0;
}

static int copy_across(const struct renumbering *renumbering, struct problem *problem)
{
    if (for_each_table(renumbering, note_used, problem) != 0 ||
        database_run(renumbering->database,
                     "INSERT INTO numbers (old, new)"
                     " SELECT session, ? - 1 + row_number() OVER (ORDER BY session)"
                     " FROM temp.sessions WHERE session > 0 AND uuid NOT IN forgotten"
                     " AND session NOT IN (SELECT old FROM numbers WHERE new NOT NULL)"
                     " AND (session IN used OR session NOT IN (SELECT old FROM numbers))",
                     session_parameter(renumbering->first_free), problem) != 0 ||
        database_script(renumbering->database, "DELETE FROM numbers WHERE new IS NULL", problem))
        return -1;
    return for_each_table(renumbering, reveal_table, problem);
}

/* With no UUIDs to go by, rows beyond the last session get one with no code, and not the next
 * person's. */
static int adopt_orphans(const struct renumbering *renumbering, struct problem *problem)
{
    size_t index;
    json_t *table;
    json_array_foreach (renumbering->tables, index, table)
        if (row_integer(table, "by_session") &&
            tables_change(renumbering->database, session_parameter(renumbering->first_free),
                          problem,
                          "INSERT OR IGNORE INTO sessions (session, uuid, station, started_utc,"
                          " status, driver, software, excluded) SELECT session,"
                          " lower(hex(randomblob(16))), '', strftime('%%Y-%%m-%%dT%%H:%%M:%%fZ'),"
                          " 'open', 'unknown', 'unknown', " INCOMPLETE
                          " FROM \"%w\" WHERE session >= ? GROUP BY session",
                          row_text(table, "name")) < 0)
            return -1;
    return 0;
}

int renumber_end(struct renumbering *renumbering, struct problem *notice, struct problem *problem)
{
    sqlite3 *database = renumbering->database;
    if ((renumbering->hidden ? copy_across : adopt_orphans)(renumbering, problem) != 0 ||
        database_script(database,
                        "INSERT INTO gaps SELECT new, stored, facts ->> 'reached', NULL,"
                        " 'the database was replaced by an older copy' FROM numbers"
                        " WHERE facts ->> 'reached' > stored;"
                        "DROP TABLE temp.numbers; DROP TABLE temp.used",
                        problem) != 0)
        return -1;
    json_t *row = database_row(database,
                               "SELECT group_concat(session, ', ') AS list FROM sessions"
                               " WHERE session >= ? AND excluded = " INCOMPLETE,
                               session_parameter(renumbering->first_free), problem);
    if (row_text(row, "list"))
        problem_set(notice,
                    "unsaved rows were of a session that this database does not have; they are "
                    "kept apart, and excluded, as session %s",
                    row_text(row, "list"));
    int result = row ? 0 : -1;
    json_decref(row);
    return result;
}
