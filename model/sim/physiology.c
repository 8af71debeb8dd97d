#include "model/sim/parts.h"

#define RATE_DRIFT_BPM 1.0
#define PRESSURE_WAVE 0.012 /* the slow swing of heart rate that blood pressure causes */
#define RISE_AT_REST_S 0.15
#define WAVE_LENGTH 7.0 /* in rise times */
#define SWEAT_LAG_S 6.0
#define SKIN_DRIFT 0.015

/* A response passes two quick stages and a slow one, and so peaks at this share of its kick. */
#define RESPONSE_RISE_S 0.6
#define RESPONSE_FALL_S 3.5
#define RESPONSE_PEAK 0.105

/* The heart fires whenever its rate has added up to one cycle. */
void heart_tick(struct simulated_heart *heart, const struct player_traits *traits, double excess,
                double time)
{
    wander(&heart->rate_drift, 30, &heart->random);
    wander(&heart->breath_drift, 10, &heart->random);
    wander(&heart->pressure_drift, 2, &heart->random);
    double breaths = traits->breaths_per_minute * (1 + 0.4 * excess + 0.1 * heart->breath_drift);
    heart->breath_phase += breaths / 60 * TICK_S;
    heart->breath_phase -= floor(heart->breath_phase);
    heart->time = time;
    heart->last_breath = heart->breath;
    heart->breath = sin(2 * M_PI * heart->breath_phase);

    heart->rate_bpm = clamp(traits->resting_heart_bpm + traits->heart_gain_bpm * excess +
                                RATE_DRIFT_BPM * heart->rate_drift,
                            25, 220);
    /* Arousal withdraws the vagal tone that lets breathing swing the rate. */
    double swing = traits->sinus_arrhythmia * (1 - excess) * heart->breath +
                   PRESSURE_WAVE * heart->pressure_drift;
    double cycles_per_s = heart->rate_bpm * (1 + swing) / 60;
    heart->phase += cycles_per_s * TICK_S;
    if (heart->phase < 1)
        return;
    heart->phase -= 1;
    heart->pulses[heart->pulse_count++ % PULSES_KEPT] = (struct simulated_pulse){
        .start_time = time - heart->phase / cycles_per_s,
        .rise_s = RISE_AT_REST_S * sqrt(70 / heart->rate_bpm),
        /* Arousal narrows the finger's vessels. */
        .height = (1 - 0.4 * excess) * (1 + 0.06 * heart->breath),
    };
}

double heart_wave(const struct simulated_heart *heart, const struct player_traits *traits,
                  double time)
{
    double early = (heart->time - time) / TICK_S;
    double wave = 0.04 * ((1 - early) * heart->breath + early * heart->last_breath) - 0.35;
    for (uint64_t i = 0; i < PULSES_KEPT && i < heart->pulse_count; i++) {
        const struct simulated_pulse *pulse = &heart->pulses[i];
        double age = (time - pulse->start_time) / pulse->rise_s;
        if (age <= 0 || age > WAVE_LENGTH)
            continue;
        double direct = age * age * age * exp(3 * (1 - age));
        double from_echo = (age - 2.9) / 0.55;
        wave += pulse->height * (direct + traits->dicrotic_wave * exp(-from_echo * from_echo / 2));
    }
    return wave;
}

void skin_respond(struct simulated_skin *skin, double size)
{
    skin->stages[0] += size / RESPONSE_PEAK;
}

void skin_tick(struct simulated_skin *skin, const struct player_traits *traits, double excess)
{
    double chance = random_uniform(&skin->random), size = random_uniform(&skin->random);
    if (chance < traits->skin_responses_per_minute * (1 + 3 * excess) / 60 * TICK_S)
        skin_respond(skin, 0.01 + 0.04 * size * size);
    follow(&skin->stages[2], skin->stages[1], RESPONSE_FALL_S);
    follow(&skin->stages[1], skin->stages[0], RESPONSE_RISE_S);
    follow(&skin->stages[0], 1e-30, RESPONSE_RISE_S); /* 0 would decay into slow subnormals */

    wander(&skin->drift, 120, &skin->random);
    follow(&skin->sweat, traits->skin_gain * excess + SKIN_DRIFT * skin->drift, SWEAT_LAG_S);
    skin->level_us = traits->resting_skin_us * exp(skin->sweat);
    skin->conductance_us = skin->level_us * (1 + skin->stages[2]);
}
