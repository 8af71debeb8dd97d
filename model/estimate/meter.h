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
};

/* "hr", "sc", "emg_smile" and "emg_frown". */
extern const char *const meter_level_names[LEVEL_COUNT];

#define METER_KEPT (5 * POINT_RATE_HZ)

/* Starts zeroed. */
struct meter {
    struct averager averager;
    struct point recent[METER_KEPT];
    size_t made;
    double beat_rate_bpm, beat_time;
    double muscle_squares[2], muscle_samples[2];
};

/* Raw signals. Give it each device sample, because the 32 Hz grid filters most of an EMG away, and
 * each update of the body. True when `levels` has been filled in. */
void meter_sample(struct meter *meter, const struct sample *sample);
bool meter_update(struct meter *meter, const struct body_update *update, struct point *levels);

/* Or readings that already hold a heart rate, at any rate. */
bool meter_reading(struct meter *meter, const struct point *reading, struct point *levels);
