#include "model/analysis/events/timed_events.h"

#include <math.h>
#include <stdlib.h>

static int by_time(const void *first, const void *second)
{
    const struct timed_event *a = first, *b = second;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->kind > b->kind) - (a->kind < b->kind);
}

void timed_events_sort(struct timed_event *events, size_t count)
{
    if (count)
        qsort(events, count, sizeof *events, by_time);
}

struct moment timed_event_moment(const struct timed_event *events, size_t count, size_t index)
{
    return (struct moment){index ? events[index - 1].time : -INFINITY, events[index].time,
                           index + 1 < count ? events[index + 1].time : INFINITY};
}

size_t timed_events_shift(const struct timed_event *events, size_t count, double start, double end,
                          struct random *random, struct timed_event *moved)
{
    double shift_s = random ? random_between(random, 0, end - start) : 0;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        double time = events[i].time + shift_s;
        if (events[i].time > start && events[i].time <= end)
            moved[kept++] =
                (struct timed_event){time > end ? time - (end - start) : time, events[i].kind};
    }
    timed_events_sort(moved, kept);
    return kept;
}

void tally_add(struct tally *tally, double value)
{
    if (isnan(value))
        return;
    tally->sum += value;
    tally->count++;
}

double tally_mean(const struct tally *tally)
{
    return tally->count ? tally->sum / tally->count : NAN;
}

bool timings_score(const struct tally timings[TIMING_COUNT], double strength[TIMING_COUNT])
{
    double mean = 0, squares = 0, seen = 0;
    for (int k = 0; k < TIMING_COUNT; k++) {
        if (!timings[k].count)
            continue;
        double value = tally_mean(&timings[k]), surprise = value - mean;
        mean += surprise / ++seen;
        squares += surprise * (value - mean);
    }
    if (!(squares > 1e-12 * mean * mean))
        return false;
    for (int k = 0; k < TIMING_COUNT; k++)
        strength[k] +=
            timings[k].count ? pow(tally_mean(&timings[k]) - mean, 2) * seen / squares : 1;
    return true;
}

double timings_p(const double strength[TIMING_COUNT], double real)
{
    double as_strong = 0;
    for (int k = 0; k < TIMING_COUNT; k++)
        as_strong += strength[k] >= real;
    return as_strong / TIMING_COUNT;
}
