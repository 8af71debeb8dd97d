/* The half of the engine that reads the player: grid, quality, beats, features and baseline.
 * Causal, and allocates nothing once created. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/problem.h"
#include "model/features/baseline.h"
#include "model/features/features.h"
#include "model/signal/beat.h"
#include "model/signal/quality.h"
#include "model/signal/responses.h"
#include "model/signal/sample.h"

/* One grid sample. Pointers hold until the listener returns. */
struct body_update {
    struct sample sample;
    struct quality quality;
    const struct beat *beats; /* found since the last update, doubtful ones included; from `rr`
                                 while that is sound, and then with no amplitude */
    size_t beat_count;
    double heart_rate_bpm; /* the newest 5 s value; NaN without one, and during a fault */
    double beat_rate_bpm;  /* of the newest sound beat or reading; NaN likewise */
    double input_rate_hz;  /* the device's true rate; NaN until known */
    bool new_second;       /* features are due */
    bool new_moment;       /* the inputs of tension have been renewed, as they are at 4 Hz */
    bool new_baseline;
    const struct skin_response *response; /* one that has just been found; or NULL */
};

struct body;
typedef void body_listener(void *context, const struct body_update *update);

/* NULL when memory has run out. */
struct body *body_create(void);
void body_destroy(struct body *body);
/* Keeps enough history for windows this long (WINDOW_DEFAULT_S at first). False when memory has run
 * out. */
bool body_keep(struct body *body, double window_s);

/* Takes device samples at any rate, in rising time, and infers the rate and any gaps. The grid
 * starts at the first sample. Calls `listener` once per grid sample that is now complete; a long
 * gap yields no updates. An empty sample only advances time, and alters no result. */
void body_push(struct body *body, const struct sample *sample, body_listener *listener,
               void *context);

/* Features of (now - window_s, now]. May be called from the listener. */
void body_features(struct body *body, double window_s, struct feature_set *features);
/* Renews only the features that follow WINDOW_FEATURE_COUNT, which costs next to nothing. */
void body_moment_features(const struct body *body, struct feature_set *features);

/* NULL until there is one. */
const struct baseline *body_baseline(const struct body *body);
/* Replaces the baseline by the last `length_s` seconds, or as many of them as are kept. Fails if
 * their signal was too poor. */
int body_rest(struct body *body, double length_s, struct problem *problem);
/* Carries a baseline over from another session. */
void body_set_baseline(struct body *body, const struct baseline *baseline);
