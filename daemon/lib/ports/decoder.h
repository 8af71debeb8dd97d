/* Bytes in; timed readings and gaps out: a driver, the sample clock and the spike guard. Time is an
 * argument, so a port, a capture and a test all run the same code. */
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "daemon/lib/ports/driver_host.h"
#include "daemon/lib/ports/port.h"

struct gap {
    double start, end; /* the times of the samples on either side */
    long lost;
    const char *reason; /* a literal */
};

struct decoded {
    struct reading reading;
    struct gap gap; /* that ends at this reading; its reason is NULL if none does */
};

struct decoder_counts {
    long bytes, samples, bad_frames, lost_samples;
};

struct decoder;

/* `values` are the driver's checked keys. `write` may be NULL. */
struct decoder *decoder_create(const struct affectd_driver *driver, json_t *values,
                               port_writer *write, void *context);
void decoder_destroy(struct decoder *decoder);

/* The port has been opened. */
void decoder_start(struct decoder *decoder, enum framing framing, double now);
/* In place of decoder_start, for bytes from a device that is already streaming. */
void decoder_join(struct decoder *decoder, enum framing framing);
void decoder_feed(struct decoder *decoder, const uint8_t *bytes, size_t size, double now);
/* When decoder_wake is next needed; INFINITY for never. */
double decoder_due(const struct decoder *decoder);
void decoder_wake(struct decoder *decoder, double now);
/* Releases every sample that is waiting, and stops the device. The literal `reason` names the gap
 * that this begins. */
void decoder_stop(struct decoder *decoder, const char *reason);
/* After decoder_stop: the device was gone, so a gap follows however many samples come at once. */
void decoder_sever(struct decoder *decoder);
/* The next reading that feeding, waking or stopping has released, or NULL. It holds until the next
 * of those calls. */
const struct decoded *decoder_next(struct decoder *decoder);

/* Why the driver has given up since the start, or NULL. */
const char *decoder_failure(const struct decoder *decoder);
/* Why no samples come, going by what has been fed since the start or the last sample. */
void decoder_explain_silence(const struct decoder *decoder, int baud, struct problem *problem);
const struct decoder_counts *decoder_counts(const struct decoder *decoder);
const struct sample_clock *decoder_clock(const struct decoder *decoder);
/* Measured, or else nominal, or else NaN. */
double decoder_rate(const struct decoder *decoder);
bool decoder_has(const struct decoder *decoder, enum channel channel);
/* Adds "channels", "rate", "drift_ppm" and the counts. */
void decoder_describe(const struct decoder *decoder, json_t *description);

/* One entry of "channels". A NULL unit is that of recording files. */
json_t *channel_describe(enum channel channel, const char *unit, double rate_hz);
/* "channels" for a set of SIGNAL_BITs in those units. `rate_hz` is that of the waveforms. */
json_t *channels_describe(unsigned signals, double rate_hz);
