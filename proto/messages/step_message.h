/* The step as a game sees it. It never names a condition or an arm. */
#pragma once

#include "proto/files/study.h"

#define STEP_ID_SIZE 64

struct step_view {
    const struct study *study; /* NULL when there is none */
    bool enrolled;
    char id[STEP_ID_SIZE];
    size_t slot, index;
    bool running, timed;
    bool back;          /* an earlier answer can be changed */
    bool elsewhere;     /* another client than the one that asks is playing it */
    double remaining_s; /* or NaN */
    const char *notice; /* or NULL */
};

struct step step_view_step(const struct step_view *view);
json_t *step_message(const struct step_view *view);
