/* Tells sound beats and intervals from those that movement, noise or a skipped beat has spoiled. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/signal/beat.h"
#include "model/signal/cycle.h"
#include "model/signal/pulse.h"

#define SCREEN_SHAPE_SAMPLES 24
#define SCREEN_BEATS 7

struct recent {
    double values[SCREEN_BEATS];
    size_t count;
};

/* Starts zeroed. */
struct screen {
    double shape[SCREEN_SHAPE_SAMPLES]; /* the usual slope around a beat */
    struct recent intervals, amplitudes;
    double usual_amplitude;      /* 0 before the first beat */
    bool follows, follows_sound; /* about the beat before, with no gap since */
    struct cycle cycle;
    struct upstroke last_upstroke;
    double last_time;
    double last_interval_s; /* NaN unless it was sound */
};

/* Takes the beat that `pulse` has just found. Returns what the time since the one before says for
 * the signal, 0..1. */
double screen_beat(struct screen *screen, const struct pulse *pulse, double time,
                   struct beat *beat);
/* The next beat has no interval. */
void screen_interrupt(struct screen *screen);
