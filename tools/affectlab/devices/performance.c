#include "tools/affectlab/devices/performance.h"

#include <stdlib.h>

#include "daemon/lib/ports/playback.h"
#include "model/base/memory.h"
#include "model/sim/player.h"
#include "tools/affectlab/input/input.h"
#include "tools/command/command.h"

#define PLAYER_RATE_HZ 1000
#define COUNTS_MOST 4095

struct performance {
    struct playback *playback;
    struct player *player;
    double pulse_middle, pulse_range; /* what maps to half, and to all, of the converter's range */
    bool emg;

    /* Each channel's newest value at or before the time asked for, and the sample after. */
    struct sample before, after;
    double first_time;
    bool started;
};

static int next_sample(struct performance *performance, struct sample *sample,
                       struct problem *problem)
{
    if (performance->player) {
        player_next(performance->player, sample);
        return 1;
    }
    struct reading reading = {0};
    struct gap gap;
    int status = playback_next(performance->playback, &reading, &gap, problem);
    *sample = reading.sample;
    return status;
}

/* A pulse that is already in 12-bit counts stays as it is. */
static int fit_pulse(struct performance *performance, struct problem *problem)
{
    double least = INFINITY, most = -INFINITY;
    struct sample sample;
    int status;
    while ((status = next_sample(performance, &sample, problem)) > 0) {
        least = fmin(least, sample.value[CHANNEL_BVP]);
        most = fmax(most, sample.value[CHANNEL_BVP]);
    }
    bool counts = least >= 0 && most <= COUNTS_MOST && most - least >= 100;
    performance->pulse_middle = counts ? COUNTS_MOST / 2.0 : (least + most) / 2;
    performance->pulse_range = counts ? COUNTS_MOST : fmax((most - least) / 0.9, 1e-12);
    return status;
}

static void print_warning(void *path, const char *text)
{
    command_warn("%s: %s", (const char *)path, text);
}

struct performance *performance_of_file(const char *path, bool loops, struct problem *problem)
{
    if (input_check_options(problem) != 0)
        return NULL;
    struct performance *performance = allocate(1, sizeof *performance);
    struct recording_options options = recording_options;
    options.warn = print_warning;
    performance->playback = playback_open(path, NULL, &options, problem);
    int status = performance->playback ? fit_pulse(performance, problem) : -1;
    playback_close(performance->playback);
    performance->playback =
        status == 0 ? playback_open(path, NULL, &recording_options, problem) : NULL;
    if (!performance->playback) {
        free(performance);
        return NULL;
    }
    performance->emg = playback_has(performance->playback, CHANNEL_EMG_SMILE) ||
                       playback_has(performance->playback, CHANNEL_EMG_FROWN);
    if (loops)
        playback_loop(performance->playback);
    return performance;
}

struct performance *performance_of_player(uint64_t seed, bool emg)
{
    struct player_settings settings = player_settings_for(seed);
    settings.rate_hz = PLAYER_RATE_HZ;
    settings.emg = emg;
    struct performance *performance = allocate(1, sizeof *performance);
    *performance =
        (struct performance){.player = player_create(&settings), .pulse_range = 4, .emg = emg};
    return performance;
}

void performance_close(struct performance *performance)
{
    if (!performance)
        return;
    playback_close(performance->playback);
    if (performance->player)
        player_destroy(performance->player);
    free(performance);
}

/* An empty cell keeps the value before it. */
static int advance(struct performance *performance, struct problem *problem)
{
    struct sample sample;
    int status = next_sample(performance, &sample, problem);
    if (status <= 0)
        return status;
    if (!performance->started) {
        performance->first_time = sample.time;
        performance->after = sample;
    }
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (isnan(sample.value[channel]))
            sample.value[channel] = performance->after.value[channel];
    performance->before = performance->after;
    performance->after = sample;
    performance->started = true;
    return 1;
}

static double value_at(const struct performance *performance, double time, int channel,
                       double absent)
{
    const struct sample *before = &performance->before, *after = &performance->after;
    double share = clamp((time - before->time) / (after->time - before->time), 0, 1);
    double value =
        before->value[channel] + share * (after->value[channel] - before->value[channel]);
    return isnan(value) ? absent : value;
}

int performance_at(struct performance *performance, double time, struct inputs *inputs,
                   struct problem *problem)
{
    while (!performance->started ||
           performance->after.time - performance->first_time < time - 1e-6) {
        int status = advance(performance, problem);
        if (status <= 0)
            return status;
    }
    time += performance->first_time;
    double pulse = value_at(performance, time, CHANNEL_BVP, performance->pulse_middle);
    inputs->pulse = 0.5 + (pulse - performance->pulse_middle) / performance->pulse_range;
    inputs->sc_us = value_at(performance, time, CHANNEL_SC, 0);
    for (int i = 0; i < 2; i++)
        inputs->emg_mv[i] =
            value_at(performance, time, CHANNEL_EMG_SMILE + i, performance->emg ? 0 : NAN);
    return 1;
}
