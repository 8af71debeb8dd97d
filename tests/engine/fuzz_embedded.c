/* Any text, and then any calls with any numbers, leave a control finite and within its range. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "tools/engine/affect_engine.h"

#define CALLS_MOST 256

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

struct call {
    uint8_t kind, packet[7];
    float time, value;
};

static void make_call(struct affect_engine *engine, const struct call *call)
{
    static const char *const keys[] = {"fog_min", "fog_home", "fog_speed", "window", "probe_size"};
    int kind = call->kind % 12;
    if (kind <= AFFECT_ENGINE_HR)
        affect_engine_push(engine, kind, affect_engine_time(engine) + call->time, call->value);
    else if (kind == 6)
        affect_engine_push_packet(engine, call->packet, call->kind / 32);
    else if (kind == 7)
        affect_engine_set(engine, keys[call->packet[0] % 5], call->value);
    else if (kind == 8)
        affect_engine_input(engine, "health", call->value);
    else if (kind == 9)
        affect_engine_record(engine, call->value > 0);
    else
        affect_engine_update(engine, kind == 10 ? call->time : 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct affect_engine *engine = affect_engine_create();
    affect_engine_declare(engine, "fog", 0, 1, AFFECT_ENGINE_RISES);
    affect_engine_learn(engine, true);
    size_t length = size ? strnlen((const char *)bytes, size) : 0;
    affect_engine_load_model(engine, bytes, length);
    affect_engine_restore(engine, bytes, length);
    struct call call;
    for (size_t i = 1; i <= CALLS_MOST && length + i * sizeof call <= size; i++) {
        make_call(engine, memcpy(&call, bytes + size - i * sizeof call, sizeof call));
        double fog = affect_engine_control(engine, "fog");
        if (!(fog >= 0 && fog <= 1))
            abort();
    }
    const char *saved = affect_engine_save(engine);
    if (affect_engine_restore(engine, saved, strlen(saved)) != AFFECT_ENGINE_OK)
        abort();
    affect_engine_destroy(engine);
    return 0;
}
