#include "model/signal/grid.h"

#include <math.h>
#include <stddef.h>
#include <string.h>

#define GRID_PERIOD_S (1.0 / GRID_RATE_HZ)
#define ON_GRID_S 0.0011        /* covers times that were rounded to milliseconds */
#define BRIDGED_S 0.11          /* two lost samples at 32 Hz are interpolated, three are a gap */
#define BRIDGED_PERIODS 2.5     /* slow channels may lose one */
#define SLOWEST_PERIOD_S 2.5    /* anything longer is always a gap */
#define LONG_GAP_S 1.0          /* yields no grid samples */
#define READINGS_AWAITED_S 16.0 /* by then their watchers have called it a gap */
#define PERIOD_MEMORY_S 30.0
#define SURPRISES_MOST 6 /* then the device has changed its rate */
#define FILTERED_ABOVE_HZ 36.0
#define ANTI_ALIAS_HZ 12.0
#define EMG_OFFSET_HZ 10.0
#define EMG_ENVELOPE_HZ 4.0
#define LONGEST_S 1e13     /* beyond this a double cannot tell grid times apart */
#define LARGEST_VALUE 1e30 /* keeps sums of squares finite */

static bool is_emg(enum channel channel)
{
    return channel == CHANNEL_EMG_SMILE || channel == CHANNEL_EMG_FROWN;
}

/* Devices write 0 for an interval or a rate that they do not have. */
static bool is_usable(enum channel channel, double value)
{
    return fabs(value) <= LARGEST_VALUE && (channel < WAVEFORM_COUNT || value > 0);
}

/* Of the first grid sample at or after `time`. */
static int64_t index_at(double time)
{
    return (int64_t)ceil((time - ON_GRID_S) * GRID_RATE_HZ);
}

/* The latest grid time that a channel's samples cover. */
static double reach(const struct grid_channel *channel)
{
    return channel->last.time + (channel->filtering ? 1e-6 : ON_GRID_S);
}

static double longest_interval_s(const struct grid_channel *channel)
{
    if (channel->period_s == 0)
        return SLOWEST_PERIOD_S;
    return fmin(fmax(BRIDGED_S, BRIDGED_PERIODS * channel->period_s), SLOWEST_PERIOD_S);
}

static bool is_live(const struct grid_channel *channel, double time)
{
    return channel->seen && time - channel->last.time <= longest_interval_s(channel);
}

static void learn_period(struct grid_channel *channel, double interval_s)
{
    bool fits = channel->joined && interval_s > channel->period_s / 3;
    channel->surprises = fits ? 0 : channel->surprises + 1;
    /* Bursts look like a faster device, but only until the pause that follows them. */
    bool changed = channel->surprises >= SURPRISES_MOST * (channel->joined ? 16 : 1);
    if (changed) {
        channel->surprises = 0;
        channel->intervals = 0;
    }
    if (interval_s > SLOWEST_PERIOD_S || !(channel->joined || changed))
        return;
    if (channel->intervals * channel->period_s < PERIOD_MEMORY_S)
        channel->intervals++;
    channel->period_s += (interval_s - channel->period_s) / channel->intervals;
}

static void tune(struct grid_channel *channel, bool emg)
{
    static const double butterworth[2] = {1.8477590650225735, 0.7653668647301796};
    double period_s = channel->period_s;
    if (fabs(period_s - channel->tuned_for_s) < 0.01 * period_s)
        return;
    channel->tuned_for_s = period_s;
    filter_tune(&channel->offset, EMG_OFFSET_HZ * period_s, DAMPING_BUTTERWORTH);
    for (int i = 0; i < 2; i++) {
        /* Critical damping keeps an envelope from ringing below zero. */
        filter_tune(&channel->smooth[i], (emg ? 2 * EMG_ENVELOPE_HZ : ANTI_ALIAS_HZ) * period_s,
                    emg ? 2 : butterworth[i]);
    }
}

/* Low-passes a fast channel. Fast EMG is a raw signal, so it is centred and rectified first. */
static double condition(struct grid_channel *channel, bool emg, double value)
{
    bool was_filtering = channel->filtering && channel->joined;
    channel->filtering = channel->period_s > 0 && channel->period_s < 1 / FILTERED_ABOVE_HZ;
    if (!channel->filtering)
        return emg ? fabs(value) : value;
    tune(channel, emg);
    if (!was_filtering) {
        filter_settle(&channel->offset, value);
        for (int i = 0; i < 2; i++)
            filter_settle(&channel->smooth[i], emg ? 0 : value);
    }
    if (emg)
        value = fabs(filter_step(&channel->offset, value).high);
    for (int i = 0; i < 2; i++)
        value = filter_step(&channel->smooth[i], value).low;
    return emg ? fmax(value, 0) : value;
}

static void take(struct grid_channel *channel, bool emg, double time, double value)
{
    if (!(fabs(value) <= LARGEST_VALUE) || (channel->seen && time <= channel->last.time))
        return;
    channel->joined = is_live(channel, time);
    if (channel->seen)
        learn_period(channel, time - channel->last.time);
    channel->seen = true;
    channel->before = channel->last;
    channel->last = (struct grid_point){time, condition(channel, emg, value)};
}

static double between(const struct grid_channel *channel, double time)
{
    const struct grid_point *before = &channel->before, *last = &channel->last;
    double share = (time - before->time) / (last->time - before->time);
    if (share >= 1)
        return last->value;
    return before->value + fmax(share, 0) * (last->value - before->value);
}

/* The grid waits for `leader` alone. A channel slower than that is played one period late, which
 * draws straight lines between its samples without delaying the others. */
static double value_at(struct grid_channel *channel, const struct grid_channel *leader, double time)
{
    if (!is_live(channel, time))
        return NAN;
    bool slow = channel->period_s > 1.5 * fmax(leader->period_s, GRID_PERIOD_S);
    channel->delay_s = slow ? channel->period_s : 0;
    if (slow && channel->joined)
        return between(channel, time - channel->delay_s);
    if (!channel->filtering && fabs(time - channel->last.time) <= ON_GRID_S)
        return channel->last.value;
    if (channel->joined)
        return between(channel, time);
    return time >= channel->last.time - ON_GRID_S ? channel->last.value : NAN;
}

/* The first channel that is still sending, or NULL. */
static const struct grid_channel *leader_at(const struct grid *grid, double time)
{
    for (int c = 0; c < WAVEFORM_COUNT; c++) {
        if (is_live(&grid->channel[c], time))
            return &grid->channel[c];
    }
    return NULL;
}

/* True when some channel spans the time since the newest sample without a gap. */
static bool is_bridged(const struct grid *grid, double time)
{
    return leader_at(grid, time) || time <= grid->steps_until ||
           time - grid->newest_time <= LONG_GAP_S;
}

/* Only the newest heart rate of a grid period matters, but every interval does. */
static void queue_reading(struct grid *grid, enum channel channel, double time, double value)
{
    if (!is_usable(channel, value))
        return;
    struct grid_readings *readings = channel == CHANNEL_RR ? &grid->rr : &grid->hr;
    if (channel == CHANNEL_HR && readings->count > 0 &&
        index_at(readings->waiting[readings->count - 1].time) == index_at(time))
        readings->count--;
    if (readings->count < GRID_READINGS_MOST)
        readings->waiting[readings->count++] = (struct grid_point){time, value};
    grid->steps_until = time + READINGS_AWAITED_S;
}

static double next_reading(const struct grid *grid, struct grid_readings *readings)
{
    if (readings->count == 0 || index_at(readings->waiting[0].time) > grid->next_index)
        return NAN;
    struct grid_point first = readings->waiting[0];
    memmove(readings->waiting, readings->waiting + 1, (size_t)--readings->count * sizeof first);
    readings->given_time = grid->start_time + first.time;
    return first.value;
}

static double next_time(const struct grid *grid)
{
    return (double)grid->next_index * GRID_PERIOD_S;
}

static void emit(struct grid *grid, const struct grid_channel *leader, grid_listener *listener,
                 void *context)
{
    double time = next_time(grid);
    struct sample sample = {.time = grid->start_time + time};
    for (int c = 0; c < WAVEFORM_COUNT; c++)
        sample.value[c] = leader ? value_at(&grid->channel[c], leader, time) : NAN;
    sample.value[CHANNEL_RR] = next_reading(grid, &grid->rr);
    sample.value[CHANNEL_HR] = next_reading(grid, &grid->hr);
    listener(context, grid->next_index++, &sample);
}

/* Emits the grid samples that nothing from `now` on can alter. They come out the same in one call
 * as in many, which is why empty samples need not be stored. */
static void catch_up(struct grid *grid, double now, grid_listener *listener, void *context)
{
    while (next_time(grid) < now - ON_GRID_S) {
        const struct grid_channel *leader = NULL;
        for (int c = 0; c < WAVEFORM_COUNT && !leader; c++) {
            const struct grid_channel *channel = &grid->channel[c];
            if (channel->seen && next_time(grid) <= reach(channel))
                leader = channel;
            else if (is_live(channel, now))
                return;
        }
        if (!leader && next_time(grid) > grid->steps_until)
            return;
        emit(grid, leader, listener, context);
    }
}

void grid_push(struct grid *grid, const struct sample *sample, grid_listener *listener,
               void *context)
{
    bool empty = true;
    for (int c = 0; c < CHANNEL_COUNT && empty; c++)
        empty = !is_usable(c, sample->value[c]);
    if (!(fabs(sample->time) < LONGEST_S) || (empty && !grid->started))
        return;
    if (!grid->started) {
        grid->started = true;
        grid->start_time = sample->time;
    }
    double time = sample->time - grid->start_time;
    if (time < grid->newest_time)
        return;
    catch_up(grid, time, listener, context);
    if (empty)
        return;
    if (!is_bridged(grid, time) && index_at(time) > grid->next_index)
        grid->next_index = index_at(time);
    grid->newest_time = time;

    for (int c = 0; c < WAVEFORM_COUNT; c++)
        take(&grid->channel[c], is_emg(c), time, sample->value[c]);
    for (int c = WAVEFORM_COUNT; c < CHANNEL_COUNT; c++)
        queue_reading(grid, c, time, sample->value[c]);
    const struct grid_channel *leader = leader_at(grid, time);
    while (next_time(grid) <= (leader ? reach(leader) : time + ON_GRID_S))
        emit(grid, leader, listener, context);
}

double grid_input_rate_hz(const struct grid *grid)
{
    for (int c = 0; c < WAVEFORM_COUNT; c++) {
        if (grid->channel[c].period_s > 0)
            return 1 / grid->channel[c].period_s;
    }
    return NAN;
}
