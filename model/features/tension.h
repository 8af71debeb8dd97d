/* The inputs of the tension model: heart and skin at this moment, each against the player's own
 * past. Each starts at 0, which means "as usual", and returns there slowly when its signal is lost,
 * so that one model serves any set of sensors and never jumps. */
#pragma once

#include <stdbool.h>

#include "model/signal/verdict.h"

#define TENSION_PERIOD SAMPLES(0.25)

/* Each lies between -1 and 1. */
enum tension_input {
    TENSION_HEART,     /* heart rate above its resting level */
    TENSION_SKIN,      /* skin level above that of the last minutes, for this player's swings */
    TENSION_RESPONSES, /* skin responses beyond the usual */
    TENSION_INPUT_COUNT
};

/* What the sound signals say at this moment. */
struct tension_reading {
    double heart_bpm;  /* of the newest beat or reading; NaN unless a heart stream is sound */
    double skin_us;    /* low-passed; NaN unless the skin is sound */
    double rise_us;    /* how far skin responses have risen since the last reading */
    bool skin_shifted; /* it has come back from a fault at another level */
    bool contact_lost; /* and the electrodes were off during that fault */
};

/* Starts zeroed. */
struct tension {
    double heart_seen_s, skin_seen_s;
    /* Logarithms, so that one person's 10% is like another's. */
    double heart_quick, heart_slow, heart_recent, heart_rest;
    double skin, skin_recent, skin_swing;
    double skin_offset;                 /* cancels the shifts of the electrodes */
    double activity, usual_activity;    /* microsiemens a second */
    double wanted[TENSION_INPUT_COUNT]; /* where the inputs are heading */
    double input[TENSION_INPUT_COUNT];
    bool heart_sound;
    bool present; /* some signal is sound */
};

/* Call once in each TENSION_PERIOD. */
void tension_step(struct tension *tension, const struct tension_reading *reading);
