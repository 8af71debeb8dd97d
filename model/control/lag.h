/* How late a control's move shows in tension. People differ, so several lags are tried at once. */
#pragma once

#include <math.h>

#define LAG_COUNT 4
/* Tension's own smoothing follows the body's lag. Part of a change shows at once, the rest slowly.
 */
#define TENSION_QUICK_S 2.0
#define TENSION_SLOW_S 20.0
#define TENSION_QUICK_SHARE 0.4

static const double body_lags_s[LAG_COUNT] = {0.5, 2.5, 5.5, 11};

struct lag {
    double body, quick, slow;
};

static inline struct lag lag_at_rest(double input)
{
    return (struct lag){input, input, input};
}

/* Follows `input` for `step_s` with the lag of that index, and returns what tension would show. */
static inline double lag_step(struct lag *lag, int index, double input, double step_s)
{
    lag->body += (input - lag->body) * step_s / (body_lags_s[index] + step_s / 2);
    lag->quick += (lag->body - lag->quick) * step_s / (TENSION_QUICK_S + step_s / 2);
    lag->slow += (lag->body - lag->slow) * step_s / (TENSION_SLOW_S + step_s / 2);
    return lag->slow + TENSION_QUICK_SHARE * (lag->quick - lag->slow);
}
