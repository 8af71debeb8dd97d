#include "model/analysis/cluster/models.h"

#include <stdlib.h>

#include "model/base/memory.h"
#include "model/base/quantile.h"

static int by_event_and_player(const void *first, const void *second)
{
    const struct reaction *a = *(const struct reaction *const *)first;
    const struct reaction *b = *(const struct reaction *const *)second;
    if (a->event != b->event)
        return a->event < b->event ? -1 : 1;
    if (a->player != b->player)
        return a->player < b->player ? -1 : 1;
    return (a > b) - (a < b);
}

static size_t run_of_event(const struct reaction **items, size_t count, size_t event)
{
    size_t length = 0;
    while (length < count && items[length]->event == event)
        length++;
    return length;
}

/* A Latin hypercube over the quantiles of the prior states: surfaces are compared where players
 * were, and not where they would be extrapolated. */
static void place_probes(struct event_model *event, const struct observations *seen)
{
    static const size_t stride[DIMENSIONS_MOST] = {1, 13, 7, 19, 11, 23};
    int d = seen->dimension;
    double *priors = allocate(seen->count + 1, sizeof *priors);
    event->centre[d] = 0;
    for (size_t i = 0; i < seen->count; i++) {
        priors[i] = seen->items[i]->prior[d];
        event->centre[d] += priors[i] / seen->count;
    }
    sample_sort(priors, seen->count);
    for (size_t p = 0; p < PROBE_COUNT; p++) {
        size_t slot = p * stride[d] % PROBE_COUNT;
        event->probe[p][d] = priors[(2 * slot + 1) * seen->count / 2 / PROBE_COUNT];
    }
    free(priors);
}

void clusters_fit_events(struct clusters *clusters, const struct reaction **items, size_t count)
{
    const struct reaction **scratch = allocate(count + 1, sizeof *scratch);
    qsort(items, count, sizeof *items, by_event_and_player);
    for (size_t e = 0, start = 0; e < clusters->event_count; e++) {
        size_t length = run_of_event(items + start, count - start, e);
        for (int d = 0; d < clusters->plan.dimension_count; d++) {
            struct observations seen =
                clusters_observe(clusters, e, d, items + start, length, scratch);
            place_probes(&clusters->events[e], &seen);
        }
        for (int d = 0; d < clusters->plan.dimension_count; d++) {
            struct observations seen =
                clusters_observe(clusters, e, d, items + start, length, scratch);
            clusters->events[e].common[d] = surface_fit_common(&seen);
        }
        start += length;
    }
    free(scratch);
}

struct surface *clusters_fit_model(const struct clusters *clusters, const struct reaction **items,
                                   size_t count, bool cautious)
{
    struct surface *model = allocate(clusters_rows(clusters), sizeof *model), *next = model;
    const struct reaction **scratch = allocate(count + 1, sizeof *scratch);
    qsort(items, count, sizeof *items, by_event_and_player);
    for (size_t e = 0, start = 0; e < clusters->event_count; e++) {
        size_t length = run_of_event(items + start, count - start, e);
        for (int d = 0; d < clusters->plan.dimension_count; d++) {
            struct observations seen =
                clusters_observe(clusters, e, d, items + start, length, scratch);
            *next++ = surface_fit(&seen, &clusters->events[e].common[d], cautious);
        }
        start += length;
    }
    free(scratch);
    return model;
}

struct profile *model_profiles(const struct clusters *clusters, const struct surface *model)
{
    struct profile *profiles = allocate(clusters_rows(clusters), sizeof *profiles);
    for (size_t row = 0; row < clusters_rows(clusters); row++)
        profiles[row] = surface_profile(clusters, row, &model[row]);
    return profiles;
}

void clusters_distances(const struct clusters *clusters, const struct surface *model,
                        double *distances)
{
    struct profile *player = model_profiles(clusters, model);
    for (size_t c = 0; c < clusters->count; c++) {
        struct profile *cluster = model_profiles(clusters, clusters->models[c]);
        distances[c] = distance_to_cluster(clusters, player, cluster);
        free(cluster);
    }
    free(player);
}
