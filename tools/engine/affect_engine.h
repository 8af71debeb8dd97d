/* libaffect-engine: affectd's engine inside a game, with no daemon.
 *
 * One engine follows one player. It opens no file, starts no thread and reads no clock. Use each
 * from one thread at a time. A call that fails leaves the engine usable, and any pointer may be
 * NULL, which is an error. */
#ifndef AFFECT_ENGINE_H
#define AFFECT_ENGINE_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct affect_engine;

/* What every function that returns an int gives. */
enum affect_engine_result {
    AFFECT_ENGINE_OK = 0,
    AFFECT_ENGINE_INVALID = -1,
    AFFECT_ENGINE_BACKWARDS = -2, /* time ran backwards */
    AFFECT_ENGINE_NO_MEMORY = -3,
};

/* It starts with the shipped models, the goal "tension hold 0.66", and the controls distance,
 * height and coherence. NULL when memory has run out. */
struct affect_engine *affect_engine_create(void);
void affect_engine_destroy(struct affect_engine *engine);
/* Why the last call that failed did so. */
const char *affect_engine_error(const struct affect_engine *engine);

/* Setting up, which may also be done during play. */

/* What moving a control from `low` to `high` does to the player's tension. */
enum affect_engine_direction {
    AFFECT_ENGINE_UNKNOWN, /* the control stays at home until its effect has been learned */
    AFFECT_ENGINE_RISES,
    AFFECT_ENGINE_FALLS,
};

/* Adds one of up to 16 controls, or changes it. The first call removes the three default ones. */
int affect_engine_declare(struct affect_engine *engine, const char *name, double low, double high,
                          enum affect_engine_direction tension);
/* One of a station's numeric keys: NAME_min, NAME_max, NAME_home or NAME_speed of a control, or a
 * setting such as camera_interval or probe_size. The key "seed" chooses the probes. */
int affect_engine_set(struct affect_engine *engine, const char *key, double value);
/* Such as "tension hold 0.7", "tension follow 0:0.5 60:0.8 repeat 90" or "none". */
int affect_engine_goal(struct affect_engine *engine, const char *goal);
/* The bytes of a model file, up to 1 MiB. It replaces any model of the same state. */
int affect_engine_load_model(struct affect_engine *engine, const void *json, size_t size);
/* Whether to probe, with small random moves, what each control does to this player. */
int affect_engine_learn(struct affect_engine *engine, bool learn);
/* Keeps the controls and the goal's curve still, as in a menu. Go on pushing and updating. */
int affect_engine_hold(struct affect_engine *engine, bool hold);

/* Each frame: push whatever has arrived, then update, then read. */

enum affect_engine_signal {
    AFFECT_ENGINE_BVP,       /* the pulse wave, at any scale */
    AFFECT_ENGINE_SC,        /* skin conductance in microsiemens */
    AFFECT_ENGINE_EMG_SMILE, /* millivolts */
    AFFECT_ENGINE_EMG_FROWN,
    AFFECT_ENGINE_RR, /* the milliseconds between two beats */
    AFFECT_ENGINE_HR, /* beats a minute */
};

/* A value of the Bluetooth Heart Rate Measurement characteristic that has just arrived. */
int affect_engine_push_packet(struct affect_engine *engine, const void *packet, size_t size);
/* `time` is in seconds, on one clock for all signals: the sensor's own, or affect_engine_time.
 * Signals may come in batches and in any order, but each one's own times must rise. */
int affect_engine_push(struct affect_engine *engine, enum affect_engine_signal signal, double time,
                       double value);
/* A number from the game, which models know as game_NAME. It holds until it is replaced. */
int affect_engine_input(struct affect_engine *engine, const char *name, double value);
/* `seconds` is the real time since the last update, even in slow motion or a pause. */
int affect_engine_update(struct affect_engine *engine, double seconds);
/* The sum of the updates' seconds, moved forward whenever a sample's time was later. */
double affect_engine_time(const struct affect_engine *engine);

/* In the game's units, and always within its limits. NaN for a name that is no control. */
double affect_engine_control(struct affect_engine *engine, const char *name);
/* The same with its steps smoothed over a quarter of a second, for a camera. */
double affect_engine_eased(struct affect_engine *engine, const char *name);

/* These are NaN without a sound signal. Tension, from 0 to 1, is what a goal holds: the body's
 * part and the controls' expected effect. The body's part alone is 0.5 at rest. */
double affect_engine_tension(const struct affect_engine *engine);
double affect_engine_body_tension(const struct affect_engine *engine);
double affect_engine_heart_rate(const struct affect_engine *engine);
/* Any model's output, from 0 to 1. */
double affect_engine_estimate(const struct affect_engine *engine, const char *state);

enum affect_engine_state {
    AFFECT_ENGINE_WARMING,
    AFFECT_ENGINE_ADAPTING,
    AFFECT_ENGINE_HOLDING,
    AFFECT_ENGINE_FIXED,   /* there is no goal */
    AFFECT_ENGINE_OFFLINE, /* no signal is arriving */
};

enum affect_engine_state affect_engine_state(const struct affect_engine *engine);
/* Why it is warming, holding or offline; else "". Valid until the engine is next changed. */
const char *affect_engine_reason(const struct affect_engine *engine);

/* Keeping. The engine owns these texts, which are valid until it is next used. */

/* The player's learned effects, as JSON in the form of `affectlab effects --json`. */
const char *affect_engine_save(struct affect_engine *engine);
/* Takes either of those, before or after the controls are declared. */
int affect_engine_restore(struct affect_engine *engine, const void *json, size_t size);

/* Starts a new recording, or stops. It holds the signals, and those of the game's numbers that have
 * been given by now or that a model reads. */
int affect_engine_record(struct affect_engine *engine, bool record);
/* The CSV text recorded since the last call. Appended to one file, it is a recording for
 * `affectlab`. Up to 64 MiB wait here; beyond that rows are lost, and updates say so. */
const char *affect_engine_take_recording(struct affect_engine *engine);

#ifdef __cplusplus
}
#endif
#endif
