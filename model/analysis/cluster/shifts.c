#include "model/analysis/cluster/shifts.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"

/* One kind of event in one recording. */
struct kind_changes {
    struct tally set[DIMENSIONS_MOST][TIMING_COUNT];
};

static void add_kind(struct shifts *shifts, size_t kind, int d, const struct tally *sets)
{
    timings_score(sets, shifts->strength);
    for (int k = 0; k < TIMING_COUNT; k++) {
        struct tally *total = k ? &shifts->shifted[kind][d] : &shifts->real[kind][d];
        total->sum += sets[k].sum;
        total->count += sets[k].count;
    }
}

void shifts_add(struct shifts *shifts, const struct reading_plan *plan,
                const struct calibration *calibration, const struct point *points,
                size_t point_count, const struct timed_event *events, size_t event_count,
                struct random *random)
{
    if (!point_count)
        return;
    struct reading_plan keep_all = *plan;
    keep_all.rules.threshold = 0;
    double start = points[0].time, end = points[point_count - 1].time;
    struct timed_event *moved = allocate(event_count, sizeof *moved);
    struct kind_changes *kinds[EVENT_KINDS_MOST] = {0};
    for (int k = 0; k < TIMING_COUNT; k++) {
        size_t count =
            timed_events_shift(events, event_count, start, end, k ? random : NULL, moved);
        for (size_t i = 0; i < count; i++) {
            struct moment moment = timed_event_moment(moved, count, i);
            struct reaction reaction;
            if (reaction_extract(&keep_all, &moment, calibration, points, point_count, &reaction) !=
                OUTCOME_KEPT)
                continue;
            struct kind_changes **kind = &kinds[moved[i].kind];
            *kind = *kind ? *kind : allocate(1, sizeof **kind);
            for (int d = 0; d < plan->dimension_count; d++)
                tally_add(&(*kind)->set[d][k], reaction.change[d]);
        }
    }
    for (size_t kind = 0; kind < EVENT_KINDS_MOST; kind++) {
        for (int d = 0; kinds[kind] && d < plan->dimension_count; d++)
            add_kind(shifts, kind, d, kinds[kind]->set[d]);
        free(kinds[kind]);
    }
    free(moved);
}

double shifts_p(const struct shifts *shifts)
{
    return timings_p(shifts->strength, shifts->strength[0]);
}

double shifts_ratio(const struct shifts *shifts)
{
    double sum = 0;
    for (int k = 1; k < TIMING_COUNT; k++)
        sum += shifts->strength[k];
    return sum > 0 ? shifts->strength[0] * SHIFT_COUNT / sum : NAN;
}
