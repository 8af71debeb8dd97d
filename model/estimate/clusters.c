#include "model/estimate/clusters.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/names.h"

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

bool clusters_name_events(struct clusters *clusters, const char **names, size_t count)
{
    qsort(names, count, sizeof *names, by_text);
    if (!(clusters->events = calloc(count + 1, sizeof *clusters->events)))
        return false;
    clusters->event_count = count;
    for (size_t e = 0; e < count; e++)
        if (!(clusters->events[e].name = strdup(names[e])))
            return false;
    return true;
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

struct observations clusters_observe(const struct clusters *clusters, size_t event, int dimension,
                                     const struct reaction *const *items, size_t count,
                                     const struct reaction **scratch)
{
    struct observations seen = {scratch, 0, dimension, clusters->plan.dimension_count,
                                clusters->events[event].centre};
    for (size_t i = 0; i < count; i++)
        if (items[i]->event == event && !isnan(items[i]->change[dimension]))
            scratch[seen.count++] = items[i];
    return seen;
}

double model_change(const struct clusters *clusters, const struct surface *model, size_t event,
                    int dimension, const float *prior)
{
    int dimensions = clusters->plan.dimension_count;
    return surface_at(&model[event * dimensions + dimension], clusters->events[event].centre, prior,
                      dimensions);
}

struct profile surface_profile(const struct clusters *clusters, size_t row,
                               const struct surface *surface)
{
    int dimensions = clusters->plan.dimension_count;
    const struct event_model *event = &clusters->events[row / dimensions];
    struct profile profile = {.count = surface->count};
    for (size_t p = 0; p < PROBE_COUNT; p++) {
        profile.grown[p] = expf(surface_at(surface, event->centre, event->probe[p], dimensions));
        profile.shrunk[p] = 1 / profile.grown[p];
    }
    return profile;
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
