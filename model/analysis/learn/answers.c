#include "model/analysis/learn/answers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"

enum {
    KEY_PARTICIPANT,
    KEY_LOWER,
    KEY_HIGHER,
    KEY_REVERSED,
    KEY_POSITION,
    KEY_COUNT
};

struct sorted_answer {
    size_t key[KEY_COUNT];
    bool prefers_first;
};

static int by_key(const void *left, const void *right)
{
    const struct sorted_answer *a = left, *b = right;
    for (int i = 0; i < KEY_COUNT; i++)
        if (a->key[i] != b->key[i])
            return a->key[i] < b->key[i] ? -1 : 1;
    return 0;
}

static struct sorted_answer *sort_answers(const struct ordered_answer *answers, size_t count)
{
    struct sorted_answer *sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        size_t first = answers[i].first_variant, second = answers[i].second_variant;
        bool reversed = first > second;
        sorted[i] = (struct sorted_answer){{answers[i].participant, reversed ? second : first,
                                            reversed ? first : second, reversed, i},
                                           answers[i].prefers_first};
    }
    qsort(sorted, count, sizeof *sorted, by_key);
    return sorted;
}

struct order_effect order_effect(const struct ordered_answer *answers, size_t count)
{
    struct sorted_answer *sorted = sort_answers(answers, count);
    struct order_effect effect = {.r = NAN, .p = NAN, .p_participants = NAN};
    size_t leaning_first = 0, leaning_second = 0;
    long lean = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t turn = start;
        while (end < count &&
               !memcmp(sorted[end].key, sorted[start].key, KEY_REVERSED * sizeof(size_t)))
            turn += !sorted[end++].key[KEY_REVERSED];
        for (size_t one = start, other = turn; one < turn && other < end; one++, other++) {
            effect.cases++;
            effect.firsts += sorted[one].prefers_first && sorted[other].prefers_first;
            effect.seconds += !sorted[one].prefers_first && !sorted[other].prefers_first;
            lean += sorted[one].prefers_first + sorted[other].prefers_first - 1;
        }
        if (end == count ||
            sorted[end].key[KEY_PARTICIPANT] != sorted[start].key[KEY_PARTICIPANT]) {
            leaning_first += lean > 0;
            leaning_second += lean < 0;
            lean = 0;
        }
    }
    free(sorted);
    if (effect.cases) {
        size_t for_first = effect.cases + effect.firsts - effect.seconds;
        effect.r = ((double)effect.firsts - (double)effect.seconds) / effect.cases;
        effect.p = sign_test(for_first, 2 * effect.cases - for_first);
        effect.p_participants = fmin(1, 2 * sign_test(leaning_first, leaning_second));
    }
    return effect;
}

struct correlation correlate(const double *values, const struct pair *pairs, size_t count)
{
    struct correlation result = {.c = NAN, .p = NAN};
    for (size_t i = 0; i < count; i++) {
        double difference = values[pairs[i].preferred] - values[pairs[i].other];
        result.pairs += !isnan(difference);
        result.larger += difference > 0;
        result.smaller += difference < 0;
    }
    if (result.pairs) {
        result.c = ((double)result.larger - (double)result.smaller) / result.pairs;
        result.p = sign_test(result.larger, result.smaller);
    }
    return result;
}
