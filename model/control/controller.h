/* Projected gradient descent on the goals' errors, in 0..1 camera units. */
#pragma once

#include <stddef.h>

#include "model/control/camera.h"
#include "model/control/goal.h"
#include "model/estimate/perceptron.h"

/* Three equal lags in a row have the mean and variance of a sliding window's delay. */
#define FELT_STAGES 3

struct tuning {
    double window_s;   /* replaces every model's own; 0 leaves them */
    double response_s; /* time constant in which an error is cancelled */
    double speed;      /* the most that any axis moves, in camera units a second */
    double interval_s; /* between changes of the published camera; 0 for every sample */
    double dead_band;  /* corrections that are left unmade, in camera units */
    double home_pull;  /* the weight of the distance from home, against 1 for all goals */
    double patience;   /* how much of a move's effect is awaited from the body; 0 for none */
};

extern const struct tuning default_tuning;

/* The designer's limits and home, in camera units. */
struct bounds {
    double min[AXIS_COUNT], max[AXIS_COUNT], home[AXIS_COUNT];
};

/* A goal, tied to its model. */
struct objective {
    const struct response *response;
    enum aim aim;
    double set_point; /* a sum */
    double share;     /* of all goals' weights */
    double reach;     /* the most that a camera unit can do to the sum, through the body included */
    double delay_s;   /* how late the model's window shows what the camera did */
    /* The last is the camera that the window reflects so far. */
    double felt[FELT_STAGES][AXIS_COUNT];
};

/* Sets all but `response`, `share` and `felt`. */
void objective_aim(struct objective *objective, const struct perceptron *model, double window_s,
                   const struct goal *goal);
/* Takes the camera to have been at `unit` for ever. */
void objective_start(struct objective *objective, const double unit[AXIS_COUNT]);
/* Call on every step, whoever moves the camera. */
void objective_watch(struct objective *objective, const double unit[AXIS_COUNT], double step_s);

/* Moves `unit` on by `step_s`, within bounds and speed. Every response must be complete. With no
 * objective it heads home. */
void controller_step(const struct objective *objectives, size_t count, const struct tuning *tuning,
                     const struct bounds *bounds, double step_s, double unit[AXIS_COUNT]);
