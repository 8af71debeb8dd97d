/* Whether each signal can be trusted, and if not, why. */
#pragma once

#include <stdbool.h>

enum signal_state {
    SIGNAL_GOOD,
    SIGNAL_SETTLING, /* too little seen since the start or the last fault */
    SIGNAL_ABSENT,   /* the source has no such channel */
    SIGNAL_GAP,
    SIGNAL_FLAT,
    SIGNAL_NO_CONTACT,
    SIGNAL_NOISY,
    SIGNAL_STATE_COUNT,
};

struct quality {
    enum signal_state bvp, sc;
    double score; /* 0..1, for the poorer of heart and skin */
    enum signal_state rr, hr;
    enum signal_state heart; /* the best of bvp, rr and hr: whether heart rate can be had */
    bool inverted;           /* the pulse is upside down: its rate stands, but not its intervals */
};

/* "good", "settling", "absent", "gap", "flat", "no_contact", "noisy". */
const char *signal_state_name(enum signal_state state);
/* Good is best, then settling, then any fault, and absent is worst. */
bool signal_is_better(enum signal_state state, enum signal_state than);
/* What an operator should do about it; NULL when there is nothing to do. */
const char *quality_advice(const struct quality *quality);
