#include "proto/files/value_check.h"

#include <math.h>

enum {
    NEGATIVE,
    LOW,
    HIGH,
    SIDE_COUNT
};

static const struct {
    double least, most;
    const char *unit, *causes[SIDE_COUNT];
} ranges[CHANNEL_COUNT] = {
    [CHANNEL_SC] = {0.04,
                    200,
                    "microsiemens",
                    {"if it was centred or filtered, give the raw level with --sc",
                     "for siemens give --sc-unit S, and for millisiemens mS; or were the "
                     "electrodes off?",
                     "converter counts need their sensor's formula; for resistance give --sc-unit "
                     "kohm or ohm, and for nanosiemens nS"}},
    [CHANNEL_RR] = {200,
                    3000,
                    "a beat interval in milliseconds",
                    {"--rr none leaves it out", "if it is a breathing rate, give --rr none",
                     "convert it, or give --rr none"}},
    [CHANNEL_HR] = {20,
                    260,
                    "beats a minute",
                    {"if it is a pulse wave, name it with --bvp",
                     "if it is a pulse wave, name it with --bvp",
                     "name beat intervals with --rr, and a pulse wave with --bvp"}},
};

void value_check_add(struct value_check *check, const struct sample *sample)
{
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        double value = sample->value[i];
        /* Devices write 0 for a value that they do not have. */
        if (!ranges[i].unit || isnan(value) || value == 0)
            continue;
        check->channel[i].count++;
        if (value >= ranges[i].least && value <= ranges[i].most)
            continue;
        int side = value < 0 ? NEGATIVE : value < ranges[i].least ? LOW : HIGH;
        check->channel[i].outside[side]++;
        check->channel[i].sum[side] += value;
    }
}

void value_check_warn(const struct value_check *check, const struct recording_options *options)
{
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        const double *outside = check->channel[i].outside;
        double count = check->channel[i].count;
        int side = outside[NEGATIVE] > count / 4  ? NEGATIVE
                   : outside[HIGH] > outside[LOW] ? HIGH
                                                  : LOW;
        if (outside[side] > count / (side == NEGATIVE ? 4 : 2))
            recording_warn(options, "%.0f%% of %s is around %.4g, which cannot be %s; %s",
                           100 * outside[side] / count, channel_names[i],
                           check->channel[i].sum[side] / outside[side], ranges[i].unit,
                           ranges[i].causes[side]);
    }
}
