/* The options that say how `run` and `simulate` steer. */
#pragma once

#include <jansson.h>
#include <popt.h>
#include <stdbool.h>

extern const struct poptOption steering_options[];

bool steering_options_given(void);
/* Makes the `setup` change that they ask for, and prints its warnings. Returns an exit status. */
int steering_options_read(json_t **setup);
