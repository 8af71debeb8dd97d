/* A simulated player with known truth. A hidden arousal follows a script, the controls and game
 * events, and drives heart, skin and face. It knows nothing of any perceptron. The same settings
 * and calls give the same samples, and the same hidden state at any sample rate. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "model/base/problem.h"
#include "model/control/camera.h"
#include "model/signal/sample.h"

#define SCRIPT_STEPS_MOST 64
#define PLAYER_EFFECTS_MOST (AXIS_COUNT + CONTROLS_MOST)

/* What the game itself does to the player, from `time` until the next step. */
struct script_step {
    double time;
    double arousal; /* added to the player's resting arousal */
    double valence;
};

struct script {
    struct script_step steps[SCRIPT_STEPS_MOST]; /* in rising time; nothing before the first */
    size_t count;
    double repeat_s; /* starts again after this long; 0 for never */
};

/* The arousal gained from a control's Low to its High. */
struct player_effect {
    char control[NAME_SIZE];
    double size;
};

/* How one person differs from the next. */
struct player_traits {
    double resting_arousal;   /* about 0.35 */
    double preferred_arousal; /* where they enjoy the game most; about 0.55 */
    /* The camera's three come first, and are negative: a near, low or quick camera arouses. */
    struct player_effect effects[PLAYER_EFFECTS_MOST];
    size_t effect_count;
    double event_gain; /* scales player_event; about 1 */
    double wander;     /* SD of the arousal that nothing explains; about 0.02 */
    double lag_s;      /* time constant from arousal to the body; 2 to 10 */
    double resting_heart_bpm, heart_gain_bpm; /* the gain is per unit of arousal */
    double breaths_per_minute;
    double sinus_arrhythmia;           /* how far breathing swings the heart rate, as a share */
    double resting_skin_us, skin_gain; /* level = resting * exp(gain * arousal above rest) */
    double skin_responses_per_minute;  /* spontaneous ones, at rest */
    double dicrotic_wave;              /* its height against the main wave's */
};

struct player_settings {
    uint64_t seed;
    double rate_hz;           /* 32 */
    bool emg;                 /* false. Raw EMG in millivolts: its amplitude follows valence */
    double noise;             /* sensor noise: 0 none, 1 (the default) a good sensor, 10 poor */
    double motion_per_minute; /* 0. Bursts of a few seconds that spoil pulse and skin */
    bool ignores_camera;      /* false */
    struct script script;     /* "waves" */
    struct player_traits traits;
};

/* A passing change of feeling, which peaks at these sizes after `rise_s` and then fades. */
struct player_reaction {
    double arousal, valence;
    double rise_s, fade_s; /* 0 means 1.5 and 8; `fade_s` is a time constant */
};

/* As of the newest sample. */
struct player_truth {
    double time;
    double arousal;   /* 0..1 */
    double valence;   /* -1..1 */
    double enjoyment; /* 0..1: 1 at the preferred arousal, less when bored or overwhelmed */
    double heart_rate_bpm, skin_level_us; /* before breathing, responses and noise */
    bool moving;
    uint64_t beat_count; /* rises by one as each pulse peak is passed */
    double beat_time;    /* of the newest peak; NaN before the first */
};

/* The defaults above, with traits drawn from the seed. Alter any before player_create. */
struct player_settings player_settings_for(uint64_t seed);

/* Reads "rest" (nothing happens), "waves" (a lively four minutes, repeated), "plateaus" (300 s
 * each), or steps such as "0:0, 60:0.3, 120:-0.1:0.5, repeat 180" (TIME:AROUSAL[:VALENCE]). */
int script_parse(const char *text, struct script *script, struct problem *problem);

/* Reads "fog=0.3", and gives the player that effect. Returns it, or NULL. */
const struct player_effect *player_add_effect(struct player_traits *traits, const char *text,
                                              struct problem *problem);

struct player;

struct player *player_create(const struct player_settings *settings);
void player_destroy(struct player *player);

/* Sample n is at n / rate_hz. The pulse is about 1 high around 0, and absent EMG is NaN. */
void player_next(struct player *player, struct sample *sample);
const struct player_truth *player_truth(const struct player *player);

/* Each takes effect from the next sample. */
/* The controls on screen. At first, and with NULL, all are midway, which is neutral. */
void player_see(struct player *player, const struct camera *camera);
/* Added to the hidden arousal until replaced: a slider, or a script of the caller's own. */
void player_set_offset(struct player *player, double arousal);
void player_react(struct player *player, const struct player_reaction *reaction);
/* The usual reaction to a game's event: a fright if the name contains hit, hurt, damage, death,
 * died or scare; pleasure for token, coin, gold, score, reward or win; else nothing. The name
 * "fright" is a severe one. */
void player_event(struct player *player, const char *name);
