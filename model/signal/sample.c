#include "model/signal/sample.h"

#include <math.h>

const char *const channel_names[CHANNEL_COUNT] = {"bvp",       "sc", "emg_smile",
                                                  "emg_frown", "rr", "hr"};

struct sample sample_empty(double time)
{
    struct sample sample = {.time = time};
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        sample.value[channel] = NAN;
    return sample;
}

bool sample_is_empty(const struct sample *sample)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (!isnan(sample->value[channel]))
            return false;
    return true;
}
