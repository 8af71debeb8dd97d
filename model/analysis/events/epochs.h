/* The signals around each kind of event, averaged within each participant and then across them. */
#pragma once

#include "model/analysis/events/timed_events.h"
#include "model/analysis/learn/statistics.h"

#define EPOCH_KINDS_MOST 50
#define EPOCH_BEFORE_MOST_S 30.0
#define EPOCH_AFTER_MOST_S 120.0

/* The first are curves, and the dimensions of a recording's points. The rest are single numbers. */
enum epoch_measure {
    EPOCH_HEART,
    EPOCH_SKIN,
    EPOCH_TENSION,
    EPOCH_CURVE_COUNT,
    EPOCH_AMPLITUDE = EPOCH_CURVE_COUNT, /* of the skin response; 0 where there was none */
    EPOCH_RESPONDED,                     /* 1 or 0 */
    EPOCH_LATENCY,
    EPOCH_MEASURE_COUNT
};

extern const char *const epoch_measure_names[EPOCH_MEASURE_COUNT];

struct epoch_recording {
    struct point *points; /* at POINT_RATE_HZ, in rising time */
    struct skin_response *responses;
    struct timed_event *events;
    size_t point_count, response_count, event_count;
};

/* What followed one event. NaN where the signal was poor. */
struct epoch {
    double value[EPOCH_MEASURE_COUNT]; /* for a curve, its mean change after the event */
    double rise_s;                     /* of the skin response */
};

/* Across participants. */
struct epoch_mean {
    struct interval interval;
    size_t participants;
};

struct epochs;

struct epochs *epochs_create(double before_s, double after_s, uint64_t seed);
void epochs_free(struct epochs *epochs);

/* How many points a measure has, and the time of one from the event. */
size_t epochs_length(const struct epochs *epochs, enum epoch_measure measure);
double epochs_time(const struct epochs *epochs, size_t point);
struct epoch epochs_measure(const struct epochs *epochs, const struct epoch_recording *recording,
                            double time);

/* Adds a recording of the participant in hand. */
void epochs_add(struct epochs *epochs, const struct epoch_recording *recording);
/* That participant's own mean so far; NaN without one. */
double epochs_own_mean(const struct epochs *epochs, size_t kind, enum epoch_measure measure,
                       size_t point, bool shifted);
void epochs_end_participant(struct epochs *epochs);

/* After the last participant. */
struct epoch_mean epochs_mean(const struct epochs *epochs, size_t kind, enum epoch_measure measure,
                              size_t point, bool shifted);
/* For the curves and the amplitude: the chance that, if events did nothing, any of them for any
 * kind would stand out this far from the shifted times. NaN for the others, and without data. */
void epochs_test(const struct epochs *epochs, double p[EPOCH_KINDS_MOST][EPOCH_MEASURE_COUNT]);
