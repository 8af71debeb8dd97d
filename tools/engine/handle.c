#include "tools/engine/handle.h"

int handle_result(const struct affect_engine *engine, int failed)
{
    if (!failed)
        return AFFECT_ENGINE_OK;
    return problem_is_memory(&engine->problem) ? AFFECT_ENGINE_NO_MEMORY : AFFECT_ENGINE_INVALID;
}

bool handle_lacks(struct affect_engine *engine, const void *argument, const char *what)
{
    if (engine && !argument)
        problem_set(&engine->problem, "%s is missing", what);
    return !engine || !argument;
}

int handle_apply(struct affect_engine *engine, const struct setup *setup)
{
    return handle_result(engine, engine_set_up(engine->core, setup, &engine->problem));
}
