/* Reads rows of time, pulse and skin, and prints fog, zoom and tension after each. */
#include <affect_engine.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    struct affect_engine *engine = affect_engine_create();
    int failed = affect_engine_declare(engine, "fog", 0, 1, AFFECT_ENGINE_RISES) |
                 affect_engine_declare(engine, "zoom", 0, 1, AFFECT_ENGINE_FALLS) |
                 affect_engine_learn(engine, true);
    char line[256], *rest;
    while (!failed && fgets(line, sizeof line, stdin)) {
        double time = strtod(line, &rest), pulse = strtod(rest, &rest), skin = strtod(rest, NULL);
        failed = affect_engine_push(engine, AFFECT_ENGINE_BVP, time, pulse) |
                 affect_engine_push(engine, AFFECT_ENGINE_SC, time, skin);
        failed |= affect_engine_update(engine, 0);
        printf("%.17g %.17g %.17g\n", affect_engine_control(engine, "fog"),
               affect_engine_control(engine, "zoom"), affect_engine_tension(engine));
    }
    affect_engine_destroy(engine);
    return failed;
}
