/* Reading back what a session's engine gave. Statements are as database_select's, in time order. */
#pragma once

#include "daemon/lib/store/archive.h"

enum output_table {
    OUTPUT_BEATS,          /* time, interval, amplitude */
    OUTPUT_QUALITY,        /* time, score, bvp_state, sc_state, heart_rate */
    OUTPUT_FEATURES,       /* time, then every column */
    OUTPUT_ESTIMATES,      /* time, state, value, body_part, camera_part, target */
    OUTPUT_CAMERA,         /* time, state, distance, height, coherence */
    OUTPUT_OTHER_CONTROLS, /* time, name, value */
    OUTPUT_PROBES,         /* time, name, size, effect, sd, low, high */
    OUTPUT_TABLE_COUNT,
};

extern const char *const output_table_names[OUTPUT_TABLE_COUNT];

sqlite3_stmt *outputs_select(sqlite3 *database, enum output_table table, int64_t session,
                             struct problem *problem);
/* time, value */
sqlite3_stmt *outputs_control(sqlite3 *database, int64_t session, const char *name,
                              struct problem *problem);
/* time, body_part */
sqlite3_stmt *outputs_tension(sqlite3 *database, int64_t session, struct problem *problem);

/* The names of the states that were estimated; or NULL. */
json_t *outputs_states(sqlite3 *database, int64_t session, struct problem *problem);
/* `count` of probes, the `first` and `last` of their times, and their `seed`; or NULL. */
json_t *outputs_probing(sqlite3 *database, int64_t session, struct problem *problem);
