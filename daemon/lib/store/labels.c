#include "daemon/lib/store/labels.h"

#include <time.h>

#include "daemon/lib/store/database.h"

json_t *labels_sessions(sqlite3 *database, const char *participant, const char *station, int limit,
                        struct problem *problem)
{
    return database_query(
        database,
        "SELECT session, uuid, station, participant, notes, started_utc, duration,"
        " status, ended_by, previous_session, excluded, simulated, driver, software"
        " FROM sessions WHERE (?1 IS NULL OR participant = ?1)"
        " AND (?2 IS NULL OR station = ?2) ORDER BY session DESC LIMIT ?3",
        json_pack("[s?, s?, i]", participant, station, limit), problem);
}

bool labels_session_exists(sqlite3 *database, int64_t session)
{
    struct problem unused;
    json_t *rows = database_query(database, "SELECT 1 FROM sessions WHERE session = ?",
                                  json_pack("[I]", (json_int_t)session), &unused);
    bool exists = json_array_size(rows) > 0;
    json_decref(rows);
    return exists;
}

json_t *labels_participants(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_query(
        database,
        "SELECT participant, max(session) AS session, started_utc FROM sessions"
        " WHERE typeof(participant) = 'text' AND session <> ? GROUP BY participant",
        json_pack("[I]", (json_int_t)session), problem);
}

#define AMENDING(field)                                                                            \
    "INSERT INTO amendments SELECT session, ?3, '" field "', " field ", nullif(?2, ''), ?4"        \
    " FROM sessions WHERE session = ?1",                                                           \
        "UPDATE sessions SET " field " = nullif(?2, '') WHERE session = ?1"

static void amend(struct batch *batch, const struct amendment *amendment, const char *value,
                  const char *noting_sql, const char *updating_sql)
{
    if (!value)
        return;
    char utc[UTC_SIZE];
    database_format_utc((double)time(NULL), utc);
    json_int_t session = amendment->session;
    batch_add(batch, noting_sql,
              json_pack("[I, s, s, s?]", session, value, utc, amendment->reason));
    batch_add(batch, updating_sql, json_pack("[I, s]", session, value));
}

void labels_amend(struct batch *batch, const struct amendment *amendment)
{
    amend(batch, amendment, amendment->participant, AMENDING("participant"));
    amend(batch, amendment, amendment->notes, AMENDING("notes"));
    amend(batch, amendment, amendment->excluded, AMENDING("excluded"));
}
