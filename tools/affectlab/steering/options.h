/* The options that say how `run` and `simulate` steer. */
#pragma once

#include <popt.h>
#include <stdbool.h>

#include "model/engine/engine.h"

extern const struct poptOption steering_options[];

bool steering_options_given(void);
/* Sets up an engine as they say, and prints its warnings. Returns an exit status. */
int steering_options_apply(struct engine *engine);
