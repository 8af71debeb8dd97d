#include "model/signal/grid.h"

#include <math.h>
#include <stddef.h>

#define GRID_PERIOD_S (1.0 / GRID_RATE_HZ)
#define ON_GRID_S 0.0011     /* covers times that were rounded to milliseconds */
#define BRIDGED_S 0.11       /* two lost samples at 32 Hz are interpolated, three are a gap */
#define BRIDGED_PERIODS 2.5  /* slow channels may lose one */
#define SLOWEST_PERIOD_S 2.5 /* anything longer is always a gap */
#define LONG_GAP_S 1.0       /* yields no grid samples */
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
static double value_at(const struct grid_channel *channel, const struct grid_channel *leader,
                       double time)
{
    if (!is_live(channel, time))
        return NAN;
    bool slow = channel->period_s > 1.5 * fmax(leader->period_s, GRID_PERIOD_S);
    if (slow && channel->joined)
        return between(channel, time - channel->period_s);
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

/* True when some channel spans the time since `from` without a gap. */
static bool is_bridged(const struct grid *grid, double from, double time)
{
    for (int c = 0; c < WAVEFORM_COUNT; c++) {
        if (is_live(&grid->channel[c], time))
            return true;
    }
    return time - from <= LONG_GAP_S;
}

static void emit_until(struct grid *grid, const struct grid_channel *leader, double until,
                       grid_listener *listener, void *context)
{
    for (;;) {
        double time = (double)grid->next_index * GRID_PERIOD_S;
        if (time > until)
            return;
        struct sample sample = sample_empty(grid->start_time + time);
        for (int c = 0; c < WAVEFORM_COUNT; c++)
            sample.value[c] = leader ? value_at(&grid->channel[c], leader, time) : NAN;
        listener(context, grid->next_index++, &sample);
    }
}

void grid_push(struct grid *grid, const struct sample *sample, grid_listener *listener,
               void *context)
{
    if (!(fabs(sample->time) < LONGEST_S))
        return;
    if (!grid->started) {
        grid->started = true;
        grid->start_time = sample->time;
    }
    double time = sample->time - grid->start_time;
    if (time < grid->newest_time)
        return;
    if (!is_bridged(grid, grid->newest_time, time))
        grid->next_index = (int64_t)ceil((time - ON_GRID_S) * GRID_RATE_HZ);
    grid->newest_time = time;

    for (int c = 0; c < WAVEFORM_COUNT; c++)
        take(&grid->channel[c], is_emg(c), time, sample->value[c]);
    const struct grid_channel *leader = leader_at(grid, time);
    double until = leader ? leader->last.time : time;
    emit_until(grid, leader, leader && leader->filtering ? until + 1e-6 : until + ON_GRID_S,
               listener, context);
}

double grid_input_rate_hz(const struct grid *grid)
{
    for (int c = 0; c < WAVEFORM_COUNT; c++) {
        if (grid->channel[c].period_s > 0)
            return 1 / grid->channel[c].period_s;
    }
    return NAN;
}
