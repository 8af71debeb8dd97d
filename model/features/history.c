#include "model/features/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/signal/sample.h"

#define BEATS_PER_S_MOST 4
#define RESPONSES_PER_S_MOST 2

/* Spare room, so that the oldest entries are dropped in batches. */
static size_t with_slack(size_t kept)
{
    return kept + kept / 16 + 1;
}

static bool trace_keep(struct trace *trace, size_t kept, bool with_values)
{
    if (kept <= trace->kept)
        return true;
    double *values = with_values ? realloc(trace->values, with_slack(kept) * sizeof *values) : NULL;
    if (with_values && !values)
        return false;
    trace->values = values;
    bool *poor = realloc(trace->poor, with_slack(kept) * sizeof *poor);
    if (!poor)
        return false;
    trace->poor = poor;
    trace->kept = kept;
    trace->capacity = with_slack(kept);
    return true;
}

static void trace_append(struct trace *trace, double value, bool poor)
{
    if (trace->count == trace->capacity) {
        size_t dropped = trace->count - trace->kept;
        if (trace->values)
            memmove(trace->values, trace->values + dropped, trace->kept * sizeof *trace->values);
        memmove(trace->poor, trace->poor + dropped, trace->kept * sizeof *trace->poor);
        trace->count = trace->kept;
    }
    if (trace->values)
        trace->values[trace->count] = value;
    trace->poor[trace->count++] = poor;
}

void trace_add(struct trace *trace, int64_t index, double value, bool poor)
{
    if (index - trace->next_index >= (int64_t)trace->kept) {
        trace->count = 0;
        trace->next_index = index;
    }
    for (; trace->next_index < index; trace->next_index++)
        trace_append(trace, NAN, true);
    trace_append(trace, value, poor || isnan(value));
    trace->next_index++;
}

void trace_spoil(struct trace *trace, size_t count)
{
    for (size_t i = count < trace->count ? trace->count - count : 0; i < trace->count; i++)
        trace->poor[i] = true;
}

size_t trace_good_among(const struct trace *trace, size_t count)
{
    count = count < trace->count ? count : trace->count;
    const bool *end = trace->poor + trace->count;
    size_t good = count;
    for (const bool *at = memchr(end - count, true, count); at && at < end; at++)
        good -= *at;
    return good;
}

size_t trace_span_of_good(const struct trace *trace, size_t good)
{
    for (size_t span = 1; span <= trace->count; span++) {
        if (!trace->poor[trace->count - span] && --good == 0)
            return span;
    }
    return SIZE_MAX;
}

/* The values later than grid index `start`, where one value spans `stride` grid samples. */
static struct series trace_after(const struct trace *trace, int64_t start, int64_t stride)
{
    int64_t oldest = trace->next_index - (int64_t)trace->count;
    int64_t first = start / stride + 1 > oldest ? start / stride + 1 : oldest;
    size_t skipped = first < trace->next_index ? (size_t)(first - oldest) : trace->count;
    return (struct series){
        .values = trace->values + skipped,
        .poor = trace->poor + skipped,
        .count = trace->count - skipped,
        .first_time_s = (double)(first * stride - start) / GRID_RATE_HZ,
        .period_s = (double)stride / GRID_RATE_HZ,
    };
}

static bool event_list_keep(struct event_list *list, size_t kept, size_t item_size)
{
    if (kept <= list->kept)
        return true;
    char *items = realloc(list->items, with_slack(kept) * item_size);
    if (items)
        *list = (struct event_list){items, item_size, list->count, kept, with_slack(kept)};
    return items != NULL;
}

static void *event_at(const struct event_list *list, size_t place)
{
    return list->items + place * list->item_size;
}

/* How many are no later than `time`. */
static size_t events_until(const struct event_list *list, double time)
{
    size_t count = list->count;
    while (count > 0 && *(const double *)event_at(list, count - 1) > time)
        count--;
    return count;
}

void event_list_add(struct event_list *list, const void *item)
{
    if (list->count == list->capacity) {
        memmove(list->items, event_at(list, list->count - list->kept),
                list->kept * list->item_size);
        list->count = list->kept;
    }
    memcpy(event_at(list, list->count++), item, list->item_size);
}

void event_list_retract(struct event_list *list, double time)
{
    list->count = events_until(list, time);
}

bool history_keep(struct history *history, double window_s)
{
    size_t seconds = (size_t)ceil(window_s);
    for (int i = 0; i < HEART_STREAM_COUNT; i++) {
        struct heart_history *heart = &history->heart[i];
        size_t beats = i == HEART_HR ? 1 : seconds * BEATS_PER_S_MOST; /* a rate has none */
        if (!trace_keep(&heart->signal, seconds * GRID_RATE_HZ, i == HEART_PULSE) ||
            !trace_keep(&heart->rates, seconds / HEART_RATE_PERIOD_S + 1, true) ||
            !event_list_keep(&heart->beats, beats, sizeof(struct beat)))
            return false;
    }
    return event_list_keep(&history->responses, seconds * RESPONSES_PER_S_MOST,
                           sizeof(struct skin_response)) &&
           trace_keep(&history->sc, seconds * GRID_RATE_HZ, true);
}

static void trace_release(struct trace *trace)
{
    free(trace->values);
    free(trace->poor);
}

void history_release(struct history *history)
{
    for (int i = 0; i < HEART_STREAM_COUNT; i++) {
        trace_release(&history->heart[i].signal);
        trace_release(&history->heart[i].rates);
        free(history->heart[i].beats.items);
    }
    trace_release(&history->sc);
    free(history->responses.items);
}

void history_retract_beats(struct heart_history *heart, int64_t samples, double end_time)
{
    event_list_retract(&heart->beats, end_time - (double)samples / GRID_RATE_HZ);
    int64_t first_rate = (heart->signal.next_index - samples) / HEART_RATE_SAMPLES + 1;
    if (first_rate < heart->rates.next_index)
        trace_spoil(&heart->rates, (size_t)(heart->rates.next_index - first_rate));
}

struct window history_window(const struct history *history, int64_t samples, int64_t index,
                             double end_time)
{
    int64_t start = index - samples;
    double start_time = end_time - (double)samples / GRID_RATE_HZ;
    size_t first = events_until(&history->responses, start_time);
    struct window window = {
        .samples = (size_t)samples,
        .bvp = trace_after(&history->heart[HEART_PULSE].signal, start, 1),
        .sc = trace_after(&history->sc, start, 1),
        .has_sc = history->sc.count > 0,
        .responses = event_at(&history->responses, first),
        .response_count = history->responses.count - first,
    };
    for (int i = 0; i < HEART_STREAM_COUNT; i++) {
        const struct heart_history *heart = &history->heart[i];
        first = events_until(&heart->beats, start_time);
        window.heart[i] = (struct heart_window){
            .exists = heart->signal.count > 0,
            .good = trace_good_among(&heart->signal, (size_t)samples),
            .rates = trace_after(&heart->rates, start, HEART_RATE_SAMPLES),
            .beats = event_at(&heart->beats, first),
            .beat_count = heart->beats.count - first,
        };
    }
    return window;
}
