#include "tools/affectlab/learn/summary.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/analysis/learn/association.h"
#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"
#include "tools/affectlab/learn/source.h"

/* An answer stands without good signal, but not if its game did not. */
static bool was_played(const struct object *object)
{
    return object->exclusion == TRIAL_COUNTS || object->exclusion == TRIAL_POOR_SIGNAL ||
           object->exclusion == TRIAL_TOO_SHORT;
}

static struct order_effect order_of(const struct observations *observations, size_t state)
{
    struct ordered_answer *clear = allocate(observations->answer_count, sizeof *clear);
    size_t count = 0;
    for (size_t i = 0; observations->in_playing_order && i < observations->answer_count; i++) {
        const struct answer *answer = &observations->answers[i];
        const struct object *first = &observations->objects[answer->first];
        const struct object *second = &observations->objects[answer->second];
        if (answer->state == state && answer->choice <= STORED_SECOND && !answer->from_ratings &&
            was_played(first) && was_played(second))
            clear[count++] =
                (struct ordered_answer){answer->participant, first->variant, second->variant,
                                        answer->choice == STORED_FIRST};
    }
    struct order_effect effect = order_effect(clear, count);
    free(clear);
    return effect;
}

static struct feature_link *links_of(const struct preferences *data)
{
    size_t count = data->candidate_count;
    struct feature_link *links = allocate(count, sizeof *links);
    double *p = allocate(3 * count, sizeof *p), *holm = p + count, *discovery = holm + count;
    for (size_t i = 0; i < count; i++) {
        const struct candidate *candidate = &data->candidates[i];
        snprintf(links[i].name, sizeof links[i].name, "%s",
                 candidate->values ? candidate->input.name : candidate->control);
        const double *values = candidate->values ? candidate->values : candidate->units;
        links[i].correlation = correlate(values, data->pairs, data->pair_count);
        links[i].p_uncorrected = p[i] = association_test(values, data);
    }
    adjust_holm(p, count, holm);
    adjust_false_discovery(p, count, discovery);
    for (size_t i = 0; i < count; i++) {
        links[i].p_holm = holm[i];
        links[i].p_false_discovery = discovery[i];
    }
    free(p);
    return links;
}

struct summary summary_create(const struct observations *observations)
{
    struct summary summary = {allocate(observations->states.count, sizeof *summary.states)};
    for (size_t i = 0; observations->in_playing_order && i < observations->answer_count; i++)
        summary.in_playing_order |= observations->answers[i].choice != STORED_RATING &&
                                    !observations->answers[i].from_ratings;
    for (size_t state = 0; state < observations->states.count; state++) {
        if (!source_wants(observations, state))
            continue;
        struct dataset dataset = dataset_create(observations, state, &observations->controls);
        dataset_offer_all(&dataset, source.relative);
        summary.link_count = dataset.preferences.candidate_count;
        summary.states[summary.state_count++] =
            (struct state_summary){dataset.state, dataset.counts, dataset.preferences.pair_count,
                                   order_of(observations, state), links_of(&dataset.preferences)};
        dataset_release(&dataset);
    }
    return summary;
}

void summary_release(struct summary *summary)
{
    for (size_t i = 0; i < summary->state_count; i++)
        free(summary->states[i].links);
    free(summary->states);
}

static int by_strength(const void *left, const void *right)
{
    const struct feature_link *a = *(const struct feature_link *const *)left;
    const struct feature_link *b = *(const struct feature_link *const *)right;
    double gap = fmin(a->p_uncorrected, 1) - fmin(b->p_uncorrected, 1);
    return gap != 0 ? (gap > 0) - (gap < 0) : (a > b) - (a < b);
}

const struct feature_link **summary_significant(const struct summary *summary, size_t state)
{
    const struct feature_link **listed = allocate(summary->link_count + 1, sizeof *listed);
    size_t count = 0;
    for (size_t i = 0; i < summary->link_count; i++)
        if (summary->states[state].links[i].correlation.p < SIGNIFICANCE ||
            summary->states[state].links[i].p_uncorrected < SIGNIFICANCE)
            listed[count++] = &summary->states[state].links[i];
    qsort(listed, count, sizeof *listed, by_strength);
    return listed;
}
