/* Limits on requests, applied before the core spends any time on them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/base/problem.h"

#define CONNECTION_REQUESTS_PER_S 1000
#define AWAITING_MOST 1024
#define CONNECTION_AWAITING_MOST 256
#define ADMISSION_SLOTS 1021

/* One for each ingress. Start from zeros. */
struct admission {
    struct {
        double paid_until; /* each request moves it on; it may run up to a second ahead */
        int awaiting;
    } connections[ADMISSION_SLOTS];
    int awaiting;
};

/* 0 lets the request in, and it counts as awaiting until admission_answered. */
int admission_ask(struct admission *admission, uint32_t connection, double now,
                  struct problem *problem);
void admission_answered(struct admission *admission, uint32_t connection);
