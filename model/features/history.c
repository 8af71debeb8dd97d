#include "model/features/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/signal/sample.h"

#define BEATS_PER_S_MOST 4

/* Spare room, so that the oldest entries are dropped in batches. */
static size_t with_slack(size_t kept)
{
    return kept + kept / 16 + 1;
}

static void trace_keep(struct trace *trace, size_t kept)
{
    if (kept <= trace->kept)
        return;
    trace->kept = kept;
    trace->capacity = with_slack(kept);
    trace->values = reallocate(trace->values, trace->capacity, sizeof *trace->values);
    trace->poor = reallocate(trace->poor, trace->capacity, sizeof *trace->poor);
}

static void trace_append(struct trace *trace, double value, bool poor)
{
    if (trace->count == trace->capacity) {
        size_t dropped = trace->count - trace->kept;
        memmove(trace->values, trace->values + dropped, trace->kept * sizeof *trace->values);
        memmove(trace->poor, trace->poor + dropped, trace->kept * sizeof *trace->poor);
        trace->count = trace->kept;
    }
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
    size_t good = 0;
    for (size_t i = count < trace->count ? trace->count - count : 0; i < trace->count; i++)
        good += !trace->poor[i];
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

void history_keep(struct history *history, double window_s)
{
    size_t seconds = (size_t)ceil(window_s);
    trace_keep(&history->bvp, seconds * GRID_RATE_HZ);
    trace_keep(&history->sc, seconds * GRID_RATE_HZ);
    trace_keep(&history->hr, seconds / HEART_RATE_PERIOD_S + 1);
    if (seconds * BEATS_PER_S_MOST <= history->beats_kept)
        return;
    history->beats_kept = seconds * BEATS_PER_S_MOST;
    history->beat_capacity = with_slack(history->beats_kept);
    history->beats = reallocate(history->beats, history->beat_capacity, sizeof *history->beats);
}

void history_release(struct history *history)
{
    struct trace *traces[] = {&history->bvp, &history->sc, &history->hr};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        free(traces[i]->values);
        free(traces[i]->poor);
    }
    free(history->beats);
}

void history_add_beat(struct history *history, const struct beat *beat)
{
    if (history->beat_count == history->beat_capacity) {
        memmove(history->beats, history->beats + history->beat_count - history->beats_kept,
                history->beats_kept * sizeof *history->beats);
        history->beat_count = history->beats_kept;
    }
    history->beats[history->beat_count++] = *beat;
}

static size_t beats_before(const struct history *history, int64_t samples, double end_time)
{
    double start_time = end_time - (double)samples / GRID_RATE_HZ;
    size_t count = history->beat_count;
    while (count > 0 && history->beats[count - 1].time > start_time)
        count--;
    return count;
}

void history_retract_beats(struct history *history, int64_t samples, double end_time)
{
    history->beat_count = beats_before(history, samples, end_time);
    int64_t first_rate = (history->bvp.next_index - samples) / HEART_RATE_SAMPLES + 1;
    if (first_rate < history->hr.next_index)
        trace_spoil(&history->hr, (size_t)(history->hr.next_index - first_rate));
}

struct window history_window(const struct history *history, int64_t samples, double end_time)
{
    int64_t start = history->bvp.next_index - 1 - samples;
    size_t first_beat = beats_before(history, samples, end_time);
    return (struct window){
        .hr = trace_after(&history->hr, start, HEART_RATE_SAMPLES),
        .bvp = trace_after(&history->bvp, start, 1),
        .sc = trace_after(&history->sc, start, 1),
        .samples = (size_t)samples,
        .beats = history->beats + first_beat,
        .beat_count = history->beat_count - first_beat,
    };
}
