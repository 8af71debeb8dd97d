/* How steep a beat is and how often one comes, from the slope of the pulse wave alone. No decision
 * about a beat feeds back into it, so a wrong one cannot lock in a doubled or halved rate. */
#pragma once

#include <stdint.h>

#define RHYTHM_LAG_LEAST 9 /* 213 bpm */
#define RHYTHM_LAG_MOST 56 /* 34 bpm */
#define RHYTHM_LAGS 64
#define RHYTHM_BLOCKS 5

/* Starts zeroed. */
struct rhythm {
    int64_t count;
    double period;    /* in samples; 0 until there is one */
    double steepness; /* of a usual beat */
    double envelope;  /* jumps to any steeper slope, and then sinks */
    double block_steepest[RHYTHM_BLOCKS];
    int blocks, block_filled;
    float mean, recent[2 * RHYTHM_LAGS], correlation[RHYTHM_LAGS];
};

void rhythm_add(struct rhythm *rhythm, double slope);
