/* The paper's statistics for every wanted state: answer counts, order of play and correlations. */
#pragma once

#include "model/analysis/learn/answers.h"
#include "tools/affectlab/learn/dataset.h"
#include "tools/report/report.h"

struct feature_link {
    char name[INPUT_NAME_SIZE];
    struct correlation correlation; /* the paper's */
    /* From association_test: alone, and corrected for all the features of this state. */
    double p_uncorrected, p_holm, p_false_discovery;
};

struct state_summary {
    const char *state;
    struct answer_counts counts;
    size_t pairs;
    struct order_effect order;
    struct feature_link *links; /* the controls, then the columns */
};

struct summary {
    struct state_summary *states;
    size_t state_count, link_count;
    bool in_playing_order; /* some answers are choices between a first and a second game */
};

/* Which figures are the paper's, and which to believe. */
extern const char summary_method[];

struct summary summary_create(const struct observations *observations);
void summary_release(struct summary *summary);
/* The links that either test puts under 0.05 before correction, surest first; ends with NULL. Free
 * it. */
const struct feature_link **summary_significant(const struct summary *summary, size_t state);
void summary_report(const struct summary *summary, struct report *report);
