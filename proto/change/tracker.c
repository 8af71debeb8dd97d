#include "proto/change/tracker.h"

#include <float.h>
#include <math.h>

#include "model/engine/adjust.h"
#include "proto/files/cluster_file.h"
#include "proto/json/fields.h"

#define TIME_MOST_S 1e13
#define CHANGE_MOST 2.0

static const char *const prior_keys[AFFECT_COUNT] = {"prior_arousal", "prior_valence"};
static const char *const change_keys[AFFECT_COUNT] = {"change_arousal", "change_valence"};

struct clusters *live_clusters_from_json(const json_t *value, struct problem *problem)
{
    struct clusters *clusters = clusters_from_json(value, problem);
    const char *foreign = clusters ? clusters_read_affect(clusters) : NULL;
    if (!foreign)
        return clusters;
    problem_set(problem,
                "a station measures arousal and valence from -1 to 1, and not the '%s' that these "
                "clusters were made from",
                foreign);
    clusters_free(clusters);
    return NULL;
}

int clusters_apply(struct engine *engine, const json_t *value, struct problem *problem)
{
    struct clusters *clusters = NULL;
    if (!json_is_null(value) && !(clusters = live_clusters_from_json(value, problem)))
        return -1;
    if (tracker_use(engine_tracker(engine), clusters))
        return 0;
    clusters_free(clusters);
    return problem_set(problem, "out of memory");
}

static int read_time(const json_t *object, const char *key, double *time, struct problem *problem)
{
    if (field_require(object, key, problem))
        return -1;
    return field_number(object, key, -TIME_MOST_S, TIME_MOST_S, time, problem);
}

int event_apply(struct engine *engine, const json_t *value, struct problem *problem)
{
    double time = 0;
    const char *name = "";
    if (read_time(value, "time", &time, problem) ||
        field_text(value, "name", SIZE_MAX, &name, problem))
        return -1;
    tracker_event(engine_tracker(engine), time, name);
    return 0;
}

int feeling_from_json(const json_t *object, double feeling[AFFECT_COUNT], struct problem *problem)
{
    for (int axis = 0; axis < AFFECT_COUNT; axis++)
        if (field_number(object, affect_names[axis], -1, 1, &feeling[axis], problem))
            return -1;
    return 0;
}

int rating_apply(struct engine *engine, const json_t *value, struct problem *problem)
{
    struct tracker *tracker = engine_tracker(engine);
    struct rating rating = {{NAN, NAN}};
    double start = 0, end = 0;
    if (feeling_from_json(value, rating.felt, problem) ||
        read_time(value, "start", &start, problem) || read_time(value, "end", &end, problem))
        return -1;
    if (!rating_measure(&rating, tracker->recent, tracker->recent_count, start, end))
        return problem_set(problem, "there was no good signal in those %g s", end - start);
    return tracker_rate(tracker, &rating) ? 0 : problem_set(problem, OUT_OF_MEMORY);
}

/* NaN unless it is a number within the bound. */
static double number_at(const json_t *row, const char *key, double most)
{
    double value = json_measure_value(json_object_get(row, key));
    return fabs(value) <= most ? value : NAN;
}

static void recall_reaction(struct tracker *tracker, const json_t *row)
{
    const char *name = json_string_value(json_object_get(row, "event"));
    int event = name && tracker->clusters ? clusters_find_event(tracker->clusters, name) : -1;
    if (event < 0 || number_at(row, "valence_is_proxy", 1) != tracker->clusters->plan.proxy)
        return;
    const struct reading_plan *plan = &tracker->clusters->plan;
    struct reaction reaction = {.event = event};
    for (int d = 0; d < plan->dimension_count; d++) {
        reaction.prior[d] = number_at(row, prior_keys[plan->source[d]], 1);
        reaction.change[d] = number_at(row, change_keys[plan->source[d]], CHANGE_MOST);
    }
    tracker_remember(tracker, &reaction);
}

int history_apply(struct engine *engine, const json_t *value, struct problem *problem)
{
    if (!json_is_object(value))
        return problem_set(problem, "expected an object of ranges, ratings and reactions");
    struct tracker *tracker = engine_tracker(engine);
    size_t index;
    json_t *row;
    json_array_foreach (json_object_get(value, "ranges"), index, row) {
        const char *name = json_string_value(json_object_get(row, "level"));
        int level = name ? name_find(name, meter_level_names, LEVEL_COUNT) : -1;
        if (level >= 0)
            tracker_widen(tracker, level, number_at(row, "lowest", FLT_MAX),
                          number_at(row, "highest", FLT_MAX));
    }
    json_array_foreach (json_object_get(value, "ratings"), index, row) {
        struct rating rating;
        for (int axis = 0; axis < AFFECT_COUNT; axis++)
            rating.felt[axis] = number_at(row, affect_names[axis], 1);
        for (int level = 0; level < LEVEL_COUNT; level++)
            rating.level[level] = number_at(row, meter_level_names[level], FLT_MAX);
        if (!tracker_rate(tracker, &rating))
            return problem_set(problem, OUT_OF_MEMORY);
    }
    json_array_foreach (json_object_get(value, "reactions"), index, row)
        recall_reaction(tracker, row);
    tracker_place(tracker);
    return 0;
}

static json_t *reaction_to_json(const struct clusters *clusters, const struct reaction *reaction)
{
    const struct reading_plan *plan = &clusters->plan;
    json_t *row = json_pack("{ss si}", "event", clusters->events[reaction->event].name,
                            "valence_is_proxy", plan->proxy);
    for (int d = 0; d < plan->dimension_count; d++) {
        json_object_set_new(row, prior_keys[plan->source[d]], json_measure(reaction->prior[d]));
        json_object_set_new(row, change_keys[plan->source[d]], json_measure(reaction->change[d]));
    }
    return row;
}

json_t *history_to_json(const struct tracker *tracker)
{
    json_t *ranges = json_array(), *ratings = json_array(), *reactions = json_array();
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const struct scale *seen = &tracker->seen.scale[level];
        json_array_append_new(ranges, json_pack("{ss so so}", "level", meter_level_names[level],
                                                "lowest", json_measure(seen->low), "highest",
                                                json_measure(seen->high)));
    }
    for (size_t i = 0; i < tracker->rating_count; i++) {
        const struct rating *rating = &tracker->ratings[i];
        json_t *row = json_object();
        for (int axis = 0; axis < AFFECT_COUNT; axis++)
            json_object_set_new(row, affect_names[axis], json_measure(rating->felt[axis]));
        for (int level = 0; level < LEVEL_COUNT; level++)
            json_object_set_new(row, meter_level_names[level], json_measure(rating->level[level]));
        json_array_append_new(ratings, row);
    }
    const struct episode *episode;
    for (size_t i = 0; (episode = tracker_episode(tracker, i)); i++)
        if (episode->outcome == OUTCOME_KEPT)
            json_array_append_new(reactions,
                                  reaction_to_json(tracker->clusters, &episode->reaction));
    return json_pack("{so so so}", "ranges", ranges, "ratings", ratings, "reactions", reactions);
}
