/* Conditions compared within participants, feature by feature. */
#pragma once

#include "tools/affectlab/learn/observations.h"
#include "tools/report/report.h"

#define COMPARED_MOST 32
/* Chosen beforehand to say whether the body moved at all, as a list for a column filter. */
#define MAIN_MEASURES "hr_mean,rr_rmssd,sc_mean,scr_rate"

struct comparison_request {
    const char *conditions; /* shell patterns between commas, each one condition; NULL for all */
    const char *by;         /* instead, a state whose ratings split trials into high and low */
    const char *against;    /* the one that each other is compared with; NULL for every two */
    bool relative;
};

/* The object that `compare --json` prints, or NULL. */
json_t *comparison_run(const struct observations *observations,
                       const struct comparison_request *request, struct problem *problem);

/* Whether the conditions moved the body, in a sentence. Free it. */
char *comparison_verdict(const json_t *comparison);
void comparison_print(const json_t *comparison);
/* The verdict, with each person's line in the main measures. */
void comparison_report_verdict(struct report *report, const json_t *comparison);
void comparison_report_features(struct report *report, const json_t *comparison);
