#include "tools/engine/recorder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/decimal.h"

#define CAPACITY_LEAST (1 << 15)
#define CAPACITY_MOST (1 << 26)
/* More than the header, or two rows, can take. */
#define ROOM ((size_t)2 * (1 + CHANNEL_COUNT + GAME_INPUTS_MOST) * (NAME_SIZE + 8))

static bool make_room(struct recorder *recorder)
{
    if (recorder->size + ROOM <= recorder->capacity)
        return true;
    size_t capacity = recorder->capacity ? 2 * recorder->capacity : CAPACITY_LEAST;
    char *text = capacity <= CAPACITY_MOST ? realloc(recorder->text, capacity) : NULL;
    if (!text)
        return false;
    recorder->text = text;
    recorder->capacity = capacity;
    return true;
}

static void put(struct recorder *recorder, const char *before, const char *text)
{
    for (const char *const *part = (const char *[]){before, text, NULL}; *part; part++) {
        memcpy(recorder->text + recorder->size, *part, strlen(*part) + 1);
        recorder->size += strlen(*part);
    }
}

static void put_number(struct recorder *recorder, const char *before, double number)
{
    char digits[DECIMAL_SIZE];
    put(recorder, before, isnan(number) ? "" : decimal_write(number, digits));
}

static void put_row(struct recorder *recorder, const struct sample *sample)
{
    put_number(recorder, "", sample->time);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        put_number(recorder, ",", sample->value[channel]);
    for (size_t i = 0; i < recorder->columns.count; i++)
        put_number(recorder, ",", recorder->columns.items[i].value);
    put(recorder, "", "\n");
    recorder->last_rr = sample->value[CHANNEL_RR];
    recorder->last_time = sample->time;
}

bool recorder_start(struct recorder *recorder, const struct setup *setup,
                    const struct game_inputs *game)
{
    *recorder = (struct recorder){.text = recorder->text, .capacity = recorder->capacity};
    if (!make_room(recorder))
        return false;
    struct problem too_many; /* a game cannot give more at a time either */
    for (size_t i = 0; i < setup->model_count; i++) {
        for (size_t k = 0; k < setup->models[i]->input_count; k++) {
            const char *name = game_input_name(setup->models[i]->inputs[k].name);
            if (name)
                game_inputs_set(&recorder->columns, name, 0, 0, &too_many);
        }
    }
    for (size_t i = 0; i < game->count; i++)
        game_inputs_set(&recorder->columns, game->items[i].name, 0, 0, &too_many);
    put(recorder, "", "time");
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        put(recorder, ",", channel_names[channel]);
    for (size_t i = 0; i < recorder->columns.count; i++) {
        put(recorder, "," GAME_INPUT_PREFIX, recorder->columns.items[i].name);
        recorder->columns.items[i].value = NAN;
    }
    put(recorder, "", "\n");
    return recorder->on = true;
}

bool recorder_add(struct recorder *recorder, const struct sample *sample,
                  const struct game_inputs *game)
{
    if (!recorder->on)
        return false;
    if (!make_room(recorder)) {
        recorder->lost = true;
        return false;
    }
    /* On the very next row, an equal interval would be read as the same beat held over. */
    if (sample->value[CHANNEL_RR] == recorder->last_rr) {
        struct sample between = sample_empty(recorder->last_time);
        put_row(recorder, &between);
    }
    bool news = !sample_is_empty(sample);
    for (size_t i = 0; i < recorder->columns.count; i++) {
        struct game_input *column = &recorder->columns.items[i];
        double value = game_inputs_value(game, column->name);
        news |= value != column->value && !(isnan(value) && isnan(column->value));
        column->value = value;
    }
    if (news)
        put_row(recorder, sample);
    return news;
}
