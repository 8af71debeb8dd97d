/* The recent past of a body, from which any window is cut. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/features/window.h"
#include "model/signal/verdict.h"

#define HEART_RATE_PERIOD_S 5
#define HEART_RATE_SAMPLES SAMPLES(HEART_RATE_PERIOD_S)

/* The newest values of an evenly spaced signal, side by side in memory. Starts zeroed. */
struct trace {
    double *values;
    bool *poor;
    size_t count, kept, capacity;
    int64_t next_index;
};

/* Starts zeroed, and needs history_keep before use. */
struct history {
    struct trace bvp, sc; /* indexed like the grid */
    struct trace hr;      /* value n stands at n heart rate periods */
    struct beat *beats;
    size_t beat_count, beats_kept, beat_capacity;
};

void history_keep(struct history *history, double window_s);
void history_release(struct history *history);
void history_add_beat(struct history *history, const struct beat *beat);
/* Forgets the beats of the last `samples` grid samples, and the heart rates that they reached. */
void history_retract_beats(struct history *history, int64_t samples, double end_time);
/* The series and beats of the last `samples` grid samples, the newest of which is at `end_time`. */
struct window history_window(const struct history *history, int64_t samples, double end_time);

/* Indices that were skipped become missing values. */
void trace_add(struct trace *trace, int64_t index, double value, bool poor);
/* Marks the newest `count` values as poor. */
void trace_spoil(struct trace *trace, size_t count);
/* How many of the newest `count` values are not poor. */
size_t trace_good_among(const struct trace *trace, size_t count);
/* How many of the newest values it takes to hold `good` good ones; SIZE_MAX if there are fewer. */
size_t trace_span_of_good(const struct trace *trace, size_t good);
