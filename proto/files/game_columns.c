#include "proto/files/game_columns.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/base/memory.h"

#define RENEWED_EVERY_S 0.5 /* a number that is held, so that it does not go stale */

void game_columns_release(struct game_columns *game)
{
    free(game->numbers);
}

int game_columns_offer(struct game_columns *game, const struct table *table, int index,
                       struct problem *problem)
{
    char lower[2 * NAME_SIZE];
    snprintf(lower, sizeof lower, "%s", table_column_name(table, index));
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *name = game_input_name(lower);
    if (!name)
        return 0;
    if (game->column_count == GAME_INPUTS_MOST)
        return table_fail(table, problem, "over the limit of %d columns named game_NAME",
                          GAME_INPUTS_MOST);
    struct game_column *column = &game->columns[game->column_count++];
    *column = (struct game_column){index, {.value = NAN}};
    snprintf(column->last.name, NAME_SIZE, "%s", name);
    return 0;
}

int game_columns_read(struct game_columns *game, struct table *table, double time,
                      struct problem *problem)
{
    for (size_t i = 0; i < game->column_count; i++) {
        struct game_column *column = &game->columns[i];
        double value = NAN;
        column->holds_text = column->holds_text ||
                             table_number(table, column->index, &value, problem) != 0 ||
                             fabs(value) > GAME_INPUT_VALUE_MOST;
        if (column->holds_text || isnan(value) ||
            (value == column->last.value && time < column->last.time + RENEWED_EVERY_S))
            continue;
        if (game->count == GAME_NUMBERS_MOST)
            return table_fail(table, problem, "over the limit of %d numbers from the game",
                              GAME_NUMBERS_MOST);
        game->numbers =
            reserve(game->numbers, &game->capacity, game->count + 1, sizeof *game->numbers);
        game->numbers[game->count++] = (struct game_number){time, value, i};
        column->last.time = time;
        column->last.value = value;
    }
    return 0;
}

json_t *game_columns_take(struct game_columns *game, double time)
{
    json_t *numbers = NULL;
    for (; game->taken < game->count && game->numbers[game->taken].time <= time; game->taken++) {
        const struct game_number *number = &game->numbers[game->taken];
        const struct game_column *column = &game->columns[number->column];
        if (column->holds_text)
            continue;
        numbers = numbers ? numbers : json_object();
        json_object_set_new(numbers, column->last.name, json_real(number->value));
    }
    return numbers;
}
