/* A station's keys for models, goal, controls and controller. */
#pragma once

#include <jansson.h>

#include "daemon/lib/ini/section.h"
#include "model/control/controls.h"

/* Reads those keys and the model files that they name. Returns a whole `setup` change (see
 * proto/change/change.h) that is known to apply, or NULL. `section` NULL gives the defaults. */
json_t *steering_read(struct section *section, struct problem *problem);
/* A `models` change from files, folders and the word "default", between commas; or NULL. Relative
 * paths start from the folder of the file `beside`, or with "" from the working directory. The
 * user's own models may name only `controls`. `usual_goal` gets the goal that goes with them. */
json_t *steering_models(const char *list, const char *beside, const struct controls *controls,
                        const char **usual_goal, struct problem *problem);
/* An `effects` change from what `affectlab effects --json` printed; or NULL. */
json_t *steering_effects(const char *path, struct problem *problem);
/* A `controls` change from names between commas, each perhaps as NAME:DIRECTION; or NULL. */
json_t *steering_controls(const char *list, struct problem *problem);
