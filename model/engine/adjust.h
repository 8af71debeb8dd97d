/* How proto/change alters an engine. Other code goes through changes, so that they are stored. */
#pragma once

#include "model/control/controller.h"
#include "model/control/goal.h"
#include "model/control/rig.h"
#include "model/engine/engine.h"
#include "model/estimate/perceptron.h"

struct setup {
    struct tuning tuning;
    struct axis_range ranges[AXIS_COUNT];
    struct perceptron *models[MODELS_MOST]; /* of different states */
    size_t model_count;
    struct goals goals; /* each names one of the models */
};

const struct setup *engine_setup(const struct engine *engine);
/* Takes over the models, and destroys each old one that is no longer in its place. */
void engine_set_up(struct engine *engine, const struct setup *setup);
void engine_hold(struct engine *engine, bool hold);

/* After altering the rig or the body's baseline, call engine_refresh. */
struct rig *engine_rig(struct engine *engine);
void engine_refresh(struct engine *engine);
