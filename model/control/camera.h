/* Where the controls stand. They are called the camera, after the paper's three. */
#pragma once

#include "model/control/controls.h"

enum camera_state {
    CAMERA_WARMING,
    CAMERA_ADAPTING,
    CAMERA_HOLDING,
    CAMERA_FIXED,
    CAMERA_OFFLINE,
    CAMERA_STATE_COUNT,
};

extern const char *const camera_state_names[CAMERA_STATE_COUNT];

/* Always finite and within the limits. */
struct camera {
    size_t count;
    const char *const *names;         /* borrowed from the engine, until it is next changed */
    double value[CONTROLS_MOST];      /* in the game's units */
    double unit[CONTROLS_MOST];       /* 0 at Low, 1 at High */
    double adjustment[CONTROLS_MOST]; /* the change in value that this update made */
    double smoothing_s;               /* coherence as a time constant */
};

/* The value of one of the paper's three; its home in the paper where it is not a control. */
double camera_axis_value(const struct camera *camera, enum axis axis);

/* The time constant of a camera that keeps `coherence` of its distance from where it should be
 * over each REFERENCE_FRAME_S. */
#define REFERENCE_FRAME_S 0.2
double coherence_smoothing_s(double coherence);
