/* Packets of the Bluetooth Heart Rate Measurement characteristic (2a37), as chest straps, arm bands
 * and watches send them. No I/O and no allocation: the daemon and the embedded engine share it.
 *
 * Packets hold no times. Intervals come late, none or several to a packet, and the engine chains
 * them, so give it each one at the packet's arrival, oldest first. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HEART_RATE_BYTES_MOST 512 /* the longest value that a characteristic can have */
#define HEART_RATE_INTERVALS_MOST (HEART_RATE_BYTES_MOST / 2)

/* What to tell the user of a reading with neither a rate nor an interval. */
#define HEART_RATE_NO_CONTACT                                                                      \
    "the sensor is connected but finds no heartbeat: wet its electrodes and tighten it"

enum heart_rate_contact {
    HEART_RATE_CONTACT_UNKNOWN, /* the sensor cannot tell */
    HEART_RATE_CONTACT_OFF,
    HEART_RATE_CONTACT_ON,
};

enum heart_rate_intervals {
    HEART_RATE_INTERVALS_NONE, /* so far; a watch may never send any */
    HEART_RATE_INTERVALS_STANDARD,
    HEART_RATE_INTERVALS_MILLISECONDS, /* and not 1/1024 s; they are corrected */
    HEART_RATE_INTERVALS_UNUSABLE,     /* made up from the rate, or at odds with it; withheld */
    HEART_RATE_INTERVALS_COUNT,
};

/* "none", "standard", "milliseconds", "unusable". */
extern const char *const heart_rate_intervals_names[HEART_RATE_INTERVALS_COUNT];

/* One sensor's stream. Starts zeroed, and is zeroed again for another sensor. */
struct heart_rate_decoder {
    enum heart_rate_contact contact;
    enum heart_rate_intervals intervals;

    double bpm, slow_bpm;
    bool milliseconds;
    int weighed;                /* intervals behind the next two */
    double unit, unit_variance; /* counts in a second, going by the rate */
    double counts, timed_s;     /* recent intervals, and the time in which they came */
    double at_odds;             /* the recent share of intervals that are far from the rate */
    int rate_changes_mirrored;  /* while every interval has been the rate's inverse */
    bool chained;
    double last_arrival;
    double behind_s, behind_since; /* the clock less the sum of the intervals, from its least */
};

struct heart_rate_reading {
    double bpm; /* NaN without contact, or without a rate */
    size_t interval_count;
    double interval_ms[HEART_RATE_INTERVALS_MOST]; /* oldest first */
    long lost_beats; /* in the last seconds, going by the clock; each is reported once */
};

/* `arrival` is in seconds. False, with nothing changed, for bytes that are no such packet. */
bool heart_rate_decode(struct heart_rate_decoder *decoder, const uint8_t *bytes, size_t size,
                       double arrival, struct heart_rate_reading *reading);
/* The link was lost, so the next intervals do not follow the last. */
void heart_rate_interrupt(struct heart_rate_decoder *decoder);
