#include "model/features/tension.h"

#include <math.h>

#include "model/signal/skin.h"

#define STEP_S ((double)TENSION_PERIOD / GRID_RATE_HZ)
#define OUTPUT_LAG_S 0.75

/* The resting level starts as the mean of the first seconds, and then moves so slowly that a long
 * plateau still counts as one. A player who has been well below it for minutes was not at rest when
 * it was taken, so it comes down at once. */
#define FIRST_S 30.0
#define RECENT_S 240.0
#define REST_ABOVE_RECENT_MOST 0.1
#define REST_MEMORY_S 3600.0

#define HEART_QUICK_S 1.25
#define HEART_SLOW_S 20.0
#define HEART_QUICK_SHARE 0.35 /* more, and breathing shows */
#define HEART_SPAN 0.3

#define SKIN_LEAP_MOST 2.0 /* times; sweat does no more during a brief fault */
#define SWINGS_IN_SPAN 1.5
#define SWING_LEAST 0.025
#define ACTIVITY_S 20.0
#define ACTIVITY_MEMORY_S 1800.0
#define ACTIVITY_LEAST_US_PER_S 0.005

/* How soon an input forgets once its signal is lost. A heart rate lasts; the others are changes. */
static const double fade_s[TENSION_INPUT_COUNT] = {600, 30, 30};

static void follow(double *value, double target, double lag_s)
{
    *value += (target - *value) * STEP_S / (lag_s + STEP_S / 2);
}

/* A plain mean, until there is enough to forget. */
static void average(double *mean, double value, double seen_s, double memory_s)
{
    *mean += (value - *mean) * STEP_S / fmin(seen_s, memory_s);
}

static double heart_excess(const struct tension *tension, double quick_share)
{
    double level = tension->heart_slow + quick_share * (tension->heart_quick - tension->heart_slow);
    return tanh((level - tension->heart_rest) / HEART_SPAN);
}

static void watch_heart(struct tension *tension, double bpm)
{
    double value = log(bpm), seen_s = tension->heart_seen_s += STEP_S;
    average(&tension->heart_quick, value, seen_s, HEART_QUICK_S);
    average(&tension->heart_slow, value, seen_s, HEART_SLOW_S);
    average(&tension->heart_recent, value, seen_s, RECENT_S);
    average(&tension->heart_rest, value, seen_s <= FIRST_S ? seen_s : INFINITY, REST_MEMORY_S);
    tension->heart_rest = fmin(tension->heart_rest, tension->heart_recent + REST_ABOVE_RECENT_MOST);
    tension->wanted[TENSION_HEART] = heart_excess(tension, HEART_QUICK_SHARE);
    tension->heart_sound = true;
}

/* The last beats before a fault are the least sure, so only the slow part is kept. */
static void lose_heart(struct tension *tension)
{
    tension->wanted[TENSION_HEART] = heart_excess(tension, 0);
    tension->heart_quick = tension->heart_slow;
    tension->heart_sound = false;
}

/* Skin that is nearly dry reads as no contact, and can sweat to many times its level. */
static bool was_refitted(const struct tension_reading *reading, double leap)
{
    return reading->skin_shifted && reading->skin_us * fmin(exp(-leap), 1) > SKIN_BARE_US &&
           (reading->contact_lost || fabs(leap) > log(SKIN_LEAP_MOST));
}

/* Skin has no resting level to return to: electrodes drift for an hour, and sweat dries slowly. */
static void watch_skin(struct tension *tension, const struct tension_reading *reading)
{
    double leap = log(reading->skin_us) + tension->skin_offset - tension->skin;
    if (was_refitted(reading, leap))
        tension->skin_offset -= leap;
    else
        tension->skin += leap;
    double seen_s = tension->skin_seen_s += STEP_S;
    average(&tension->skin_recent, tension->skin, seen_s, RECENT_S);
    double change = tension->skin - tension->skin_recent;
    average(&tension->skin_swing, fabs(change), seen_s, RECENT_S);
    tension->wanted[TENSION_SKIN] =
        tanh(change / (SWINGS_IN_SPAN * (tension->skin_swing + SWING_LEAST)));

    follow(&tension->activity, reading->rise_us / STEP_S, ACTIVITY_S);
    average(&tension->usual_activity, tension->activity, seen_s, ACTIVITY_MEMORY_S);
    tension->wanted[TENSION_RESPONSES] =
        (tension->activity - tension->usual_activity) /
        (tension->activity + tension->usual_activity + ACTIVITY_LEAST_US_PER_S);
}

void tension_step(struct tension *tension, const struct tension_reading *reading)
{
    bool heart = reading->heart_bpm > 0, skin = reading->skin_us > 0;
    tension->present = heart || skin;
    if (!heart && tension->heart_sound)
        lose_heart(tension);
    if (!tension->present)
        return;
    if (heart)
        watch_heart(tension, reading->heart_bpm);
    if (skin)
        watch_skin(tension, reading);
    for (int i = 0; i < TENSION_INPUT_COUNT; i++) {
        if (!(i == TENSION_HEART ? heart : skin))
            follow(&tension->wanted[i], 0, fade_s[i]);
        follow(&tension->input[i], tension->wanted[i], OUTPUT_LAG_S);
    }
}
