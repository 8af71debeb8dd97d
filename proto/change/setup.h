/* The parts of a `setup` change, for the codec and for the config's keys. */
#pragma once

#include <jansson.h>
#include <stddef.h>

#include "model/engine/adjust.h"

#define TUNING_KEY_COUNT 9
#define RANGE_KEY_COUNT 5

/* A double within a struct. */
struct number_key {
    const char *name;
    size_t offset;
    double least, most;
};

extern const struct number_key tuning_keys[TUNING_KEY_COUNT]; /* of struct tuning */
extern const struct number_key range_keys[RANGE_KEY_COUNT];   /* of struct axis_range */

/* `value` is {"tuning", "controls", "ranges", "effects", "models", "goal"}, or any of them. */
int setup_apply(struct engine *engine, const json_t *value, struct problem *problem);
/* Each alters only what `value` has a key for. */
int tuning_from_json(const json_t *value, struct tuning *tuning, struct problem *problem);
int control_from_json(const json_t *value, struct control *control, struct problem *problem);
/* {NAME: {"effect", "sd"}, ...}. Other keys are passed over, and so is a null effect, so that the
 * `controls` of `affectlab effects --json` can be given as they are. */
int beliefs_from_json(const json_t *value, struct control_beliefs *beliefs,
                      struct problem *problem);
int baseline_from_json(const json_t *value, struct baseline *baseline, struct problem *problem);
