/* Recording files: CSV with `time` and any of `bvp`, `sc`, `emg_smile` and `emg_frown`. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "model/base/problem.h"
#include "model/signal/sample.h"
#include "proto/files/table.h"
#include "proto/files/table_writer.h"

#define RECORDING_TIME_MOST_S 1e10 /* seconds since 1970 fit, and milliseconds do not */
#define RECORDING_VALUE_MOST 1e15

/* A sensor's number, or NaN if a recording could not hold it. */
static inline double recording_value(double value)
{
    return fabs(value) < RECORDING_VALUE_MOST ? value : NAN;
}

struct recording;

/* Fails unless the header has `time` and at least one signal. Other columns are ignored. */
struct recording *recording_open(const char *path, struct problem *problem);
/* NULL is allowed. */
void recording_close(struct recording *recording);

bool recording_has(const struct recording *recording, enum channel channel);
/* 1, 0 at the end, or -1. Times are the file's own and must rise; an empty cell gives NaN.
 * A file with no samples at all is a problem. */
int recording_next(struct recording *recording, struct sample *sample, struct problem *problem);
/* The current row, for other columns and for table_fail. */
struct table *recording_table(struct recording *recording);

/* `channels` says which columns there are. */
void recording_write_header(struct table_writer *writer, const bool channels[CHANNEL_COUNT]);
void recording_write_sample(struct table_writer *writer, const bool channels[CHANNEL_COUNT],
                            const struct sample *sample);
