#include "model/features/tension.h"

#include <math.h>

#define STEP_S ((double)TENSION_PERIOD / GRID_RATE_HZ)
#define MEMORY_S 1800.0
#define FADE_S 30.0
#define OUTPUT_LAG_S 1.0

#define HEART_LAG_S 1.5
#define HEART_SPAN 0.3
#define SKIN_MEMORY_S 600.0
#define SKIN_SPAN 0.3
#define ACTIVITY_LAG_S 10.0
#define ACTIVITY_FLOOR 0.002

static void follow(double *value, double target, double lag_s)
{
    *value += (target - *value) * STEP_S / (lag_s + STEP_S / 2);
}

/* Returns how far `value` is above the usual level, which learns from it. */
static double excess(struct reference *reference, double value, double memory_s)
{
    reference->seen_s += STEP_S;
    reference->level += (value - reference->level) * STEP_S / fmin(reference->seen_s, memory_s);
    return value - reference->level;
}

static void watch_heart(struct tension *tension, double bpm)
{
    if (tension->heart.seen_s == 0)
        tension->heart_log = log(bpm);
    follow(&tension->heart_log, log(bpm), HEART_LAG_S);
    tension->wanted[TENSION_HEART] =
        tanh(excess(&tension->heart, tension->heart_log, MEMORY_S) / HEART_SPAN);
}

static void watch_skin(struct tension *tension, const struct tension_reading *reading)
{
    if (reading->skin_shifted)
        tension->skin_offset = tension->skin_log - log(reading->skin_us);
    tension->skin_log = log(reading->skin_us) + tension->skin_offset;
    tension->wanted[TENSION_SKIN] =
        tanh(excess(&tension->skin, tension->skin_log, SKIN_MEMORY_S) / SKIN_SPAN);
    follow(&tension->activity, reading->rise_us / reading->skin_us / STEP_S, ACTIVITY_LAG_S);
    tension->wanted[TENSION_RESPONSES] =
        tanh(excess(&tension->responses, log(tension->activity + ACTIVITY_FLOOR), MEMORY_S) / 2);
}

void tension_step(struct tension *tension, const struct tension_reading *reading)
{
    bool heart = reading->heart_bpm > 0, skin = reading->skin_us > 0;
    tension->present = heart || skin;
    if (!tension->present)
        return;
    if (heart)
        watch_heart(tension, reading->heart_bpm);
    if (skin)
        watch_skin(tension, reading);
    for (int i = 0; i < TENSION_INPUT_COUNT; i++) {
        if (!(i == TENSION_HEART ? heart : skin))
            follow(&tension->wanted[i], 0, FADE_S);
        follow(&tension->input[i], tension->wanted[i], OUTPUT_LAG_S);
    }
}
