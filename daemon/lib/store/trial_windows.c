#include "daemon/lib/store/trial_windows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"
#include "proto/change/change.h"

#define GRID_STEP_S (1.0 / GRID_RATE_HZ)
/* The grid can stop this far short of the last device sample before a gap. */
#define GRID_LAG_MOST_S 2.0
/* A game may report its camera just before it reports the trial's start. */
#define SHOWN_EARLY_S 1.0

struct span {
    double start, end;
};

struct window {
    struct stored_trial *trial;
    struct span span;
    double play_start;  /* of the stretch that holds it */
    double last_sample; /* the newest device sample at or before its end */
    size_t update_count;
    double steered[AXIS_COUNT]; /* a running mean */
};

struct replay {
    struct engine *engine;
    struct window *windows; /* by start */
    size_t count, first_open;
};

/* In time order; one that is never resumed ends at infinity. */
static struct span *read_pauses(sqlite3 *database, int64_t session, size_t *count,
                                struct problem *problem)
{
    json_t *events = database_query(database,
                                    "SELECT time, name = 'pause' AS pause FROM events"
                                    " WHERE session = ? AND name IN ('pause', 'resume')"
                                    " ORDER BY time, rowid",
                                    session_parameter(session), problem);
    if (!events)
        return NULL;
    struct span *pauses = allocate(json_array_size(events) + 1, sizeof *pauses);
    *count = 0;
    size_t index;
    json_t *event;
    json_array_foreach (events, index, event) {
        bool paused = *count > 0 && isinf(pauses[*count - 1].end);
        if (row_integer(event, "pause") && !paused)
            pauses[(*count)++] = (struct span){row_number(event, "time"), INFINITY};
        else if (!row_integer(event, "pause") && paused)
            pauses[*count - 1].end = row_number(event, "time");
    }
    json_decref(events);
    return pauses;
}

static struct span later_if_as_long(struct span earlier, struct span later)
{
    return later.end - later.start >= earlier.end - earlier.start ? later : earlier;
}

/* Also totals the trial's pauses. */
static struct span longest_play(struct stored_trial *trial, const struct span *pauses, size_t count)
{
    struct span longest = {trial->start_time, trial->start_time};
    double resumed = trial->start_time;
    for (size_t i = 0; i < count && pauses[i].start < trial->end_time; i++) {
        if (pauses[i].end <= trial->start_time)
            continue;
        double paused = fmax(pauses[i].start, trial->start_time);
        longest = later_if_as_long(longest, (struct span){resumed, paused});
        resumed = fmin(pauses[i].end, trial->end_time);
        trial->paused_s += resumed - paused;
    }
    return later_if_as_long(longest, (struct span){resumed, trial->end_time});
}

static void exclude(struct stored_trial *trial, enum trial_exclusion reason)
{
    if (trial->exclusion == TRIAL_COUNTS)
        trial->exclusion = reason;
}

static void clear_measures(struct stored_trial *trial, const struct trial_rules *rules)
{
    trial->features = (struct feature_set){.time = NAN, .window_s = rules->window_s};
    for (int i = 0; i < FEATURE_COUNT; i++) {
        trial->features.value[i] = NAN;
        trial->features.gap[i] = FEATURE_TOO_SHORT;
    }
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        trial->camera[axis] = trial->camera_unit[axis] = NAN;
        trial->camera_low[axis] = paper_ranges[axis].low;
        trial->camera_high[axis] = paper_ranges[axis].high;
    }
}

/* Notes the window's last sample, and the camera that the game showed: each report holds until
 * the next. */
static int read_window(sqlite3 *database, struct window *window, struct problem *problem)
{
    struct stored_trial *trial = window->trial;
    json_t *row = archive_row(
        database,
        "WITH shown AS (SELECT *, lead(time, 1, ?3) OVER (ORDER BY time) - max(time, ?2) AS held"
        "  FROM shown_camera WHERE session = ?1 AND time < ?3 AND time >= coalesce("
        "   (SELECT max(time) FROM shown_camera WHERE session = ?1 AND time BETWEEN ?4 AND ?2),"
        "   ?2)),"
        /* Averaged about a reported value, so that a still camera comes out exactly. */
        " base AS (SELECT distance AS d, height AS h, coherence AS c FROM shown LIMIT 1)"
        " SELECT d + sum((distance - d) * held) / sum(held) AS distance,"
        "  h + sum((height - h) * held) / sum(held) AS height,"
        "  c + sum((coherence - c) * held) / sum(held) AS coherence,"
        "  (SELECT time FROM samples WHERE session = ?1 AND time <= ?3 ORDER BY time DESC LIMIT 1)"
        "   AS last_sample FROM shown, base",
        json_pack("[Ifff]", (json_int_t)trial->session, window->span.start, window->span.end,
                  trial->start_time - SHOWN_EARLY_S),
        problem);
    if (!row)
        return -1;
    window->last_sample = row_number(row, "last_sample");
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        trial->camera[axis] = row_number(row, axis_names[axis]);
    trial->camera_shown = !isnan(trial->camera[0]);
    json_decref(row);
    return 0;
}

static void take_measures(struct engine *engine, const struct window *window, double length_s)
{
    struct stored_trial *trial = window->trial;
    body_features(engine_body(engine), length_s, &trial->features);
    const struct baseline *baseline = body_baseline(engine_body(engine));
    trial->has_baseline = baseline != NULL;
    if (baseline)
        trial->baseline = *baseline;
    json_t *description = engine_describe(engine);
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        json_t *range = json_object_get(json_object_get(description, "ranges"), axis_names[axis]);
        trial->camera_low[axis] = row_number(range, "low");
        trial->camera_high[axis] = row_number(range, "high");
    }
    json_decref(description);
}

static void follow_window(struct engine *engine, struct window *window, const struct update *update)
{
    window->update_count++;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        window->steered[axis] +=
            (update->camera.value[axis] - window->steered[axis]) / (double)window->update_count;
    /* If a gap or the session's end swallows the last update, the last whole second stands in. */
    if (update->time > window->span.end - GRID_STEP_S)
        take_measures(engine, window,
                      fmin(window->trial->features.window_s, update->time - window->play_start));
    else if (update->body->new_second && update->time > window->last_sample - GRID_LAG_MOST_S) {
        double asked_s = window->trial->features.window_s;
        take_measures(engine, window, update->time - window->span.start);
        window->trial->features.window_s = asked_s;
    }
}

static void follow_update(void *context, const struct update *update)
{
    struct replay *replay = context;
    while (replay->first_open < replay->count &&
           replay->windows[replay->first_open].span.end < update->time)
        replay->first_open++;
    for (size_t i = replay->first_open;
         i < replay->count && replay->windows[i].span.start < update->time; i++)
        if (update->time <= replay->windows[i].span.end)
            follow_window(replay->engine, &replay->windows[i], update);
}

static void judge_window(const struct window *window, const struct trial_rules *rules)
{
    struct stored_trial *trial = window->trial;
    struct feature_set *features = &trial->features;
    double length_s = window->span.end - window->span.start;
    if (features->filled_s < length_s - 2 * GRID_STEP_S)
        features->good_share *= features->filled_s / length_s;
    for (int i = 0; isnan(features->time) && i < FEATURE_COUNT; i++)
        features->gap[i] = FEATURE_NO_SIGNAL;
    if (isnan(features->time) || !(features->good_share >= rules->least_good_share))
        exclude(trial, TRIAL_POOR_SIGNAL);
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (!trial->camera_shown && window->update_count > 0)
            trial->camera[axis] = window->steered[axis];
        struct axis_range range = {trial->camera_low[axis], trial->camera_high[axis]};
        trial->camera_unit[axis] = axis_unit(&range, trial->camera[axis]);
    }
}

static int compare_starts(const void *a, const void *b)
{
    double first = ((const struct window *)a)->span.start;
    double second = ((const struct window *)b)->span.start;
    return (first > second) - (first < second);
}

static int measure_windows(sqlite3 *database, struct replay *replay,
                           const struct trial_rules *rules, struct problem *problem)
{
    for (size_t i = 0; i < replay->count; i++)
        if (read_window(database, &replay->windows[i], problem) != 0)
            return -1;
    qsort(replay->windows, replay->count, sizeof *replay->windows, compare_starts);
    replay->engine = engine_create();
    body_keep(engine_body(replay->engine), fmax(rules->window_s, WINDOW_DEFAULT_S));
    int result = archive_replay(database, replay->windows[0].trial->session, replay->engine,
                                follow_update, replay, problem);
    engine_destroy(replay->engine);
    for (size_t i = 0; i < replay->count; i++)
        judge_window(&replay->windows[i], rules);
    return result;
}

int trial_windows_measure(sqlite3 *database, struct stored_trial *trials, size_t count,
                          const struct trial_rules *rules, struct problem *problem)
{
    size_t pause_count;
    struct span *pauses = read_pauses(database, trials[0].session, &pause_count, problem);
    if (!pauses)
        return -1;
    struct replay replay = {.windows = allocate(count, sizeof *replay.windows)};
    for (struct stored_trial *trial = trials; trial < trials + count; trial++) {
        clear_measures(trial, rules);
        if (isnan(trial->end_time))
            continue;
        struct span play = longest_play(trial, pauses, pause_count);
        double length_s = play.end - play.start;
        if (length_s > 0 && length_s >= rules->least_length_share * rules->window_s)
            replay.windows[replay.count++] = (struct window){
                .trial = trial,
                .span = {fmax(play.start, play.end - rules->window_s), play.end},
                .play_start = play.start,
            };
        else
            exclude(trial, TRIAL_TOO_SHORT);
    }
    int result = replay.count > 0 ? measure_windows(database, &replay, rules, problem) : 0;
    free(replay.windows);
    free(pauses);
    return result;
}
