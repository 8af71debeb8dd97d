/* Figures as people read them, the same in the terminal and the report. A dash stands for NaN. */
#pragma once

#include <jansson.h>

#include "model/analysis/learn/statistics.h"
#include "tools/report/report.h"

struct words {
    char text[768];
};

/* "71.2%" */
struct words words_percent(double share);
/* "71.2% (60.1 to 80.3)" */
struct words words_share(struct interval share);
/* "+4.0 points (-1.2 to +9.3)" */
struct words words_points(struct interval difference);
/* "+1.20 (-0.31 to +2.71)" */
struct words words_weight(struct interval weight);
/* "0.034" or "<0.001" */
struct words words_p(double p);
/* An array of strings, or an object of counts, with commas; "none" if empty. Cut short if long. */
struct words words_list(json_t *items);

/* [low, high] */
json_t *interval_ends(struct interval interval);
/* Gives each of an array's objects `p_holm` and `p_fdr`, from all their `p`. */
void tests_correct(json_t *tests);

/* Each of an array's sentences. `about` may be NULL. */
void sentences_print(const json_t *sentences, const char *about, bool as_warnings);
void sentences_report(const json_t *sentences, struct report *report, const char *about,
                      bool as_warnings);
