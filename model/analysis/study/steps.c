#include "model/analysis/study/steps.h"

const char *const step_kind_names[STEP_KIND_COUNT] = {"check",    "rest", "tutorial", "play",
                                                      "question", "done", "idle",     "off"};

const char *const four_way_names[CHOICE_COUNT] = {"first", "second", "both", "neither"};

size_t procedure_game_step(const struct procedure *procedure, size_t game)
{
    size_t opening = 0;
    for (int kind = 0; kind < STEP_PLAY; kind++)
        opening += procedure->seconds[kind] > 0;
    return opening + game / 2 * (2 + procedure->questions) + game % 2;
}

size_t procedure_step_count(const struct procedure *procedure)
{
    return procedure_game_step(procedure, 2 * procedure->design.pairs);
}

struct step procedure_step(const struct procedure *procedure, size_t index)
{
    for (int kind = 0; kind < STEP_PLAY; kind++)
        if (procedure->seconds[kind] > 0 && index-- == 0)
            return (struct step){.kind = (enum step_kind)kind};
    size_t pair = index / (2 + procedure->questions), within = index % (2 + procedure->questions);
    if (pair >= procedure->design.pairs)
        return (struct step){.kind = STEP_DONE};
    if (within < 2)
        return (struct step){.kind = STEP_PLAY, .pair = pair, .game = 2 * pair + within};
    return (struct step){STEP_QUESTION, pair, 2 * pair + 1, within - 2};
}

double procedure_seconds(const struct procedure *procedure)
{
    const double *seconds = procedure->seconds;
    return seconds[STEP_CHECK] + seconds[STEP_REST] + seconds[STEP_TUTORIAL] +
           2 * (double)procedure->design.pairs * seconds[STEP_PLAY];
}
