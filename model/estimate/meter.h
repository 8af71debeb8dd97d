/* Turns signals into the four smoothed levels that arousal and valence are read from. Causal. */
#pragma once

#include "model/estimate/point.h"
#include "model/features/body.h"

/* The dimensions of a point of levels. */
enum level {
    LEVEL_HEART, /* beats a minute */
    LEVEL_SKIN,  /* microsiemens */
    LEVEL_SMILE, /* root mean square */
    LEVEL_FROWN,
    LEVEL_COUNT,
    /* A point also tells of a skin response that has just been found; else these are NaN. */
    LEVEL_RESPONSE_US = LEVEL_COUNT,
    LEVEL_RESPONSE_AGE_S, /* since its onset */
};

/* "hr", "sc", "emg_smile" and "emg_frown". */
extern const char *const meter_level_names[LEVEL_COUNT];

#define METER_KEPT (5 * POINT_RATE_HZ)

/* Starts zeroed. */
struct meter {
    struct averager averager;
    struct point recent[METER_KEPT];
    size_t made;
    struct skin_response response; /* waits for the next point, unless its amplitude is 0 */
    double muscle_squares[2], muscle_samples[2];
};

/* Give it each device sample, because the 32 Hz grid filters most of an EMG away, and
 * each update of the body. True when `levels` has been filled in. */
void meter_sample(struct meter *meter, const struct sample *sample);
bool meter_update(struct meter *meter, const struct body_update *update, struct point *levels);
