/* Whether a station's sensors can serve its goal. */
#pragma once

#include <jansson.h>

#include "model/base/problem.h"

/* Fails, naming the signal, if the goal of a `setup` change needs one that is not among `signals`,
 * a set of SIGNAL_BITs. */
int goal_check_signals(const json_t *setup, unsigned signals, struct problem *problem);
