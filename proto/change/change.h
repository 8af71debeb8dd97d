/* Everything that alters an engine, as (kind, JSON). The daemon stores each change that it
 * applies, so applying the same changes between the same samples reproduces a session exactly.
 *
 *   models    [MODEL, ...]: whole model files; goals that name a state now missing fail it
 *   goal      "fun hold 0.7, anxiety min weight 0.5", or "none"
 *   controls  {"fog": {"low", "high", "min", "max", "home", "speed", "tension"}, ...}: all the
 *             controls, in order. A key left out stays as it was, or takes its default
 *   ranges    {"height": {"low", "high", "min", "max", "home"}, ...}: any controls, any keys
 *   input     {"health": 0.4, ...}: numbers from the game; null withdraws one
 *   tuning    {"window": 90, ...}: the controller's settings, any of them; null for a default
 *   effects   {"fog": {"effect", "sd"}, ...}: what controls are taken to do before any probe
 *   learned   the same: what was learned of this player earlier
 *   seed      a whole number, from which the probes are drawn
 *   fixed     {"height": 9, ...}: any controls, in the game's units, or null to release
 *   track     [[seconds, each control's value], ...]: a track to play from now,
 *             or null to release
 *   hold      true or false; on release the camera returns to what it was doing
 *   place     as `fixed`, or null for home: moves there and adapts on
 *   keep      {"seconds": 300}: keeps that much history from now on; apply it as a rest begins
 *   rest      {"seconds": 60}: the last so many seconds become the baseline
 *   baseline  a baseline_to_json value, from another session
 *   clusters  a cluster file, or null for none
 *   event     {"time", "name"}: something that happened to the player, for the clusters
 *   rating    {"arousal", "valence", "start", "end"}: how the player says that they felt
 *   history   {"ranges", "ratings", "reactions"}: lists of rows, from this player's earlier
 * sessions setup     {"tuning", "controls", "ranges", "effects", "models", "goal"}: any of those,
 * all or nothing
 */
#pragma once

#include <jansson.h>

#include "model/base/problem.h"
#include "model/engine/engine.h"

/* A change that fails alters nothing. */
int change_apply(struct engine *engine, const char *kind, const json_t *value,
                 struct problem *problem);

json_t *baseline_to_json(const struct baseline *baseline);

/* For status: {"goal": TEXT, "ranges": {...}, "directions": {...}, "tuning": {...},
 * "learned": {NAME: {"effect", "sd", "direction"}, ...} or null, "models": [STATE, ...],
 * "warnings": [TEXT, ...]}. Warnings are the models' own, and ranges that
 * differ from theirs. */
json_t *engine_describe(const struct engine *engine);
/* The value of a `learned` change that gives another engine what this one has learned. */
json_t *learned_to_json(const struct prober *prober);
/* The value of a `controls` change that gives any engine these controls. */
json_t *controls_to_json(const struct controls *controls);
/* The value of a `setup` change that gives another engine all of this one's but its models. */
json_t *setup_to_json(const struct setup *setup);
/* {NAME: number, ...} for one of the camera's arrays, or a gradient. */
json_t *camera_to_json(const struct camera *camera, const double *numbers);
