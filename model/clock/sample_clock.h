/* Gives each sample the time at which the device took it, from counters and arrival times.
 *
 * Times rise strictly. They follow the arrivals' clock, less the link's quickest delay, unless
 * samples come faster than any device could take them: then they keep the nominal spacing, and the
 * timeline gains a lead over that clock. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct device_timing {
    double rate_hz;           /* nominal; 0 when it must be measured */
    uint64_t counter_modulus; /* 0 without a counter */
    double counter_step;
};

enum loss {
    LOSS_NONE,
    LOSS_COUNTED, /* the counter skipped */
    LOSS_DAMAGED, /* frames were unreadable */
    LOSS_TIMED,   /* samples came late, and never caught up */
    LOSS_BREAK,   /* after sample_clock_break */
};

struct tick {
    double arrival; /* never falls */
    uint64_t counter;
    unsigned damaged; /* a guess at the samples lost to noise just before this one */

    double time;
    enum loss loss; /* between the sample before and this one */
    long lost;
};

struct sample_clock;

struct sample_clock *sample_clock_create(const struct device_timing *timing);
void sample_clock_destroy(struct sample_clock *clock);

/* Fills in the second half of every tick and returns true. At the start, and when samples are
 * suddenly late or early, it returns false instead: call again with the same ticks and any newer
 * ones, by sample_clock_due at the latest. With `now` at INFINITY it always stamps. */
bool sample_clock_stamp(struct sample_clock *clock, struct tick *ticks, size_t count, double now);
double sample_clock_due(const struct sample_clock *clock);

/* The port was reopened, so the counter and the phase are unknown. */
void sample_clock_break(struct sample_clock *clock);
/* After a break: the device itself was gone, so the next samples cannot be a backlog. */
void sample_clock_sever(struct sample_clock *clock);

/* NaN until it has been measured. */
double sample_clock_rate(const struct sample_clock *clock);
/* The timeline less the arrivals' clock. It never falls. */
double sample_clock_lead(const struct sample_clock *clock);
/* True while samples come faster than real time. */
bool sample_clock_racing(const struct sample_clock *clock);
