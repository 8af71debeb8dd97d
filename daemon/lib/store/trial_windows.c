#include "daemon/lib/store/trial_windows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"
#include "model/base/quantile.h"

#define GRID_STEP_S (1.0 / GRID_RATE_HZ)
/* The grid can stop this far short of the last device sample before a gap. */
#define GRID_LAG_MOST_S 2.0
/* A game may report its controls just before it reports the trial's start. */
#define SHOWN_EARLY_S 1.0
#define LEAST_LENGTH_SHARE 0.5

struct span {
    double start, end;
};

/* A running mean, which is exact for equal values. */
struct mean {
    double value, count;
};

struct named_mean {
    char name[NAME_SIZE];
    struct mean mean;
};

/* One trial's measures, while its windows are replayed. */
struct totals {
    struct stored_trial *trial;
    size_t windows;
    double unmeasured_s; /* of them, lost to a gap or the session's end */
    struct mean features[WINDOW_FEATURE_COUNT], heart_share, skin_share, good_share;
    struct mean tension, arousal, steered[CONTROLS_MOST], shown[CONTROLS_MOST];
    struct named_mean *inputs;
    size_t input_count, input_capacity;
    bool good_heart, good_skin;
};

struct window {
    struct span span; /* first, for compare_doubles */
    struct totals *totals;
    double length_s;    /* as asked for */
    double play_start;  /* of the stretch that holds it */
    double last_sample; /* the newest device sample at or before its end */
    struct feature_set features;
};

struct replay {
    struct engine *engine;
    struct window *windows; /* by start */
    size_t count, capacity, first_open;
    /* Per control: whether it stands where the controller put it, and where that is. */
    bool adapted[CONTROLS_MOST];
    double last_value[CONTROLS_MOST];
    bool has_rest;
    struct baseline first_rest;
};

static void mean_add(struct mean *mean, double value)
{
    if (!isnan(value))
        mean->value += (value - mean->value) / ++mean->count;
}

static double mean_of(struct mean mean)
{
    return mean.count > 0 ? mean.value : NAN;
}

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

/* The stretches of play between pauses, of which there is room for one more than pauses. Also
 * totals the trial's pauses. */
static size_t list_play(struct stored_trial *trial, const struct span *pauses, size_t pause_count,
                        struct span *play)
{
    size_t count = 0;
    double resumed = trial->start_time;
    for (size_t i = 0; i < pause_count && pauses[i].start < trial->end_time; i++) {
        if (pauses[i].end <= trial->start_time)
            continue;
        double paused = fmax(pauses[i].start, trial->start_time);
        play[count++] = (struct span){resumed, paused};
        resumed = fmin(pauses[i].end, trial->end_time);
        trial->paused_s += resumed - paused;
    }
    play[count++] = (struct span){resumed, trial->end_time};
    return count;
}

static void exclude(struct stored_trial *trial, enum trial_exclusion reason)
{
    if (trial->exclusion == TRIAL_COUNTS)
        trial->exclusion = reason;
}

static void add_window(struct replay *replay, struct totals *totals, struct span play, double end,
                       double length_s)
{
    replay->windows =
        reserve(replay->windows, &replay->capacity, replay->count + 1, sizeof *replay->windows);
    replay->windows[replay->count++] = (struct window){{fmax(play.start, end - length_s), end},
                                                       totals,
                                                       length_s,
                                                       play.start,
                                                       .features.time = NAN};
    totals->windows++;
}

/* The fewest windows that reach from the stretch's start to its end, evenly spaced. They stop with
 * the samples, so that an absurd end costs nothing. */
static void cover(struct replay *replay, struct totals *totals, struct span play, double length_s,
                  struct span recorded)
{
    double from = fmax(play.start, recorded.start - length_s) + length_s;
    double to = fmin(play.end, recorded.end + length_s);
    size_t steps = to > from ? (size_t)ceil((to - from - GRID_STEP_S) / length_s) : 0;
    for (size_t i = 0; i < steps; i++)
        add_window(replay, totals, play, from + (to - from) * (double)i / (double)steps, length_s);
    add_window(replay, totals, play, to > from ? to : play.end, length_s);
    totals->trial->features.filled_s += play.end - play.start;
}

static void place_windows(struct replay *replay, struct totals *totals, const struct span *play,
                          size_t count, const struct trial_rules *rules, struct span recorded)
{
    struct stored_trial *trial = totals->trial;
    struct span longest = play[0];
    for (size_t i = 1; i < count; i++)
        if (play[i].end - play[i].start >= longest.end - longest.start)
            longest = play[i];
    double longest_s = longest.end - longest.start, length_s = rules->window_s;
    if (trial->whole && rules->long_windows)
        length_s = clamp(longest_s, WINDOW_SHORTEST_S, WINDOW_LONGEST_S);
    trial->features.window_s = length_s;
    if (!(longest_s >= LEAST_LENGTH_SHARE * length_s)) {
        exclude(trial, TRIAL_TOO_SHORT);
    } else if (!trial->whole || longest_s < length_s) {
        add_window(replay, totals, longest, longest.end, length_s);
        trial->features.filled_s = fmin(longest_s, length_s);
    } else {
        for (size_t i = 0; i < count; i++)
            if (play[i].end - play[i].start >= length_s)
                cover(replay, totals, play[i], length_s, recorded);
    }
}

/* Its index among the trial's, added if it is new; or -1 if there are too many. */
static int control_index(struct stored_trial *trial, const char *name)
{
    const struct trial_control *known = trial_find_control(trial, name);
    if (known)
        return (int)(known - trial->controls);
    if (trial->control_count == CONTROLS_MOST || !name_is_plain(name))
        return -1;
    struct control usual = control_named(name);
    trial->controls =
        reallocate(trial->controls, trial->control_count + 1, sizeof *trial->controls);
    struct trial_control *control = &trial->controls[trial->control_count];
    *control = (struct trial_control){.low = usual.range.low, .high = usual.range.high};
    snprintf(control->name, sizeof control->name, "%s", name);
    return (int)trial->control_count++;
}

/* Each report holds until the next. They are averaged about the first, so that a still control
 * comes out exactly. */
static int read_shown(sqlite3 *database, const struct window *window, double first_report,
                      struct problem *problem)
{
    struct stored_trial *trial = window->totals->trial;
    json_t *rows =
        database_query(database,
                       "SELECT name, base + sum((value - base) * held) / sum(held) AS value FROM ("
                       " SELECT name, value, first_value(value) OVER reports AS base,"
                       "  lead(time, 1, ?3) OVER reports - max(time, ?2) AS held"
                       " FROM shown_controls WHERE session = ?1 AND time >= ?4 AND time < ?3"
                       " WINDOW reports AS (PARTITION BY name ORDER BY time)) GROUP BY name",
                       json_pack("[Ifff]", (json_int_t)trial->session, window->span.start,
                                 window->span.end, first_report),
                       problem);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *name = row_text(json_array_get(rows, i), "name");
        int index = name ? control_index(trial, name) : -1;
        if (index >= 0)
            mean_add(&window->totals->shown[index], row_number(json_array_get(rows, i), "value"));
    }
    int result = rows ? 0 : -1;
    json_decref(rows);
    return result;
}

/* What was stored about the window, as against what is replayed. */
static int read_window(sqlite3 *database, struct window *window, struct problem *problem)
{
    const struct stored_trial *trial = window->totals->trial;
    json_t *row = database_row(
        database,
        "SELECT (SELECT max(time) FROM samples WHERE session = ?1 AND time <= ?3) AS sample,"
        " (SELECT max(time) FROM heart_samples WHERE session = ?1 AND time <= ?3) AS reading,"
        " (SELECT avg(arousal) FROM affect WHERE session = ?1 AND time > ?2 AND time <= ?3)"
        "  AS arousal, coalesce("
        " (SELECT max(time) FROM shown_camera WHERE session = ?1 AND time BETWEEN ?4 AND ?2),"
        " (SELECT min(time) FROM shown_camera WHERE session = ?1 AND time BETWEEN ?2 AND ?3))"
        "  AS first_report",
        json_pack("[Ifff]", (json_int_t)trial->session, window->span.start, window->span.end,
                  trial->start_time - SHOWN_EARLY_S),
        problem);
    if (!row)
        return -1;
    window->last_sample = fmax(row_number(row, "sample"), row_number(row, "reading"));
    mean_add(&window->totals->arousal, row_number(row, "arousal"));
    double first_report = row_number(row, "first_report");
    json_decref(row);
    return isnan(first_report) ? 0 : read_shown(database, window, first_report, problem);
}

static void take_features(struct engine *engine, struct window *window, double length_s)
{
    struct stored_trial *trial = window->totals->trial;
    body_features(engine_body(engine), length_s, &window->features);
    const struct baseline *baseline = body_baseline(engine_body(engine));
    trial->has_baseline = baseline != NULL;
    if (baseline)
        trial->baseline = *baseline;
}

static void follow_controls(const struct replay *replay, struct totals *totals,
                            const struct camera *camera)
{
    const struct controls *declared = &engine_setup(replay->engine)->controls;
    for (size_t i = 0; i < camera->count; i++) {
        int index = control_index(totals->trial, camera->names[i]);
        if (index < 0)
            continue;
        struct trial_control *control = &totals->trial->controls[index];
        mean_add(&totals->steered[index], camera->value[i]);
        control->low = declared->items[i].range.low;
        control->high = declared->items[i].range.high;
        if (replay->adapted[i])
            control->origin = CONTROL_ADAPTED;
    }
}

static void follow_inputs(struct totals *totals, const struct game_inputs *game)
{
    for (size_t i = 0; game && i < game->count; i++) {
        size_t at = 0;
        while (at < totals->input_count &&
               strcmp(totals->inputs[at].name, game->items[i].name) != 0)
            at++;
        if (at == totals->input_count) {
            totals->inputs = reserve(totals->inputs, &totals->input_capacity, ++totals->input_count,
                                     sizeof *totals->inputs);
            totals->inputs[at].mean = (struct mean){0};
            memcpy(totals->inputs[at].name, game->items[i].name, NAME_SIZE);
        }
        mean_add(&totals->inputs[at].mean, game->items[i].value);
    }
}

static void follow_window(const struct replay *replay, struct window *window,
                          const struct update *update)
{
    struct totals *totals = window->totals;
    /* No controller ran beside an imported recording. */
    if (!totals->trial->imported)
        follow_controls(replay, totals, &update->camera);
    follow_inputs(totals, update->game);
    const struct estimate *tension =
        update->body->new_second ? update_estimate(update, TENSION_STATE) : NULL;
    if (tension)
        mean_add(&totals->tension, logistic(tension->body_part));
    /* If a gap or the session's end swallows the last update, the last whole second stands in. */
    if (update->time > window->span.end - GRID_STEP_S)
        take_features(replay->engine, window,
                      fmin(window->length_s, update->time - window->play_start));
    else if (update->body->new_second && update->time > window->last_sample - GRID_LAG_MOST_S)
        take_features(replay->engine, window, update->time - window->span.start);
}

static void follow_update(void *context, const struct update *update)
{
    struct replay *replay = context;
    for (size_t i = 0; i < update->camera.count; i++) {
        if (update->camera.value[i] != replay->last_value[i])
            replay->adapted[i] = update->state == CAMERA_ADAPTING;
        replay->last_value[i] = update->camera.value[i];
    }
    const struct baseline *baseline = body_baseline(engine_body(replay->engine));
    if (!replay->has_rest && baseline && !baseline->provisional) {
        replay->has_rest = true;
        replay->first_rest = *baseline;
    }
    while (replay->first_open < replay->count &&
           replay->windows[replay->first_open].span.end < update->time)
        replay->first_open++;
    for (size_t i = replay->first_open;
         i < replay->count && replay->windows[i].span.start < update->time; i++)
        if (update->time <= replay->windows[i].span.end)
            follow_window(replay, &replay->windows[i], update);
}

/* Heart and skin are judged apart, so that a poor pulse costs only the features that need it. */
static void add_features(const struct window *window, const struct trial_rules *rules)
{
    struct totals *totals = window->totals;
    const struct feature_set *features = &window->features;
    double length_s = window->span.end - window->span.start;
    double filled =
        features->filled_s < length_s - 2 * GRID_STEP_S ? features->filled_s / length_s : 1;
    totals->unmeasured_s += (1 - filled) * length_s;
    mean_add(&totals->good_share, filled * features->good_share);
    if (isnan(features->time))
        return;
    double least = trial_least_good(rules, totals->trial->whole);
    bool heart = filled * features->heart_share >= least;
    bool skin = filled * features->skin_share >= least;
    mean_add(&totals->heart_share, filled * features->heart_share);
    mean_add(&totals->skin_share, filled * features->skin_share);
    totals->good_heart |= heart;
    totals->good_skin |= skin;
    for (int i = 0; i < WINDOW_FEATURE_COUNT; i++) {
        bool good = feature_table[i].source == FROM_SKIN ? skin : heart;
        mean_add(&totals->features[i], good ? features->value[i] : NAN);
        totals->trial->features.gap[i] = features->gap[i] ? features->gap[i] : FEATURE_POOR_SIGNAL;
    }
    totals->trial->features.time = features->time;
}

static void conclude_features(const struct totals *totals)
{
    struct stored_trial *trial = totals->trial;
    struct feature_set *features = &trial->features;
    for (int i = 0; i < FEATURE_COUNT; i++) {
        features->value[i] = i < WINDOW_FEATURE_COUNT ? mean_of(totals->features[i]) : NAN;
        if (!isnan(features->value[i]))
            features->gap[i] = FEATURE_PRESENT;
        else if (!features->gap[i])
            features->gap[i] = totals->windows ? FEATURE_NO_SIGNAL : FEATURE_TOO_SHORT;
    }
    features->filled_s = fmax(0, features->filled_s - totals->unmeasured_s);
    features->good_share = totals->good_share.value;
    features->heart_share = mean_of(totals->heart_share);
    features->skin_share = mean_of(totals->skin_share);
    trial->poor_heart = totals->heart_share.count > 0 && !totals->good_heart;
    trial->poor_skin = totals->skin_share.count > 0 && !totals->good_skin;
    if (totals->windows && !totals->good_heart && !totals->good_skin)
        exclude(trial, TRIAL_POOR_SIGNAL);
}

static void conclude(const struct totals *totals, const struct replay *replay)
{
    struct stored_trial *trial = totals->trial;
    conclude_features(totals);
    /* Levels against two baselines would differ by the baselines alone. */
    if (replay->has_rest && totals->windows &&
        (!trial->has_baseline || trial->baseline.provisional)) {
        trial->has_baseline = true;
        trial->baseline = replay->first_rest;
    }
    trial->tension = mean_of(totals->tension);
    trial->fuzzy_arousal = mean_of(totals->arousal);
    trial->game_inputs = json_object();
    for (size_t i = 0; i < totals->input_count; i++) {
        char *name = text_format(GAME_INPUT_PREFIX "%s", totals->inputs[i].name);
        json_object_set_new(trial->game_inputs, name, json_real(totals->inputs[i].mean.value));
        free(name);
    }
    for (size_t i = 0; i < trial->control_count; i++) {
        struct trial_control *control = &trial->controls[i];
        control->shown = totals->shown[i].count > 0;
        control->steered = mean_of(totals->steered[i]);
        control->value = control->shown ? totals->shown[i].value : control->steered;
        if (!control->shown && (trial->replayed || trial->imported))
            control->origin = CONTROL_UNSEEN;
    }
}

static int measure_windows(sqlite3 *database, struct replay *replay,
                           const struct trial_rules *rules, struct problem *problem)
{
    double longest_s = WINDOW_DEFAULT_S;
    qsort(replay->windows, replay->count, sizeof *replay->windows, compare_doubles);
    for (size_t i = 0; i < replay->count; i++) {
        if (read_window(database, &replay->windows[i], problem) != 0)
            return -1;
        longest_s = fmax(longest_s, replay->windows[i].length_s);
    }
    replay->engine = required(engine_create());
    body_keep(engine_body(replay->engine), longest_s);
    int result = archive_replay(database, replay->windows[0].totals->trial->session, replay->engine,
                                follow_update, replay, problem);
    engine_destroy(replay->engine);
    for (size_t i = 0; i < replay->count; i++)
        add_features(&replay->windows[i], rules);
    return result;
}

static int read_recorded(sqlite3 *database, int64_t session, struct span *recorded,
                         struct problem *problem)
{
    json_t *row =
        database_row(database, "SELECT first_time, last_time FROM sample_spans WHERE session = ?",
                     session_parameter(session), problem);
    if (!row)
        return -1;
    *recorded = (struct span){row_number(row, "first_time"), row_number(row, "last_time")};
    if (isnan(recorded->start))
        *recorded = (struct span){0, 0};
    json_decref(row);
    return 0;
}

int trial_windows_measure(sqlite3 *database, struct stored_trial *trials, size_t count,
                          const struct trial_rules *rules, struct problem *problem)
{
    size_t pause_count;
    struct span recorded;
    if (read_recorded(database, trials[0].session, &recorded, problem) != 0)
        return -1;
    struct span *pauses = read_pauses(database, trials[0].session, &pause_count, problem);
    if (!pauses)
        return -1;
    struct span *play = allocate(pause_count + 1, sizeof *play);
    struct totals *totals = allocate(count, sizeof *totals);
    struct replay replay = {0};
    for (size_t i = 0; i < count; i++) {
        totals[i].trial = &trials[i];
        trials[i].features = (struct feature_set){.time = NAN, .window_s = rules->window_s};
        if (!isnan(trials[i].end_time))
            place_windows(&replay, &totals[i], play,
                          list_play(&trials[i], pauses, pause_count, play), rules, recorded);
    }
    int result = replay.count > 0 ? measure_windows(database, &replay, rules, problem) : 0;
    for (size_t i = 0; i < count; i++) {
        conclude(&totals[i], &replay);
        free(totals[i].inputs);
    }
    free(replay.windows);
    free(totals);
    free(play);
    free(pauses);
    return result;
}
