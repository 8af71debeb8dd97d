#include "model/signal/screen.h"

#include <math.h>

#include "model/signal/median.h"
#include "model/signal/sample.h"

#define SHAPE_BEFORE 5 /* samples before the steepest point */
#define SHAPE_LEARNING 0.1
#define ALIKE 0.8 /* correlation with the usual shape */
#define HUM_WITHIN 8
#define HUM_SHARE 0.8
#define INTERVAL_SHORTEST_S 0.28
#define INTERVAL_LONGEST_S 2.0
#define OUTSIZED 3       /* times the usual amplitude */
#define HIDDEN_BEAT 0.85 /* of the steepness of the beats on either side */
#define IRREGULAR 1.35   /* times the usual interval, either way */
#define IRREGULAR_CREDIT 0.3
#define AFTER_DOUBT_CREDIT 0.7

static double remember(struct recent *recent, double value)
{
    recent->values[recent->count++ % SCREEN_BEATS] = value;
    return median_of_few(recent->values,
                         recent->count < SCREEN_BEATS ? recent->count : SCREEN_BEATS);
}

/* Centred, and of length 1. */
static void read_shape(const struct pulse *pulse, double shape[SCREEN_SHAPE_SAMPLES])
{
    const struct upstroke *beat = &pulse->last_beat;
    double mean = 0, squares = 0;
    for (int i = 0; i < SCREEN_SHAPE_SAMPLES; i++) {
        shape[i] = wave_slope(&pulse->wave, beat->position + i - SHAPE_BEFORE) / beat->steepness;
        mean += shape[i] / SCREEN_SHAPE_SAMPLES;
    }
    for (int i = 0; i < SCREEN_SHAPE_SAMPLES; i++)
        squares += (shape[i] - mean) * (shape[i] - mean);
    for (int i = 0; i < SCREEN_SHAPE_SAMPLES; i++)
        shape[i] = squares > 0 && isfinite(squares) ? (shape[i] - mean) / sqrt(squares) : 0;
}

/* The very first beat has nothing to differ from. */
static bool has_usual_shape(struct screen *screen, const struct pulse *pulse)
{
    double shape[SCREEN_SHAPE_SAMPLES], product = 0, squares = 0;
    read_shape(pulse, shape);
    double learning = fmax(SHAPE_LEARNING, 1 / ((double)screen->amplitudes.count + 1));
    for (int i = 0; i < SCREEN_SHAPE_SAMPLES; i++) {
        product += shape[i] * screen->shape[i];
        squares += screen->shape[i] * screen->shape[i];
        screen->shape[i] += learning * (shape[i] - screen->shape[i]);
    }
    return product >= ALIKE * sqrt(squares);
}

/* Aliased mains or lamp flicker repeats faithfully, but sooner than a heart can. */
static bool is_hum(const struct pulse *pulse)
{
    bool fell = false;
    for (int i = 1; i <= HUM_WITHIN; i++) {
        double slope = wave_slope(&pulse->wave, pulse->last_beat.position + i);
        if (fell && slope > HUM_SHARE * pulse->last_beat.steepness)
            return true;
        fell |= slope < 0;
    }
    return false;
}

static bool differ_by(double a, double b, double factor)
{
    return a > b * factor || b > a * factor;
}

static bool is_regular(struct screen *screen, const struct pulse *pulse, double interval_s)
{
    double usual_s = remember(&screen->intervals, interval_s);
    if (screen->intervals.count < 3 && pulse->rhythm.period > 0)
        usual_s = pulse->rhythm.period / GRID_RATE_HZ;
    double around = (pulse->last_beat.steepness + screen->last_upstroke.steepness) / 2;
    return pulse->passed_before < HIDDEN_BEAT * around &&
           !differ_by(interval_s, usual_s, IRREGULAR) &&
           !differ_by(interval_s, screen->last_interval_s, IRREGULAR);
}

double screen_beat(struct screen *screen, const struct pulse *pulse, double time, struct beat *beat)
{
    bool sound = !is_hum(pulse) && has_usual_shape(screen, pulse);
    double amplitude = wave_rise(&pulse->wave, pulse->last_beat.position);
    screen->usual_amplitude = remember(&screen->amplitudes, amplitude);
    sound &= amplitude <= OUTSIZED * screen->usual_amplitude;
    *beat = (struct beat){time, NAN, amplitude, !sound};

    double interval_s = time - screen->last_time, credit = 0;
    if (!screen->follows) {
        credit = sound;
    } else if (interval_s >= INTERVAL_SHORTEST_S && interval_s <= INTERVAL_LONGEST_S) {
        bool regular = is_regular(screen, pulse, interval_s);
        bool heartbeat = cycle_is_heartbeat(&screen->cycle, &pulse->wave, &screen->last_upstroke,
                                            &pulse->last_beat);
        if (heartbeat && regular && sound && screen->follows_sound)
            beat->interval_s = interval_s;
        if (heartbeat && sound && regular)
            credit = screen->follows_sound ? 1 : AFTER_DOUBT_CREDIT;
        else if (heartbeat && sound)
            credit = IRREGULAR_CREDIT;
    }
    screen->follows = true;
    screen->follows_sound = sound;
    screen->last_time = time;
    screen->last_upstroke = pulse->last_beat;
    screen->last_interval_s = beat->interval_s;
    return credit;
}

void screen_interrupt(struct screen *screen)
{
    screen->follows = false;
}
