/* Players from databases: each participant's sessions that have events or ratings. */
#include <stdlib.h>

#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"
#include "tools/affectlab/cluster/waveforms.h"

struct library {
    const json_t *paths;
    sqlite3 **databases;
    json_t *players; /* per participant, a list of rows of `sessions`, each with `database` */
    json_t *uuids;   /* a session that was merged into two databases counts once */
    struct offer offer;
};

static int list_session(struct library *library, size_t index, json_t *row, struct problem *problem)
{
    sqlite3 *database = library->databases[index];
    int64_t session = row_integer(row, "session");
    const char *uuid = row_text(row, "uuid");
    if (!uuid || json_object_get(library->uuids, uuid))
        return 0;
    json_object_set_new(library->uuids, uuid, json_true());
    bool channels[CHANNEL_COUNT];
    if (archive_channels(database, session, channels, problem))
        return -1;
    if (!channels[CHANNEL_BVP] && !channels[CHANNEL_SC])
        return 0;
    char *name = archive_participant(database, session, problem);
    if (!name)
        return -1;
    library->offer.lacks_valence |= !channels[CHANNEL_EMG_SMILE] || !channels[CHANNEL_EMG_FROWN];
    json_object_set_new(row, "database", json_integer(index));
    if (!json_object_get(library->players, name))
        json_object_set_new(library->players, name, json_array());
    json_array_append(json_object_get(library->players, name), row);
    free(name);
    return 0;
}

static int list_sessions(struct library *library, size_t index, struct problem *problem)
{
    const char *path = json_string_value(json_array_get(library->paths, index));
    library->databases[index] = archive_snapshot(path, problem);
    if (!library->databases[index])
        return -1;
    json_t *rows =
        database_query(library->databases[index],
                       "SELECT session, uuid, simulated FROM sessions WHERE excluded IS NULL"
                       " AND (session IN (SELECT session FROM events WHERE origin IN ('game', "
                       "'operator', 'import'))"
                       "  OR session IN (SELECT session FROM affect_ratings)) ORDER BY session",
                       NULL, problem);
    int status = rows ? 0 : -1;
    for (size_t i = 0; i < json_array_size(rows) && !status; i++)
        status = list_session(library, index, json_array_get(rows, i), problem);
    json_decref(rows);
    return status ? problem_prefix(problem, "%s: ", path) : 0;
}

static int read_cues(sqlite3 *database, int64_t session, struct cohort *cohort, struct take *take,
                     struct problem *problem)
{
    json_t *rows = archive_events(database, session, problem);
    int status = rows ? 0 : -1;
    for (size_t i = 0; i < json_array_size(rows) && !status; i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = row_text(row, "name"), *origin = row_text(row, "origin");
        if (name && origin && json_is_number(json_object_get(row, "time")) &&
            event_is_stimulus(name, origin))
            status = take_add_cue(take, cohort, row_number(row, "time"), name, problem);
    }
    json_decref(rows);
    return status;
}

static int read_ratings(sqlite3 *database, int64_t session, struct take *take,
                        struct problem *problem)
{
    json_t *rows = database_query(database, "SELECT * FROM affect_ratings WHERE session = ?",
                                  session_parameter(session), problem);
    if (!rows)
        return -1;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        struct rated_stretch rating = {row_number(row, "start_time"),
                                       row_number(row, "end_time"),
                                       {row_number(row, "arousal"), row_number(row, "valence")}};
        take_add_rating(take, &rating);
    }
    json_decref(rows);
    return 0;
}

static int next_stored(void *samples, struct sample *sample, struct problem *problem)
{
    return archive_samples_next(samples, sample, problem);
}

static int read_session(sqlite3 *database, int64_t session, struct cohort *cohort,
                        struct take *take, struct problem *problem)
{
    if (read_cues(database, session, cohort, take, problem) ||
        read_ratings(database, session, take, problem))
        return -1;
    struct archive_samples *samples = archive_samples_open(database, session, problem);
    if (!samples)
        return -1;
    int status = waveform_play(next_stored, samples, take, problem);
    archive_samples_close(samples);
    return status;
}

static int read_player(const struct library *library, struct cohort *cohort, const char *name,
                       const json_t *rows, struct problem *problem)
{
    size_t count = json_array_size(rows);
    struct take *takes = allocate(count, sizeof *takes);
    int status = 0;
    for (size_t i = 0; i < count && !status; i++) {
        const json_t *row = json_array_get(rows, i);
        int64_t index = row_integer(row, "database"), session = row_integer(row, "session");
        cohort->simulated |= row_integer(row, "simulated") != 0;
        if (read_session(library->databases[index], session, cohort, &takes[i], problem))
            status = problem_prefix(problem, "%s: session %lld: ",
                                    json_string_value(json_array_get(library->paths, index)),
                                    (long long)session);
    }
    if (!status)
        status = cohort_add_player(cohort, name, takes, count, problem);
    takes_free(takes, count);
    return status;
}

int cohort_read_databases(struct cohort *cohort, const json_t *paths, const json_t *dimensions,
                          struct problem *problem)
{
    size_t count = json_array_size(paths);
    struct library library = {paths, allocate(count, sizeof(sqlite3 *)), json_object(),
                              json_object(), .offer.raw = true};
    int status = 0;
    for (size_t i = 0; i < count && !status; i++)
        status = list_sessions(&library, i, problem);
    if (!status && !json_object_size(library.players))
        status = problem_set(problem, "no session that counts has both signals and events");
    if (!status)
        status = cohort_choose_dimensions(cohort, &library.offer, dimensions, problem);
    const char *name;
    json_t *rows;
    json_object_foreach (library.players, name, rows)
        if (!status)
            status = read_player(&library, cohort, name, rows, problem);
    for (size_t i = 0; i < count; i++)
        sqlite3_close(library.databases[i]);
    free(library.databases);
    json_decref(library.players);
    json_decref(library.uuids);
    return status;
}
