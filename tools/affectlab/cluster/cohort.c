#include "tools/affectlab/cluster/cohort.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"
#include "proto/files/table.h"

#define RANGE_TAIL 0.005 /* left out at each end, so that one spike does not set the scale */
#define RANGE_POINTS 4000
#define SHIFT_STREAMS (UINT64_C(1) << 40) /* apart from the other users of the seed */
#define STATES_PER_WAVEFORM 200
#define READY_MOST 2.0 /* a waveform that goes beyond this is not on the scale of -1..1 */

struct cohort *cohort_create(void)
{
    struct cohort *cohort = allocate(1, sizeof *cohort);
    cohort->members = allocate(PLAYERS_MOST, sizeof *cohort->members);
    cohort->event_names = json_array();
    cohort->event_numbers = json_object();
    cohort->attributes = json_object();
    cohort->matched = json_object();
    return cohort;
}

static void waveform_release(struct waveform *waveform)
{
    free(waveform->points);
    free(waveform->events);
    free(waveform->ratings);
}

void waveforms_free(struct waveform *waveforms, size_t count)
{
    for (size_t i = 0; i < count; i++)
        waveform_release(&waveforms[i]);
    free(waveforms);
}

void cohort_free(struct cohort *cohort)
{
    for (size_t p = 0; p < cohort->member_count; p++)
        free(cohort->members[p].name);
    clusters_free(cohort->clusters);
    json_decref(cohort->event_names);
    json_decref(cohort->event_numbers);
    json_decref(cohort->attributes);
    json_decref(cohort->matched);
    waveform_release(&cohort->states);
    waveform_release(&cohort->excerpt);
    free(cohort->members);
    free(cohort->reactions);
    free(cohort);
}

static void add_dimension(struct clusters *clusters, const char *name)
{
    int d = clusters->plan.dimension_count++;
    clusters->dimensions[d] = (struct dimension){text_copy(name), .unit = 1};
    clusters->plan.source[d] = d;
}

static int name_dimensions(struct clusters *clusters, const struct contents *contents,
                           const json_t *names, struct problem *problem)
{
    if (json_array_size(names) > DIMENSIONS_MOST)
        return problem_set(problem, "there are over %d dimensions: choose some with --dimensions",
                           DIMENSIONS_MOST);
    for (size_t i = 0; i < json_array_size(names); i++)
        add_dimension(clusters, json_string_value(json_array_get(names, i)));
    if (!names)
        add_dimension(clusters, affect_names[AFFECT_AROUSAL]);
    if (!names && !contents->lacks_valence)
        add_dimension(clusters, affect_names[AFFECT_VALENCE]);
    for (int d = 0; d < clusters->plan.dimension_count; d++)
        clusters->plan.proxy |= contents->raw && contents->lacks_valence &&
                                !strcasecmp(clusters->dimensions[d].name, "valence");
    return 0;
}

int cohort_choose_dimensions(struct cohort *cohort, const struct contents *contents,
                             const json_t *wanted, struct problem *problem)
{
    struct clusters *clusters = cohort->clusters;
    if (!clusters->plan.dimension_count &&
        name_dimensions(clusters, contents, wanted ? wanted : contents->columns, problem))
        return -1;
    const char *foreign = contents->raw ? clusters_read_affect(clusters) : NULL;
    if (foreign)
        return problem_set(problem, "raw signals give arousal and valence from -1 to 1, not '%s'",
                           foreign);
    return 0;
}

void waveform_add_point(struct waveform *waveform, const struct point *point)
{
    if (waveform->point_count == WAVEFORM_POINTS_MOST)
        return;
    waveform->points = reserve(waveform->points, &waveform->point_capacity,
                               waveform->point_count + 1, sizeof *point);
    waveform->points[waveform->point_count++] = *point;
}

int waveform_check_length(const struct waveform *waveform, struct problem *problem)
{
    if (waveform->point_count < WAVEFORM_POINTS_MOST)
        return 0;
    return problem_set(problem, "a recording may last %d hours at most",
                       WAVEFORM_POINTS_MOST / POINT_RATE_HZ / 3600);
}

static bool is_listed(struct cohort *cohort, const json_t *patterns, const char *name)
{
    bool listed = false;
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        const char *pattern = json_string_value(json_array_get(patterns, i));
        if (strcmp(pattern, name) == 0 || text_matches(name, pattern)) {
            json_object_set_new(cohort->matched, pattern, json_true());
            listed = true;
        }
    }
    return listed;
}

static bool is_wanted(struct cohort *cohort, const char *name)
{
    const struct clusters *clusters = cohort->clusters;
    bool chosen = !cohort->only || is_listed(cohort, cohort->only, name);
    bool ignored = is_listed(cohort, cohort->ignored, name);
    if (clusters->event_count && !clusters->all_events_cut &&
        clusters_find_event(clusters, name) < 0)
        return false;
    return chosen && !ignored;
}

static int learn_name(struct cohort *cohort, const char *name, struct problem *problem)
{
    size_t known = json_array_size(cohort->event_names);
    if (known == EVENT_KINDS_MOST)
        return problem_set(problem, "there are over %d kinds of event: choose some with --events",
                           EVENT_KINDS_MOST);
    if (strlen(name) > EVENT_NAME_MOST_BYTES ||
        json_array_append_new(cohort->event_names, json_string(name)))
        return problem_set(problem, "an event's name must be UTF-8 of at most %d bytes",
                           EVENT_NAME_MOST_BYTES);
    return json_object_set_new(cohort->event_numbers, name, json_integer(known));
}

static void append_event(struct waveform *waveform, struct timed_event event)
{
    waveform->events = reserve(waveform->events, &waveform->event_capacity,
                               waveform->event_count + 1, sizeof event);
    waveform->events[waveform->event_count++] = event;
}

int waveform_add_event(struct waveform *waveform, struct cohort *cohort, double time,
                       const char *name, struct problem *problem)
{
    if (!is_wanted(cohort, name))
        return 0;
    if (++cohort->event_count > EVENTS_MOST)
        return problem_set(problem, "there are over %d events: leave some out with --ignore",
                           EVENTS_MOST);
    if (!json_object_get(cohort->event_numbers, name) && learn_name(cohort, name, problem))
        return -1;
    append_event(waveform, (struct timed_event){time, json_integer_value(json_object_get(
                                                          cohort->event_numbers, name))});
    return 0;
}

void waveform_add_rating(struct waveform *waveform, const struct rated_stretch *rating)
{
    waveform->ratings = reserve(waveform->ratings, &waveform->rating_capacity,
                                waveform->rating_count + 1, sizeof *rating);
    waveform->ratings[waveform->rating_count++] = *rating;
}

static struct scale range_of(const struct waveform *waveforms, size_t count, int level)
{
    size_t points = 0, used = 0, passed = 0;
    for (size_t t = 0; t < count; t++)
        points += waveforms[t].point_count;
    size_t stride = points / RANGE_POINTS + 1;
    double values[RANGE_POINTS];
    for (const struct waveform *waveform = waveforms; waveform < waveforms + count; waveform++)
        for (size_t i = 0; i < waveform->point_count && !waveform->ready; i++)
            if (!isnan(waveform->points[i].value[level]) && passed++ % stride == 0)
                values[used++] = waveform->points[i].value[level];
    if (!used)
        return (struct scale){NAN, NAN};
    sample_sort(values, used);
    return (struct scale){sorted_quantile(values, used, RANGE_TAIL),
                          sorted_quantile(values, used, 1 - RANGE_TAIL)};
}

static struct calibration calibrate(const struct waveform *waveforms, size_t count)
{
    struct calibration seen;
    for (int level = 0; level < LEVEL_COUNT; level++)
        seen.scale[level] = range_of(waveforms, count, level);
    struct rating *ratings = NULL;
    size_t rated = 0, capacity = 0;
    for (const struct waveform *waveform = waveforms; waveform < waveforms + count; waveform++) {
        for (size_t i = 0; i < waveform->rating_count && !waveform->ready; i++) {
            const struct rated_stretch *stretch = &waveform->ratings[i];
            ratings = reserve(ratings, &capacity, rated + 1, sizeof *ratings);
            memcpy(ratings[rated].felt, stretch->felt, sizeof stretch->felt);
            rated += rating_measure(&ratings[rated], waveform->points, waveform->point_count,
                                    stretch->start, stretch->end);
        }
    }
    struct calibration calibration = calibration_fit(&seen, ratings, rated);
    free(ratings);
    return calibration;
}

/* Adds a point of a waveform to one of the figures, with its values in the order of the dimensions.
 */
static void add_state(struct waveform *figure, const struct reading_plan *plan,
                      const struct calibration *calibration, const struct point *point)
{
    struct point feeling = *point, state = point_empty(point->time);
    if (calibration)
        affect_of_window(calibration, point, 1, plan->proxy, &feeling);
    for (int d = 0; d < plan->dimension_count; d++)
        state.value[d] = feeling.value[plan->source[d]];
    waveform_add_point(figure, &state);
}

/* Keeps this waveform's richest stretch of reactions, those from `first`, if it beats the last. */
static void consider_excerpt(struct cohort *cohort, const struct waveform *waveform,
                             const struct calibration *calibration, size_t first)
{
    const struct reaction *reactions = cohort->reactions;
    const struct reaction_rules *rules = &cohort->clusters->plan.rules;
    const size_t enough = 5;
    double start = NAN;
    for (size_t i = first; i < cohort->reaction_count; i++) {
        size_t count = 1;
        while (count < enough && i + count < cohort->reaction_count &&
               reactions[i + count].time < reactions[i].time + EXCERPT_S)
            count++;
        if (count > cohort->excerpt_count) {
            start = reactions[i].time - 2 * rules->before_s;
            cohort->excerpt_first = i;
            cohort->excerpt_count = count;
        }
    }
    if (isnan(start))
        return;
    double end =
        reactions[cohort->excerpt_first + cohort->excerpt_count - 1].time + 1.5 * rules->after_s;
    cohort->excerpt_player = cohort->member_count;
    cohort->excerpt.point_count = 0;
    for (size_t i = point_search(waveform->points, waveform->point_count, start);
         i < waveform->point_count && waveform->points[i].time <= end; i++)
        add_state(&cohort->excerpt, &cohort->clusters->plan, calibration, &waveform->points[i]);
}

static void read_waveform(struct cohort *cohort, struct waveform *waveform,
                          const struct calibration *calibration, struct random *random)
{
    const struct reading_plan *plan = &cohort->clusters->plan;
    size_t first = cohort->reaction_count;
    timed_events_sort(waveform->events, waveform->event_count);
    shifts_add(&cohort->shifts, plan, calibration, waveform->points, waveform->point_count,
               waveform->events, waveform->event_count, random);
    for (size_t i = 0; i < waveform->event_count; i++) {
        const struct timed_event *event = &waveform->events[i];
        struct moment moment = timed_event_moment(waveform->events, waveform->event_count, i);
        struct reaction reaction = {.player = cohort->member_count, .event = event->kind};
        enum outcome outcome = reaction_extract(plan, &moment, calibration, waveform->points,
                                                waveform->point_count, &reaction);
        cohort->outcomes[event->kind][outcome]++;
        if (outcome != OUTCOME_KEPT)
            continue;
        cohort->reactions = reserve(cohort->reactions, &cohort->reaction_capacity,
                                    cohort->reaction_count + 1, sizeof reaction);
        cohort->reactions[cohort->reaction_count++] = reaction;
    }
    consider_excerpt(cohort, waveform, calibration, first);
    for (size_t i = 0; i < waveform->point_count;
         i += waveform->point_count / STATES_PER_WAVEFORM + 1)
        add_state(&cohort->states, plan, calibration, &waveform->points[i]);
}

int cohort_add_player(struct cohort *cohort, const char *name, struct waveform *waveforms,
                      size_t count, struct problem *problem)
{
    if (cohort->member_count == PLAYERS_MOST)
        return problem_set(problem, "there are over %d players", PLAYERS_MOST);
    struct member *member = &cohort->members[cohort->member_count];
    *member = (struct member){text_copy(name), calibrate(waveforms, count)};
    struct random random = random_seeded(cohort->seed, SHIFT_STREAMS + cohort->member_count);
    for (struct waveform *waveform = waveforms; waveform < waveforms + count; waveform++) {
        read_waveform(cohort, waveform, waveform->ready ? NULL : &member->calibration, &random);
        member->events += waveform->event_count;
    }
    cohort->member_count++;
    return 0;
}

static const char *event_name(const struct cohort *cohort, size_t number)
{
    return json_string_value(json_array_get(cohort->event_names, number));
}

static void choose_events(struct cohort *cohort)
{
    size_t players[EVENT_KINDS_MOST] = {0}, last[EVENT_KINDS_MOST] = {0}, count = 0;
    const char *names[EVENT_KINDS_MOST];
    for (size_t i = 0; i < cohort->reaction_count; i++) {
        const struct reaction *reaction = &cohort->reactions[i];
        size_t event = reaction->event;
        bool another = !players[event] || last[event] != reaction->player;
        last[event] = reaction->player;
        if (another && ++players[event] == 2)
            names[count++] = event_name(cohort, event);
    }
    if (!clusters_name_events(cohort->clusters, names, count))
        required(NULL);
}

static void choose_scale(struct cohort *cohort, int d)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < cohort->reaction_count; i++) {
        double prior = cohort->reactions[i].prior[d], change = cohort->reactions[i].change[d];
        low = fmin(low, fmin(prior, prior + change));
        high = fmax(high, fmax(prior, prior + change));
    }
    if (low < -READY_MOST || high > READY_MOST) {
        cohort->clusters->dimensions[d].offset = (low + high) / 2;
        cohort->clusters->dimensions[d].unit = high > low ? (high - low) / 2 : 1;
    }
}

static float rescaled(const struct dimension *dimension, double value)
{
    value = (value - dimension->offset) / dimension->unit;
    return isnan(value) ? NAN : fmin(fmax(value, -READY_MOST), READY_MOST);
}

static void rescale(struct cohort *cohort, int d)
{
    const struct dimension *dimension = &cohort->clusters->dimensions[d];
    for (size_t i = 0; i < cohort->reaction_count; i++) {
        struct reaction *reaction = &cohort->reactions[i];
        float peak = rescaled(dimension, (double)reaction->prior[d] + reaction->change[d]);
        reaction->prior[d] = rescaled(dimension, reaction->prior[d]);
        reaction->change[d] = peak - reaction->prior[d];
    }
    struct waveform *figures[] = {&cohort->states, &cohort->excerpt};
    for (size_t f = 0; f < COUNT_OF(figures); f++)
        for (size_t i = 0; i < figures[f]->point_count; i++)
            figures[f]->points[i].value[d] = rescaled(dimension, figures[f]->points[i].value[d]);
}

static void renumber_events(struct cohort *cohort)
{
    size_t kept = 0, excerpt_first = cohort->excerpt_first, excerpt_count = cohort->excerpt_count;
    for (size_t i = 0; i < cohort->reaction_count; i++) {
        struct reaction reaction = cohort->reactions[i];
        int event = clusters_find_event(cohort->clusters, event_name(cohort, reaction.event));
        if (event < 0) {
            cohort->outcomes[reaction.event][OUTCOME_KEPT]--;
            cohort->outcomes[reaction.event][OUTCOME_RARE]++;
            cohort->excerpt_first -= i < excerpt_first;
            cohort->excerpt_count -= i >= excerpt_first && i < excerpt_first + excerpt_count;
            continue;
        }
        reaction.event = event;
        cohort->reactions[kept++] = reaction;
    }
    cohort->reaction_count = kept;
}

void cohort_finish(struct cohort *cohort)
{
    bool fresh = !cohort->clusters->event_count;
    if (fresh)
        choose_events(cohort);
    renumber_events(cohort);
    for (int d = 0; d < cohort->clusters->plan.dimension_count; d++) {
        if (fresh)
            choose_scale(cohort, d);
        rescale(cohort, d);
    }
}

struct population cohort_population(const struct cohort *cohort)
{
    return (struct population){cohort->reactions, cohort->reaction_count, cohort->member_count};
}

void cohort_total_outcomes(const struct cohort *cohort, size_t totals[OUTCOME_COUNT])
{
    memset(totals, 0, OUTCOME_COUNT * sizeof *totals);
    for (size_t name = 0; name < json_array_size(cohort->event_names); name++)
        for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            totals[outcome] += cohort->outcomes[name][outcome];
}
