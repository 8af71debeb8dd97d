/* Samples in, controls out. The daemon, replay, affectlab and training all use this one object.
 * It is set up and altered only through proto/change/change.h, so that a session can be rerun. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/names.h"
#include "model/control/camera.h"
#include "model/engine/setup.h"
#include "model/estimate/estimator.h"
#include "model/features/body.h"

/* Rises with each release whose engine gives other numbers for the same inputs. */
#define ENGINE_REVISION 2

/* See model/estimate/tracker.h. */
struct tracker;
struct point;
struct reaction;

/* Pointers hold until the engine is next pushed or changed. */
struct update {
    double time;
    const struct body_update *body;
    const struct feature_set *features; /* recomputed when body->new_second */
    enum camera_state state;            /* never CAMERA_OFFLINE, which only a station knows */
    const char *reason;                 /* why it is warming or holding; else NULL */
    struct camera camera;
    const struct estimate *estimates;
    size_t estimate_count;
    const struct tracker
        *tracker; /* fuzzy arousal and valence in `feeling`, and the player's cluster */
    const struct point *levels;      /* at 4 Hz, the new ones behind that feeling; else NULL */
    const struct reaction *reaction; /* one that has just been read; or NULL */
    bool new_scale;                  /* the tracker's has moved since this was last set */
    const struct game_inputs *game;  /* the numbers that are fresh */
    const struct prober *prober;
};

struct engine;
typedef void engine_listener(void *context, const struct update *update);

/* Starts with no models and no goal, and the paper's camera as its controls. NULL when memory has
 * run out. */
struct engine *engine_create(void);
void engine_destroy(struct engine *engine);

/* For a host that does not read the updates' `features`, which become NULL: only the windows that
 * models need are then described. */
void engine_skip_features(struct engine *engine);

/* As body_push. Allocates nothing. */
void engine_push(struct engine *engine, const struct sample *sample, engine_listener *listener,
                 void *context);

/* The state now, changes since the last push included. Valid before the first sample too, when
 * `body` and `features` are NULL. */
const struct update *engine_latest(const struct engine *engine);
const struct setup *engine_setup(const struct engine *engine);
struct body *engine_body(struct engine *engine);

/* NULL when no model estimates that state. */
const struct estimate *update_estimate(const struct update *update, const char *state);
