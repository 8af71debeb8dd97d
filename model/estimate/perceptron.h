/* A single-layer perceptron that estimates one state from features and the camera:
 *
 *   sum = bias + weight * x             for each feature, scaled to x
 *              + weight * u             for each camera axis, at u between Low (0) and High (1)
 *              + weight * (x-.5)(u-.5)  for each product, centred so that the axis's own weight
 *                                       stays its effect on a middling player
 *   output = logistic(sum)
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/names.h"
#include "model/control/camera.h"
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

/* A feature (no axis), a camera axis (no name) or their product (both). */
struct input {
    char name[INPUT_NAME_SIZE]; /* a feature, or any column of a table; "" for an axis alone */
    int feature;                /* the name's index in feature_names, or NO_FEATURE */
    int axis;                   /* or NO_AXIS */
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
    double camera_low[AXIS_COUNT], camera_high[AXIS_COUNT]; /* what 0 and 1 meant in training */
    bool has_spread;
    double spread[SPREAD_POINTS]; /* the 0th, 5th, ... 100th percentile of the training sums */
    char **warnings;              /* to show whenever it is loaded */
    size_t warning_count;
};

/* What a perceptron is at one moment of the body: sum = body_part + camera_offset + slope . u */
struct response {
    double body_part; /* NaN when an input is missing */
    double camera_offset;
    double slope[AXIS_COUNT];
    int missing; /* the first input without a value, or -1 */
    int outside; /* the first input beyond what training met, or -1 */
};

/* No inputs, no bias, no clamping, the default window and the paper's camera ranges. */
struct perceptron *perceptron_create(const char *state);
void perceptron_destroy(struct perceptron *model);
/* Appends an absolute input scaled by 0..1, to be filled in before the next call. `name` may be
 * NULL, or `axis` NO_AXIS. */
struct input *perceptron_add_input(struct perceptron *model, const char *name, int axis,
                                   double weight);
void perceptron_add_warning(struct perceptron *model, const char *text);
/* Sets the spread from the sums of the training objects, and sorts them. */
void perceptron_set_spread(struct perceptron *model, double *sums, size_t count);

/* NaN when either is, or for a ratio to a baseline that is not positive. */
double relate(enum relation relation, double value, double baseline);
/* `related[i]` is input i's value, already related to the baseline; it is not read for an axis. */
struct response perceptron_respond_to(const struct perceptron *model, const double *related);
/* The same from features. `baseline` may be NULL. */
struct response perceptron_respond(const struct perceptron *model,
                                   const struct feature_set *features,
                                   const struct feature_set *baseline);

double response_camera_part(const struct response *response, const double unit[AXIS_COUNT]);
double response_sum(const struct response *response, const double unit[AXIS_COUNT]);
double logistic(double sum);

/* The sum that `hold LEVEL` aims at: that share of the way up the training sums, or without a
 * spread the sum whose output is `level`. */
double perceptron_set_point(const struct perceptron *model, double level);
