/* How a host alters an engine. One that records goes through proto/change, so that each change is
 * stored. */
#pragma once

#include "model/control/rig.h"
#include "model/engine/engine.h"

/* Takes over the models, and destroys each old one that is no longer in its place. A failure alters
 * nothing, and leaves the new models with the caller. */
int engine_set_up(struct engine *engine, const struct setup *setup, struct problem *problem);
void engine_hold(struct engine *engine, bool hold);
/* Starts the goals' curves again. */
void engine_restart_goals(struct engine *engine);

/* After altering any of these, or the body's baseline, call engine_refresh. */
struct rig *engine_rig(struct engine *engine);
struct prober *engine_prober(struct engine *engine);
struct game_inputs *engine_game_inputs(struct engine *engine);
struct tracker *engine_tracker(struct engine *engine);
void engine_refresh(struct engine *engine);
