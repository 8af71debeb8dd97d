/* The options by which train, stats, compare and evaluate name their data. */
#pragma once

#include "tools/affectlab/learn/observations.h"
#include "tools/command/command.h"
#include "tools/report/report.h"

struct source {
    const char **databases;
    const char *objects, *pairs, *answers;
    const char *state, *variant, *without_variant;
    double least_good_share;
    /* A saved model settles the rest, so evaluate does not offer them. */
    struct column_filter filter;
    const char *controls;
    double window_s; /* or NOT_GIVEN */
    int whole, relative;
    struct trial_rules rules; /* from those, by source_check */
    bool without_answers;     /* trials alone will do */
};

extern struct source source;
extern struct poptOption source_options[], source_answer_options[], source_feature_options[];

#define SOURCE_OPTIONS                                                                             \
    {                                                                                              \
        NULL, 0, POPT_ARG_INCLUDE_TABLE, source_options, 0, "Data:"                                \
    }
#define SOURCE_ANSWER_OPTIONS                                                                      \
    {                                                                                              \
        NULL, 0, POPT_ARG_INCLUDE_TABLE, source_answer_options, 0, "Answers:"                      \
    }
#define SOURCE_FEATURE_OPTIONS                                                                     \
    {                                                                                              \
        NULL, 0, POPT_ARG_INCLUDE_TABLE, source_feature_options, 0, "Features:"                    \
    }

/* 0, or the exit status after saying how the options were misused. */
int source_check(void);
/* Release the observations whether or not it fails. */
int source_read(struct observations *observations, struct problem *problem);
/* What a reader should know of the data: its notes, losses and baselines. */
void source_print(const struct observations *observations);
void source_report(const struct observations *observations, struct report *report);
/* Adds `losses` and `baselines`, where the data has them. */
void source_describe(const struct observations *observations, json_t *result);
/* Whether --state, if given, names this state. */
bool source_wants(const struct observations *observations, size_t state);
/* The files read, as a JSON array of names without their folders. */
json_t *source_files(void);
