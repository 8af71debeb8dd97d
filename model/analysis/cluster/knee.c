#include "model/analysis/cluster/knee.h"

#include <math.h>
#include <stdlib.h>

#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"

#define PLAYERS_PER_CLUSTER_LEAST 3 /* on average */
#define LONER_RATIO 1.5             /* to the median distance from the nearest player */
#define COMPANY_RATIO 0.8
#define LONER_DEVIATIONS 4.0
#define AS_FAR_MOST 0.1
#define SHARPNESS_LEAST 1.5 /* of a knee beyond the first */
#define GAP_LEAST 0.05      /* the SSE must be this much below the references' */

/* The players who are not loners. */
struct core {
    size_t count, member[PLAYERS_MOST], labels[PLAYERS_MOST];
    float *matrix;
    struct merge *merges;
};

/* Two or three who are far from the crowd, but nearer to each other, may be a small kind. */
static bool has_company(const float *row, const double *nearest, size_t players, size_t player,
                        double limit)
{
    for (size_t other = 0; other < players; other++)
        if (nearest[other] <= limit && COMPANY_RATIO * row[other] < nearest[player])
            return false;
    return true;
}

static void choose_members(const float *matrix, size_t players, size_t least, struct core *core)
{
    double nearest[PLAYERS_MOST], away[PLAYERS_MOST];
    for (size_t i = 0; i < players; i++) {
        nearest[i] = INFINITY;
        for (size_t j = 0; j < players; j++)
            nearest[i] = j == i ? nearest[i] : fmin(nearest[i], matrix[i * players + j]);
        away[i] = nearest[i];
    }
    double median = sample_median(away, players);
    for (size_t i = 0; i < players; i++)
        away[i] = fabs(nearest[i] - median);
    double sd = 1.4826 * sample_median(away, players);
    double limit = fmax(LONER_RATIO * median, median + LONER_DEVIATIONS * sd);
    for (size_t i = 0; i < players; i++)
        if (nearest[i] <= limit || has_company(matrix + i * players, nearest, players, i, limit))
            core->member[core->count++] = i;
    if (core->count < least || core->count < 0.8 * players)
        for (core->count = 0; core->count < players; core->count++)
            core->member[core->count] = core->count;
}

static void build_core(const float *matrix, size_t players, const struct grouping_options *options,
                       struct core *core)
{
    size_t least = options->count > KNEE_PLAYERS_LEAST ? options->count : KNEE_PLAYERS_LEAST;
    choose_members(matrix, players, least, core);
    size_t n = core->count;
    core->matrix = allocate(n * n, sizeof *core->matrix);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            core->matrix[i * n + j] = matrix[core->member[i] * players + core->member[j]];
    core->merges = tree_build(core->matrix, n, options->linkage);
}

/* Squared distances from a centre add up to those between the members, over their number. */
static double sse_at(struct core *core, size_t count)
{
    double squares[CURVE_MOST] = {0}, sizes[CURVE_MOST] = {0}, sse = 0;
    tree_cut(core->merges, core->count, count, core->labels);
    for (size_t i = 0; i < core->count; i++) {
        const float *row = core->matrix + i * core->count;
        sizes[core->labels[i]]++;
        for (size_t j = 0; j < i; j++)
            if (core->labels[j] == core->labels[i])
                squares[core->labels[i]] += row[j] * row[j];
    }
    for (size_t c = 0; c < count; c++)
        sse += squares[c] / sizes[c];
    return sse;
}

/* What the step to `count` gained, against the best of the steps beyond it. Unlike a second
 * difference, it does not favour the start of the curve, where all steps are large. */
static double sharpness(const struct knee *knee, size_t count)
{
    double beyond = 1e-6 * knee->sse[1];
    for (size_t later = count; later < knee->length; later++)
        beyond = fmax(beyond, knee->sse[later] - knee->sse[later + 1]);
    return (knee->sse[count - 1] - knee->sse[count]) / beyond;
}

/* Whether all whom the step from `count` to `later` parts are farther from each other than nearly
 * all who stay together. A kind of two or three barely bends the SSE, but it shows in this. */
static bool parts_cleanly(struct core *core, size_t count, size_t later)
{
    size_t before[PLAYERS_MOST], n = core->count, together = 0, as_far = 0;
    float narrowest = INFINITY;
    tree_cut(core->merges, n, count, before);
    tree_cut(core->merges, n, later, core->labels);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            if (before[i] == before[j] && core->labels[i] != core->labels[j])
                narrowest = fminf(narrowest, core->matrix[i * n + j]);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < i; j++) {
            together += core->labels[i] == core->labels[j];
            as_far += core->labels[i] == core->labels[j] && core->matrix[i * n + j] >= narrowest;
        }
    }
    return as_far <= AS_FAR_MOST * together;
}

/* The next knee after `count`, or `count` itself if there is no good one. */
static size_t next_knee(struct core *core, const struct grouping_options *options,
                        struct knee *knee, size_t count, size_t most)
{
    size_t best = count + 1;
    for (size_t later = best + 1; later <= most; later++)
        best = sharpness(knee, later) > sharpness(knee, best) ? later : best;
    if (count > 1 && !(sharpness(knee, best) >= SHARPNESS_LEAST))
        return count;
    if (count > 1 && parts_cleanly(core, count, best))
        return best;
    tree_cut(core->merges, core->count, count, core->labels);
    struct split_question question = {core->matrix, core->count,   core->labels,    count,
                                      most,         options->seed, options->threads};
    struct split_answer answer = reference_test(&question);
    if (count == 1) {
        knee->p = answer.p;
        for (size_t later = 1; later <= most; later++)
            knee->expected_sse[later] = knee->sse[1] * exp(answer.expected[later]);
    }
    bool wide = false;
    for (size_t later = count + 1; later <= most; later++)
        wide |= answer.expected[later] - answer.observed[later] >= GAP_LEAST;
    return answer.p <= KNEE_SIGNIFICANCE && (wide || count > 1) ? best : count;
}

/* Numbers the clusters of at least `least` players from 0, and returns how many there are. */
static size_t label_players(struct core *core, size_t count, size_t least, size_t players,
                            size_t *labels)
{
    size_t sizes[PLAYERS_MOST] = {0}, renamed[PLAYERS_MOST], kept = 0;
    tree_cut(core->merges, core->count, count, core->labels);
    for (size_t i = 0; i < core->count; i++)
        sizes[core->labels[i]]++;
    for (size_t c = 0; c < count; c++)
        renamed[c] = sizes[c] >= least ? kept++ : UNASSIGNED;
    for (size_t i = 0; i < players; i++)
        labels[i] = UNASSIGNED;
    for (size_t i = 0; i < core->count; i++)
        labels[core->member[i]] = renamed[core->labels[i]];
    return kept;
}

struct knee knee_find(const float *matrix, size_t players, const struct grouping_options *options,
                      size_t *labels)
{
    struct core *core = allocate(1, sizeof *core);
    build_core(matrix, players, options, core);
    struct knee knee = {.p = NAN, .length = core->count < CURVE_MOST ? core->count : CURVE_MOST};
    for (size_t count = 1; count <= knee.length; count++) {
        knee.sse[count] = sse_at(core, count);
        knee.separation[count] = knee.sse[1] - knee.sse[count];
        knee.expected_sse[count] = NAN;
    }
    size_t most = core->count / PLAYERS_PER_CLUSTER_LEAST, count = 1;
    most = most < CURVE_MOST ? most : CURVE_MOST - 1;
    for (size_t before = 0; count != before && count < most;) {
        before = count;
        count = next_knee(core, options, &knee, count, most);
    }
    /* One player is not a kind. */
    knee.count = label_players(core, count, count > 1 ? 2 : 1, players, labels);
    if (options->count && options->count != knee.count)
        label_players(core, options->count, 1, players, labels);
    free(core->matrix);
    free(core->merges);
    free(core);
    return knee;
}
