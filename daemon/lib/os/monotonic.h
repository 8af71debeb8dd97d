/* The daemon's clock: seconds of CLOCK_MONOTONIC, which the wall clock cannot move. */
#pragma once

double monotonic_now(void);
/* How long the machine has been suspended since it started, which that clock leaves out. */
double monotonic_suspended_s(void);
