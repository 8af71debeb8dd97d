#include "model/signal/heart.h"

#include <math.h>

#include "model/signal/sample.h"

#define TRUST_MEMORY SAMPLES(3.5)
#define TRUST_GAINED 0.6
#define SETTLING_MOST SAMPLES(10)
#define SPOILED_MOST SAMPLES(12)
#define FLAT_AFTER SAMPLES(1.5) /* longer than the clipped part of the slowest beat */
#define SILENT_AFTER SAMPLES(3.5)
#define GAP_LINGERS SAMPLES(1)
#define JOLT_LINGERS SAMPLES(2)
#define JOLT_AMPLITUDES 5 /* from the wave's own level */
#define LEVEL_MEMORY SAMPLES(1)
#define FAINT 0.15 /* of the amplitude when last trusted */

void heart_start(struct heart *heart)
{
    *heart = (struct heart){.state = SIGNAL_SETTLING, .next = -1, .jolted_at = LONG_AGO};
}

static void weigh(struct heart *heart, int64_t index, double credit)
{
    double kept = exp((double)(heart->weighed_at - index) / TRUST_MEMORY);
    heart->trust = credit + (heart->trust - credit) * kept;
    heart->weighed_at = index;
}

static void resume(struct heart *heart, int64_t index, double value)
{
    if (heart->next >= 0) {
        heart->weighed_at = heart->next;
        weigh(heart, index, 0);
        heart->state = SIGNAL_GAP;
    }
    pulse_interrupt(&heart->pulse);
    screen_interrupt(&heart->screen);
    heart->resumed_at = heart->beat_at = heart->changed_at = heart->vouched_until = index;
    heart->weighed_at = index;
    heart->level = heart->last_value = value;
}

static void watch_value(struct heart *heart, int64_t index, double value)
{
    if (values_differ(value, heart->last_value))
        heart->changed_at = index;
    heart->last_value = value;
    if (heart->state == SIGNAL_FLAT && heart->changed_at == index)
        heart->pulse.rhythm = (struct rhythm){0};
    heart->level += (value - heart->level) / LEVEL_MEMORY;
    if (heart->good_amplitude > 0 &&
        fabs(value - heart->level) > JOLT_AMPLITUDES * heart->screen.usual_amplitude)
        heart->jolted_at = index;
}

static bool find_beat(struct heart *heart, int64_t index, double time, double value,
                      struct beat *beat)
{
    struct upstroke found;
    if (!pulse_step(&heart->pulse, value, &found))
        return false;
    double age = (double)(index - heart->resumed_at) -
                 timing_place(&heart->timing, &heart->pulse.wave, &found);
    double credit = screen_beat(&heart->screen, &heart->pulse, time - age / GRID_RATE_HZ, beat);
    weigh(heart, index, credit);
    heart->beat_at = index;
    if (credit == 1 && heart->trust >= TRUST_GAINED) {
        heart->vouched_until = index - PULSE_DELAY;
        heart->good_amplitude = heart->screen.usual_amplitude;
    }
    return true;
}

static enum signal_state diagnose(struct heart *heart, int64_t index)
{
    bool flat = index - heart->changed_at >= FLAT_AFTER;
    if (flat || index - heart->beat_at >= SILENT_AFTER) {
        heart->trust = 0;
        heart->weighed_at = index;
        return flat ? SIGNAL_FLAT : SIGNAL_NO_CONTACT;
    }
    if (index - heart->jolted_at < JOLT_LINGERS)
        return SIGNAL_NOISY;
    int64_t unbroken = index - heart->resumed_at;
    if (heart->state == SIGNAL_GAP && unbroken < GAP_LINGERS)
        return SIGNAL_GAP;
    if (heart->trust >= (heart->state == SIGNAL_GOOD ? HEART_TRUST_LOST : TRUST_GAINED))
        return SIGNAL_GOOD;
    bool waiting = heart->state == SIGNAL_SETTLING || heart->state == SIGNAL_GAP;
    if (waiting && unbroken < SETTLING_MOST)
        return heart->state;
    /* A signal that is coming back is still known by the fault that it had. */
    if (signal_is_faulty(heart->state) && !waiting && heart->trust >= HEART_TRUST_LOST)
        return heart->state;
    bool faint = heart->screen.usual_amplitude < FAINT * heart->good_amplitude;
    return faint ? SIGNAL_NO_CONTACT : SIGNAL_NOISY;
}

static int64_t spoiled_before(const struct heart *heart, int64_t index)
{
    int64_t unvouched = index - heart->vouched_until;
    return unvouched < SPOILED_MOST ? unvouched : SPOILED_MOST;
}

bool heart_step(struct heart *heart, int64_t index, double time, double value,
                struct verdict *verdict, struct beat *beat)
{
    if (isnan(value)) {
        *verdict = (struct verdict){SIGNAL_GAP};
        return false;
    }
    if (index != heart->next)
        resume(heart, index, value);
    heart->next = index + 1;
    watch_value(heart, index, value);
    bool found = find_beat(heart, index, time, value, beat);
    polarity_step(&heart->polarity, &heart->pulse.wave);

    bool was_faulty = signal_is_faulty(heart->state);
    heart->state = diagnose(heart, index);
    *verdict = (struct verdict){heart->state, heart->state == SIGNAL_GOOD ? heart->trust : 0};
    bool faulty = signal_is_faulty(heart->state);
    if (faulty && !was_faulty)
        verdict->spoiled = spoiled_before(heart, index);
    if (found && (faulty || heart->doubted))
        beat->interval_s = NAN;
    if (found)
        beat->doubtful |= faulty;
    heart->doubted = faulty || (heart->doubted && !found);
    return found;
}
