#include "daemon/lib/store/mentions.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/store/row.h"
#include "daemon/lib/store/tables.h"
#include "model/base/memory.h"
#include "model/base/names.h"

#define REPLACEMENT "(forgotten)"

static const char *const free_texts[] = {
    "sessions.notes",         "sessions.excluded", "amendments.old_value", "amendments.new_value",
    "amendments.reason",      "events.name",       "events.data",          "trials.name",
    "trials.reason",          "trials.data",       "study_log.reason",     "requests.reply",
    "affect_reactions.event",
};

/* affectd chooses what goes in these. A station's name says nothing of a person. */
static const char *const own_columns[] = {
    "uuid",     "utc",     "started_utc", "boot_id",  "import_digest", "id",
    "software", "station", "driver",      "device",   "status",        "ended_by",
    "origin",   "kind",    "field",       "action",   "choice",        "level",
    "source",   "state",   "bvp_state",   "sc_state", "rr_state",      "hr_state",
};

struct search {
    const char *code;
    json_t *others; /* the other participants' codes, and the stations' names */
    bool any_case;  /* no other has it in another letter case */
};

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* Such as P7 within P7-b. */
static bool is_within_other(const struct search *search, const char *text, const char *at)
{
    size_t index;
    json_t *entry;
    json_array_foreach (search->others, index, entry) {
        const char *other = json_string_value(entry);
        const char *inside = other ? strcasestr(other, search->code) : NULL;
        if (inside && strlen(other) > strlen(search->code) && inside - other <= at - text &&
            strncmp(at - (inside - other), other, strlen(other)) == 0)
            return true;
    }
    return false;
}

/* NULL if the text does not have the code. */
static char *erase_in_text(const struct search *search, const char *text)
{
    sqlite3_str *result = sqlite3_str_new(NULL);
    size_t length = strlen(search->code);
    const char *copied = text;
    for (const char *at = text;
         (at = (search->any_case ? strcasestr : strstr)(at, search->code));) {
        if ((at > text && is_word_byte(at[-1])) || is_word_byte(at[length]) ||
            is_within_other(search, text, at)) {
            at++;
            continue;
        }
        sqlite3_str_appendf(result, "%.*s" REPLACEMENT, (int)(at - copied), copied);
        copied = at += length;
    }
    if (copied > text)
        sqlite3_str_appendall(result, copied);
    return sqlite3_str_finish(result);
}

/* Only in strings and keys, so that it stays JSON. Returns a new value. */
static json_t *erase_in_json(const struct search *search, json_t *value)
{
    json_t *result, *item;
    if (json_is_array(value)) {
        size_t index;
        result = json_array();
        json_array_foreach (value, index, item)
            json_array_append_new(result, erase_in_json(search, item));
    } else if (json_is_object(value)) {
        const char *key;
        result = json_object();
        json_object_foreach (value, key, item) {
            char *erased = erase_in_text(search, key);
            json_object_set_new(result, erased ? erased : key, erase_in_json(search, item));
            sqlite3_free(erased);
        }
    } else {
        char *erased =
            json_is_string(value) ? erase_in_text(search, json_string_value(value)) : NULL;
        result = erased ? json_string(erased) : json_incref(value);
        sqlite3_free(erased);
    }
    return result;
}

/* The SQL function without_code(VALUE): the value with the code erased, or NULL if it has none. */
static void without_code(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    const struct search *search = sqlite3_user_data(call);
    if (sqlite3_value_type(arguments[0]) != SQLITE_TEXT)
        return;
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    bool may_have = strcasestr(text, search->code) || strchr(text, '\\');
    json_t *value = may_have ? json_loads(text, 0, NULL) : NULL;
    if (value) {
        json_t *erased = erase_in_json(search, value);
        if (!json_equal(erased, value))
            sqlite3_result_text(call, json_dumps(erased, JSON_COMPACT), -1, free);
        json_decref(erased);
        json_decref(value);
    } else if (may_have) {
        sqlite3_result_text(call, erase_in_text(search, text), -1, sqlite3_free);
    }
}

static int name_places(sqlite3 *database, const json_t *table, const char *column, json_t *left,
                       struct problem *problem)
{
    const char *name = row_text(table, "name");
    json_t *rows = tables_query(
        database, NULL, problem,
        "SELECT format('%%s.%%s%%s', %Q, %Q, ' of session ' || %s) AS place FROM \"%w\""
        " WHERE without_code(\"%w\") NOT NULL GROUP BY 1",
        name, column, row_integer(table, "by_session") ? "session" : "NULL", name, column);
    for (size_t i = 0; i < json_array_size(rows); i++)
        json_array_append(left, json_object_get(json_array_get(rows, i), "place"));
    int result = rows ? 0 : -1;
    json_decref(rows);
    return result;
}

static int erase_in_column(sqlite3 *database, const char *code, const json_t *table,
                           const char *column, json_t *erased, json_t *left,
                           struct problem *problem)
{
    const char *name = row_text(table, "name");
    char *place = text_format("%s.%s", name, column);
    bool is_free = name_find(place, free_texts, COUNT_OF(free_texts)) >= 0;
    /* A code such as 7 or A is as likely to mean something else, except as a label. */
    bool distinctive = strlen(code) > 1 && code[strspn(code, "0123456789")];
    const char *only = distinctive || strcmp(name, "requests") == 0 ? "1"
                       : strcmp(name, "amendments") == 0            ? "field = 'participant'"
                                                                    : "0";
    int64_t count = is_free ? tables_change(database, NULL, problem,
                                            "UPDATE \"%w\" SET \"%w\" = without_code(\"%w\")"
                                            " WHERE %s AND without_code(\"%w\") NOT NULL",
                                            name, column, column, only, column)
                            : 0;
    if (count > 0)
        json_object_set_new(erased, place, json_integer(row_integer(erased, place) + count));
    bool is_searched = distinctive || is_free || strcmp(column, "participant") == 0;
    free(place);
    return count < 0 ? -1 : is_searched ? name_places(database, table, column, left, problem) : 0;
}

static int erase_in_tables(sqlite3 *database, const char *code, json_t *erased, json_t *left,
                           struct problem *problem)
{
    json_t *tables = tables_list(database, problem), *table, *column;
    int result = tables ? 0 : -1;
    size_t i, j;
    json_array_foreach (tables, i, table)
        json_array_foreach (json_object_get(table, "columns"), j, column) {
            const char *name = row_text(column, "name");
            if (result == 0 && row_integer(column, "is_text") &&
                name_find(name, own_columns, COUNT_OF(own_columns)) < 0)
                result = erase_in_column(database, code, table, name, erased, left, problem);
        }
    json_decref(tables);
    return result;
}

int mentions_erase(sqlite3 *database, const char *code, json_t *erased, json_t *left,
                   struct problem *problem)
{
    struct search search = {code, .any_case = true};
    search.others = database_column(database,
                                    "SELECT participant FROM sessions WHERE trim(participant) <> ?"
                                    " UNION SELECT station FROM sessions",
                                    json_pack("[s]", code), problem);
    if (!search.others)
        return -1;
    for (size_t i = 0; i < json_array_size(search.others); i++) {
        const char *other = json_string_value(json_array_get(search.others, i));
        search.any_case &= !other || strcasecmp(other, code) != 0;
    }
    sqlite3_create_function(database, "without_code", 1, SQLITE_UTF8, &search, without_code, NULL,
                            NULL);
    int result = erase_in_tables(database, code, erased, left, problem);
    sqlite3_create_function(database, "without_code", 1, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    json_decref(search.others);
    return result;
}
