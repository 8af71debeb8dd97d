/* Turns the timestamps of an LSL stream into strictly rising times on our clock, and finds its
 * gaps. Time is an argument. */
#pragma once

#include "daemon/lib/ports/decoder.h"
#include "daemon/lib/ports/lsl_settings.h"
#include "model/clock/unstamped.h"

struct stamped {
    struct reading reading; /* its time is the sender's stamp, on the sender's clock */
    double offset_s;        /* our clock less the sender's, as last measured */
    double rate_hz;         /* the stream's nominal rate, or 0 */
    bool first;             /* of a connection */
};

/* Zeroed but for its first three members, it is ready. */
struct stamps {
    enum stamping stamping;
    double stall_s;
    struct {
        void *context;
        /* `gap` is NULL unless one ends at this reading. */
        void (*reading)(void *context, const struct reading *reading, const struct gap *gap);
    } sink;

    long samples, lost_samples, unordered_samples;
    double offset_s, rate_hz;
    double last_time, last_stamp;
    bool reconnected;

    /* Unless the sender's stamps are taken as they are. */
    struct sample_clock *clock;
    double earlier_lead_s; /* of the clocks of earlier connections */
    struct unstamped waiting;
};

void stamps_take(struct stamps *stamps, const struct stamped *items, size_t count);
/* Delivers what is waiting for its time, when no more will come for now. */
void stamps_flush(struct stamps *stamps);
void stamps_release(struct stamps *stamps);
/* As sample_clock_lead. */
double stamps_lead(const struct stamps *stamps);
