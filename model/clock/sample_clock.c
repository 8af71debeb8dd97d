#include "model/clock/sample_clock.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "model/clock/envelope.h"
#include "model/signal/sample.h"

#define OPENING_WAIT_S 0.06 /* for the rest of a first burst */
#define BUFFERED_S 0.5      /* how long samples may have waited before the port was opened */
#define MEASURING_S 2.0     /* when the rate is not known */
#define RESTARTING_S 0.8    /* of silence after a first burst; an Arduino needs longer */
#define FASTEST_RATIO 1.4   /* to the nominal rate; beyond it, a file is being poured in */
#define SLOWEST_RATIO 0.25
#define RACING_AHEAD_S 0.5
#define SUDDENLY_LATE_S 0.1
#define SUDDENLY_EARLY_S 0.1
#define STEADY_S 1.5    /* on one line, before leaving it can mean a new rate */
#define STEP_LEAST 0.04 /* slewing follows a smaller change of rate */
#define STEP_MOST 4
#define SLEW_TIME_S 1.0
#define SLEW_MOST 0.05
#define LOSS_PROOF_S 2.0
#define WANDER_PROOF_S 8.0
#define LINK_MEMORY_S 10.0

/* A stretch in which every arrival was late. */
struct late_run {
    bool running;
    double since, least_s;
};

/* How unevenly the link has lately delivered. */
struct link_habits {
    double last_arrival, last_late_s, recovered_s;
    double jitter_s;  /* the most lateness that it went on to make up */
    double silence_s; /* the longest wait between reads */
    double crept_s;   /* lateness gained by small steps since samples were last on time */
    double burst_s;   /* of signal, in the last delivery */
};

struct sample_clock {
    struct device_timing timing;

    double period_s;
    double prior_period_s;    /* NaN until there is one */
    double prior_span_s;      /* the length of evidence that counts for as much */
    double expected_period_s; /* nominal until the rate steps; NaN without either */
    bool measured, remeasuring;
    struct envelope envelope;
    struct arrival support; /* a point on the line */

    bool started, anchored, severed;
    double index, time; /* of the newest stamped sample */
    uint64_t counter;

    double due, waiting_late_s; /* while ticks are held; else INFINITY */
    struct link_habits link;
    struct late_run loss_run, wander_run;

    double lead_s;
    bool racing;
    double race_checked_at, race_checked_lead_s;
};

struct sample_clock *sample_clock_create(const struct device_timing *timing)
{
    struct sample_clock *clock = allocate(1, sizeof *clock);
    clock->timing = *timing;
    clock->prior_period_s = timing->rate_hz > 0 ? 1 / timing->rate_hz : NAN;
    clock->period_s = timing->rate_hz > 0 ? 1 / timing->rate_hz : 1.0 / GRID_RATE_HZ;
    clock->expected_period_s = clock->prior_period_s;
    clock->prior_span_s = 1;
    clock->due = clock->waiting_late_s = INFINITY;
    return clock;
}

void sample_clock_destroy(struct sample_clock *clock)
{
    free(clock);
}

static double line_at(const struct sample_clock *clock, double index)
{
    return clock->support.time + (index - clock->support.index) * clock->period_s;
}

static double wrap_samples(const struct sample_clock *clock)
{
    return (double)clock->timing.counter_modulus / clock->timing.counter_step;
}

static void set_loss(struct tick *tick, enum loss loss, double lost)
{
    if (lost < 1)
        return;
    tick->loss = loss;
    tick->lost += (long)lost;
}

/* A jump that there has been no time for is a restart of the counter, and says nothing. */
static void read_counters(const struct sample_clock *clock, struct tick *ticks, size_t count)
{
    uint64_t modulus = clock->timing.counter_modulus, previous = clock->counter;
    double since = clock->anchored ? clock->time - clock->lead_s : ticks[0].arrival;
    bool steady = clock->anchored && clock->measured && !clock->racing;
    double slack_s = steady ? 0.03 + clock->link.silence_s : 1;
    for (size_t i = 0; i < count; i++) {
        ticks[i].loss = LOSS_NONE;
        ticks[i].lost = 0;
        if (modulus == 0)
            continue;
        uint64_t counter = ticks[i].counter % modulus;
        uint64_t gain = counter > previous ? counter - previous : modulus - (previous - counter);
        double lost = round((double)gain / clock->timing.counter_step) - 1;
        double room = (ticks[i].arrival - since + slack_s) / clock->period_s;
        /* A short counter cannot show how often it wrapped, but the damaged bytes can. */
        double wrap = round(wrap_samples(clock));
        double hidden = wrap * fmax(round((ticks[i].damaged - lost) / wrap), 0);
        if (lost + hidden < room)
            lost += hidden;
        if ((i > 0 || clock->anchored) && lost < room)
            set_loss(&ticks[i], LOSS_COUNTED, lost);
        previous = counter;
    }
}

/* The tick that came soonest for its place in the stream. */
static struct arrival quickest(const struct sample_clock *clock, const struct tick *ticks,
                               size_t count)
{
    struct arrival best = {0, INFINITY};
    double index = clock->index;
    for (size_t i = 0; i < count; i++) {
        index += 1 + (double)ticks[i].lost;
        double time = ticks[i].arrival + clock->lead_s;
        if (time - best.time <= (index - best.index) * clock->period_s)
            best = (struct arrival){index, time};
    }
    return best;
}

static double lateness(const struct sample_clock *clock, const struct tick *ticks, size_t count)
{
    struct arrival best = quickest(clock, ticks, count);
    return best.time - line_at(clock, best.index);
}

static double steps_in(const struct tick *ticks, size_t count)
{
    double steps = (double)count;
    for (size_t i = 0; i < count; i++)
        steps += (double)ticks[i].lost;
    return steps;
}

/* Noise may have replaced frames or only come between them: the arrival times tell which. */
static void weigh_damage(const struct sample_clock *clock, struct tick *ticks, size_t count)
{
    if (clock->timing.counter_modulus || clock->racing)
        return;
    for (size_t i = 0; i < count; i++) {
        if (ticks[i].damaged == 0)
            continue;
        double room = floor(lateness(clock, ticks, count) / clock->period_s + 0.25);
        set_loss(&ticks[i], LOSS_DAMAGED, fmin(room, ticks[i].damaged + (count == 1)));
    }
}

static void refit(struct sample_clock *clock)
{
    double fitted = envelope_period(&clock->envelope), span = envelope_span(&clock->envelope);
    double prior = isnan(clock->prior_period_s) ? clock->period_s : clock->prior_period_s;
    double expected = isnan(clock->expected_period_s) ? prior : clock->expected_period_s;
    if (fitted >= expected / FASTEST_RATIO && fitted <= expected / SLOWEST_RATIO) {
        double evidence = pow(span / clock->prior_span_s, 3);
        clock->period_s = prior + (fitted - prior) * evidence / (1 + evidence);
        clock->measured |= span >= MEASURING_S;
    }
    clock->support = envelope_support(&clock->envelope, clock->period_s);
}

/* The phase is lost, but what was learnt of the rate still holds. */
static void forget_phase(struct sample_clock *clock)
{
    double span = envelope_span(&clock->envelope);
    if (span > 4 * clock->prior_span_s) {
        clock->prior_period_s = clock->period_s;
        clock->prior_span_s = fmin(span / 4, 10);
    }
    if (!isnan(clock->prior_period_s))
        clock->period_s = clock->prior_period_s;
    clock->envelope.count = 0;
    clock->loss_run.running = clock->wander_run.running = false;
}

/* Leaves out the opening burst, which holds whatever was waiting in buffers. */
static double measure_period(const struct tick *ticks, size_t count)
{
    struct envelope envelope = {0};
    double index = 0;
    for (size_t i = 0; i < count; i++) {
        index += 1 + (double)ticks[i].lost;
        if (ticks[i].arrival >= ticks[0].arrival + OPENING_WAIT_S)
            envelope_add(&envelope, (struct arrival){index, ticks[i].arrival}, INFINITY);
    }
    return envelope_period(&envelope);
}

/* Starts a new line through these ticks, after a gap unless they follow on from the last. */
static void anchor(struct sample_clock *clock, struct tick *ticks, size_t count, enum loss loss)
{
    forget_phase(clock);
    ticks[0].loss = LOSS_NONE;
    ticks[0].lost = 0;
    clock->support = quickest(clock, ticks, count);
    double before_first = line_at(clock, clock->index);
    if (!clock->started || clock->severed)
        before_first = fmax(before_first, ticks[0].arrival + clock->lead_s - BUFFERED_S);
    double lost = round((before_first - clock->time) / clock->period_s);
    if (!clock->started) {
        clock->time = before_first;
    } else if (lost >= 2 || clock->severed) {
        set_loss(&ticks[0], loss, fmax(lost, 1));
        clock->support.index += (double)ticks[0].lost;
        clock->time = fmax(clock->time, before_first - (double)ticks[0].lost * clock->period_s);
    }
    clock->severed = false;
    clock->started = clock->anchored = true;
    clock->link.last_arrival = ticks[count - 1].arrival;
    clock->link.last_late_s = clock->link.crept_s = 0;
}

static bool open_stream(struct sample_clock *clock, struct tick *ticks, size_t count, double now)
{
    bool unknown = isnan(clock->prior_period_s);
    /* It may be left over from before the device restarted, and so no part of what follows. */
    bool lone_burst =
        unknown && !clock->started && ticks[count - 1].arrival < ticks[0].arrival + OPENING_WAIT_S;
    clock->due = ticks[0].arrival + (lone_burst ? RESTARTING_S
                                     : unknown  ? MEASURING_S
                                                : OPENING_WAIT_S);
    if (now < clock->due)
        return false;
    double period_s = unknown ? measure_period(ticks, count) : NAN;
    if (period_s > 1e-5)
        clock->period_s = clock->prior_period_s = period_s;
    anchor(clock, ticks, count, LOSS_BREAK);
    clock->anchored = !lone_burst;
    return true;
}

/* Very late samples are either the head of a backlog or the first after a loss. Waits for as long
 * as they are catching up. */
static bool wait_for_backlog(struct sample_clock *clock, double late_s, double arrival, double now)
{
    if (late_s < clock->waiting_late_s - clock->period_s / 2) {
        bool loss_would_show =
            clock->timing.counter_modulus && wrap_samples(clock) * clock->period_s > 2 * late_s;
        clock->waiting_late_s = late_s;
        clock->due = arrival + (loss_would_show ? 1 : 0.3) + 2 * clock->link.jitter_s;
    }
    return now < clock->due;
}

static void observe_link(struct link_habits *link, double arrival, double late_s)
{
    double silence_s = arrival - link->last_arrival;
    double kept = 1 / (1 + silence_s / LINK_MEMORY_S);
    link->recovered_s =
        late_s < link->last_late_s ? link->recovered_s + link->last_late_s - late_s : 0;
    link->crept_s = fmin(link->crept_s + fmin(late_s - link->last_late_s, silence_s / 2), late_s);
    link->jitter_s = fmax(link->jitter_s * kept, fmin(link->recovered_s, 0.3));
    link->silence_s = fmax(link->silence_s * kept, fmin(silence_s, 0.3));
    link->last_arrival = arrival;
    link->last_late_s = late_s;
}

static bool stays_late(struct late_run *run, double late_s, double threshold_s, double now,
                       double proof_s)
{
    if (late_s <= threshold_s) {
        run->running = false;
        return false;
    }
    if (!run->running)
        *run = (struct late_run){true, now, late_s};
    run->least_s = fmin(run->least_s, late_s);
    run->running = now - run->since < proof_s;
    return !run->running;
}

/* Lateness that lasts is a loss which no counter showed, or else a clock or link that changed. */
static void explain_lateness(struct sample_clock *clock, struct tick *ticks, double late_s)
{
    const struct link_habits *link = &clock->link;
    double period_s = clock->period_s;
    /* The last sample of a burst has itself waited for up to one period. */
    double usual_s = link->jitter_s / 2 + (link->silence_s > 4 * period_s ? period_s : 0);
    double unit = clock->timing.counter_modulus ? round(wrap_samples(clock)) : 1;
    double loss_s = usual_s + fmax(0.75 * unit * period_s, 0.015);
    if (stays_late(&clock->loss_run, late_s, loss_s, link->last_arrival, LOSS_PROOF_S) &&
        envelope_span(&clock->envelope) > 2 * LOSS_PROOF_S) {
        double units = floor(clock->loss_run.least_s / (unit * period_s) + 0.25);
        set_loss(&ticks[0], LOSS_TIMED, units * unit);
        clock->link.last_late_s -= units * unit * period_s;
    } else if (stays_late(&clock->wander_run, late_s, usual_s + 0.004, link->last_arrival,
                          WANDER_PROOF_S)) {
        envelope_forget_older_half(&clock->envelope);
    }
}

/* Whether these ticks, evenly spaced, would end well after they arrived. If so the lead grows. */
static bool race(struct sample_clock *clock, const struct tick *ticks, size_t count)
{
    double arrival = ticks[count - 1].arrival, steps = steps_in(ticks, count);
    if (!clock->racing) {
        if (clock->time + steps * clock->period_s < arrival + clock->lead_s + RACING_AHEAD_S)
            return false;
        forget_phase(clock);
        clock->race_checked_lead_s = -INFINITY;
    }
    clock->support = (struct arrival){clock->index, clock->time};
    clock->lead_s = fmax(clock->lead_s, line_at(clock, clock->index + steps) - arrival);
    if (clock->lead_s > clock->race_checked_lead_s + RACING_AHEAD_S / 2) {
        clock->race_checked_lead_s = clock->lead_s;
        clock->race_checked_at = arrival;
    }
    clock->racing = arrival < clock->race_checked_at + 2;
    if (clock->timing.rate_hz == 0) { /* with no nominal rate, it is ours that was wrong */
        clock->prior_period_s = NAN;
        clock->prior_span_s = 1;
        clock->racing = clock->anchored = false;
    }
    return true;
}

static void learn(struct sample_clock *clock, const struct tick *ticks, size_t count)
{
    struct arrival best = quickest(clock, ticks, count);
    bool early = best.time < line_at(clock, best.index) - 0.0005;
    if (envelope_add(&clock->envelope, best, clock->period_s) || early)
        refit(clock);
}

/* Approaches the line gently, so that a better fit never shows as a jump in an interval. */
static void assign_times(struct sample_clock *clock, struct tick *ticks, size_t count)
{
    double most_s = SLEW_MOST * clock->period_s;
    double share = fmin(clock->period_s / SLEW_TIME_S, 1);
    for (size_t i = 0; i < count; i++) {
        double steps = 1 + (double)ticks[i].lost;
        clock->index += steps;
        clock->time += steps * clock->period_s;
        double error_s = line_at(clock, clock->index) - clock->time;
        clock->time += fmax(-most_s, fmin(most_s, error_s * share));
        ticks[i].time = clock->time;
    }
    if (clock->timing.counter_modulus)
        clock->counter = ticks[count - 1].counter % clock->timing.counter_modulus;
}

/* Frames that never came leave no damaged bytes to count wraps by, only a delay. */
static bool count_wraps(struct sample_clock *clock, struct tick *ticks, double late_s)
{
    if (clock->timing.counter_modulus == 0)
        return false;
    double wrap = round(wrap_samples(clock));
    double wraps = floor(late_s / (wrap * clock->period_s) + 0.25);
    if (wraps < 1 || late_s - wraps * wrap * clock->period_s > SUDDENLY_LATE_S)
        return false;
    set_loss(&ticks[0], LOSS_COUNTED, wraps * wrap);
    return true;
}

/* Holds the samples of a device that has left its rate, so that none gets a time by the old one. */
static bool remeasure(struct sample_clock *clock, struct tick *ticks, size_t count, double now)
{
    bool poured = steps_in(ticks, count) * clock->period_s >
                  STEP_MOST * (ticks[count - 1].arrival - ticks[0].arrival + RACING_AHEAD_S);
    clock->due = ticks[0].arrival + MEASURING_S;
    clock->remeasuring = now < clock->due && !poured;
    if (clock->remeasuring)
        return false;
    forget_phase(clock);
    double period_s = measure_period(ticks, count), step = fabs(log(period_s / clock->period_s));
    if (!poured && step > STEP_LEAST && step < log(STEP_MOST)) {
        clock->period_s = clock->prior_period_s = period_s;
        clock->prior_span_s = 1;
        if (clock->timing.rate_hz > 0)
            clock->expected_period_s = period_s;
    }
    anchor(clock, ticks, count, LOSS_TIMED);
    return true;
}

/* No sample can arrive before it was taken. */
static bool comes_early(const struct sample_clock *clock, const struct tick *ticks, size_t count)
{
    double due = clock->time + steps_in(ticks, count) * clock->period_s - clock->lead_s;
    return clock->measured && envelope_span(&clock->envelope) >= STEADY_S &&
           ticks[count - 1].arrival < due - SUDDENLY_EARLY_S;
}

/* Lateness that has grown little by little, where a loss or a backlog would have jumped. */
static bool falls_behind(const struct sample_clock *clock, double late_s)
{
    return clock->measured && clock->link.crept_s > SUDDENLY_LATE_S &&
           late_s > clock->link.last_late_s && !isfinite(clock->waiting_late_s);
}

static bool follow_stream(struct sample_clock *clock, struct tick *ticks, size_t count, double now)
{
    if (clock->remeasuring || comes_early(clock, ticks, count))
        return remeasure(clock, ticks, count, now);
    weigh_damage(clock, ticks, count);
    double late_s = lateness(clock, ticks, count), arrival = ticks[count - 1].arrival;
    const struct link_habits *link = &clock->link;
    double usual_s = fmax(2 * link->jitter_s, fmax(link->silence_s, link->burst_s));
    if (falls_behind(clock, late_s))
        return remeasure(clock, ticks, count, now);
    if (late_s > SUDDENLY_LATE_S + clock->period_s + usual_s) {
        if (wait_for_backlog(clock, late_s, arrival, now))
            return false;
        if (!count_wraps(clock, ticks, late_s))
            anchor(clock, ticks, count, LOSS_TIMED);
    } else if (!clock->racing) {
        if (isfinite(clock->waiting_late_s))
            clock->link.last_late_s = clock->waiting_late_s;
        observe_link(&clock->link, arrival, late_s);
        explain_lateness(clock, ticks, late_s);
    }
    return true;
}

bool sample_clock_stamp(struct sample_clock *clock, struct tick *ticks, size_t count, double now)
{
    if (count == 0)
        return true;
    read_counters(clock, ticks, count);
    if (!(clock->anchored ? follow_stream : open_stream)(clock, ticks, count, now))
        return false;
    clock->due = clock->waiting_late_s = INFINITY;
    if (!race(clock, ticks, count))
        learn(clock, ticks, count);
    assign_times(clock, ticks, count);
    clock->link.burst_s = (double)(count - 1) * clock->period_s;
    return true;
}

double sample_clock_due(const struct sample_clock *clock)
{
    return clock->due;
}

void sample_clock_break(struct sample_clock *clock)
{
    clock->anchored = clock->racing = clock->remeasuring = false;
}

void sample_clock_sever(struct sample_clock *clock)
{
    clock->severed = true;
}

double sample_clock_rate(const struct sample_clock *clock)
{
    return clock->measured ? 1 / clock->period_s : NAN;
}

double sample_clock_lead(const struct sample_clock *clock)
{
    return clock->lead_s;
}

bool sample_clock_racing(const struct sample_clock *clock)
{
    return clock->racing;
}
