#include "model/signal/rate.h"

#include <math.h>

#define SLOWEST_BPM 25
#define FASTEST_BPM 240
#define PATIENCE_LEAST SAMPLES(5)
#define PATIENCE_MOST SAMPLES(15)

struct verdict rate_step(struct rate *rate, int64_t index, double bpm)
{
    if (!isnan(bpm)) {
        if (rate->seen && index - rate->read_at < PATIENCE_MOST)
            rate->period = index - rate->read_at;
        *rate = (struct rate){true, bpm, index, rate->period};
    }
    if (!rate->seen)
        return (struct verdict){SIGNAL_ABSENT};
    int64_t silence = index - rate->read_at;
    if (silence >= PATIENCE_MOST || (silence > PATIENCE_LEAST && 2 * silence > 5 * rate->period))
        return (struct verdict){SIGNAL_GAP};
    if (rate->bpm < SLOWEST_BPM || rate->bpm > FASTEST_BPM)
        return (struct verdict){SIGNAL_NOISY};
    return (struct verdict){SIGNAL_GOOD, 1};
}
