#include "model/analysis/cluster/held_out.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "model/estimate/forecast.h"

#define FOLD_STREAM 3000

const char *const predictor_names[PREDICTOR_COUNT] = {"fuzzy", "fuzzy_paper", "own", "pooled",
                                                      "no_change"};

/* Per player. */
struct errors {
    double squares[PREDICTOR_COUNT][PLAYERS_MOST], values[PLAYERS_MOST];
    size_t reactions;
};

/* Deals each player's reactions round the folds, in random order. */
static size_t *deal_folds(const struct population *population, uint64_t seed)
{
    struct random random = random_seeded(seed, FOLD_STREAM);
    size_t count = population->reaction_count, *folds = allocate(count, sizeof *folds);
    for (size_t i = 0, start = 0; i < count; i++) {
        folds[i] = i % HELD_OUT_FOLDS;
        if (i + 1 == count ||
            population->reactions[i + 1].player != population->reactions[i].player) {
            random_shuffle(&random, folds + start, i + 1 - start);
            start = i + 1;
        }
    }
    return folds;
}

static struct forecast blend(const struct clusters *clusters, const struct grouped_player *player,
                             double exponent, const struct reaction *reaction)
{
    double membership[CLUSTERS_MOST];
    membership_of(clusters, player->distances, exponent, membership);
    return forecast_event(clusters, membership, reaction->event, reaction->prior);
}

static void score(const struct grouping *grouping, const struct reaction *reaction,
                  struct errors *errors)
{
    const struct clusters *clusters = grouping->clusters;
    const struct grouped_player *player = &grouping->players[reaction->player];
    const struct event_model *event = &clusters->events[reaction->event];
    struct forecast fuzzy = blend(clusters, player, clusters->exponent, reaction);
    struct forecast paper = blend(clusters, player, 1, reaction);
    int dimensions = clusters->plan.dimension_count;
    for (int d = 0; d < dimensions; d++) {
        if (isnan(reaction->change[d]))
            continue;
        double pooled =
            surface_at(&event->common[d].surface, event->centre, reaction->prior, dimensions);
        double guess[PREDICTOR_COUNT] = {
            [PREDICTOR_FUZZY] = fuzzy.change[d],
            [PREDICTOR_FUZZY_PAPER] = paper.change[d],
            [PREDICTOR_OWN] =
                model_change(clusters, player->model, reaction->event, d, reaction->prior),
            [PREDICTOR_POOLED] = pooled,
        };
        for (int p = 0; p < PREDICTOR_COUNT; p++)
            errors->squares[p][reaction->player] += pow(guess[p] - reaction->change[d], 2);
        errors->values[reaction->player]++;
    }
    errors->reactions++;
}

static struct held_out summarise(const struct errors *errors, size_t players)
{
    struct held_out result = {errors->reactions};
    for (int p = 0; p < PREDICTOR_COUNT; p++) {
        double excess[PLAYERS_MOST], sizes[PLAYERS_MOST], squares = 0, values = 0;
        size_t groups = 0;
        for (size_t i = 0; i < players; i++) {
            if (!errors->values[i])
                continue;
            squares += errors->squares[p][i];
            values += sizes[groups] = errors->values[i];
            excess[groups++] = errors->squares[p][i] - errors->squares[PREDICTOR_FUZZY][i];
        }
        result.rmse[p] = groups ? sqrt(squares / values) : NAN;
        result.excess[p] = groups ? grouped_mean_interval(excess, sizes, groups)
                                  : (struct interval){NAN, NAN, NAN};
        if (result.rmse[p] <= result.rmse[result.best] * (1 + 1e-9))
            result.best = p;
    }
    return result;
}

struct held_out held_out_test(const struct clusters *outline, const struct population *population,
                              const struct grouping_options *options)
{
    size_t *folds = deal_folds(population, options->seed);
    struct reaction *kept = allocate(population->reaction_count, sizeof *kept);
    struct errors *errors = allocate(1, sizeof *errors);
    for (size_t fold = 0; fold < HELD_OUT_FOLDS; fold++) {
        struct population training = {kept, 0, population->players};
        for (size_t i = 0; i < population->reaction_count; i++)
            if (folds[i] != fold)
                kept[training.reaction_count++] = population->reactions[i];
        if (!training.reaction_count)
            continue;
        struct grouping *grouping = grouping_fit(outline, &training, options);
        for (size_t i = 0; i < population->reaction_count; i++)
            if (folds[i] == fold)
                score(grouping, &population->reactions[i], errors);
        grouping_free(grouping);
    }
    struct held_out result = summarise(errors, population->players);
    free(folds);
    free(kept);
    free(errors);
    return result;
}
