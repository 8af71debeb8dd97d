/* Projected gradient descent on the goals' errors, in units of 0 at Low and 1 at High. */
#pragma once

#include <stddef.h>

#include "model/control/goal.h"
#include "model/control/response.h"

/* Three equal lags in a row have the mean and variance of a sliding window's delay. */
#define FELT_STAGES 3

/* NaN for `response_s`, `speed` or `dead_band` leaves it to the goals; see setup_tuning. */
struct tuning {
    double window_s;        /* replaces every model's own; 0 leaves them */
    double response_s;      /* time constant in which an error is cancelled */
    double speed;           /* the most that a control moves, in units a second */
    double interval_s;      /* between changes of the published controls; 0 for every sample */
    double dead_band;       /* corrections that are left unmade, in units */
    double home_pull;       /* the weight of the distance from home, against 1 for all goals */
    double patience;        /* how much of a move's effect is awaited from the body; 0 for none */
    double input_timeout_s; /* after which a number from the game is missing */
    double probe_size;      /* the most that a probe moves a control, in units */
    bool learn;
};

extern const struct tuning default_tuning;

/* The designer's limits, home and speed, in units. */
struct bounds {
    size_t count;
    double min[CONTROLS_MOST], max[CONTROLS_MOST], home[CONTROLS_MOST], speed[CONTROLS_MOST];
};

/* A goal, tied to its model. */
struct objective {
    const struct response *response;
    enum aim aim;
    double set_point; /* a sum */
    double share;     /* of all goals' weights */
    double strength;  /* from 0 to 1, while it is eased in */
    double reach;     /* the most that a unit can do to the sum, through the body included */
    double delay_s;   /* how late the model's window shows what the controls did */
    /* The last is the controls that the window reflects so far. */
    double felt[FELT_STAGES][CONTROLS_MOST];
};

/* Sets `reach` and `delay_s`. `span` is from the 5th to the 95th percentile of the model's training
 * sums, or 0. */
void objective_fit(struct objective *objective, double window_s, double span);
/* Takes the controls to have been at `unit` for ever. */
void objective_start(struct objective *objective, const double *unit, size_t count);
/* Call on every step, whoever moves the controls. */
void objective_watch(struct objective *objective, const double *unit, size_t count, double step_s);

/* Moves `unit` on by `step_s`, within bounds and speed. Every response must be complete. With no
 * objective it heads home. */
void controller_step(const struct objective *objectives, size_t count, const struct tuning *tuning,
                     const struct bounds *bounds, double step_s, double *unit);
