#include "model/features/baseline.h"

#include <math.h>

bool baseline_covers(const struct baseline *baseline, enum channel channel)
{
    return !isnan(
        baseline->features.value[channel == CHANNEL_SC ? FEATURE_SC_MEAN : FEATURE_HR_MEAN]);
}

void baseline_forget(struct baseline *baseline, enum channel channel)
{
    for (int i = 0; i < FEATURE_COUNT; i++) {
        if (feature_channel(i) == channel) {
            baseline->features.value[i] = NAN;
            baseline->features.gap[i] = FEATURE_TOO_SHORT;
        }
    }
}

void baseline_adopt(struct baseline *baseline, enum channel channel, const struct baseline *earlier)
{
    baseline->start_time = fmin(baseline->start_time, earlier->start_time);
    for (int i = 0; i < FEATURE_COUNT; i++) {
        if (feature_channel(i) == channel) {
            baseline->features.value[i] = earlier->features.value[i];
            baseline->features.gap[i] = earlier->features.gap[i];
        }
    }
}
