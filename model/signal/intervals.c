#include "model/signal/intervals.h"

#include <math.h>
#include <string.h>

#include "model/signal/median.h"

#define SHORTEST_S 0.25
#define LONGEST_S 2.5
#define SILENT_AFTER SAMPLES(5)
#define USUAL_SILENCE SAMPLES(1)

#define BREAK_S 0.4  /* later than ever by this much, and a beat has been lost */
#define JITTER_S 0.1 /* beyond it, intervals come in packets and not at their beats */
#define PACKET_PERIOD_S 1.0
#define LATENESS_MOST_S 4.0
#define LATENESS_KEPT 0.999
#define PULL_KEPT 0.9
#define DRIFT_FOLLOWED 0.001
#define OUTRUNS_CLOCK_S 5.0 /* more than any batch explains */

/* After Lipponen and Tarvainen (2019), the tolerance follows the person's own variability. */
#define TOLERATED_STEPS 5
#define TOLERANCE_LEAST 0.15 /* of the usual interval */
#define TOLERANCE_MOST 0.35
#define FIRST_STEP 0.05
#define STEP_LEARNING 0.05

#define TRUST_LEARNING 0.12
#define TRUST_GAINED 0.7
#define TRUST_LOST 0.45

static void extend_chain(struct intervals *intervals, double arrival, double interval_s)
{
    double late_s = intervals->seen ? arrival - (intervals->chain_time + interval_s) : 0;
    bool follows = late_s <= intervals->lateness_s + BREAK_S;
    double pull_s = fmax(-late_s, 0);
    intervals->chain_time =
        follows && late_s > 0 ? arrival - (1 - DRIFT_FOLLOWED) * late_s : arrival;
    /* An interval cannot end after it arrives, so those before it came later than was thought. */
    for (size_t i = 0; i < intervals->waiting_count; i++)
        intervals->waiting[i].end_time -= pull_s;
    intervals->pulled_s = PULL_KEPT * intervals->pulled_s + pull_s;
    intervals->lateness_s *= LATENESS_KEPT;
    if (follows && fabs(late_s) > JITTER_S)
        intervals->lateness_s = fmax(intervals->lateness_s, PACKET_PERIOD_S);
    if (follows && intervals->lateness_s > BREAK_S)
        intervals->lateness_s = fmin(fmax(intervals->lateness_s, late_s), LATENESS_MOST_S);
    /* The last break was then no loss, but lateness. */
    if (pull_s > BREAK_S / 2)
        intervals->lateness_s =
            fmin(fmax(intervals->lateness_s, fmax(intervals->break_s, intervals->pulled_s)),
                 LATENESS_MOST_S);
    if (!follows)
        intervals->break_s = late_s < LATENESS_MOST_S ? late_s : 0;
    intervals->waiting[intervals->waiting_count++] =
        (struct chain_link){intervals->chain_time, interval_s, follows};
    intervals->recent_s[intervals->count++ % INTERVALS_RECENT] = interval_s;
}

static void drop_first_waiting(struct intervals *intervals)
{
    memmove(intervals->waiting, intervals->waiting + 1,
            --intervals->waiting_count * sizeof *intervals->waiting);
}

/* The other part of a beat that came early is late, so after a rejection less is tolerated. */
static bool is_sound(const struct intervals *intervals, double interval_s, double usual_s,
                     double tolerance_s)
{
    if (interval_s < SHORTEST_S || interval_s > LONGEST_S || intervals->pulled_s > OUTRUNS_CLOCK_S)
        return false;
    if (intervals->last_sound_s == 0)
        return fabs(interval_s - usual_s) <= 0.7 * tolerance_s;
    return fabs(interval_s - intervals->last_sound_s) <= tolerance_s ||
           fabs(interval_s - usual_s) <= 0.7 * tolerance_s;
}

static void learn(struct intervals *intervals, double interval_s, bool sound)
{
    if (sound && intervals->last_sound_s > 0)
        intervals->usual_step_s +=
            STEP_LEARNING * (fabs(interval_s - intervals->last_sound_s) - intervals->usual_step_s);
    intervals->last_sound_s = sound ? interval_s : 0;
    intervals->trust += TRUST_LEARNING * (sound - intervals->trust);
    bool was_noisy = intervals->state == SIGNAL_NOISY;
    bool trusted = intervals->trust >= (was_noisy ? TRUST_GAINED : TRUST_LOST);
    intervals->state = trusted ? SIGNAL_GOOD : SIGNAL_NOISY;
}

/* Times rise, even where the chain has been pulled back. */
static struct beat make_beat(struct intervals *intervals, double time, double interval_s)
{
    intervals->beat_time = fmax(time, intervals->beat_time + 0.001);
    bool doubtful = intervals->state != SIGNAL_GOOD;
    return (struct beat){intervals->beat_time, doubtful ? NAN : interval_s, NAN, doubtful};
}

/* A false beat cuts an interval in two, and their sum is the true one. A missed or premature beat
 * leaves no true interval, and one made up in its place would bias the variability. */
static size_t judge_waiting(struct intervals *intervals, struct beat *beats)
{
    double usual_s =
        median_of_few(intervals->recent_s,
                      intervals->count < INTERVALS_RECENT ? intervals->count : INTERVALS_RECENT);
    if (intervals->count == INTERVALS_WAITING_MOST)
        intervals->usual_step_s = FIRST_STEP * usual_s;
    double tolerance_s =
        fmin(fmax(TOLERATED_STEPS * intervals->usual_step_s, TOLERANCE_LEAST * usual_s),
             TOLERANCE_MOST * usual_s);
    size_t count = 0;
    for (; intervals->waiting_count > 0; drop_first_waiting(intervals)) {
        struct chain_link link = intervals->waiting[0], *next = &intervals->waiting[1];
        bool sound = is_sound(intervals, link.interval_s, usual_s, tolerance_s);
        if (!sound && link.interval_s < usual_s) {
            if (intervals->waiting_count == 1)
                break;
            double sum_s = link.interval_s + next->interval_s;
            if (next->follows && is_sound(intervals, sum_s, usual_s, tolerance_s)) {
                *next = (struct chain_link){next->end_time, sum_s, link.follows};
                continue;
            }
        }
        learn(intervals, link.interval_s, sound);
        if (!link.follows)
            beats[count++] = make_beat(intervals, link.end_time - link.interval_s, NAN);
        beats[count++] = make_beat(intervals, link.end_time, sound ? link.interval_s : NAN);
    }
    return count;
}

size_t intervals_step(struct intervals *intervals, int64_t index, double arrival,
                      double interval_ms, struct verdict *verdict,
                      struct beat beats[INTERVALS_BEATS_MOST])
{
    bool was_good = intervals->state == SIGNAL_GOOD;
    size_t count = 0;
    if (!isnan(interval_ms)) {
        if (!intervals->seen)
            *intervals =
                (struct intervals){SIGNAL_SETTLING, .beat_time = -INFINITY, .trust = TRUST_GAINED};
        extend_chain(intervals, arrival, interval_ms / 1000);
        intervals->seen = true;
        intervals->read_at = index;
        if (intervals->count >= INTERVALS_WAITING_MOST)
            count = judge_waiting(intervals, beats);
    }
    int64_t silence = index - intervals->read_at;
    if (silence >= SILENT_AFTER || !intervals->seen)
        intervals->state = intervals->seen ? SIGNAL_GAP : SIGNAL_ABSENT;
    *verdict = (struct verdict){intervals->state, intervals->state == SIGNAL_GOOD};
    if (was_good && intervals->state == SIGNAL_GAP)
        verdict->spoiled = silence - USUAL_SILENCE;
    return count;
}
