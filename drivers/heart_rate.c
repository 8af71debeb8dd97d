#include "heart_rate.h"

#include <math.h>

enum flag {
    WIDE_RATE = 1,
    TOUCHING = 2,
    SENSES_CONTACT = 4,
    HAS_ENERGY = 8,
    HAS_INTERVALS = 16,
};

#define STANDARD_UNIT 1024.0
#define BPM_LEAST 20
#define BPM_MOST 250
/* Wide enough for false and missed beats, which the engine corrects. */
#define COUNTS_LEAST 100
#define COUNTS_MOST 6000
#define FILLER 500
#define NEAR 0.15 /* the log of an interval over the rate's */
#define FAR 0.4
#define ODDS_MEMORY 8
#define MIRRORED_CHANGES 6
#define SLOW_MEMORY 8 /* packets */
#define STEADY 0.03
#define UNIT_MEMORY 150
#define UNIT_FEWEST 15
#define UNIT_BETWEEN 1010 /* nearer to 1000, since a rate that is rounded down lowers it */
#define TIMED_LEAST_S 60
#define TIMED_MEMORY_S 600
#define CLOCK_AGREES 10
#define DRIFT 0.002 /* of the sensor's clock, at the most */
#define JITTER_S 0.35
#define LOSS_PROOF_S 3

const char *const heart_rate_intervals_names[HEART_RATE_INTERVALS_COUNT] = {
    "none", "standard", "milliseconds", "unusable"};

static unsigned word(const uint8_t *bytes)
{
    return bytes[0] | (unsigned)bytes[1] << 8;
}

static double unit_of(const struct heart_rate_decoder *decoder)
{
    return decoder->milliseconds ? 1000 : STANDARD_UNIT;
}

/* The rate is smoothed, so it speaks for the intervals only while it is steady. */
static void weigh_unit(struct heart_rate_decoder *decoder, double unit)
{
    if (fabs(decoder->bpm / decoder->slow_bpm - 1) > STEADY)
        return;
    int count = decoder->weighed += decoder->weighed < UNIT_MEMORY;
    double before = unit - decoder->unit;
    decoder->unit += before / count;
    decoder->unit_variance += (before * (unit - decoder->unit) - decoder->unit_variance) / count;
}

/* The clock is the better witness, but needs a minute, and lost packets mislead it. */
static void choose_unit(struct heart_rate_decoder *decoder)
{
    if (decoder->weighed < UNIT_FEWEST)
        return;
    double doubt = 3 * sqrt(decoder->unit_variance / decoder->weighed);
    double by_clock = decoder->timed_s > TIMED_LEAST_S ? decoder->counts / decoder->timed_s : NAN;
    if (fabs(by_clock - STANDARD_UNIT) < CLOCK_AGREES)
        decoder->milliseconds = false;
    else if (fabs(by_clock - 1000) < CLOCK_AGREES && decoder->unit - doubt < 1000)
        decoder->milliseconds = true;
    else if (fabs(decoder->unit - UNIT_BETWEEN) > doubt)
        decoder->milliseconds = decoder->unit < UNIT_BETWEEN;
}

/* False for a filler, and for every interval of a sensor whose intervals are not the heart's. */
static bool believe(struct heart_rate_decoder *decoder, unsigned counts, double bpm)
{
    bool possible = counts >= COUNTS_LEAST && counts <= COUNTS_MOST;
    if (counts == 0 || counts == UINT16_MAX || (isnan(bpm) && counts == FILLER))
        return false;
    if (!isnan(bpm)) {
        double unit = counts * bpm / 60, off = fabs(log(unit / STANDARD_UNIT));
        if (counts == FILLER && off > NEAR)
            return false;
        decoder->at_odds += ((off > FAR) - decoder->at_odds) / ODDS_MEMORY;
        if (fmin(fabs(unit - STANDARD_UNIT), fabs(unit - 1000)) >= bpm / 60)
            decoder->rate_changes_mirrored = 0;
        if (off < NEAR)
            weigh_unit(decoder, unit);
    }
    bool unusable = decoder->rate_changes_mirrored >= MIRRORED_CHANGES || decoder->at_odds > 0.7;
    decoder->intervals = unusable                ? HEART_RATE_INTERVALS_UNUSABLE
                         : decoder->milliseconds ? HEART_RATE_INTERVALS_MILLISECONDS
                                                 : HEART_RATE_INTERVALS_STANDARD;
    return possible && !unusable;
}

static void follow_rate(struct heart_rate_decoder *decoder, double bpm, bool has_intervals)
{
    if (has_intervals && bpm != decoder->bpm && decoder->rate_changes_mirrored < MIRRORED_CHANGES)
        decoder->rate_changes_mirrored++;
    decoder->slow_bpm += (bpm - decoder->slow_bpm) / (decoder->bpm > 0 ? SLOW_MEMORY : 1);
    decoder->bpm = bpm;
}

/* The newest beat may be a whole interval old when its packet leaves. Intervals that are later than
 * that, and do not catch up, follow a loss. */
static long count_lost(struct heart_rate_decoder *decoder, double arrival, double sum_s,
                       double interval_s)
{
    double passed_s = arrival - decoder->last_arrival;
    if (decoder->chained && passed_s >= 0) {
        double kept = 1 / (1 + passed_s / TIMED_MEMORY_S);
        decoder->timed_s = kept * decoder->timed_s + passed_s;
        decoder->counts = kept * decoder->counts + sum_s * unit_of(decoder);
        decoder->behind_s = fmax(decoder->behind_s + (1 - DRIFT) * passed_s - sum_s, 0);
    } else {
        decoder->behind_s = 0;
    }
    decoder->last_arrival = arrival;
    decoder->chained = true;
    if (decoder->behind_s <= interval_s + JITTER_S)
        decoder->behind_since = NAN;
    else if (isnan(decoder->behind_since))
        decoder->behind_since = arrival;
    if (!(arrival - decoder->behind_since >= LOSS_PROOF_S))
        return 0;
    double lost = fmin(floor(decoder->behind_s / interval_s), 1e6);
    decoder->behind_s = 0;
    decoder->behind_since = NAN;
    return (long)lost;
}

bool heart_rate_decode(struct heart_rate_decoder *decoder, const uint8_t *bytes, size_t size,
                       double arrival, struct heart_rate_reading *reading)
{
    unsigned flags = size > 0 ? bytes[0] : 0;
    size_t at = 2 + (flags & WIDE_RATE ? 1 : 0) + (flags & HAS_ENERGY ? 2 : 0);
    if (size < at || size > HEART_RATE_BYTES_MOST || (flags & HAS_INTERVALS && (size - at) % 2))
        return false;
    decoder->contact = !(flags & SENSES_CONTACT) ? HEART_RATE_CONTACT_UNKNOWN
                       : flags & TOUCHING        ? HEART_RATE_CONTACT_ON
                                                 : HEART_RATE_CONTACT_OFF;
    reading->bpm = NAN;
    reading->interval_count = 0;
    reading->lost_beats = 0;
    /* Off the skin, a strap goes on sending its last numbers. */
    if (decoder->contact == HEART_RATE_CONTACT_OFF) {
        heart_rate_interrupt(decoder);
        return true;
    }
    size = flags & HAS_INTERVALS ? size : at;
    unsigned bpm = flags & WIDE_RATE ? word(bytes + 1) : bytes[1];
    if (bpm >= BPM_LEAST && bpm <= BPM_MOST)
        follow_rate(decoder, reading->bpm = bpm, at < size);

    choose_unit(decoder);
    double sum_s = 0;
    for (; at < size; at += 2) {
        if (!believe(decoder, word(bytes + at), reading->bpm))
            continue;
        double seconds = word(bytes + at) / unit_of(decoder);
        reading->interval_ms[reading->interval_count++] = 1000 * seconds;
        sum_s += seconds;
    }
    if (reading->interval_count > 0)
        reading->lost_beats =
            count_lost(decoder, arrival, sum_s, sum_s / (double)reading->interval_count);
    return true;
}

void heart_rate_interrupt(struct heart_rate_decoder *decoder)
{
    decoder->chained = false;
}
