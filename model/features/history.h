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
    double *values; /* NULL where only `poor` is kept */
    bool *poor;
    size_t count, kept, capacity;
    int64_t next_index;
};

/* The newest beats or skin responses. Each item begins with its time. Starts zeroed. */
struct event_list {
    char *items;
    size_t item_size, count, kept, capacity;
};

struct heart_history {
    struct trace signal; /* indexed like the grid; only a pulse has values */
    struct trace rates;  /* value n stands at n heart rate periods */
    struct event_list beats;
};

/* Starts zeroed, and needs history_keep before use. */
struct history {
    struct heart_history heart[HEART_STREAM_COUNT];
    struct trace sc;
    struct event_list responses;
};

/* False when memory has run out; it then keeps at least what it did. */
bool history_keep(struct history *history, double window_s);
void history_release(struct history *history);
/* Forgets the beats of the last `samples` grid samples, and the heart rates that they reached. */
void history_retract_beats(struct heart_history *heart, int64_t samples, double end_time);
/* The last `samples` grid samples, the newest of which is `index`, at `end_time`. */
struct window history_window(const struct history *history, int64_t samples, int64_t index,
                             double end_time);

void event_list_add(struct event_list *list, const void *item);
/* Forgets those later than `time`. */
void event_list_retract(struct event_list *list, double time);

/* Indices that were skipped become missing values. */
void trace_add(struct trace *trace, int64_t index, double value, bool poor);
/* Marks the newest `count` values as poor. */
void trace_spoil(struct trace *trace, size_t count);
/* How many of the newest `count` values are not poor. */
size_t trace_good_among(const struct trace *trace, size_t count);
/* How many of the newest values it takes to hold `good` good ones; SIZE_MAX if there are fewer. */
size_t trace_span_of_good(const struct trace *trace, size_t good);
