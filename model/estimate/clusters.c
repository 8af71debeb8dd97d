#include "model/estimate/clusters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/names.h"
#include "model/base/quantile.h"

#define LANES 8

void clusters_free(struct clusters *clusters)
{
    if (!clusters)
        return;
    for (int d = 0; d < DIMENSIONS_MOST; d++)
        free(clusters->dimensions[d].name);
    for (size_t e = 0; e < clusters->event_count; e++)
        free(clusters->events[e].name);
    for (size_t c = 0; c < CLUSTERS_MOST; c++)
        free(clusters->models[c]);
    free(clusters->events);
    free(clusters);
}

size_t clusters_rows(const struct clusters *clusters)
{
    return clusters->event_count * clusters->plan.dimension_count;
}

const struct common_surface *clusters_common(const struct clusters *clusters, size_t row)
{
    size_t dimensions = clusters->plan.dimension_count;
    return &clusters->events[row / dimensions].common[row % dimensions];
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

void clusters_name_events(struct clusters *clusters, const char **names, size_t count)
{
    qsort(names, count, sizeof *names, by_text);
    clusters->event_count = count;
    clusters->events = allocate(count + 1, sizeof *clusters->events);
    for (size_t e = 0; e < count; e++)
        clusters->events[e].name = text_copy(names[e]);
}

static int by_name(const void *name, const void *event)
{
    return strcmp(name, ((const struct event_model *)event)->name);
}

int clusters_find_event(const struct clusters *clusters, const char *name)
{
    const struct event_model *found =
        bsearch(name, clusters->events, clusters->event_count, sizeof *found, by_name);
    return found ? (int)(found - clusters->events) : -1;
}

const char *clusters_read_affect(struct clusters *clusters)
{
    for (int d = 0; d < clusters->plan.dimension_count; d++) {
        const struct dimension *dimension = &clusters->dimensions[d];
        clusters->plan.source[d] = name_find(dimension->name, affect_names, AFFECT_COUNT);
        if (clusters->plan.source[d] < 0 || dimension->offset != 0 || dimension->unit != 1)
            return dimension->name;
    }
    return NULL;
}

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

/* Those of one event's reactions that have the dimension, copied to `scratch`. */
static struct observations observe(const struct clusters *clusters, size_t event, int dimension,
                                   const struct reaction **items, size_t count,
                                   const struct reaction **scratch)
{
    struct observations seen = {scratch, 0, dimension, clusters->plan.dimension_count,
                                clusters->events[event].centre};
    for (size_t i = 0; i < count; i++)
        if (!isnan(items[i]->change[dimension]))
            scratch[seen.count++] = items[i];
    return seen;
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
            struct observations seen = observe(clusters, e, d, items + start, length, scratch);
            place_probes(&clusters->events[e], &seen);
        }
        for (int d = 0; d < clusters->plan.dimension_count; d++) {
            struct observations seen = observe(clusters, e, d, items + start, length, scratch);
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
            struct observations seen = observe(clusters, e, d, items + start, length, scratch);
            *next++ = surface_fit(&seen, &clusters->events[e].common[d], cautious);
        }
        start += length;
    }
    free(scratch);
    return model;
}

double model_change(const struct clusters *clusters, const struct surface *model, size_t event,
                    int dimension, const float *prior)
{
    int dimensions = clusters->plan.dimension_count;
    return surface_at(&model[event * dimensions + dimension], clusters->events[event].centre, prior,
                      dimensions);
}

struct profile *model_profiles(const struct clusters *clusters, const struct surface *model)
{
    size_t rows = clusters_rows(clusters), dimensions = clusters->plan.dimension_count;
    struct profile *profiles = allocate(rows, sizeof *profiles);
    for (size_t row = 0; row < rows; row++) {
        size_t event = row / dimensions;
        profiles[row].count = model[row].count;
        for (size_t p = 0; p < PROBE_COUNT; p++) {
            float grown = expf(model_change(clusters, model, event, row % dimensions,
                                            clusters->events[event].probe[p]));
            profiles[row].grown[p] = grown;
            profiles[row].shrunk[p] = 1 / grown;
        }
    }
    return profiles;
}

/* exp(|a - b|) - 1 = |exp(a) - exp(b)| * exp(-min(a, b)), which needs no exp for each pair. */
float profile_distance(const struct profile *one, const struct profile *other)
{
    float lanes[LANES] = {0}, sum = 0;
    for (size_t start = 0; start < PROBE_COUNT; start += LANES) {
        for (size_t lane = 0; lane < LANES; lane++) {
            size_t p = start + lane;
            float shrunk = one->shrunk[p] > other->shrunk[p] ? one->shrunk[p] : other->shrunk[p];
            lanes[lane] += fabsf(one->grown[p] - other->grown[p]) * shrunk;
        }
    }
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum / PROBE_COUNT;
}

double distance_to_cluster(const struct clusters *clusters, const struct profile *player,
                           const struct profile *cluster)
{
    double sum = 0, weights = 0;
    for (size_t row = 0; row < clusters_rows(clusters); row++) {
        if (!player[row].count)
            continue;
        double weight = surface_reliability(clusters_common(clusters, row), player[row].count);
        sum += weight * profile_distance(&player[row], &cluster[row]);
        weights += weight;
    }
    return weights > 0 ? sum / weights : NAN;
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

size_t membership_of(const struct clusters *clusters, const double *distances, double exponent,
                     double *membership)
{
    double nearest = NAN, total = 0;
    size_t largest = 0;
    for (size_t c = 0; c < clusters->count; c++)
        nearest = fmin(nearest, distances[c]);
    for (size_t c = 0; c < clusters->count; c++) {
        if (isnan(nearest))
            membership[c] = clusters->players[c];
        else
            membership[c] = distances[c] == nearest ? 1 : pow(nearest / distances[c], exponent);
        total += membership[c];
        largest = membership[c] > membership[largest] ? c : largest;
    }
    for (size_t c = 0; c < clusters->count; c++)
        membership[c] /= total;
    return largest;
}
