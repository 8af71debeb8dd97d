/* How a simulated participant answers: from their hidden state during two games, and nothing else.
 */
#pragma once

#include "model/analysis/study/steps.h"
#include "model/base/random.h"
#include "model/sim/player.h"

enum feeling {
    FEELING_ENJOYMENT,
    FEELING_AROUSAL,
    FEELING_CALM,
    FEELING_STRAIN, /* arousal above what they like */
    FEELING_TEDIUM, /* and below */
    FEELING_COUNT,
};

/* One game. Start from zeros. */
struct experience {
    double totals[FEELING_COUNT];
    double count;
};

void experience_add(struct experience *experience, const struct player_truth *truth,
                    const struct player_traits *traits);
/* 0..1 */
double experience_mean(const struct experience *experience, enum feeling feeling);

/* The paper's seven states each have their feeling; any other question is about enjoyment. */
enum choice opinion_choose(const char *question, const struct experience games[2],
                           struct random *random);
