/* The camera paper's own way of scoring: folds of pairs that ignore participants, and features
 * chosen on the folds that are then reported. Its figures are optimistic by construction. */
#pragma once

#include "model/analysis/learn/validation.h"

/* Trial N has the same folds whatever the inputs or the learner. */
struct choice paper_run(const struct preferences *data, const struct method *method,
                        const struct effort *effort, size_t run, double *accuracy);

/* The rows of the paper's Table 3. */
enum performance {
    PERFORMANCE_ALL,
    PERFORMANCE_CAMERA,
    PERFORMANCE_PHYSIOLOGY,
    PERFORMANCE_CORRELATED,
    PERFORMANCE_LINEAR,
    PERFORMANCE_RANDOM,
    PERFORMANCE_COUNT,
};

/* "P", "P_c", "P_p", "P_ps", "P_l", "P_r". */
extern const char *const performance_names[PERFORMANCE_COUNT];

struct selection_summary {
    struct interval accuracy, features; /* means over the runs; features beside the camera's */
    double p_against_sfs;               /* Welch's test on the runs' accuracies */
    struct interval nested;
};

struct paper_results {
    struct selection_summary selections[SELECTION_COUNT]; /* Figure 7; not for SELECT_NONE */
    double performance[PERFORMANCE_COUNT];                /* NaN where a row has no inputs */
};

/* What paper_analyse will report to effort->advance in all. */
double paper_searches(const struct method *method);
struct paper_results paper_analyse(const struct preferences *data, const struct method *method,
                                   const struct effort *effort);
