#include "model/estimate/forecast.h"

#include <math.h>
#include <string.h>

static double within_range(double value)
{
    return fmin(fmax(value, -1), 1);
}

static double start_of(const struct clusters *clusters, size_t event, const float *prior, int d)
{
    return isnan(prior[d]) ? clusters->events[event].centre[d] : prior[d];
}

static double noise_sd(const struct clusters *clusters, size_t cluster, size_t event, int d)
{
    return clusters->models[cluster][event * clusters->plan.dimension_count + d].noise_sd;
}

struct forecast forecast_event(const struct clusters *clusters, const double *membership,
                               size_t event, const float *prior)
{
    struct forecast forecast = {0};
    for (int d = 0; d < clusters->plan.dimension_count; d++) {
        double mean = 0, squares = 0;
        for (size_t c = 0; c < clusters->count; c++) {
            double change = model_change(clusters, clusters->models[c], event, d, prior);
            double sd = noise_sd(clusters, c, event, d);
            mean += membership[c] * change;
            squares += membership[c] * (change * change + sd * sd);
        }
        forecast.change[d] = mean;
        forecast.sd[d] = sqrt(fmax(squares - mean * mean, 0));
        forecast.state[d] = within_range(start_of(clusters, event, prior, d) + mean);
    }
    return forecast;
}

size_t forecast_state_count(const struct clusters *clusters)
{
    size_t count = 1;
    for (int d = 0; d < clusters->plan.dimension_count; d++)
        count *= STATE_LEVELS;
    return count;
}

/* Of a normal outcome. The outer levels take the tails. */
static void level_chances(double mean, double sd, double chances[STATE_LEVELS])
{
    double below = 0;
    for (int level = 0; level < STATE_LEVELS; level++) {
        double edge = -1 + 2.0 * (level + 1) / STATE_LEVELS;
        double through =
            level + 1 < STATE_LEVELS ? erfc((mean - edge) / (fmax(sd, 1e-9) * M_SQRT2)) / 2 : 1;
        chances[level] = through - below;
        below = through;
    }
}

void forecast_probabilities(const struct clusters *clusters, const double *membership, size_t event,
                            const float *prior, double *probabilities)
{
    size_t states = forecast_state_count(clusters);
    memset(probabilities, 0, states * sizeof *probabilities);
    for (size_t c = 0; c < clusters->count; c++) {
        double chances[DIMENSIONS_MOST][STATE_LEVELS];
        for (int d = 0; d < clusters->plan.dimension_count; d++)
            level_chances(start_of(clusters, event, prior, d) +
                              model_change(clusters, clusters->models[c], event, d, prior),
                          noise_sd(clusters, c, event, d), chances[d]);
        for (size_t state = 0; state < states; state++) {
            double chance = membership[c];
            size_t digits = state;
            for (int d = clusters->plan.dimension_count; d-- > 0; digits /= STATE_LEVELS)
                chance *= chances[d][digits % STATE_LEVELS];
            probabilities[state] += chance;
        }
    }
}

void forecast_draw(const struct clusters *clusters, size_t cluster, size_t event, float *state,
                   struct random *random)
{
    float prior[DIMENSIONS_MOST];
    memcpy(prior, state, clusters->plan.dimension_count * sizeof *state);
    for (int d = 0; d < clusters->plan.dimension_count; d++)
        state[d] = within_range(start_of(clusters, event, prior, d) +
                                model_change(clusters, clusters->models[cluster], event, d, prior) +
                                noise_sd(clusters, cluster, event, d) * random_normal(random));
}
