/* Players from a manifest: `player,recording,events`, then optionally `ratings` and attributes. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/places.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "proto/files/cluster_describe.h"
#include "proto/files/table.h"
#include "tools/affectlab/cluster/attributes.h"
#include "tools/affectlab/cluster/waveforms.h"

#define RECORDINGS_MOST 100000

static const char *const file_columns[] = {"recording", "events", "ratings"};

struct manifest {
    const char *path;
    json_t *players; /* per player, a list of {line, recording, events, ratings} */
    json_t *lines;   /* per recording and player, where it was first listed */
    struct contents contents;
};

static json_t *resolve(const char *manifest, const char *path)
{
    char *whole = path_beside(manifest, path);
    json_t *text = json_string_nocheck(whole);
    free(whole);
    return text;
}

/* Twice the same reactions would be held out and trained on at once. */
static int refuse_repeat(struct manifest *manifest, const struct table *table, const char *player,
                         const json_t *entry, struct problem *problem)
{
    char *key =
        text_format("%s\n%s\n%s", player, row_text(entry, "recording"), row_text(entry, "events"));
    json_int_t earlier = json_integer_value(json_object_get(manifest->lines, key));
    json_object_set_new_nocheck(manifest->lines, key, json_integer(table_line(table)));
    free(key);
    if (earlier)
        return table_fail(table, problem, "this repeats line %lld", earlier);
    if (json_object_size(manifest->lines) > RECORDINGS_MOST)
        return table_fail(table, problem, "there are over %d recordings", RECORDINGS_MOST);
    return 0;
}

static int read_entry(struct manifest *manifest, struct cohort *cohort, struct table *table,
                      const json_t *dimensions, struct problem *problem)
{
    const char *player = table_require_text(table, table_find(table, "player"), problem);
    if (!player)
        return -1;
    if (!json_object_get(manifest->players, player) &&
        json_object_set_new(manifest->players, player, json_array()))
        return table_fail(table, problem, "the player's name is not UTF-8");
    if (json_object_size(manifest->players) > PLAYERS_MOST)
        return table_fail(table, problem, "there are over %d players", PLAYERS_MOST);
    json_t *entry = json_pack("{sI}", "line", (json_int_t)table_line(table));
    json_array_append_new(json_object_get(manifest->players, player), entry);
    for (size_t i = 0; i < COUNT_OF(file_columns); i++) {
        int column = table_find(table, file_columns[i]);
        if (i < 2 && !table_require_text(table, column, problem))
            return -1;
        if (*table_text(table, column))
            json_object_set_new(entry, file_columns[i],
                                resolve(manifest->path, table_text(table, column)));
    }
    if (refuse_repeat(manifest, table, player, entry, problem))
        return -1;
    if (waveform_survey(row_text(entry, "recording"), dimensions, &manifest->contents, problem))
        return table_fail(table, problem, "%s", problem->text);
    return attributes_read_row(cohort->attributes, table, file_columns, COUNT_OF(file_columns),
                               problem);
}

static int read_entries(struct manifest *manifest, struct cohort *cohort, const json_t *dimensions,
                        struct problem *problem)
{
    struct table *table = table_open(manifest->path, "player", problem);
    if (!table)
        return -1;
    int status = -1;
    if (table_require(table, "recording", problem) >= 0 &&
        table_require(table, "events", problem) >= 0)
        while ((status = table_next(table, problem)) > 0)
            if (read_entry(manifest, cohort, table, dimensions, problem))
                break;
    if (status == 0 && !json_object_size(manifest->players))
        status = table_fail(table, problem, "there are no players");
    table_close(table);
    return status ? -1 : 0;
}

static int read_event(struct table *table, struct cohort *cohort, struct waveform *waveform,
                      struct problem *problem)
{
    double time;
    const char *name = table_require_text(table, table_find(table, "event"), problem);
    if (!name || table_require_number(table, table_find(table, "time"), &time, problem))
        return -1;
    if (waveform_add_event(waveform, cohort, time, name, problem))
        return table_fail(table, problem, "%s", problem->text);
    return 0;
}

static int read_rating(struct table *table, struct cohort *cohort, struct waveform *waveform,
                       struct problem *problem)
{
    (void)cohort;
    struct rated_stretch rating;
    if (table_require_number(table, table_find(table, "start"), &rating.start, problem) ||
        table_require_number(table, table_find(table, "end"), &rating.end, problem))
        return -1;
    if (rating.end <= rating.start)
        return table_fail(table, problem, "'end' must be after 'start'");
    for (int axis = 0; axis < AFFECT_COUNT; axis++) {
        if (table_number(table, table_find(table, affect_names[axis]), &rating.felt[axis], problem))
            return -1;
        if (fabs(rating.felt[axis]) > 1)
            return table_fail(table, problem, "'%s' must be from -1 to 1", affect_names[axis]);
    }
    if (isnan(rating.felt[AFFECT_AROUSAL]) && isnan(rating.felt[AFFECT_VALENCE]))
        return table_fail(table, problem, "'arousal' or 'valence' is needed");
    waveform_add_rating(waveform, &rating);
    return 0;
}

typedef int row_reader(struct table *table, struct cohort *cohort, struct waveform *waveform,
                       struct problem *problem);

/* A NULL path has no rows. */
static int read_rows(const char *path, const char *key, const char *other_column, row_reader *read,
                     struct cohort *cohort, struct waveform *waveform, struct problem *problem)
{
    if (!path)
        return 0;
    struct table *table = table_open(path, key, problem);
    int status = -1;
    if (table && table_require(table, other_column, problem) >= 0)
        while ((status = table_next(table, problem)) > 0)
            if (read(table, cohort, waveform, problem))
                break;
    table_close(table);
    return status ? -1 : 0;
}

static int read_player(const struct manifest *manifest, struct cohort *cohort, const char *name,
                       const json_t *entries, struct problem *problem)
{
    size_t count = json_array_size(entries);
    struct waveform *waveforms = allocate(count, sizeof *waveforms);
    int status = 0;
    for (size_t i = 0; i < count && !status; i++) {
        const json_t *entry = json_array_get(entries, i);
        if (read_rows(row_text(entry, "events"), "time", "event", read_event, cohort, &waveforms[i],
                      problem) ||
            read_rows(row_text(entry, "ratings"), "start", "end", read_rating, cohort,
                      &waveforms[i], problem) ||
            waveform_read(row_text(entry, "recording"), cohort->clusters, &waveforms[i], problem))
            status =
                problem_prefix(problem, "%s:%d: ", manifest->path, (int)row_integer(entry, "line"));
    }
    if (!status)
        status = cohort_add_player(cohort, name, waveforms, count, problem);
    waveforms_free(waveforms, count);
    return status;
}

int cohort_read_manifest(struct cohort *cohort, const char *path, const json_t *dimensions,
                         struct problem *problem)
{
    struct manifest manifest = {path, json_object(), json_object()};
    json_t *settled = describe_dimensions(cohort->clusters), *entries;
    int status =
        read_entries(&manifest, cohort, json_array_size(settled) ? settled : dimensions, problem);
    if (!status)
        status = cohort_choose_dimensions(cohort, &manifest.contents, dimensions, problem);
    const char *name;
    json_object_foreach (manifest.players, name, entries)
        if (!status)
            status = read_player(&manifest, cohort, name, entries, problem);
    json_decref(settled);
    json_decref(manifest.players);
    json_decref(manifest.lines);
    json_decref(manifest.contents.columns);
    return status;
}
