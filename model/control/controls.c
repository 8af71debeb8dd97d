#include "model/control/controls.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SPAN_LEAST 1e-6

const char *const direction_names[DIRECTION_COUNT] = {"unknown", "rises", "falls"};
const char *const axis_names[AXIS_COUNT] = {"distance", "height", "coherence"};

const struct axis_range paper_ranges[AXIS_COUNT] = {
    [AXIS_DISTANCE] = {.low = 2.5, .high = 6, .min = 2.5, .max = 6, .home = 4.25},
    [AXIS_HEIGHT] = {.low = 6, .high = 15, .min = 6, .max = 15, .home = 10.5},
    [AXIS_COHERENCE] = {.low = 0.01, .high = 0.35, .min = 0.01, .max = 0.35, .home = 0.18},
};

struct control control_named(const char *name)
{
    struct control control = {.range = {.high = 1, .max = 1, .home = 0.5}, .speed = NAN};
    int axis = name_find(name, axis_names, AXIS_COUNT);
    if (axis >= 0) {
        control.range = paper_ranges[axis];
        control.tension = DIRECTION_FALLS;
    }
    snprintf(control.name, sizeof control.name, "%s", name);
    return control;
}

struct controls paper_controls(void)
{
    struct controls controls = {.count = AXIS_COUNT};
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        controls.items[axis] = control_named(axis_names[axis]);
    return controls;
}

int controls_find(const struct controls *controls, const char *name)
{
    for (size_t i = 0; i < controls->count; i++)
        if (strcmp(controls->items[i].name, name) == 0)
            return (int)i;
    return -1;
}

size_t controls_names(const struct controls *controls, const char *names[CONTROLS_MOST])
{
    for (size_t i = 0; i < controls->count; i++)
        names[i] = controls->items[i].name;
    return controls->count;
}

struct control *controls_add(struct controls *controls, const char *name,
                             const struct controls *old, struct problem *problem)
{
    if (!name_is_plain(name) || name[0] < 'a') {
        problem_set(problem,
                    "'%.64s' cannot name a control: use a letter, then up to %d of a-z, 0-9, _ "
                    "and -",
                    name, NAME_SIZE - 2);
    } else if (controls_find(controls, name) >= 0) {
        problem_set(problem, "the control '%s' is named twice", name);
    } else if (controls->count == CONTROLS_MOST) {
        problem_set(problem, "more than the limit of %d controls", CONTROLS_MOST);
    } else {
        int known = old ? controls_find(old, name) : -1;
        controls->items[controls->count] = known >= 0 ? old->items[known] : control_named(name);
        return &controls->items[controls->count++];
    }
    return NULL;
}

/* A limit that lay at Low or High moves with it, and a home that lay in the middle stays in the
 * middle. One that the designer chose stays where it is, as far as it fits. */
static void fill_range(struct axis_range *range, const struct axis_range *old)
{
    if (isnan(range->low))
        range->low = old->low;
    if (isnan(range->high))
        range->high = old->high;
    double least = fmin(range->low, range->high), most = fmax(range->low, range->high);
    if (isnan(range->min))
        range->min = old->min == fmin(old->low, old->high) ? least : clamp(old->min, least, most);
    if (isnan(range->max))
        range->max = old->max == fmax(old->low, old->high) ? most : clamp(old->max, least, most);
    if (!isnan(range->home))
        return;
    bool centred = fabs(2 * old->home - old->min - old->max) <= 1e-9 * fabs(old->high - old->low);
    bool same_limits = range->min == old->min && range->max == old->max;
    range->home = centred && !same_limits ? (range->min + range->max) / 2
                                          : clamp(old->home, range->min, range->max);
}

int control_set_range(struct control *control, struct axis_range range, struct problem *problem)
{
    fill_range(&range, &control->range);
    double least = fmin(range.low, range.high), most = fmax(range.low, range.high);
    if (least < -CONTROL_VALUE_MOST || most > CONTROL_VALUE_MOST)
        return problem_set(problem, "low and high must lie within %g of 0", CONTROL_VALUE_MOST);
    if (most - least < SPAN_LEAST)
        return problem_set(
            problem, "high (%g) must differ from low (%g); to lock it, give min and max one value",
            range.high, range.low);
    if (strcmp(control->name, axis_names[AXIS_COHERENCE]) == 0 && (least < 0 || most > 1))
        return problem_set(problem, "low and high must lie within 0 to 1");
    if (range.min < least || range.max > most || range.min > range.max)
        return problem_set(problem,
                           "min (%g) and max (%g) must lie in that order within low (%g) and "
                           "high (%g)",
                           range.min, range.max, range.low, range.high);
    if (range.home < range.min || range.home > range.max)
        return problem_set(problem, "home (%g) must lie within the limits, %g to %g", range.home,
                           range.min, range.max);
    control->range = range;
    return 0;
}
