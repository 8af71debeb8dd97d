#include "daemon/lib/store/outputs.h"

const char *const output_table_names[OUTPUT_TABLE_COUNT] = {
    "beats", "quality", "features", "estimates", "camera", "other_controls", "probes",
};

#define IN_ORDER " WHERE session = ? ORDER BY time"

static const char *const queries[OUTPUT_TABLE_COUNT] = {
    [OUTPUT_BEATS] = "SELECT time, interval, amplitude FROM beats" IN_ORDER,
    [OUTPUT_QUALITY] = "SELECT time, score, bvp_state, sc_state, heart_rate FROM quality" IN_ORDER,
    [OUTPUT_FEATURES] = "SELECT time, * FROM features" IN_ORDER,
    [OUTPUT_ESTIMATES] =
        "SELECT time, state, value, body_part, camera_part, target FROM estimates" IN_ORDER,
    /* Being offline is the station's doing, and no output of the engine. */
    [OUTPUT_CAMERA] = "SELECT time, state, distance, height, coherence FROM camera"
                      " WHERE session = ? AND state <> 'offline' ORDER BY time",
    [OUTPUT_OTHER_CONTROLS] =
        "SELECT time, name, value FROM other_controls JOIN camera USING (session, time)"
        " WHERE session = ? AND state <> 'offline' ORDER BY time",
    [OUTPUT_PROBES] = "SELECT time, name, size, effect, sd, low, high FROM probes" IN_ORDER,
};

sqlite3_stmt *outputs_select(sqlite3 *database, enum output_table table, int64_t session,
                             struct problem *problem)
{
    return database_select(database, queries[table], session, problem);
}

sqlite3_stmt *outputs_control(sqlite3 *database, int64_t session, const char *name,
                              struct problem *problem)
{
    sqlite3_stmt *rows = database_select(
        database, "SELECT time, value FROM controls WHERE session = ? AND name = ? ORDER BY time",
        session, problem);
    if (rows)
        sqlite3_bind_text(rows, 2, name, -1, SQLITE_TRANSIENT);
    return rows;
}

sqlite3_stmt *outputs_tension(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_select(database,
                           "SELECT time, body_part FROM estimates"
                           " WHERE session = ? AND state = '" TENSION_STATE "' ORDER BY time",
                           session, problem);
}

json_t *outputs_states(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_column(database,
                           "SELECT DISTINCT state FROM estimates WHERE session = ? ORDER BY state",
                           session_parameter(session), problem);
}

json_t *outputs_probing(sqlite3 *database, int64_t session, struct problem *problem)
{
    return database_row(database,
                        "SELECT count(*) AS count, min(time) AS first, max(time) AS last,"
                        " (SELECT CAST(value AS INTEGER) FROM changes"
                        "  WHERE session = ?1 AND kind = 'seed') AS seed"
                        " FROM probes WHERE session = ?1",
                        session_parameter(session), problem);
}
