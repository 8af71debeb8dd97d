#include "daemon/lib/os/monotonic.h"

#include <math.h>
#include <time.h>

double monotonic_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double monotonic_suspended_s(void)
{
    /* The least of two readings, since the process may lose the processor between the clocks. */
    double least = INFINITY;
    for (int i = 0; i < 2; i++) {
        double awake = monotonic_now();
        struct timespec all;
        clock_gettime(CLOCK_BOOTTIME, &all);
        least = fmin(least, (double)all.tv_sec + (double)all.tv_nsec * 1e-9 - awake);
    }
    return least;
}
