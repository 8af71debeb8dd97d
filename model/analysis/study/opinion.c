#include "model/analysis/study/opinion.h"

#include <math.h>
#include <string.h>

#include "model/base/memory.h"

#define RECALL_SD 0.1   /* of each game's remembered feeling */
#define NOTICEABLE 0.05 /* a smaller difference is `both` or `neither` */
#define FELT_AT_ALL 0.4 /* which tells those two apart */

void experience_add(struct experience *experience, const struct player_truth *truth,
                    const struct player_traits *traits)
{
    bool above = truth->arousal > traits->preferred_arousal;
    experience->totals[FEELING_ENJOYMENT] += truth->enjoyment;
    experience->totals[FEELING_AROUSAL] += truth->arousal;
    experience->totals[FEELING_CALM] += 1 - truth->arousal;
    experience->totals[above ? FEELING_STRAIN : FEELING_TEDIUM] += 1 - truth->enjoyment;
    experience->count++;
}

double experience_mean(const struct experience *experience, enum feeling feeling)
{
    return experience->totals[feeling] / experience->count;
}

static enum feeling feeling_behind(const char *question)
{
    static const struct {
        const char *question;
        enum feeling feeling;
    } known[] = {
        {"challenge", FEELING_AROUSAL},  {"excitement", FEELING_AROUSAL},
        {"anxiety", FEELING_AROUSAL},    {"relaxation", FEELING_CALM},
        {"frustration", FEELING_STRAIN}, {"boredom", FEELING_TEDIUM},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(question, known[i].question) == 0)
            return known[i].feeling;
    return FEELING_ENJOYMENT;
}

enum choice opinion_choose(const char *question, const struct experience games[2],
                           struct random *random)
{
    enum feeling feeling = feeling_behind(question);
    double first = experience_mean(&games[0], feeling) + RECALL_SD * random_normal(random);
    double second = experience_mean(&games[1], feeling) + RECALL_SD * random_normal(random);
    if (fabs(first - second) >= NOTICEABLE)
        return first > second ? CHOICE_FIRST : CHOICE_SECOND;
    return (first + second) / 2 >= FELT_AT_ALL ? CHOICE_BOTH : CHOICE_NEITHER;
}
