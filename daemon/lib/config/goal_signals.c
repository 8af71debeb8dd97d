#include "daemon/lib/config/goal_signals.h"

#include "daemon/lib/ports/source_settings.h"
#include "model/base/memory.h"
#include "proto/change/change.h"

#define PULSE SIGNAL_BIT(CHANNEL_BVP)
#define SKIN SIGNAL_BIT(CHANNEL_SC)

static const struct {
    unsigned any_of;
    const char *words;
} needs[] = {
    [FROM_PULSE] = {PULSE, "a pulse wave (bvp)"},
    [FROM_BEATS] = {PULSE | SIGNAL_BIT(CHANNEL_RR), "beats (bvp or rr)"},
    [FROM_RATE] = {PULSE | HEART_SIGNALS, "a heart rate (bvp, rr or hr)"},
    [FROM_SKIN] = {SKIN, "skin conductance (sc)"},
    [FROM_ANY] = {PULSE | HEART_SIGNALS | SKIN, "the heart or the skin (bvp, rr, hr or sc)"},
};

static int check_model(const struct perceptron *model, unsigned signals, struct problem *problem)
{
    for (size_t i = 0; i < model->input_count; i++) {
        const struct input *input = &model->inputs[i];
        if (input->feature == NO_FEATURE)
            continue;
        enum feature_source source = feature_table[input->feature].source;
        if (!(signals & needs[source].any_of))
            return problem_set(problem,
                               "the goal's model '%s' needs %s for %s, and no sensor of this "
                               "station gives that, so it will never adapt; add such a sensor%s",
                               model->state, needs[source].words, input->name,
                               source == FROM_ANY ? "" : ", or steer by tension");
    }
    return 0;
}

int goal_check_signals(const json_t *setup, unsigned signals, struct problem *problem)
{
    if (signals & PULSE && signals & SKIN)
        return 0;
    struct engine *engine = required(engine_create());
    int status = change_apply(engine, "setup", setup, problem);
    const struct setup *made = engine_setup(engine);
    for (size_t i = 0; status == 0 && i < made->goals.count; i++)
        status = check_model(setup_model(made, made->goals.items[i].state), signals, problem);
    engine_destroy(engine);
    return status;
}
