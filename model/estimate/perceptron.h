/* A single-layer perceptron that estimates one state from features, numbers from the game and
 * controls:
 *
 *   sum = bias + weight * x             for each feature or game input, scaled to x
 *              + weight * u             for each control, at u between Low (0) and High (1)
 *              + weight * (x-.5)(u-.5)  for each product, centred so that the control's weight
 *                                       stays its effect on a middling player
 *   output = logistic(sum)
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/names.h"
#include "model/control/camera.h"
#include "model/control/response.h"
#include "model/estimate/game_inputs.h"
#include "model/features/features.h"

#define INPUTS_MOST 1024
#define INPUT_NAME_SIZE 129
#define SPREAD_POINTS 21
#define NO_AXIS (-1)
#define NO_FEATURE (-1)

enum relation {
    RELATION_ABSOLUTE,   /* the value */
    RELATION_DIFFERENCE, /* the value less the baseline's */
    RELATION_RATIO,      /* the value over the baseline's */
    RELATION_COUNT,
};

/* "absolute", "difference", "ratio". */
extern const char *const relation_names[RELATION_COUNT];

/* A feature or game input (no axis), a control (no name) or their product (both). */
struct input {
    char name[INPUT_NAME_SIZE]; /* or any column of a table; "" for a control alone */
    int feature;                /* the name's index in feature_names, or NO_FEATURE */
    int axis;                   /* an index into the model's controls, or NO_AXIS */
    double weight;
    enum relation relation;
    int baseline_feature;       /* which of the baseline's features it is related to */
    double low, high;           /* the related values that scale to 0 and 1; low < high */
    double seen_low, seen_high; /* the related values that training met; NaN when unknown */
    bool unbounded;             /* exempt from the model's `clamp` */
};

struct perceptron {
    char state[NAME_SIZE];
    struct input *inputs;
    size_t input_count;
    double bias;
    bool clamp; /* keeps each scaled feature within 0..1 */
    double window_s;
    size_t control_count;
    char control_names[CONTROLS_MOST][NAME_SIZE];
    double camera_low[CONTROLS_MOST],
        camera_high[CONTROLS_MOST]; /* what 0 and 1 meant in training */
    bool has_spread;
    double spread[SPREAD_POINTS]; /* the 0th, 5th, ... 100th percentile of the training sums */
    char **warnings;              /* to show whenever it is loaded */
    size_t warning_count;
};

/* No inputs, no bias, no clamping, the default window and the paper's camera as its controls.
 * This and the two that add give NULL or false when memory has run out. */
struct perceptron *perceptron_create(const char *state);
void perceptron_destroy(struct perceptron *model);
/* Appends an absolute input scaled by 0..1, to be filled in before the next call. `name` may be
 * NULL, or `axis` NO_AXIS. */
struct input *perceptron_add_input(struct perceptron *model, const char *name, int axis,
                                   double weight);
bool perceptron_add_warning(struct perceptron *model, const char *text);
/* Makes these the model's controls, so that its inputs' `axis` and its responses follow their
 * order. A control that it knew keeps its training range, and a new one takes the one given. Fails,
 * altering nothing, if perceptron_absent_control finds one. */
bool perceptron_use_controls(struct perceptron *model, const struct controls *controls);
/* The first control that an input names and `controls` lacks; or NULL. */
const char *perceptron_absent_control(const struct perceptron *model,
                                      const struct controls *controls);
/* The index of a control that an input names; else NO_AXIS. */
int perceptron_find_control(const struct perceptron *model, const char *name);
/* Sets the spread from the sums of the training objects, and sorts them. */
void perceptron_set_spread(struct perceptron *model, double *sums, size_t count);

/* NaN when either is, or for a ratio to a baseline that is not positive. */
double relate(enum relation relation, double value, double baseline);
/* `related[i]` is input i's value, already related to the baseline; it is not read for an axis. */
struct response perceptron_respond_to(const struct perceptron *model, const double *related);
/* The same from features and the game's numbers. `baseline` and `game` may be NULL. */
struct response perceptron_respond_with(const struct perceptron *model,
                                        const struct feature_set *features,
                                        const struct feature_set *baseline,
                                        const struct game_inputs *game);
#define perceptron_respond(model, features, baseline)                                              \
    perceptron_respond_with(model, features, baseline, NULL)

double logistic(double sum);

/* The sum that `hold LEVEL` aims at: that share of the way up the training sums, or without a
 * spread the sum whose output is `level`. */
double perceptron_set_point(const struct perceptron *model, double level);
