/* Reading study files, which have the config's syntax. Errors name file, line and cause. */
#pragma once

#include "model/base/problem.h"
#include "proto/files/study.h"

#define STUDY_FILE_MOST_BYTES ((size_t)256 * 1024)

/* `name` is a path, or a shipped study's name if it has no slash or dot. NULL on failure. */
struct study *study_load(const char *name, struct problem *problem);
struct study *study_parse(const char *path, const char *text, struct problem *problem);

/* Whether each goal suits a station with this `setup` change. */
int study_check_goals(const struct study *study, const json_t *setup, struct problem *problem);
