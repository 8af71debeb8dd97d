/* Players from the sessions of databases. */
#include <stdlib.h>

#include "daemon/lib/store/affect_rows.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "tools/affectlab/cluster/waveforms.h"
#include "tools/affectlab/signals/sources.h"

static int read_events(const struct event_sessions *sessions, const json_t *session,
                       struct cohort *cohort, struct waveform *waveform, struct problem *problem)
{
    json_t *rows = event_session_events(sessions, session, problem);
    int status = rows ? 0 : -1;
    for (size_t i = 0; i < json_array_size(rows) && !status; i++) {
        const json_t *row = json_array_get(rows, i);
        status = waveform_add_event(waveform, cohort, row_number(row, "time"),
                                    row_text(row, "name"), problem);
    }
    json_decref(rows);
    return status;
}

static int read_ratings(sqlite3 *database, int64_t session, struct waveform *waveform,
                        struct problem *problem)
{
    json_t *rows = affect_ratings(database, session, problem);
    if (!rows)
        return -1;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        struct rated_stretch rating = {row_number(row, "start_time"),
                                       row_number(row, "end_time"),
                                       {row_number(row, "arousal"), row_number(row, "valence")}};
        waveform_add_rating(waveform, &rating);
    }
    json_decref(rows);
    return 0;
}

static int read_session(const struct event_sessions *sessions, const json_t *session,
                        struct cohort *cohort, struct waveform *waveform, struct problem *problem)
{
    cohort->simulated |= row_integer(session, "simulated") != 0;
    struct engine *engine = signals_engine(false, problem);
    bool failed =
        read_events(sessions, session, cohort, waveform, problem) ||
        read_ratings(event_session_database(sessions, session), row_integer(session, "session"),
                     waveform, problem) ||
        event_session_play(sessions, session, engine, waveform_listen, waveform, problem) ||
        waveform_check_length(waveform, problem);
    engine_destroy(engine);
    return failed ? event_session_blame(sessions, session, problem) : 0;
}

static int read_player(const struct event_sessions *sessions, struct cohort *cohort,
                       const char *name, const json_t *rows, struct problem *problem)
{
    size_t count = json_array_size(rows);
    struct waveform *waveforms = allocate(count, sizeof *waveforms);
    int status = 0;
    for (size_t i = 0; i < count && !status; i++)
        status = read_session(sessions, json_array_get(rows, i), cohort, &waveforms[i], problem);
    if (!status)
        status = cohort_add_player(cohort, name, waveforms, count, problem);
    waveforms_free(waveforms, count);
    return status;
}

int cohort_read_databases(struct cohort *cohort, const json_t *paths, const json_t *dimensions,
                          struct problem *problem)
{
    struct event_sessions sessions;
    int status = event_sessions_open(&sessions, paths, problem);
    struct contents contents = {.raw = true, .lacks_valence = !sessions.all_have_emg};
    if (!status)
        status = cohort_choose_dimensions(cohort, &contents, dimensions, problem);
    const char *name;
    json_t *rows;
    json_object_foreach (sessions.participants, name, rows)
        if (!status)
            status = read_player(&sessions, cohort, name, rows, problem);
    event_sessions_close(&sessions);
    return status;
}
