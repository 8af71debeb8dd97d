/* Plays stretches of pulse, noise, gaps and extreme values, at odd rates, through a body. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#include "model/base/random.h"
#include "model/features/body.h"

#define STRETCH_BYTES 4
#define STRETCHES_MOST 24

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void check(void *body, const struct body_update *update)
{
    require(update->quality.score >= 0 && update->quality.score <= 1);
    require(!(update->heart_rate_bpm < 29 || update->heart_rate_bpm > 215));
    for (size_t i = 0; i < update->beat_count; i++) {
        double age_s = update->sample.time - update->beats[i].time;
        require(age_s > 0 && age_s < 1 && update->beats[i].amplitude >= 0);
    }
    if (!update->new_second || fmod(floor(update->sample.time), 8) != 0)
        return;
    struct feature_set features;
    body_features(body, WINDOW_DEFAULT_S, &features);
    require(features.good_share >= 0 && features.good_share <= 1);
    for (int i = 0; i < FEATURE_COUNT; i++)
        require(features.gap[i] == FEATURE_PRESENT ? isfinite(features.value[i])
                                                   : isnan(features.value[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const double periods_s[8] = {0.03125, 0.032, 0.01, 1e-9, 0, 0.25, 2.4, 1e7};
    static const double scales[8] = {1, 300, 0, 1e-310, 1e29, -1, NAN, INFINITY};
    struct body *body = body_create();
    struct random random = random_seeded(1, 0);
    double time = 0;
    for (size_t n = 0; n < size / STRETCH_BYTES && n < STRETCHES_MOST; n++) {
        const uint8_t *stretch = data + n * STRETCH_BYTES;
        for (int i = 0; i <= stretch[0]; i++) {
            time += periods_s[stretch[1] % 8];
            double wave =
                sin(time * stretch[2] / 8) + (stretch[1] >> 3) * random_uniform(&random) / 8;
            double bvp = scales[stretch[3] % 8] * wave;
            double sc = scales[(stretch[3] >> 3) % 8] * (5 + wave / 50);
            body_push(body, &(struct sample){time, {bvp, sc, bvp, NAN}}, check, body);
        }
        struct problem problem;
        if (stretch[3] >> 7)
            body_rest(body, stretch[2], &problem);
    }
    body_destroy(body);
    return 0;
}
