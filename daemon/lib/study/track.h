/* What the controls did in an adaptive trial, for a sham trial to show. A track is a JSON object
 * with a list of numbers for `time` and for each control. */
#pragma once

#include <jansson.h>

#include "model/control/controls.h"

/* `point` has a number for `time` and for each control. */
void track_add(json_t *track, json_t *point);
/* The value of a `track` change. A control that the track lacks stays at home. */
json_t *track_change(const json_t *track, const struct controls *controls);
