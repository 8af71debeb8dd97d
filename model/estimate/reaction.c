#include "model/estimate/reaction.h"

#include <math.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/names.h"

#define HOLE_MOST_S 2.5
#define CHANGE_LEAST 1e-6 /* of the value's size: less is rounding */
/* A game may report an event late, and a slow sensor puts an onset early, so a response that seems
 * to begin at once still counts if it goes on rising. */
#define ONSET_LEAST_S (-0.25)
#define REPORTED_LEAST_S 2.0

const char *const outcome_names[OUTCOME_COUNT] = {"kept",      "outside_recording", "crowded",
                                                  "no_signal", "below_threshold",   "rare_event"};

/* One dimension, on one side of the event. */
struct stretch {
    const struct point *lowest, *highest;
    double mean, longest_hole_s;
    size_t count;
};

bool event_is_stimulus(const char *name, const char *origin)
{
    static const char *const origins[] = {"game", "operator", "import"};
    static const char *const pauses[] = {"pause", "resume"};
    return name_find(origin, origins, COUNT_OF(origins)) >= 0 &&
           name_find(name, pauses, COUNT_OF(pauses)) < 0;
}

static double window_start(const struct reaction_rules *rules, const struct moment *moment)
{
    return fmax(moment->previous, moment->time - rules->before_s);
}

static double window_end(const struct reaction_rules *rules, const struct moment *moment)
{
    return fmin(moment->next, moment->time + rules->after_s);
}

size_t reaction_points_most(const struct reaction_rules *rules)
{
    return (size_t)((rules->before_s + rules->after_s) * POINT_RATE_HZ) + 2;
}

/* The amplitude of the response that this point tells of, if the event caused it; else 0. */
static float caused_us(const struct moment *moment, const struct point *point)
{
    double onset = point->time - point->value[LEVEL_RESPONSE_AGE_S];
    bool after_this = onset - moment->time >= ONSET_LEAST_S &&
                      onset - moment->time <= RESPONSE_LATENCY_MOST_S &&
                      point->time - moment->time >= REPORTED_LEAST_S;
    bool after_next =
        onset - moment->next >= ONSET_LEAST_S && point->time - moment->next >= REPORTED_LEAST_S;
    return after_this && !after_next ? point->value[LEVEL_RESPONSE_US] : 0;
}

/* `points` are the window's own, and then those until `reach`, which a next event has cut off. */
static void rebuild_skin(const struct moment *moment, const struct point *points, size_t reach,
                         struct point *window, size_t length)
{
    size_t split = point_search(window, length, moment->time);
    float level_us = split ? window[split - 1].value[LEVEL_SKIN] : NAN;
    for (size_t i = 0; i < reach; i++) {
        struct point *point = &window[i < length ? i : length - 1];
        level_us += caused_us(moment, &points[i]);
        if (!isnan(point->value[LEVEL_SKIN]))
            point->value[LEVEL_SKIN] = level_us;
    }
}

enum outcome reaction_cut(const struct reaction_rules *rules, const struct moment *moment,
                          bool levels, const struct point *points, size_t count,
                          struct point *window, size_t *length)
{
    if (!count || moment->time <= points[0].time || moment->time > points[count - 1].time)
        return OUTCOME_OUTSIDE;
    size_t first = point_search(points, count, window_start(rules, moment));
    size_t most = reaction_points_most(rules);
    points += first;
    size_t reach = point_search(points, count - first < most ? count - first : most,
                                nextafter(moment->time + rules->after_s, INFINITY));
    /* A point at the very time of the next event may already show its effect. */
    *length = point_search(points, reach, moment->next);
    bool no_prior = !*length || points->time >= moment->time;
    if (moment->next - moment->time < HORIZON_LEAST_S ||
        (no_prior && moment->time - moment->previous < rules->before_s))
        return OUTCOME_CROWDED;
    memcpy(window, points, *length * sizeof *window);
    if (levels && *length)
        rebuild_skin(moment, points, reach, window, *length);
    return OUTCOME_KEPT;
}

static struct stretch survey(const struct point *points, size_t count, int source, double start,
                             double end)
{
    struct stretch stretch = {0};
    double last_time = start;
    for (const struct point *point = points; point < points + count; point++) {
        float value = point->value[source];
        if (isnan(value))
            continue;
        if (!stretch.count || value < stretch.lowest->value[source])
            stretch.lowest = point;
        if (!stretch.count || value > stretch.highest->value[source])
            stretch.highest = point;
        stretch.mean += (value - stretch.mean) / ++stretch.count;
        stretch.longest_hole_s = fmax(stretch.longest_hole_s, point->time - last_time);
        last_time = point->time;
    }
    stretch.longest_hole_s = fmax(stretch.longest_hole_s, end - last_time);
    return stretch;
}

/* Equation 1's phi, taken over the distances from the prior level so that it is a change too. */
static double variability(const struct point *points, size_t count, int source,
                          const struct stretch *before, double deviations)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double away = fabs(points[i].value[source] - before->mean);
        if (!isnan(away)) {
            sum += away;
            squares += away * away;
        }
    }
    double mean = sum / before->count;
    return mean + deviations * sqrt(fmax(squares / before->count - mean * mean, 0));
}

static enum outcome extract_dimension(const struct reading_plan *plan, const struct moment *moment,
                                      const struct point *window, size_t count, int d,
                                      struct reaction *reaction)
{
    const struct reaction_rules *rules = &plan->rules;
    int source = plan->source[d];
    size_t split = point_search(window, count, moment->time);
    struct stretch before = survey(window, split, source, moment->time, moment->time);
    struct stretch after =
        survey(window + split, count - split, source, moment->time, window_end(rules, moment));
    reaction->prior[d] = reaction->change[d] = NAN;
    if (!before.count || !after.count || after.longest_hole_s > HOLE_MOST_S)
        return OUTCOME_NO_SIGNAL;

    bool rises = after.highest->value[source] - before.lowest->value[source] >=
                 before.highest->value[source] - after.lowest->value[source];
    const struct point *trough = rises ? before.lowest : before.highest;
    const struct point *peak = rises ? after.highest : after.lowest;
    reaction->prior[d] = trough->value[source];
    reaction->change[d] = peak->value[source] - trough->value[source];
    reaction->prior_offset_s[d] = trough->time - moment->time;
    reaction->peak_offset_s[d] = peak->time - moment->time;

    double least = variability(window, split, source, &before, rules->threshold) +
                   CHANGE_LEAST * fabs(before.mean);
    bool passes = rules->threshold == 0 || fabs(peak->value[source] - before.mean) > least;
    return passes ? OUTCOME_KEPT : OUTCOME_TOO_SMALL;
}

enum outcome reaction_measure(const struct reading_plan *plan, const struct moment *moment,
                              const struct calibration *calibration, const struct point *window,
                              size_t length, struct reaction *reaction)
{
    struct point feelings[WINDOW_POINTS_MOST];
    if (calibration) {
        affect_of_window(calibration, window, length, plan->proxy, feelings);
        window = feelings;
    }
    reaction->time = moment->time;
    enum outcome outcome = OUTCOME_NO_SIGNAL;
    for (int d = 0; d < plan->dimension_count; d++) {
        enum outcome own = extract_dimension(plan, moment, window, length, d, reaction);
        if (own != OUTCOME_NO_SIGNAL && outcome != OUTCOME_KEPT)
            outcome = own;
    }
    return outcome;
}

enum outcome reaction_extract(const struct reading_plan *plan, const struct moment *moment,
                              const struct calibration *calibration, const struct point *points,
                              size_t count, struct reaction *reaction)
{
    struct point window[WINDOW_POINTS_MOST];
    size_t length = 0;
    enum outcome outcome =
        reaction_cut(&plan->rules, moment, calibration != NULL, points, count, window, &length);
    return outcome != OUTCOME_KEPT
               ? outcome
               : reaction_measure(plan, moment, calibration, window, length, reaction);
}
