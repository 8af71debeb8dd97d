/* Everything that alters an engine, as (kind, JSON). The daemon stores each change that it
 * applies, so applying the same changes between the same samples reproduces a session exactly.
 *
 *   models    [MODEL, ...]: whole model files; goals that name a state now missing fail it
 *   goal      "fun hold 0.7, anxiety min weight 0.5", or "none"
 *   ranges    {"height": {"low", "high", "min", "max", "home"}, ...}: any axes, any keys
 *   tuning    {"window": 90, ...}: the controller's settings, any of them
 *   fixed     {"distance", "height", "coherence"} in the game's units, or null to release
 *   track     [[seconds, distance, height, coherence], ...]: a camera track to play from now,
 *             or null to release
 *   hold      true or false; on release the camera returns to what it was doing
 *   place     {"distance", "height", "coherence"}, or null for home: moves there and adapts on
 *   keep      {"seconds": 300}: keeps that much history from now on; apply it as a rest begins
 *   rest      {"seconds": 60}: the last so many seconds become the baseline
 *   baseline  a baseline_to_json value, from another session
 *   setup     {"tuning", "ranges", "models", "goal"}: any of those, all or nothing
 */
#pragma once

#include <jansson.h>

#include "model/base/problem.h"
#include "model/engine/engine.h"

/* A change that fails alters nothing. */
int change_apply(struct engine *engine, const char *kind, const json_t *value,
                 struct problem *problem);

json_t *baseline_to_json(const struct baseline *baseline);

/* For status: {"goal": TEXT, "ranges": {...}, "tuning": {...}, "models": [STATE, ...],
 * "warnings": [TEXT, ...]}. Warnings are the models' own, and ranges that differ from theirs. */
json_t *engine_describe(const struct engine *engine);
