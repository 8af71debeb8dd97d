/* Saving and restoring what has been learned of a player. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/decimal.h"
#include "proto/change/setup.h"
#include "tools/engine/handle.h"

/* Keeps the newer of two beliefs about one control, as long as there is room. */
static void keep(struct control_beliefs *kept, const char *name, struct belief belief)
{
    for (size_t i = 0; i < kept->count; i++)
        if (strcmp(kept->items[i].name, name) == 0)
            return;
    if (kept->count == CONTROLS_MOST || !name_is_plain(name))
        return;
    memcpy(kept->items[kept->count].name, name, NAME_SIZE);
    kept->items[kept->count++].belief = belief;
}

/* A direction that was only declared is left out, since the game's next version may change it.
 * What was restored for another level's controls is not forgotten. */
static struct control_beliefs learned(struct affect_engine *engine)
{
    struct control_beliefs kept = {0};
    const struct prober *prober = engine_prober(engine->core);
    for (size_t i = 0; i < prober->controls.count; i++) {
        const struct learned_control *item = &prober->items[i];
        if (item->belief.effect != item->start.effect)
            keep(&kept, prober->controls.items[i].name, item->belief);
    }
    const struct control_beliefs *restored = &engine_setup(engine->core)->effects;
    for (size_t i = 0; i < restored->count; i++)
        keep(&kept, restored->items[i].name, restored->items[i].belief);
    return kept;
}

const char *affect_engine_save(struct affect_engine *engine)
{
    if (!engine)
        return "";
    struct control_beliefs kept = learned(engine);
    char *text = engine->saved, effect[DECIMAL_SIZE], sd[DECIMAL_SIZE];
    size_t used = (size_t)snprintf(text, SAVED_SIZE, "{\"controls\": {");
    for (size_t i = 0; i < kept.count; i++)
        used += (size_t)snprintf(
            text + used, SAVED_SIZE - used, "%s\"%s\": {\"effect\": %s, \"sd\": %s}", i ? ", " : "",
            kept.items[i].name, decimal_write(kept.items[i].belief.effect, effect),
            decimal_write(kept.items[i].belief.sd, sd));
    snprintf(text + used, SAVED_SIZE - used, "}}\n");
    return text;
}

int affect_engine_restore(struct affect_engine *engine, const void *json, size_t size)
{
    if (handle_lacks(engine, json, "the saved text"))
        return AFFECT_ENGINE_INVALID;
    struct setup setup = *engine_setup(engine->core);
    json_t *saved = json_parse("effects", json, size, &engine->problem);
    int failed = !saved || beliefs_from_json(json_object_get(saved, "controls"), &setup.effects,
                                             &engine->problem);
    free(saved);
    int result = failed ? handle_result(engine, failed) : handle_apply(engine, &setup);
    if (result == AFFECT_ENGINE_OK) {
        prober_restore(engine_prober(engine->core), &setup.effects);
        engine_refresh(engine->core);
    }
    return result;
}
