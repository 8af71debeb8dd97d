/* Named numbers from the game, such as health, which models read as game_NAME. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/names.h"
#include "model/base/problem.h"

#define GAME_INPUT_PREFIX "game_"
#define GAME_INPUTS_MOST 32
#define GAME_INPUT_VALUE_MOST 1e12

struct game_input {
    char name[NAME_SIZE]; /* without the prefix */
    double value;
    double time; /* when it was sent; NaN before the engine's first step */
};

/* Only those that are fresh. Starts zeroed. */
struct game_inputs {
    struct game_input items[GAME_INPUTS_MOST];
    size_t count;
};

/* NAME of game_NAME; NULL for any other text. */
const char *game_input_name(const char *input);
/* NaN withdraws the number. */
int game_inputs_set(struct game_inputs *inputs, const char *name, double value, double time,
                    struct problem *problem);
/* NaN when it is missing. `inputs` may be NULL. */
double game_inputs_value(const struct game_inputs *inputs, const char *name);
/* Forgets those older than `timeout_s`, and says whether there were any. */
bool game_inputs_expire(struct game_inputs *inputs, double time, double timeout_s);
