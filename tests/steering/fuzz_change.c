/* Each line is a kind, a space and JSON. Whatever they do, the camera stays within its limits, and
 * a change that fails alters nothing. A line that is not JSON is tried as a player's script. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/engine/adjust.h"
#include "model/sim/player.h"
#include "proto/change/change.h"

#define LINES_MOST 16
#define SAMPLES_PER_LINE 4

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_limits(void *context, const struct update *update)
{
    for (size_t axis = 0; axis < update->camera.count; axis++) {
        const struct axis_range *range = &engine_setup(context)->controls.items[axis].range;
        double value = update->camera.value[axis], unit = update->camera.unit[axis];
        if (!(value >= range->min && value <= range->max && unit >= 0 && unit <= 1))
            abort();
    }
}

static void try_line(struct engine *engine, char *line)
{
    struct problem problem;
    const char *kind = strsep(&line, " ");
    json_t *value = line ? json_loads(line, JSON_DECODE_ANY, NULL) : NULL;
    if (line && !value)
        script_parse(line, &(struct script){0}, &problem);
    json_t *before = engine_describe(engine);
    int failed = change_apply(engine, kind, value, &problem);
    json_t *after = engine_describe(engine);
    if (!after || (failed && !json_equal(before, after)))
        abort();
    json_decref(before);
    json_decref(after);
    json_decref(value);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), bytes, size), *rest = text;
    struct engine *engine = engine_create();
    struct sample sample = {.value = {0, 5}};
    for (int line = 0; rest && line < LINES_MOST; line++) {
        try_line(engine, strsep(&rest, "\n"));
        check_limits(engine, engine_latest(engine));
        for (int i = 0; i < SAMPLES_PER_LINE; i++) {
            sample.time += 1.0 / GRID_RATE_HZ;
            engine_push(engine, &sample, check_limits, engine);
        }
    }
    engine_destroy(engine);
    free(text);
    return 0;
}
