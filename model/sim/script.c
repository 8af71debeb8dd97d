#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/base/memory.h"
#include "model/base/names.h"
#include "model/sim/player.h"

#define SEPARATORS ", \t"

static const char *const script_names[] = {"rest", "waves", "plateaus"};
/* Each leaves the first 25 s calm, for the baseline. */
static const char *const named_scripts[] = {
    "0:0",
    "0:0, 25:0.45:0.3, 95:0.3:-0.4, 130:-0.25:-0.2, 200:-0.15:0.4, repeat 240",
    "0:0, 300:0.4, 600:0.05, 900:0.3, repeat 1200",
};

/* Reads a number and moves past it; NaN where there is none. */
static double take_number(const char **at)
{
    char *end;
    double number = strtod(*at, &end);
    if (end == *at)
        return NAN;
    *at = end;
    return number;
}

static double take_level(const char **at, double otherwise)
{
    if (**at != ':')
        return otherwise;
    ++*at;
    return take_number(at);
}

static int add_step(const char **at, struct script *script, struct problem *problem)
{
    const char *start = *at;
    struct script_step step = {.time = take_number(at)};
    step.arousal = take_level(at, NAN);
    step.valence = take_level(at, 0);
    if (!(isfinite(step.time) && step.time >= 0 && fabs(step.arousal) <= 1 &&
          fabs(step.valence) <= 1 && strchr(SEPARATORS, **at)))
        return problem_set(problem,
                           "'%.32s' is not rest, waves, plateaus or a step SECONDS:AROUSAL"
                           "[:VALENCE] with levels from -1 to 1",
                           start);
    if (script->count == SCRIPT_STEPS_MOST)
        return problem_set(problem, "more than the limit of %d steps", SCRIPT_STEPS_MOST);
    if (script->count > 0 && step.time <= script->steps[script->count - 1].time)
        return problem_set(problem, "the step at %g s is not later than the one before", step.time);
    script->steps[script->count++] = step;
    return 0;
}

int script_parse(const char *text, struct script *script, struct problem *problem)
{
    int named = name_find(text, script_names, COUNT_OF(script_names));
    const char *at = named >= 0 ? named_scripts[named] : text;
    struct script parsed = {0};
    bool repeats = false;
    while (*(at += strspn(at, SEPARATORS)) && !repeats) {
        repeats = strncasecmp(at, "repeat", 6) == 0;
        if (repeats) {
            at += 6;
            parsed.repeat_s = take_number(&at);
        } else if (add_step(&at, &parsed, problem)) {
            return -1;
        }
    }
    if (parsed.count == 0)
        return problem_set(problem, "the script has no steps");
    if (repeats && (*at || !isfinite(parsed.repeat_s) ||
                    parsed.repeat_s <= parsed.steps[parsed.count - 1].time))
        return problem_set(problem, "'repeat SECONDS' must come last, and after the last step");
    *script = parsed;
    return 0;
}
