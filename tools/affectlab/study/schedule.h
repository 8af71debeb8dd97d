/* What a study file comes to, before anyone takes part. */
#pragma once

#include "proto/files/study.h"

/* The object that `study check --json` prints. */
json_t *schedule_describe(const struct study *study);
void schedule_print_summary(const struct study *study);
/* One CSV row per game. */
void schedule_print(const struct study *study);
