#include "model/estimate/tracker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

#define RECENT_DROPPED (10 * POINT_RATE_HZ)
#define LATE_EVENT_S 1.0 /* the wait for a neighbour that is still on its way */

void tracker_start(struct tracker *tracker)
{
    memset(tracker, 0, sizeof *tracker);
    tracker->seen = tracker->calibration = tracker->episodes_scale = calibration_empty();
    tracker->feeling = point_empty(NAN);
    tracker->proxy = true;
    tracker->previous_event_time = -INFINITY;
}

static void release_memory(struct tracker_memory *memory)
{
    free(memory->episodes);
    free(memory->levels);
    free(memory->profiles);
}

void tracker_release(struct tracker *tracker)
{
    release_memory(&tracker->memory);
    clusters_free(tracker->clusters);
    free(tracker->ratings);
}

static void recalibrate(struct tracker *tracker)
{
    tracker->calibration = calibration_fit(&tracker->seen, tracker->ratings, tracker->rating_count);
}

void tracker_levels(struct tracker *tracker, const struct point *levels)
{
    if (tracker->recent_count == COUNT_OF(tracker->recent)) {
        tracker->recent_count -= (size_t)RECENT_DROPPED;
        memmove(tracker->recent, &tracker->recent[RECENT_DROPPED],
                tracker->recent_count * sizeof *levels);
    }
    tracker->recent[tracker->recent_count++] = *levels;
    calibration_include(&tracker->seen, levels);
    recalibrate(tracker);
    tracker->feeling = affect_of(&tracker->calibration, levels);
    tracker->proxy = valence_is_proxy(levels);
}

void tracker_widen(struct tracker *tracker, enum level level, double low, double high)
{
    struct scale *seen = &tracker->seen.scale[level];
    *seen = (struct scale){fmin(seen->low, low), fmax(seen->high, high)};
    recalibrate(tracker);
}

const struct point *tracker_newest(const struct tracker *tracker)
{
    return tracker->recent_count ? &tracker->recent[tracker->recent_count - 1] : NULL;
}

bool tracker_rate(struct tracker *tracker, const struct rating *rating)
{
    if (!tracker->ratings && !(tracker->ratings = calloc(TRACKER_RATINGS_MOST, sizeof *rating)))
        return false;
    if (tracker->rating_count == TRACKER_RATINGS_MOST)
        memmove(tracker->ratings, tracker->ratings + 1, --tracker->rating_count * sizeof *rating);
    tracker->ratings[tracker->rating_count++] = *rating;
    recalibrate(tracker);
    return true;
}

static struct waiting_event take_oldest(struct tracker *tracker)
{
    struct waiting_event oldest = tracker->waiting[0];
    memmove(tracker->waiting, tracker->waiting + 1, --tracker->waiting_count * sizeof oldest);
    tracker->previous_event_time = oldest.time;
    return oldest;
}

void tracker_event(struct tracker *tracker, double time, const char *name)
{
    if (!tracker->clusters)
        return;
    int event = clusters_find_event(tracker->clusters, name);
    if (event < 0 && !tracker->clusters->all_events_cut)
        return;
    if (tracker->waiting_count == TRACKER_WAITING_MOST && take_oldest(tracker).event >= 0)
        tracker->outcomes[OUTCOME_CROWDED]++;
    if (event < 0)
        tracker->outcomes[OUTCOME_RARE]++;
    size_t place = tracker->waiting_count++;
    for (; place > 0 && tracker->waiting[place - 1].time > time; place--)
        tracker->waiting[place] = tracker->waiting[place - 1];
    tracker->waiting[place] = (struct waiting_event){time, event};
}

static struct episode *add_episode(struct tracker_memory *memory, const struct reaction *reaction)
{
    struct episode *episode = &memory->episodes[memory->added++ % TRACKER_EPISODES_MOST];
    *episode = (struct episode){.levels = episode->levels, .reaction = *reaction};
    return episode;
}

static void keep_window(struct episode *episode, const struct moment *moment,
                        const struct point *window, size_t length)
{
    episode->moment = *moment;
    episode->level_count = length;
    memcpy(episode->levels, window, length * sizeof *window);
}

static struct episode *episode_at(const struct tracker_memory *memory, size_t index)
{
    if (memory->added > TRACKER_EPISODES_MOST && index < TRACKER_EPISODES_MOST)
        return &memory->episodes[(memory->added + index) % TRACKER_EPISODES_MOST];
    return index < memory->added && index < TRACKER_EPISODES_MOST ? &memory->episodes[index] : NULL;
}

const struct episode *tracker_episode(const struct tracker *tracker, size_t index)
{
    return episode_at(&tracker->memory, index);
}

void tracker_remember(struct tracker *tracker, const struct reaction *reaction)
{
    add_episode(&tracker->memory, reaction);
}

static const struct reaction *read_event(struct tracker *tracker, const struct moment *moment,
                                         int event)
{
    const struct reading_plan *plan = &tracker->clusters->plan;
    struct reaction reaction = {.event = event};
    struct point window[WINDOW_POINTS_MOST];
    size_t length = 0;
    enum outcome outcome = reaction_cut(&plan->rules, moment, true, tracker->recent,
                                        tracker->recent_count, window, &length);
    if (outcome == OUTCOME_KEPT)
        outcome = reaction_measure(plan, moment, &tracker->calibration, window, length, &reaction);
    tracker->outcomes[outcome]++;
    if (outcome != OUTCOME_KEPT)
        return NULL;
    struct episode *episode = add_episode(&tracker->memory, &reaction);
    keep_window(episode, moment, window, length);
    tracker_place(tracker);
    return &episode->reaction;
}

const struct reaction *tracker_next_reaction(struct tracker *tracker, double now)
{
    while (tracker->waiting_count) {
        struct moment moment = {tracker->previous_event_time, tracker->waiting[0].time,
                                tracker->waiting_count > 1 ? tracker->waiting[1].time : INFINITY};
        if (now < moment.time + tracker->clusters->plan.rules.after_s + LATE_EVENT_S)
            return NULL;
        int event = take_oldest(tracker).event;
        /* One that came too late to be put in order must not move this back. */
        tracker->previous_event_time = fmax(moment.previous, moment.time);
        const struct reaction *reaction = event < 0 ? NULL : read_event(tracker, &moment, event);
        if (reaction)
            return reaction;
    }
    return NULL;
}

/* The range that a player has shown grows, and with it early reactions shrink. */
static void read_again(struct tracker *tracker)
{
    struct episode *episode;
    for (size_t i = 0; (episode = episode_at(&tracker->memory, i)); i++)
        if (episode->level_count)
            episode->outcome =
                reaction_measure(&tracker->clusters->plan, &episode->moment, &tracker->calibration,
                                 episode->levels, episode->level_count, &episode->reaction);
    tracker->episodes_scale = tracker->calibration;
}

void tracker_place(struct tracker *tracker)
{
    const struct clusters *clusters = tracker->clusters;
    tracker->reactions = 0;
    if (!clusters)
        return;
    if (calibration_moved(&tracker->episodes_scale, &tracker->calibration))
        read_again(tracker);
    const struct reaction *items[TRACKER_EPISODES_MOST], *scratch[TRACKER_EPISODES_MOST];
    const struct episode *episode;
    for (size_t i = 0; (episode = tracker_episode(tracker, i)); i++)
        if (episode->outcome == OUTCOME_KEPT)
            items[tracker->reactions++] = &episode->reaction;

    struct profile *profiles = tracker->memory.profiles;
    size_t rows = clusters_rows(clusters), dimensions = clusters->plan.dimension_count;
    for (size_t row = 0; row < rows; row++) {
        struct observations seen = clusters_observe(clusters, row / dimensions, row % dimensions,
                                                    items, tracker->reactions, scratch);
        profiles[row].count = 0;
        if (seen.count) {
            struct surface surface = surface_fit(&seen, clusters_common(clusters, row), false);
            profiles[row] = surface_profile(clusters, row, &surface);
        }
    }
    for (size_t c = 0; c < clusters->count; c++)
        tracker->distances[c] = distance_to_cluster(clusters, profiles, profiles + (c + 1) * rows);
    tracker->cluster =
        membership_of(clusters, tracker->distances, clusters->exponent, tracker->membership);
}

static bool make_memory(struct tracker_memory *memory, const struct clusters *clusters)
{
    size_t points = reaction_points_most(&clusters->plan.rules), rows = clusters_rows(clusters);
    memory->episodes = calloc(TRACKER_EPISODES_MOST, sizeof *memory->episodes);
    memory->levels = calloc(TRACKER_EPISODES_MOST * points, sizeof *memory->levels);
    memory->profiles = calloc((1 + clusters->count) * rows, sizeof *memory->profiles);
    if (!memory->episodes || !memory->levels || !memory->profiles) {
        release_memory(memory);
        return false;
    }
    for (size_t i = 0; i < TRACKER_EPISODES_MOST; i++)
        memory->episodes[i].levels = memory->levels + i * points;
    for (size_t c = 0; c < clusters->count; c++)
        for (size_t row = 0; row < rows; row++)
            memory->profiles[(c + 1) * rows + row] =
                surface_profile(clusters, row, &clusters->models[c][row]);
    return true;
}

static void carry_episodes(const struct tracker *tracker, const struct clusters *clusters,
                           struct tracker_memory *memory)
{
    const struct reading_plan *old = &tracker->clusters->plan, *plan = &clusters->plan;
    if (old->proxy != plan->proxy || old->dimension_count != plan->dimension_count ||
        memcmp(old->source, plan->source, sizeof old->source) != 0)
        return;
    bool same_window =
        old->rules.before_s == plan->rules.before_s && old->rules.after_s == plan->rules.after_s;
    const struct episode *episode;
    for (size_t i = 0; (episode = tracker_episode(tracker, i)); i++) {
        const char *name = tracker->clusters->events[episode->reaction.event].name;
        int event = clusters_find_event(clusters, name);
        if (event < 0)
            continue;
        struct episode *copy = add_episode(memory, &episode->reaction);
        copy->reaction.event = event;
        copy->outcome = episode->outcome;
        if (same_window)
            keep_window(copy, &episode->moment, episode->levels, episode->level_count);
    }
}

bool tracker_use(struct tracker *tracker, struct clusters *clusters)
{
    struct tracker_memory memory = {0};
    if (clusters && !make_memory(&memory, clusters))
        return false;
    if (clusters && tracker->clusters)
        carry_episodes(tracker, clusters, &memory);
    else
        tracker->waiting_count = 0;
    for (size_t i = 0; i < tracker->waiting_count; i++) {
        int *event = &tracker->waiting[i].event;
        if (*event >= 0)
            *event = clusters_find_event(clusters, tracker->clusters->events[*event].name);
    }
    release_memory(&tracker->memory);
    clusters_free(tracker->clusters);
    tracker->clusters = clusters;
    tracker->memory = memory;
    tracker->episodes_scale = calibration_empty();
    tracker_place(tracker);
    return true;
}
