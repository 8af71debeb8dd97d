/* A device's sample with its provenance. */
#pragma once

#include <math.h>

#include "model/signal/sample.h"

struct reading {
    struct sample sample;
    double arrival;            /* when its last byte was read, on the same timeline */
    double raw[CHANNEL_COUNT]; /* the device's own numbers; NaN where there are none */
};

static inline struct reading reading_empty(double time)
{
    struct reading reading = {sample_empty(time), time};
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        reading.raw[channel] = NAN;
    return reading;
}
