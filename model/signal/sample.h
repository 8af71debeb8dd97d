/* One moment of a player's signals. */
#pragma once

#include <stdbool.h>

#define GRID_RATE_HZ 32

enum channel {
    CHANNEL_BVP,       /* any scale and offset */
    CHANNEL_SC,        /* microsiemens */
    CHANNEL_EMG_SMILE, /* zygomaticus major, millivolts */
    CHANNEL_EMG_FROWN, /* corrugator supercilii, millivolts */
    CHANNEL_RR,        /* milliseconds: the beat interval that ends at or shortly before `time` */
    CHANNEL_HR,        /* beats a minute */
    CHANNEL_COUNT,
};

/* The first channels are waveforms, which are resampled to the grid. */
#define WAVEFORM_COUNT CHANNEL_RR

/* As in recording files and the database. */
extern const char *const channel_names[CHANNEL_COUNT];

struct sample {
    double time;                 /* seconds */
    double value[CHANNEL_COUNT]; /* NaN where this sample has no value for the channel */
};

/* A sample with no values. Pushing one only advances time. */
struct sample sample_empty(double time);
bool sample_is_empty(const struct sample *sample);
