#include "model/estimate/game_inputs.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const char *game_input_name(const char *input)
{
    size_t length = strlen(GAME_INPUT_PREFIX);
    bool named = strncmp(input, GAME_INPUT_PREFIX, length) == 0 && name_is_plain(input + length);
    return named ? input + length : NULL;
}

static size_t place_of(const struct game_inputs *inputs, const char *name)
{
    size_t at = 0;
    while (at < inputs->count && strcmp(inputs->items[at].name, name) != 0)
        at++;
    return at;
}

int game_inputs_set(struct game_inputs *inputs, const char *name, double value, double time,
                    struct problem *problem)
{
    if (!name_is_plain(name))
        return problem_set(problem,
                           "'%.64s' cannot name an input: use 1 to %d of a-z, 0-9, _ and -", name,
                           NAME_SIZE - 1);
    if (fabs(value) > GAME_INPUT_VALUE_MOST)
        return problem_set(problem, "'%s' must lie within %g of 0", name, GAME_INPUT_VALUE_MOST);
    size_t at = place_of(inputs, name);
    if (isnan(value)) {
        if (at < inputs->count)
            inputs->items[at] = inputs->items[--inputs->count];
        return 0;
    }
    if (at == GAME_INPUTS_MOST)
        return problem_set(problem, "'%s' is beyond the limit of %d inputs at a time", name,
                           GAME_INPUTS_MOST);
    inputs->count += at == inputs->count;
    inputs->items[at] = (struct game_input){.value = value, .time = time};
    snprintf(inputs->items[at].name, NAME_SIZE, "%s", name);
    return 0;
}

double game_inputs_value(const struct game_inputs *inputs, const char *name)
{
    size_t at = inputs ? place_of(inputs, name) : 0;
    return inputs && at < inputs->count ? inputs->items[at].value : NAN;
}

bool game_inputs_expire(struct game_inputs *inputs, double time, double timeout_s)
{
    size_t before = inputs->count;
    for (size_t i = before; i-- > 0;) {
        struct game_input *input = &inputs->items[i];
        if (isnan(input->time))
            input->time = time;
        if (time - input->time > timeout_s)
            *input = inputs->items[--inputs->count];
    }
    return inputs->count < before;
}
