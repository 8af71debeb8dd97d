#include <string.h>

#include "model/sim/parts.h"

#define DRIFT_S 40.0
#define FADED_AFTER 8 /* time constants */

void mind_react(struct mind *mind, const struct player_reaction *reaction, double time)
{
    if (mind->reaction_count == REACTIONS_MOST)
        memmove(mind->reactions, mind->reactions + 1,
                --mind->reaction_count * sizeof *mind->reactions);
    struct player_reaction shape = *reaction;
    shape.rise_s = shape.rise_s > 0 ? shape.rise_s : 1.5;
    shape.fade_s = shape.fade_s > 0 ? shape.fade_s : 8;
    mind->reactions[mind->reaction_count].shape = shape;
    mind->reactions[mind->reaction_count++].start_time = time;
}

static struct script_step script_at(const struct script *script, double time)
{
    if (script->repeat_s > 0)
        time -= script->repeat_s * floor(time / script->repeat_s);
    struct script_step now = {0};
    for (size_t i = 0; i < script->count && script->steps[i].time <= time; i++)
        now = script->steps[i];
    return now;
}

static void add_reactions(struct mind *mind, double time, struct script_step *feeling)
{
    size_t kept = 0;
    for (size_t i = 0; i < mind->reaction_count; i++) {
        const struct player_reaction *shape = &mind->reactions[i].shape;
        double age_s = time - mind->reactions[i].start_time;
        double risen = age_s / shape->rise_s, faded = (age_s - shape->rise_s) / shape->fade_s;
        double strength = risen < 1 ? risen * risen * (3 - 2 * risen) : exp(-faded);
        feeling->arousal += strength * shape->arousal;
        feeling->valence += strength * shape->valence;
        if (faded < FADED_AFTER)
            mind->reactions[kept++] = mind->reactions[i];
    }
    mind->reaction_count = kept;
}

void mind_tick(struct mind *mind, const struct player_settings *settings, double time)
{
    const struct player_traits *traits = &settings->traits;
    struct script_step feeling = script_at(&settings->script, time);
    add_reactions(mind, time, &feeling);
    wander(&mind->drift, DRIFT_S, &mind->random);
    feeling.arousal += traits->resting_arousal + mind->offset + traits->wander * mind->drift;
    if (!settings->ignores_camera)
        for (size_t i = 0; i < traits->effect_count; i++)
            feeling.arousal += traits->effects[i].size * (mind->shown[i] - 0.5);
    mind->arousal = clamp(feeling.arousal, 0, 1);
    mind->valence = clamp(feeling.valence, -1, 1);
}
