/* Reading study files, which have the config's syntax. Errors name file, line and cause. */
#pragma once

#include "model/base/problem.h"
#include "proto/files/study.h"

#define STUDY_FILE_MOST_BYTES ((size_t)256 * 1024)

/* `name` is a path, or a shipped study's name if it has no slash or dot. NULL on failure. */
struct study *study_load(const char *name, struct problem *problem);
struct study *study_parse(const char *path, const char *text, struct problem *problem);

/* Whether each condition suits a station with this `setup` change. A game may yet declare a control
 * that the station lacks, so unless it looks misspelt that only adds to the list `warnings`. With
 * NULL for that it fails too. */
int study_check(const struct study *study, const json_t *setup, json_t *warnings,
                struct problem *problem);
