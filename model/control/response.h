/* What a model is at one moment of the body: sum = body_part + camera_offset + slope . u */
#pragma once

#include "model/control/controls.h"

struct response {
    double body_part; /* NaN when an input is missing */
    double camera_offset;
    size_t count; /* of controls */
    double slope[CONTROLS_MOST];
    int missing; /* the first input without a value, or -1 */
    int outside; /* the first input beyond what training met, or -1 */
};

static inline double response_camera_part(const struct response *response, const double *unit)
{
    double part = response->camera_offset;
    for (size_t i = 0; i < response->count; i++)
        part += response->slope[i] * unit[i];
    return part;
}

static inline double response_sum(const struct response *response, const double *unit)
{
    return response->body_part + response_camera_part(response, unit);
}
