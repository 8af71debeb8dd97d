/* Why something failed, in words for the user. */
#pragma once

#include <stdbool.h>

#define OUT_OF_MEMORY "out of memory"

struct problem {
    char text[512];
};

/* Both return -1, so that `return problem_set(...)` fails a function. */
int problem_set(struct problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Puts context, such as "FILE:LINE: ", before what is already there. */
int problem_prefix(struct problem *problem, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Whether it was set to OUT_OF_MEMORY, whatever has been put before that. */
bool problem_is_memory(const struct problem *problem);
