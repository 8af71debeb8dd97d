/* How late a control's move shows in tension. People differ, so several lags are tried at once. */
#pragma once

#include <math.h>

#define LAG_COUNT 4
/* Tension's own smoothing, which follows the body's lag. */
#define TENSION_LAG_S 3.0

static const double body_lags_s[LAG_COUNT] = {0.5, 2.5, 5.5, 11};

struct lag {
    double body, tension;
};

/* Follows `input` for `step_s` with the lag of that index, and returns what tension would show. */
static inline double lag_step(struct lag *lag, int index, double input, double step_s)
{
    lag->body += (input - lag->body) * step_s / (body_lags_s[index] + step_s / 2);
    lag->tension += (lag->body - lag->tension) * step_s / (TENSION_LAG_S + step_s / 2);
    return lag->tension;
}
