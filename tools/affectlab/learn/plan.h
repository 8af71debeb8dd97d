/* The options that say how to train. */
#pragma once

#include "model/analysis/learn/validation.h"
#include "tools/command/command.h"

struct plan {
    struct method method;
    struct effort effort;
    size_t permutations;
    bool products;
    bool compares;          /* runs the paper's Figure 7 and Table 3 */
    struct controls ranges; /* from --range */
};

extern struct poptOption plan_options[];

/* Sets all but `compares`. A failure is a misuse of the options. */
int plan_read(struct plan *plan, struct problem *problem);
/* Settles the defaults that depend on the data. Call it for each state. */
void plan_suit(struct plan *plan, const struct preferences *data);
json_t *plan_json(const struct plan *plan);
