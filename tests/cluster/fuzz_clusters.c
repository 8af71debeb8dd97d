/* Any cluster file that is accepted gives sound predictions, and is written back unchanged. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "model/analysis/cluster/models.h"
#include "model/estimate/forecast.h"
#include "proto/files/cluster_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void check_predictions(const struct clusters *clusters)
{
    double distances[CLUSTERS_MOST], membership[CLUSTERS_MOST], total = 0;
    const float prior[DIMENSIONS_MOST] = {1, -1, NAN};
    clusters_distances(clusters, clusters->models[0], distances);
    membership_of(clusters, distances, clusters->exponent, membership);
    for (size_t c = 0; c < clusters->count; c++)
        total += membership[c];
    struct forecast forecast = forecast_event(clusters, membership, 0, prior);
    if (!(fabs(total - 1) < 1e-9) || !(fabs(forecast.state[0]) <= 1) || !isfinite(forecast.sd[0]))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct problem problem;
    json_t *file = json_loadb((const char *)bytes, size, 0, NULL);
    struct clusters *clusters = clusters_from_json(file, &problem);
    if (clusters) {
        check_predictions(clusters);
        json_t *once = clusters_to_json(clusters);
        struct clusters *again = clusters_from_json(once, &problem);
        json_t *twice = again ? clusters_to_json(again) : NULL;
        if (!json_equal(once, twice))
            abort();
        json_decref(once);
        json_decref(twice);
        clusters_free(again);
    }
    clusters_free(clusters);
    json_decref(file);
    return 0;
}
