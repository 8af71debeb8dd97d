/* Where the controls are, and who is moving them: the controller, a fixed setting or a track. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/control/camera.h"
#include "model/control/controller.h"

enum rig_mode {
    RIG_FREE,
    RIG_FIXED,
    RIG_TRACK,
};

/* Starts zeroed, needs rig_set_controls before use, and then stays where it is in memory. */
struct rig {
    struct camera camera;
    struct controls controls;
    const char *names[CONTROLS_MOST];
    struct bounds bounds;
    enum rig_mode mode;
    bool moved[CONTROLS_MOST];     /* it has left home since it was declared */
    double steered[CONTROLS_MOST]; /* the controller's position */
    double probed[CONTROLS_MOST];  /* that with the probes, shown each interval */
    double unshown_s;
    double last_value[CONTROLS_MOST];
    double fixed[CONTROLS_MOST]; /* as asked for, which may be beyond the limits */
    double *track;               /* rows of a time and each control's value */
    size_t track_count, track_at;
    double track_time;
};

void rig_free(struct rig *rig);

/* A free control keeps its place between Low and High. One that is new or has never moved goes to
 * its home. While a track plays, the names must stay as they are. */
void rig_set_controls(struct rig *rig, const struct controls *controls, double usual_speed);
/* Each of these cuts to the new values at once. */
void rig_place(struct rig *rig, const double *value);
void rig_fix(struct rig *rig, const double *value);
/* Takes over at least one row, in rising time. */
void rig_play(struct rig *rig, double *track, size_t count);
/* Frees the controls where they are, if they are in that mode. */
void rig_release(struct rig *rig, enum rig_mode mode);

/* One grid step of free controls, which stand `offsets` from the controller, or of a track. */
void rig_steer(struct rig *rig, const struct objective *objectives, size_t count,
               const struct tuning *tuning, const double *offsets);
void rig_follow(struct rig *rig);
/* Ends an update: sets the camera's `adjustment`. */
void rig_settle(struct rig *rig);
