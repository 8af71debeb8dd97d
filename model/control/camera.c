#include "model/control/camera.h"

#include <math.h>
#include <string.h>

#define COHERENCE_MOST 0.99

const char *const camera_state_names[CAMERA_STATE_COUNT] = {"warming", "adapting", "holding",
                                                            "fixed", "offline"};

double camera_axis_value(const struct camera *camera, enum axis axis)
{
    for (size_t i = 0; i < camera->count; i++)
        if (camera->names[i][0] == axis_names[axis][0] &&
            strcmp(camera->names[i], axis_names[axis]) == 0)
            return camera->value[i];
    return paper_ranges[axis].home;
}

double coherence_smoothing_s(double coherence)
{
    return coherence > 0 ? -REFERENCE_FRAME_S / log(fmin(coherence, COHERENCE_MOST)) : 0;
}
