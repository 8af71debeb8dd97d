/* A recording's `game_NAME` columns, as the numbers that a game would have sent. */
#pragma once

#include <jansson.h>

#include "model/estimate/game_inputs.h"
#include "proto/files/table.h"

#define GAME_NUMBERS_MOST 10000000

/* Starts zeroed. */
struct game_columns {
    struct game_column {
        int index;
        struct game_input last; /* as kept */
        bool holds_text;
    } columns[GAME_INPUTS_MOST];
    size_t column_count;
    struct game_number {
        double time, value;
        size_t column;
    } * numbers;
    size_t count, capacity, taken;
};

void game_columns_release(struct game_columns *game);
/* Takes the table's column if it is so named. */
int game_columns_offer(struct game_columns *game, const struct table *table, int index,
                       struct problem *problem);
/* Reads the table's row. A column with anything but numbers in it is left out whole. */
int game_columns_read(struct game_columns *game, struct table *table, double time,
                      struct problem *problem);
/* Those up to `time` that have not been taken, as the value of an `input` change; or NULL. */
json_t *game_columns_take(struct game_columns *game, double time);
