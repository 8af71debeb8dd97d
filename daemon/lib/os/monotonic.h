/* The daemon's clock: seconds of CLOCK_MONOTONIC, which the wall clock cannot move. */
#pragma once

double monotonic_now(void);
