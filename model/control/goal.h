/* What the designer wants the player to feel. */
#pragma once

#include <stddef.h>

#include "model/base/names.h"
#include "model/base/problem.h"

#define GOALS_MOST 8
#define CURVE_POINTS_MOST 32
#define GOAL_TEXT_SIZE 1024
#define GOAL_DEFAULT "tension hold 0.66"

enum aim {
    AIM_HOLD,
    AIM_MAX,
    AIM_MIN,
};

struct curve_point {
    double time, level;
};

/* A level that changes over time, in straight lines between points. */
struct curve {
    struct curve_point points[CURVE_POINTS_MOST]; /* in rising time */
    size_t count;
    double repeat_s; /* returns to its first level by then, and starts again; 0 for never */
};

struct goal {
    char state[NAME_SIZE];
    enum aim aim;
    double level; /* for AIM_HOLD */
    double weight;
    struct curve curve; /* if it has points, they replace `level` */
};

struct goals {
    struct goal items[GOALS_MOST];
    size_t count;
};

/* Reads "none", or goals such as "fun hold 0.7, anxiety min weight 0.5" and
 * "tension follow 0:0.5 60:0.8 repeat 90", in any letter case. Each must name one of `states`. */
int goals_parse(const char *text, const char *const *states, size_t state_count,
                struct goals *goals, struct problem *problem);
/* The one spelling that status and the record show. */
void goals_format(const struct goals *goals, char text[GOAL_TEXT_SIZE]);
/* The level that an AIM_HOLD asks for, that long after it was set. */
double goal_level(const struct goal *goal, double elapsed_s);
