/* What training one state came to, in words and as JSON. */
#pragma once

#include "model/analysis/learn/paper.h"
#include "model/analysis/learn/training.h"
#include "tools/affectlab/learn/dataset.h"
#include "tools/affectlab/learn/plan.h"

struct outcome {
    struct dataset dataset;
    json_t *notes;
    json_t *warnings; /* saved in the model, to be shown whenever it is loaded */
    struct training training;
    struct paper_results paper; /* if the plan compares */
    char *model_path;           /* or NULL */
};

/* Names the trained model, and adds the warnings that its evidence calls for. */
void outcome_conclude(struct outcome *outcome);
json_t *outcome_json(const struct outcome *outcome, const struct plan *plan);
json_t *outcome_model_file(const struct outcome *outcome, const struct plan *plan);
void outcome_print(const struct outcome *outcome, const struct plan *plan);
/* Such as "better than chance, but not than the camera alone". */
const char *outcome_verdict(const struct outcome *outcome);

/* `skipped` gives the reason for each state that has no outcome. */
int train_report(const char *path, const struct plan *plan, const struct outcome *outcomes,
                 size_t count, json_t *skipped, struct problem *problem);
struct report;
void train_methods(struct report *report, const struct plan *plan, const struct outcome *outcomes,
                   size_t count);
