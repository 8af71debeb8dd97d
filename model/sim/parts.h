/* The simulated player's mind and body. All advance in ticks, whatever the sample rate. */
#pragma once

#include <math.h>

#include "model/base/random.h"
#include "model/sim/player.h"

#define TICK_S (1.0 / 32)
#define REACTIONS_MOST 64
#define PULSES_KEPT 4

/* Each part draws from its own stream, so that one setting does not disturb another's numbers. */
enum stream {
    STREAM_TRAITS,
    STREAM_MIND,
    STREAM_HEART,
    STREAM_SKIN,
    STREAM_MOTION,
    STREAM_NOISE,
    STREAM_MUSCLE,
};

/* One tick of a first-order lag. */
static inline void follow(double *value, double input, double time_constant_s)
{
    *value += (input - *value) * TICK_S / (time_constant_s + TICK_S / 2);
}

/* One tick of a random walk that returns to 0 and has an SD of 1. Its kicks are uniform, which is
 * cheap; their sum is normal all the same. */
static inline void wander(double *value, double time_constant_s, struct random *random)
{
    double share = TICK_S / time_constant_s;
    *value += -share * *value + sqrt(6 * share) * random_between(random, -1, 1);
}

struct mind {
    struct random random;
    double shown[PLAYER_EFFECTS_MOST]; /* the unit of each effect's control */
    double offset;
    struct {
        struct player_reaction shape;
        double start_time;
    } reactions[REACTIONS_MOST];
    size_t reaction_count;
    double drift;
    double arousal, valence;
};

void mind_react(struct mind *mind, const struct player_reaction *reaction, double time);
void mind_tick(struct mind *mind, const struct player_settings *settings, double time);

struct simulated_pulse {
    double start_time, rise_s, height;
};

struct simulated_heart {
    struct random random;
    double rate_bpm;
    double phase, breath_phase; /* in cycles */
    double breath, last_breath; /* -1..1, at `time` and a tick before */
    double time;
    double rate_drift, breath_drift, pressure_drift;
    struct simulated_pulse pulses[PULSES_KEPT]; /* pulse n is at n % PULSES_KEPT */
    uint64_t pulse_count;
};

/* `excess` is the arousal above rest that has reached the body; `time` is the tick's end. */
void heart_tick(struct simulated_heart *heart, const struct player_traits *traits, double excess,
                double time);
double heart_wave(const struct simulated_heart *heart, const struct player_traits *traits,
                  double time);

struct simulated_skin {
    struct random random;
    double sweat, drift;
    double stages[3]; /* responses on their way from nerve to surface */
    double level_us, conductance_us;
};

/* `size` is the response's peak, as a share of the level. */
void skin_respond(struct simulated_skin *skin, double size);
void skin_tick(struct simulated_skin *skin, const struct player_traits *traits, double excess);
