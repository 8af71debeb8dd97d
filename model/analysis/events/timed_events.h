/* The events of one recording. A body also moves by itself, so analyses read a recording again with
 * all its events moved by one random time, wrapping round at its end. That keeps the events'
 * spacing and the signal's own swings, and breaks only the link between them. */
#pragma once

#include "model/base/random.h"
#include "model/estimate/reaction.h"

#define SHIFT_COUNT 99
#define TIMING_COUNT (1 + SHIFT_COUNT) /* the real times, and then each shift */

struct timed_event {
    double time;
    size_t kind;
};

void timed_events_sort(struct timed_event *events, size_t count);
/* Of one among events in rising time. */
struct moment timed_event_moment(const struct timed_event *events, size_t count, size_t index);
/* Fills `moved`, in rising time, with those in (start, end], and returns how many. They are shifted
 * unless `random` is NULL. */
size_t timed_events_shift(const struct timed_event *events, size_t count, double start, double end,
                          struct random *random, struct timed_event *moved);

struct tally {
    double sum, count;
};

/* Ignores NaN. */
void tally_add(struct tally *tally, double value);
/* NaN for no values. */
double tally_mean(const struct tally *tally);
/* Adds the squared standard score of each timing's mean to its `strength`. All are treated alike,
 * so that the real timing is exchangeable with the others if events do nothing. False, with nothing
 * added, if they do not vary. */
bool timings_score(const struct tally timings[TIMING_COUNT], double strength[TIMING_COUNT]);
/* The share of the timings whose strength is at least `real`. */
double timings_p(const double strength[TIMING_COUNT], double real);
