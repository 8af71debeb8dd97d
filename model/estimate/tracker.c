#include "model/estimate/tracker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

#define RECENT_DROPPED (10 * POINT_RATE_HZ)
#define LATE_EVENT_S 1.0 /* the wait for a neighbour that is still on its way */

void tracker_start(struct tracker *tracker, const struct clusters *clusters)
{
    *tracker = (struct tracker){.clusters = clusters, .previous_event_time = -INFINITY};
    tracker->seen = tracker->calibration = tracker->episodes_scale = calibration_empty();
    tracker_place(tracker);
}

static void release_episode(struct episode *episode)
{
    free(episode->name);
    free(episode->levels);
}

void tracker_release(struct tracker *tracker)
{
    for (size_t i = 0; i < tracker->episode_count; i++)
        release_episode(&tracker->episodes[i]);
    free(tracker->episodes);
    free(tracker->ratings);
}

void tracker_restart_time(struct tracker *tracker)
{
    tracker->recent_count = tracker->waiting_count = 0;
    tracker->previous_event_time = -INFINITY;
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

void tracker_rate(struct tracker *tracker, const struct rating *rating)
{
    if (tracker->rating_count == TRACKER_RATINGS_MOST)
        memmove(tracker->ratings, tracker->ratings + 1, --tracker->rating_count * sizeof *rating);
    tracker->ratings = reallocate(tracker->ratings, tracker->rating_count + 1, sizeof *rating);
    tracker->ratings[tracker->rating_count++] = *rating;
    recalibrate(tracker);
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

static struct episode *add_episode(struct tracker *tracker, const char *name,
                                   const struct reaction *reaction)
{
    if (tracker->episode_count == TRACKER_EPISODES_MOST) {
        release_episode(tracker->episodes);
        memmove(tracker->episodes, tracker->episodes + 1,
                --tracker->episode_count * sizeof *tracker->episodes);
    }
    tracker->episodes =
        reallocate(tracker->episodes, tracker->episode_count + 1, sizeof *tracker->episodes);
    struct episode *episode = &tracker->episodes[tracker->episode_count++];
    *episode = (struct episode){text_copy(name), .reaction = *reaction};
    return episode;
}

void tracker_remember(struct tracker *tracker, const char *name, const struct reaction *reaction)
{
    add_episode(tracker, name, reaction);
}

static const struct reaction *read_event(struct tracker *tracker, const struct moment *moment,
                                         int event)
{
    const struct reading_plan *plan = &tracker->clusters->plan;
    struct reaction reaction = {.event = event};
    enum outcome outcome = reaction_extract(plan, moment, &tracker->calibration, tracker->recent,
                                            tracker->recent_count, &reaction);
    tracker->outcomes[outcome]++;
    if (outcome != OUTCOME_KEPT)
        return NULL;
    struct episode *episode =
        add_episode(tracker, tracker->clusters->events[event].name, &reaction);
    size_t first;
    episode->moment = *moment;
    episode->level_count =
        reaction_window(&plan->rules, moment, tracker->recent, tracker->recent_count, &first);
    episode->levels = allocate(episode->level_count, sizeof *episode->levels);
    memcpy(episode->levels, tracker->recent + first, episode->level_count * sizeof(struct point));
    return &episode->reaction;
}

const struct reaction *tracker_next_reaction(struct tracker *tracker, double now)
{
    while (tracker->waiting_count) {
        struct moment moment = {tracker->previous_event_time, tracker->waiting[0].time,
                                tracker->waiting_count > 1 ? tracker->waiting[1].time : INFINITY};
        double end = fmin(moment.next, moment.time + tracker->clusters->plan.rules.after_s);
        if (now < end + LATE_EVENT_S)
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
    for (size_t i = 0; i < tracker->episode_count; i++) {
        struct episode *episode = &tracker->episodes[i];
        if (episode->levels)
            episode->outcome =
                reaction_extract(&tracker->clusters->plan, &episode->moment, &tracker->calibration,
                                 episode->levels, episode->level_count, &episode->reaction);
    }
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
    const struct reaction *items[TRACKER_EPISODES_MOST];
    for (size_t i = 0; i < tracker->episode_count; i++) {
        struct episode *episode = &tracker->episodes[i];
        int event = clusters_find_event(clusters, episode->name);
        episode->reaction.event = event;
        if (event >= 0 && episode->outcome == OUTCOME_KEPT)
            items[tracker->reactions++] = &episode->reaction;
    }
    struct surface *model = clusters_fit_model(clusters, items, tracker->reactions, false);
    clusters_distances(clusters, model, tracker->distances);
    free(model);
    tracker->cluster =
        membership_of(clusters, tracker->distances, clusters->exponent, tracker->membership);
}

static bool same_dimensions(const struct clusters *one, const struct clusters *other)
{
    return one && other && one->plan.proxy == other->plan.proxy &&
           one->plan.dimension_count == other->plan.dimension_count &&
           !memcmp(one->plan.source, other->plan.source, sizeof one->plan.source);
}

void tracker_use(struct tracker *tracker, const struct clusters *clusters)
{
    if (!same_dimensions(tracker->clusters, clusters))
        for (size_t i = 0; i < tracker->episode_count; i++)
            tracker->episodes[i].outcome = OUTCOME_NO_SIGNAL;
    if (!clusters)
        tracker->waiting_count = 0;
    for (size_t i = 0; i < tracker->waiting_count; i++) {
        int *event = &tracker->waiting[i].event;
        if (*event >= 0)
            *event = clusters_find_event(clusters, tracker->clusters->events[*event].name);
    }
    tracker->clusters = clusters;
    tracker->episodes_scale = calibration_empty();
    tracker_place(tracker);
}
