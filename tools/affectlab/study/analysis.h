/* Compares a study's conditions by the participants' bodies and answers, never by a model's output.
 */
#pragma once

#include <jansson.h>

#include "model/base/problem.h"
#include "tools/report/report.h"

/* The object that `study analyse --json` prints, or NULL. `name` may be NULL if the database holds
 * one study. */
json_t *analysis_run(const char *database_path, const char *name, struct problem *problem);

void analysis_print(const json_t *analysis);
void analysis_report(struct report *report, const json_t *analysis);
