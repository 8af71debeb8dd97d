/* A heart-rate sensor's packets as a source's readings, whether they come by Bluetooth or from a
 * client. */
#pragma once

#include "daemon/sources/source_kind.h"
#include "drivers/heart_rate.h"

struct strap {
    struct heart_rate_decoder decoder;
    double last_time;  /* of the newest reading; NaN before the first */
    const char *pause; /* a literal: why readings have paused since then; or NULL */
    double battery;    /* in percent, or NaN */
    long packets, bad_packets, lost_beats;
};

#define STRAP_AT_START ((struct strap){.last_time = NAN, .battery = NAN})

/* Delivers the packet's heart rate and intervals at `time`. Off the skin, the source is offline. */
void strap_take(struct strap *strap, struct source *source, const uint8_t *bytes, size_t size,
                double time);
/* The literal `reason` names the gap that the next reading ends. */
void strap_pause(struct strap *strap, const char *reason);
/* Notes a reading at `time`. The gap has no reason unless this ends a pause. */
struct gap strap_resume(struct strap *strap, double time);
/* Adds "contact", "battery", "intervals", "packets", "bad_frames" and "lost_samples". */
void strap_describe(const struct strap *strap, json_t *description);
