#include "daemon/lib/store/merge.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/recovery.h"
#include "daemon/lib/store/tables.h"
#include "model/base/memory.h"

enum outcome {
    ADDED,
    UPDATED,
    PRESENT,
    FORGOTTEN
};
static const char *const outcome_names[] = {"added", "updated", "present", "forgotten"};

struct mapping {
    int64_t from, to; /* `to` is 0 for a forgotten session */
    enum outcome outcome;
};

struct merge {
    sqlite3 *source, *destination;
    const char *path;
    json_t *tables; /* those to copy */
    json_t *warnings;
    struct mapping *mappings; /* by `from` */
    size_t count;
};

static int list_tables(struct merge *merge, struct problem *problem)
{
    json_t *ours = tables_list(merge->destination, problem);
    json_t *theirs = ours ? tables_list(merge->source, problem) : NULL;
    size_t index;
    json_t *table;
    json_array_foreach (theirs, index, table) {
        const char *name = row_text(table, "name");
        if (tables_is_housekeeping(name))
            continue;
        if (row_integer(table, "by_session") && tables_find(ours, name))
            json_array_append(merge->tables, table);
        else
            json_array_append_new(merge->warnings,
                                  json_sprintf("the table '%s' is not affectd's, and was left "
                                               "behind",
                                               name));
    }
    int result = theirs ? 0 : -1;
    json_decref(ours);
    json_decref(theirs);
    return result;
}

static int64_t count_rows(sqlite3 *database, const char *table, int64_t session,
                          struct problem *problem)
{
    json_t *rows = tables_query(database, session_parameter(session), problem,
                                "SELECT count(*) AS count FROM \"%w\" WHERE session = ?", table);
    int64_t count = rows ? row_integer(json_array_get(rows, 0), "count") : -1;
    json_decref(rows);
    return count;
}

/* Rows are only ever added, so a later copy has more in some tables and fewer in none. */
struct growth {
    bool more_here, more_there, amended_there;
};

static int measure_growth(const struct merge *merge, const struct mapping *mapping,
                          struct growth *growth, struct problem *problem)
{
    for (size_t i = 0; i < json_array_size(merge->tables); i++) {
        const char *table = row_text(json_array_get(merge->tables, i), "name");
        int64_t here = count_rows(merge->destination, table, mapping->to, problem);
        int64_t there = here < 0 ? -1 : count_rows(merge->source, table, mapping->from, problem);
        if (there < 0)
            return -1;
        growth->more_here |= here > there;
        growth->more_there |= there > here;
        growth->amended_there |= there > here && strcmp(table, "amendments") == 0;
    }
    return 0;
}

/* 1 if the destination's copy has an amendment that the source's lacks; else 0, or -1. */
static int amended_here(const struct merge *merge, const struct mapping *mapping,
                        struct problem *problem)
{
    static const char sql[] = "SELECT utc, field FROM amendments WHERE session = ? ORDER BY rowid";
    json_t *ours = database_query(merge->destination, sql, session_parameter(mapping->to), problem);
    json_t *theirs =
        ours ? database_query(merge->source, sql, session_parameter(mapping->from), problem) : NULL;
    int amended = theirs ? 0 : -1;
    for (size_t i = 0; amended == 0 && i < json_array_size(ours); i++)
        amended = !json_equal(json_array_get(ours, i), json_array_get(theirs, i));
    json_decref(ours);
    json_decref(theirs);
    return amended;
}

static bool labels_agree(const json_t *ours, const json_t *theirs)
{
    static const char *const labels[] = {"participant", "notes", "excluded"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (!json_equal(json_object_get(ours, labels[i]), json_object_get(theirs, labels[i])))
            return false;
    return true;
}

static void warn_of_session(const struct merge *merge, int64_t session, const char *text)
{
    char *warning = text_format("session %" PRId64 ": %s", session, text);
    json_array_append_new(merge->warnings, json_text(warning));
    free(warning);
}

static int compare_copies(const struct merge *merge, const json_t *ours, const json_t *theirs,
                          struct mapping *mapping, struct problem *problem)
{
    struct growth growth = {0};
    int amended = measure_growth(merge, mapping, &growth, problem) != 0
                      ? -1
                      : amended_here(merge, mapping, problem);
    if (amended < 0)
        return -1;
    bool has_ended = row_integer(ours, "unended") && !row_integer(theirs, "unended");
    bool later = growth.more_there || has_ended;
    bool would_lose =
        amended || growth.more_here || (!labels_agree(ours, theirs) && !growth.amended_there);
    mapping->outcome = later && !would_lose ? UPDATED : PRESENT;
    if (mapping->outcome == PRESENT && (later || !labels_agree(ours, theirs)))
        warn_of_session(merge, mapping->to,
                        "another copy differs in its labels or rows; the destination's was kept");
    for (size_t i = 0; mapping->outcome == UPDATED && i < json_array_size(merge->tables); i++)
        if (tables_change(merge->destination, session_parameter(mapping->to), problem,
                          "DELETE FROM \"%w\" WHERE session = ?",
                          row_text(json_array_get(merge->tables, i), "name")) < 0)
            return -1;
    return 0;
}

#define SESSION_COLUMNS                                                                            \
    "session, uuid, participant, notes, excluded, status IN ('open', 'interrupted') AS unended"

static int plan_mapping(const struct merge *merge, const json_t *theirs, int64_t *next,
                        struct mapping *mapping, struct problem *problem)
{
    json_t *ours = database_row(merge->destination,
                                "SELECT " SESSION_COLUMNS " FROM sessions WHERE uuid = ?1 UNION ALL"
                                " SELECT 0, uuid, 0, 0, 0, 0 FROM forgotten WHERE uuid = ?1",
                                json_pack("[s?]", row_text(theirs, "uuid")), problem);
    if (!ours)
        return -1;
    *mapping =
        (struct mapping){row_integer(theirs, "session"), row_integer(ours, "session"), FORGOTTEN};
    int result = 0;
    if (json_object_size(ours) == 0)
        *mapping = (struct mapping){mapping->from, (*next)++, ADDED};
    else if (mapping->to > 0)
        result = compare_copies(merge, ours, theirs, mapping, problem);
    json_decref(ours);
    return result;
}

static int plan_mappings(struct merge *merge, int64_t next, struct problem *problem)
{
    json_t *sessions = database_query(
        merge->source, "SELECT " SESSION_COLUMNS " FROM sessions ORDER BY session", NULL, problem);
    int result = sessions ? 0 : -1;
    merge->count = json_array_size(sessions);
    merge->mappings = allocate(merge->count + 1, sizeof *merge->mappings);
    for (size_t i = 0; i < merge->count && result == 0; i++)
        result =
            plan_mapping(merge, json_array_get(sessions, i), &next, &merge->mappings[i], problem);
    json_decref(sessions);
    return result;
}

static int compare_mappings(const void *a, const void *b)
{
    int64_t first = ((const struct mapping *)a)->from, second = ((const struct mapping *)b)->from;
    return (first > second) - (first < second);
}

static const struct mapping *find_mapping(const struct merge *merge, int64_t from)
{
    struct mapping key = {from};
    return bsearch(&key, merge->mappings, merge->count, sizeof key, compare_mappings);
}

enum role {
    PLAIN,
    OWNER,
    REFERENCE,
    REQUIRED_REFERENCE
};

/* False if the row is not to be copied. */
static bool bind_row(const struct merge *merge, const enum role *roles, sqlite3_stmt *row,
                     sqlite3_stmt *insert)
{
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        if (roles[i] == PLAIN) {
            sqlite3_bind_value(insert, i + 1, sqlite3_column_value(row, i));
            continue;
        }
        const struct mapping *mapping = find_mapping(merge, sqlite3_column_int64(row, i));
        if (roles[i] == OWNER && (!mapping || mapping->outcome > UPDATED))
            return false;
        if (mapping && mapping->to > 0)
            sqlite3_bind_int64(insert, i + 1, mapping->to);
        else if (roles[i] == REFERENCE)
            sqlite3_bind_null(insert, i + 1);
        else
            return false;
    }
    return true;
}

static int copy_rows(const struct merge *merge, const enum role *roles, sqlite3_stmt *rows,
                     sqlite3_stmt *insert, struct problem *problem)
{
    int status;
    while ((status = database_step(rows, problem)) > 0) {
        if (bind_row(merge, roles, rows, insert) && database_step(insert, problem) < 0)
            return -1;
        sqlite3_reset(insert);
    }
    return status;
}

static int copy_table(const struct merge *merge, const json_t *table, struct problem *problem)
{
    const json_t *columns = json_object_get(table, "columns");
    enum role *roles = allocate(json_array_size(columns), sizeof *roles);
    char *names = NULL, *marks = NULL;
    for (size_t i = 0; i < json_array_size(columns); i++) {
        const json_t *column = json_array_get(columns, i);
        if (column == tables_find(columns, "session"))
            roles[i] = OWNER;
        else if (row_integer(column, "refers"))
            roles[i] = row_integer(column, "required") ? REQUIRED_REFERENCE : REFERENCE;
        names = sqlite3_mprintf("%z%s\"%w\"", names, i > 0 ? "," : "", row_text(column, "name"));
        marks = sqlite3_mprintf("%z%s?", marks, i > 0 ? "," : "");
    }
    const char *name = row_text(table, "name");
    char *reading = sqlite3_mprintf("SELECT %s FROM \"%w\" NOT INDEXED", names, name);
    char *writing = sqlite3_mprintf("INSERT INTO \"%w\" (%z) VALUES (%z)", name, names, marks);
    sqlite3_stmt *rows = database_select(merge->source, reading, 0, problem);
    sqlite3_stmt *insert = rows ? database_select(merge->destination, writing, 0, problem) : NULL;
    int result = insert ? copy_rows(merge, roles, rows, insert, problem) : -1;
    sqlite3_finalize(rows);
    sqlite3_finalize(insert);
    sqlite3_free(reading);
    sqlite3_free(writing);
    free(roles);
    return result == 0 ? 0 : problem_prefix(problem, "table %s: ", name);
}

/* Runs a query on the destination, and warns of each row's `session` with its `warning`. */
static int warn_of_rows(const struct merge *merge, const char *sql, json_t *parameters,
                        struct problem *problem)
{
    json_t *rows = database_query(merge->destination, sql, parameters, problem);
    for (size_t i = 0; i < json_array_size(rows); i++)
        warn_of_session(merge, row_integer(json_array_get(rows, i), "session"),
                        row_text(json_array_get(rows, i), "warning"));
    int result = rows ? 0 : -1;
    json_decref(rows);
    return result;
}

/* Copies the source's list of forgotten sessions, and warns of any that live on here. */
static int heed_forgotten(const struct merge *merge, struct problem *problem)
{
    json_t *list = database_row(
        merge->source, "SELECT json_group_array(uuid) AS uuids FROM forgotten", NULL, problem);
    int result = list ? database_run(merge->destination,
                                     "INSERT OR IGNORE INTO forgotten"
                                     " SELECT value FROM json_each(?)",
                                     json_pack("[s]", row_text(list, "uuids")), problem)
                      : -1;
    if (result == 0)
        result = warn_of_rows(merge,
                              "SELECT session, 'it was forgotten in the source, and is still in the"
                              " destination; run ''affectlab forget'' there too' AS warning"
                              " FROM sessions WHERE uuid IN (SELECT value FROM json_each(?))",
                              json_pack("[s]", row_text(list, "uuids")), problem);
    json_decref(list);
    return result;
}

static int conclude(const struct merge *merge, json_t *outcomes, struct problem *problem)
{
    json_t *copied = json_array(), *known = json_array(), *added = json_array();
    for (const struct mapping *mapping = merge->mappings; mapping < merge->mappings + merge->count;
         mapping++) {
        json_array_append_new(known, json_integer(mapping->to));
        if (mapping->outcome <= UPDATED)
            json_array_append_new(copied, json_integer(mapping->to));
        if (mapping->outcome == ADDED)
            json_array_append_new(added, json_integer(mapping->to));
        json_array_append_new(outcomes,
                              json_pack("{s:o, s:I, s:o, s:s}", "source", json_text(merge->path),
                                        "source_session", (json_int_t)mapping->from, "session",
                                        mapping->to > 0 ? json_integer(mapping->to) : json_null(),
                                        "outcome", outcome_names[mapping->outcome]));
    }
    /* Left open, it would be taken up by a daemon that never recorded it. */
    int result = warn_of_rows(
        merge,
        "UPDATE sessions AS s SET status = 'interrupted', boot_id = NULL, duration "
        "=" SESSION_LAST_TIME
        " WHERE status = 'open' AND session IN (SELECT value FROM json_each(?))"
        " RETURNING session, 'it was still recording; merge again for the rest' AS warning",
        json_pack("[o]", copied), problem);
    json_t *parameters = json_pack("[oo]", added, known);
    if (result == 0)
        result = warn_of_rows(
            merge,
            "SELECT min(session) AS session, format('another database also uses the code ''%s'';"
            " they now count as one person', participant) AS warning FROM sessions"
            " WHERE session IN (SELECT value FROM json_each(?1)) AND participant IN"
            " (SELECT participant FROM sessions WHERE session NOT IN"
            "  (SELECT value FROM json_each(?2))) GROUP BY participant",
            json_incref(parameters), problem);
    json_decref(parameters);
    return result == 0 ? heed_forgotten(merge, problem) : -1;
}

int merge_database(sqlite3 *destination, const char *source_path, json_t *outcomes,
                   json_t *warnings, struct problem *problem)
{
    sqlite3 *source = archive_snapshot(source_path, problem);
    if (!source)
        return -1;
    struct merge merge = {source, destination, source_path, json_array(), warnings};
    int64_t next = rows_next_session(destination, problem);
    int result =
        next < 0 || list_tables(&merge, problem) != 0 ? -1 : plan_mappings(&merge, next, problem);
    for (size_t i = 0; i < json_array_size(merge.tables) && result == 0; i++)
        result = copy_table(&merge, json_array_get(merge.tables, i), problem);
    if (result == 0)
        result = conclude(&merge, outcomes, problem);
    free(merge.mappings);
    json_decref(merge.tables);
    sqlite3_close(source);
    return result == 0 ? 0 : problem_prefix(problem, "nothing was merged: %s: ", source_path);
}
