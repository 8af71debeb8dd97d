/* The inputs of the tension model: heart and skin at this moment, each against the player's own
 * past. Each starts at 0, which means "as usual", and returns there slowly when its signal is lost,
 * so that one model serves any set of sensors and never jumps. */
#pragma once

#include <stdbool.h>

#include "model/signal/verdict.h"

#define TENSION_PERIOD SAMPLES(0.25)

enum tension_input {
    TENSION_HEART,
    TENSION_SKIN,
    TENSION_RESPONSES,
    TENSION_INPUT_COUNT
};

/* What the sound signals say at this moment. */
struct tension_reading {
    double heart_bpm;  /* of the newest beat or reading; NaN unless a heart stream is sound */
    double skin_us;    /* low-passed; NaN unless the skin is sound */
    double rise_us;    /* how far skin responses have risen since the last reading */
    bool skin_shifted; /* the electrodes have moved since then */
};

/* A signal's usual level. */
struct reference {
    double seen_s, level;
};

/* Starts zeroed. */
struct tension {
    struct reference heart, skin, responses;
    double heart_log, skin_log, activity; /* smoothed */
    double skin_offset;                   /* cancels the shifts of the electrodes */
    double wanted[TENSION_INPUT_COUNT];   /* where the inputs are heading */
    double input[TENSION_INPUT_COUNT];
    bool present; /* some signal is sound */
};

/* Call once in each TENSION_PERIOD. */
void tension_step(struct tension *tension, const struct tension_reading *reading);
