#include "model/sim/player.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/sim/parts.h"

#define ENJOYMENT_WIDTH 0.2
#define FACE_LAG_S 0.4
#define STARTLE 0.25 /* a skin response's size, per unit of sudden arousal */
#define PULSE_NOISE 0.01
#define SKIN_NOISE_US 0.002
#define MUSCLE_REST_MV 0.01
#define MUSCLE_GAIN 2.0

/* A hand that moves, in bursts. */
struct motion {
    struct random random;
    double left_s;
    double jolt, shake;
};

struct player {
    struct player_settings settings;
    struct player_truth truth;
    struct mind mind;
    struct simulated_heart heart;
    struct simulated_skin skin;
    struct motion motion;
    struct random noise, muscle;
    uint64_t tick_count, sample_count;
    double excess, face;
    double last_conductance_us; /* a tick ago */
};

struct player_settings player_settings_for(uint64_t seed)
{
    struct player_settings settings = {.seed = seed, .rate_hz = GRID_RATE_HZ, .noise = 1};
    struct problem unused;
    script_parse("waves", &settings.script, &unused);

    struct random random = random_seeded(seed, STREAM_TRAITS);
    struct player_traits *traits = &settings.traits;
    traits->resting_arousal = random_between(&random, 0.3, 0.4);
    traits->preferred_arousal = traits->resting_arousal + random_between(&random, 0.15, 0.25);
    static const double usual_gain[AXIS_COUNT] = {-0.2, -0.2, -0.3};
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        struct player_effect *effect = &traits->effects[traits->effect_count++];
        snprintf(effect->control, NAME_SIZE, "%s", axis_names[axis]);
        effect->size = usual_gain[axis] * random_between(&random, 0.7, 1.3);
    }
    traits->event_gain = random_between(&random, 0.7, 1.3);
    traits->wander = random_between(&random, 0.015, 0.025);
    traits->lag_s = random_between(&random, 2, 10);
    traits->resting_heart_bpm = random_between(&random, 58, 82);
    traits->heart_gain_bpm = random_between(&random, 32, 48);
    traits->breaths_per_minute = random_between(&random, 11, 18);
    traits->sinus_arrhythmia = random_between(&random, 0.02, 0.06);
    traits->resting_skin_us = 2 * pow(6, random_uniform(&random));
    traits->skin_gain = random_between(&random, 0.25, 0.45);
    traits->skin_responses_per_minute = random_between(&random, 2, 5);
    traits->dicrotic_wave = random_between(&random, 0.15, 0.4);
    return settings;
}

const struct player_effect *player_add_effect(struct player_traits *traits, const char *text,
                                              struct problem *problem)
{
    struct player_effect effect = {.size = NAN};
    int number_at = 0;
    char *end = NULL;
    if (sscanf(text, " %32[a-z0-9_-] = %n", effect.control, &number_at) == 1 && number_at)
        effect.size = strtod(text + number_at, &end);
    if (!end || !(fabs(effect.size) <= 1) || end == text + number_at || end[strspn(end, " ")]) {
        problem_set(problem,
                    "'%.64s' is not CONTROL=SIZE with a size from -1 to 1, such as fog=0.3", text);
        return NULL;
    }
    size_t at = 0;
    while (at < traits->effect_count && strcmp(traits->effects[at].control, effect.control) != 0)
        at++;
    if (at == PLAYER_EFFECTS_MOST) {
        problem_set(problem, "more than the limit of %d controls", CONTROLS_MOST);
        return NULL;
    }
    traits->effect_count += at == traits->effect_count;
    traits->effects[at] = effect;
    return &traits->effects[at];
}

static void motion_tick(struct motion *motion, double per_minute)
{
    if (per_minute <= 0)
        return;
    motion->left_s -= TICK_S;
    if (motion->left_s <= 0 && random_uniform(&motion->random) < per_minute / 60 * TICK_S)
        motion->left_s = random_between(&motion->random, 2, 5);
    wander(&motion->jolt, 0.15, &motion->random);
    follow(&motion->shake, motion->left_s > 0 ? motion->jolt : 1e-30, 0.06);
}

static double tick_time(const struct player *player)
{
    return ((double)player->tick_count - 1) * TICK_S;
}

static void tick(struct player *player)
{
    const struct player_traits *traits = &player->settings.traits;
    player->tick_count++;
    double time = tick_time(player);
    mind_tick(&player->mind, &player->settings, time);
    follow(&player->excess, player->mind.arousal - traits->resting_arousal,
           fmax(traits->lag_s, TICK_S));
    follow(&player->face, player->mind.valence + 1e-30, FACE_LAG_S);
    heart_tick(&player->heart, traits, player->excess, time);
    player->last_conductance_us = player->skin.conductance_us;
    skin_tick(&player->skin, traits, player->excess);
    motion_tick(&player->motion, player->settings.motion_per_minute);
}

static void update_truth(struct player *player, double time)
{
    struct player_truth *truth = &player->truth;
    truth->time = time;
    truth->arousal = player->mind.arousal;
    truth->valence = player->mind.valence;
    double amiss = (truth->arousal - player->settings.traits.preferred_arousal) / ENJOYMENT_WIDTH;
    truth->enjoyment = exp(-amiss * amiss / 2);
    truth->heart_rate_bpm = player->heart.rate_bpm;
    truth->skin_level_us = player->skin.level_us;
    truth->moving = player->motion.left_s > 0;
    while (truth->beat_count < player->heart.pulse_count) {
        const struct simulated_pulse *pulse =
            &player->heart.pulses[truth->beat_count % PULSES_KEPT];
        double peak_time = pulse->start_time + pulse->rise_s;
        if (peak_time > time && truth->beat_count + PULSES_KEPT >= player->heart.pulse_count)
            break;
        truth->beat_time = peak_time;
        truth->beat_count++;
    }
}

struct player *player_create(const struct player_settings *settings)
{
    struct player *player = allocate(1, sizeof *player);
    const struct player_traits *traits = &settings->traits;
    player->settings = *settings;
    player->mind.random = random_seeded(settings->seed, STREAM_MIND);
    player->heart.random = random_seeded(settings->seed, STREAM_HEART);
    player->skin.random = random_seeded(settings->seed, STREAM_SKIN);
    player->motion.random = random_seeded(settings->seed, STREAM_MOTION);
    player->noise = random_seeded(settings->seed, STREAM_NOISE);
    player->muscle = random_seeded(settings->seed, STREAM_MUSCLE);
    player_see(player, NULL);
    player->mind.arousal = traits->resting_arousal;
    player->heart.rate_bpm = traits->resting_heart_bpm;
    player->heart.phase = random_uniform(&player->heart.random);
    player->heart.breath_phase = random_uniform(&player->heart.random);
    player->skin.level_us = player->skin.conductance_us = traits->resting_skin_us;
    player->truth.beat_time = NAN;
    update_truth(player, 0);
    return player;
}

void player_destroy(struct player *player)
{
    free(player);
}

/* Nearly normal, with an SD of 1, and far cheaper than the real thing. */
static double hiss(struct random *random)
{
    uint64_t bits = random_bits(random), sum = 0;
    for (int shift = 0; shift < 64; shift += 16)
        sum += bits >> shift & 0xffff;
    return ((double)sum / 0xffff - 2) * sqrt(3);
}

static double muscle_mv(struct player *player, double pull)
{
    if (!player->settings.emg)
        return NAN;
    /* A muscle relaxes only a little when the feeling is the opposite of its own. */
    return MUSCLE_REST_MV * exp(MUSCLE_GAIN * (pull > 0 ? pull : pull / 4)) * hiss(&player->muscle);
}

void player_next(struct player *player, struct sample *sample)
{
    const struct player_settings *settings = &player->settings;
    double time = (double)player->sample_count++ / settings->rate_hz;
    while (tick_time(player) < time)
        tick(player);
    update_truth(player, time);

    double early = (tick_time(player) - time) / TICK_S, shake = player->motion.shake;
    double skin_us =
        (1 - early) * player->skin.conductance_us + early * player->last_conductance_us;
    *sample = sample_empty(time);
    sample->value[CHANNEL_BVP] = heart_wave(&player->heart, &settings->traits, time) + 2 * shake +
                                 settings->noise * PULSE_NOISE * hiss(&player->noise);
    sample->value[CHANNEL_SC] =
        skin_us / (1 + 0.3 * fabs(shake)) + settings->noise * SKIN_NOISE_US * hiss(&player->noise);
    sample->value[CHANNEL_EMG_SMILE] = muscle_mv(player, player->face);
    sample->value[CHANNEL_EMG_FROWN] = muscle_mv(player, -player->face);
}

const struct player_truth *player_truth(const struct player *player)
{
    return &player->truth;
}

void player_see(struct player *player, const struct camera *camera)
{
    const struct player_traits *traits = &player->settings.traits;
    for (size_t i = 0; i < traits->effect_count; i++) {
        int at = camera ? name_find(traits->effects[i].control, camera->names, camera->count) : -1;
        player->mind.shown[i] = at < 0 ? 0.5 : clamp(camera->unit[at], 0, 1);
    }
}

void player_set_offset(struct player *player, double arousal)
{
    player->mind.offset = arousal;
}

void player_react(struct player *player, const struct player_reaction *reaction)
{
    mind_react(&player->mind, reaction, player->truth.time);
    /* Glands tire: a flood of frights cannot drive the skin without limit. */
    if (reaction->arousal > 0)
        skin_respond(&player->skin, STARTLE * fmin(reaction->arousal, 1) /
                                        (1 + fmax(player->skin.stages[0] - 1, 0) * 10));
}

static bool mentions(const char *name, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

void player_event(struct player *player, const char *name)
{
    static const char *const frights[] = {"hit", "hurt", "damage", "death", "died", "scare"};
    static const char *const pleasures[] = {"token", "coin", "gold", "score", "reward", "win"};
    double gain = player->settings.traits.event_gain;
    if (strcmp(name, "fright") == 0)
        player_react(player, &(struct player_reaction){
                                 .arousal = 0.7 * gain, .valence = -0.6 * gain, .fade_s = 12});
    else if (mentions(name, frights, COUNT_OF(frights)))
        player_react(player, &(struct player_reaction){
                                 .arousal = 0.3 * gain, .valence = -0.4 * gain, .fade_s = 12});
    else if (mentions(name, pleasures, COUNT_OF(pleasures)))
        player_react(player,
                     &(struct player_reaction){.arousal = 0.06 * gain, .valence = 0.3 * gain});
}
