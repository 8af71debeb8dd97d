/* Files that go with a recording and speak of its times: events, and trials. */
#pragma once

#include "tools/affectlab/input/reader.h"

/* A column of times in the unit that its name gives. */
struct time_column time_column_of(const struct table *table, int column);
/* The first column whose name, less its unit, matches the pattern; or -1. */
int column_matching(const struct table *table, const char *pattern);
/* This row's time on a recording's own scale, also from a date or a time since 1970. The
 * recording's `unix_time_at_zero` may be NaN. */
int time_column_since(struct time_column *times, struct table *row, double unix_time_at_zero,
                      double *time, struct problem *problem);

/* Adds a `time,event[,value]` file to `input->markers`. `path` NULL stands for NAME.events.csv
 * beside the recording, if that is there, and "none" for no file. A warning may then be waiting. */
int input_add_events(struct input_file *input, const char *path, struct problem *problem);
