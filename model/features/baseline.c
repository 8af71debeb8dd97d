#include "model/features/baseline.h"

#include <math.h>

bool baseline_covers(const struct baseline *baseline, enum feature_source source)
{
    int level = source == FROM_SKIN    ? FEATURE_SC_MEAN
                : source == FROM_PULSE ? FEATURE_BVP_MEAN
                                       : FEATURE_HR_MEAN;
    return !isnan(baseline->features.value[level]);
}

void baseline_forget(struct baseline *baseline, enum feature_source source)
{
    for (int i = 0; i < FEATURE_COUNT; i++) {
        if (feature_table[i].source == source && baseline->features.gap[i] != FEATURE_NO_SIGNAL) {
            baseline->features.value[i] = NAN;
            baseline->features.gap[i] = FEATURE_TOO_SHORT;
        }
    }
}

void baseline_adopt(struct baseline *baseline, enum feature_source source,
                    const struct baseline *earlier)
{
    baseline->start_time = fmin(baseline->start_time, earlier->start_time);
    for (int i = 0; i < FEATURE_COUNT; i++) {
        if (feature_table[i].source == source) {
            baseline->features.value[i] = earlier->features.value[i];
            baseline->features.gap[i] = earlier->features.gap[i];
        }
    }
}
