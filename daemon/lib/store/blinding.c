#include "daemon/lib/store/blinding.h"

#include "model/base/memory.h"
#include "model/base/names.h"

static const char *const kept[] = {
    "sessions", "amendments",     "samples", "heart_samples", "all_samples",
    "gaps",     "sample_spans",   "beats",   "quality",       "heart_quality",
    "features", "other_features", "events",  "baselines",     "answers",
};

json_t *blinding_study_files(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_column(database,
                           "SELECT definition FROM study_participants WHERE session IN"
                           " (SELECT enrolment_session FROM study_log WHERE session = ?)",
                           json_pack("[I]", (json_int_t)session), problem);
}

bool blinding_keeps(const char *table)
{
    return name_find(table, kept, COUNT_OF(kept)) >= 0;
}

/* A temporary table hides the stored one of its name. */
int blinding_apply(sqlite3 *database, struct problem *problem)
{
    json_t *names = database_column(database,
                                    "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')"
                                    " AND name NOT GLOB 'sqlite_*'",
                                    NULL, problem);
    int status = names ? 0 : -1;
    for (size_t i = 0; !status && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (blinding_keeps(name))
            continue;
        char *sql = sqlite3_mprintf("CREATE TEMP TABLE \"%w\" AS SELECT * FROM main.\"%w\" WHERE 0",
                                    name, name);
        status = database_script(database, sql, problem);
        sqlite3_free(sql);
    }
    json_decref(names);
    return status ? -1
                  : database_script(database,
                                    "INSERT INTO temp.trials SELECT * FROM main.trials;"
                                    "UPDATE temp.trials SET condition = NULL, data = NULL",
                                    problem);
}
