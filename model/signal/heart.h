/* Watches the pulse channel: its beats, and whether it can be trusted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/signal/beat.h"
#include "model/signal/polarity.h"
#include "model/signal/pulse.h"
#include "model/signal/screen.h"
#include "model/signal/timing.h"
#include "model/signal/verdict.h"

#define HEART_TRUST_LOST 0.33

/* Times are grid indices. */
struct heart {
    struct pulse pulse;
    struct timing timing;
    struct screen screen;
    struct polarity polarity;
    enum signal_state state;
    bool doubted;          /* there has been a fault at or since the last beat */
    double trust;          /* 0..1: the recent share of time between sound beats */
    double good_amplitude; /* when it was last trusted; 0 if never */
    double level, last_value;
    int64_t next, resumed_at; /* the sample expected, and the first after the last gap */
    int64_t weighed_at;       /* `trust` covers the time until then */
    int64_t beat_at, changed_at, jolted_at;
    int64_t vouched_until; /* no later fault can spoil the samples before this */
};

void heart_start(struct heart *heart);
/* `value` is NaN in a gap, and `index` may jump. True when `beat` has been filled in. */
bool heart_step(struct heart *heart, int64_t index, double time, double value,
                struct verdict *verdict, struct beat *beat);
