/* One condition against another. Participants are independent; one participant's pairs are not. */
#pragma once

#include "model/analysis/learn/statistics.h"

struct observation {
    size_t participant; /* a participant's observations must be adjacent */
    double value;
};

struct contrast {
    size_t participants;
    struct interval interval;
    double p; /* two-sided sign test over participants */
};

/* Values are 1 for a win, 0 for a loss and 0.5 for a tie. */
struct contrast contrast_shares(const struct observation *observations, size_t count);
/* Values are differences. */
struct contrast contrast_differences(const struct observation *observations, size_t count);
