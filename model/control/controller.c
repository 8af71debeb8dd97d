#include "model/control/controller.h"

#include <math.h>
#include <string.h>

/* Keeps a model that the camera barely affects from flinging it about. */
#define SLOPE_FLOOR 0.1
/* max and min push like a set-point that stays this many camera units away. */
#define EXTREME_DISTANCE 0.25
/* If the camera at Low and High were all that varied the training sums, a camera unit would be
 * worth two of their SDs; from the 5th to the 95th percentile is 3.3. */
#define REACH_PER_SPAN 0.6
#define BODY_LAG_S 6.0
#define ARRIVED 1e-6

const struct tuning default_tuning = {.response_s = NAN,
                                      .speed = NAN,
                                      .dead_band = NAN,
                                      .home_pull = 0.02,
                                      .patience = 0.6,
                                      .input_timeout_s = 10,
                                      .probe_size = 0.25};

void objective_fit(struct objective *objective, double window_s, double span)
{
    objective->delay_s = window_s / 2 + BODY_LAG_S;
    objective->reach = REACH_PER_SPAN * span;
}

void objective_start(struct objective *objective, const double *unit, size_t count)
{
    for (int stage = 0; stage < FELT_STAGES; stage++)
        memcpy(objective->felt[stage], unit, count * sizeof *unit);
}

void objective_watch(struct objective *objective, const double *unit, size_t count, double step_s)
{
    double share = FELT_STAGES * step_s / objective->delay_s;
    for (int stage = 0; stage < FELT_STAGES; stage++) {
        double *felt = objective->felt[stage];
        const double *ahead = stage ? objective->felt[stage - 1] : unit;
        for (size_t axis = 0; axis < count; axis++) {
            double unfelt = ahead[axis] - felt[axis];
            felt[axis] += fabs(unfelt) < ARRIVED ? unfelt : share * unfelt;
        }
    }
}

/* Adds the way to an objective's set-point. Dividing the error by the slope makes it a distance
 * in camera units, so that one tuning suits large weights and small.
 *
 * Where the camera acts through the body, training gives most of its weight to physiology, which
 * answers half a window late; steering by the small remainder would swing from limit to limit. So
 * recent moves are credited with the effect still to come, as in a Smith predictor. The credit
 * fades, and the camera comes to rest where it would have anyway. */
static void add_push(const struct objective *objective, const struct tuning *tuning,
                     const struct bounds *bounds, const double *unit, double *push)
{
    const double *slope = objective->response->slope;
    double squares = SLOPE_FLOOR * SLOPE_FLOOR, unfelt = 0;
    for (size_t axis = 0; axis < bounds->count; axis++) {
        if (bounds->min[axis] == bounds->max[axis] || bounds->speed[axis] == 0)
            continue;
        squares += slope[axis] * slope[axis];
        unfelt += slope[axis] * (unit[axis] - objective->felt[FELT_STAGES - 1][axis]);
    }
    double steepness = sqrt(squares);

    double distance = objective->aim == AIM_MAX ? EXTREME_DISTANCE : -EXTREME_DISTANCE;
    if (objective->aim == AIM_HOLD) {
        double awaited = tuning->patience * fmax(objective->reach - steepness, 0);
        double error = objective->set_point - response_sum(objective->response, unit) -
                       awaited * unfelt / steepness;
        distance = error / (steepness + awaited);
    }
    for (size_t axis = 0; axis < bounds->count; axis++)
        push[axis] += objective->strength * objective->share * distance * slope[axis] / steepness;
}

/* The correction that goals and home ask for; returns its largest part. */
static double find_push(const struct objective *objectives, size_t count,
                        const struct tuning *tuning, const struct bounds *bounds,
                        const double *unit, double *push)
{
    for (size_t axis = 0; axis < bounds->count; axis++)
        push[axis] = (count ? tuning->home_pull : 1) * (bounds->home[axis] - unit[axis]);
    for (size_t i = 0; i < count; i++)
        add_push(&objectives[i], tuning, bounds, unit, push);
    double largest = 0;
    for (size_t axis = 0; axis < bounds->count; axis++) {
        /* A control that cannot move must not slow the others. */
        if (unit[axis] == (push[axis] > 0 ? bounds->max : bounds->min)[axis] ||
            bounds->speed[axis] == 0)
            push[axis] = 0;
        largest = fmax(largest, fabs(push[axis]));
    }
    return largest;
}

void controller_step(const struct objective *objectives, size_t count, const struct tuning *tuning,
                     const struct bounds *bounds, double step_s, double *unit)
{
    double push[CONTROLS_MOST], largest = find_push(objectives, count, tuning, bounds, unit, push);
    double wanted = largest - (count ? tuning->dead_band : 0), fastest = 0;
    for (size_t axis = 0; axis < bounds->count; axis++)
        fastest = fmax(fastest, bounds->speed[axis]);
    if (wanted < ARRIVED) {
        for (size_t axis = 0; count == 0 && axis < bounds->count; axis++)
            if (largest <= bounds->speed[axis] * step_s)
                unit[axis] = bounds->home[axis];
        return;
    }
    /* All keep to one direction, but for a slow control, which must not hold the others back. */
    double scale = fmin(wanted * step_s / tuning->response_s, fastest * step_s) / largest;
    for (size_t axis = 0; axis < bounds->count; axis++) {
        double move = scale * push[axis], allowed = bounds->speed[axis] * step_s;
        if (bounds->speed[axis] < fastest)
            move = clamp(move, -allowed, allowed);
        unit[axis] = clamp(unit[axis] + move, bounds->min[axis], bounds->max[axis]);
    }
}
