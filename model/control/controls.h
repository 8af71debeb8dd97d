/* A control is a named number that the game applies: camera height, fog, spawn rate. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/names.h"
#include "model/base/problem.h"

#define CONTROLS_MOST 16
#define CONTROL_VALUE_MOST 1e6
#define CONTROL_SPEED_MOST 32.0

/* One control, in the game's units. */
struct axis_range {
    double low, high; /* what 0 and 1 mean to a model; either may be the greater */
    double min, max;  /* the designer's limits; min <= max */
    double home;
};

/* What moving a control from Low to High does to the player's tension. */
enum direction {
    DIRECTION_UNKNOWN,
    DIRECTION_RISES,
    DIRECTION_FALLS,
    DIRECTION_COUNT,
};

/* "unknown", "rises", "falls". */
extern const char *const direction_names[DIRECTION_COUNT];

struct control {
    char name[NAME_SIZE];
    struct axis_range range;
    double speed; /* in shares of Low to High a second; NaN for the tuning's */
    enum direction tension;
};

struct controls {
    struct control items[CONTROLS_MOST];
    size_t count;
};

/* The paper's camera, which is the controls of an engine that is given no others. */
enum axis {
    AXIS_DISTANCE,
    AXIS_HEIGHT,
    AXIS_COHERENCE,
    AXIS_COUNT,
};

/* "distance", "height", "coherence". */
extern const char *const axis_names[AXIS_COUNT];
extern const struct axis_range paper_ranges[AXIS_COUNT];

/* The camera's three have the paper's ranges and `falls`; any other, 0 to 1 and `unknown`. */
struct control control_named(const char *name);
struct controls paper_controls(void);
/* The index, or -1. */
int controls_find(const struct controls *controls, const char *name);
/* Returns their count. The names are borrowed. */
size_t controls_names(const struct controls *controls, const char *names[CONTROLS_MOST]);
/* Appends a control that is as it was in `old`, or else new. NULL if it is a repeat or too many. */
struct control *controls_add(struct controls *controls, const char *name,
                             const struct controls *old, struct problem *problem);
/* NaN keeps what the control has, though limits and a home at their defaults follow Low and High.
 */
int control_set_range(struct control *control, struct axis_range range, struct problem *problem);

static inline double axis_unit(const struct axis_range *range, double value)
{
    return (value - range->low) / (range->high - range->low) + 0.0; /* never -0 */
}

/* Exact at 0 and 1. */
static inline double axis_value(const struct axis_range *range, double unit)
{
    return (1 - unit) * range->low + unit * range->high;
}

/* NaN gives `least`. */
static inline double clamp(double value, double least, double most)
{
    return value > most ? most : value >= least ? value : least;
}
