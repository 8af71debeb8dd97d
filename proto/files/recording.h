/* Recordings as text tables: a column of times, and one for each signal, under the names and in the
 * units that people use (docs/data.md). Memory stays flat, and a pipe works. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "model/base/problem.h"
#include "model/signal/sample.h"
#include "proto/files/columns.h"
#include "proto/files/table_writer.h"
#include "proto/files/times.h"

#define RECORDING_VALUE_MOST 1e15

/* A sensor's number, or NaN if a recording could not hold it. */
static inline double recording_value(double value)
{
    return fabs(value) < RECORDING_VALUE_MOST ? value : NAN;
}

struct recording;

struct recording_row {
    struct sample sample; /* in seconds and in the channels' own units; NaN for an empty cell */
    double raw[CHANNEL_COUNT]; /* the file's number, where it had to be converted; else NaN */
    char *marker;              /* one that begins on this row, held until the next; or NULL */
    size_t line;
};

/* Reads the header and the first rows, and refuses times that cannot be seconds. `options` may be
 * NULL; its texts must outlast the recording. */
struct recording *recording_open(const char *path, const struct recording_options *options,
                                 struct problem *problem);
/* NULL is allowed. */
void recording_close(struct recording *recording);

/* The name of a channel's column, which may be ""; NULL if it has none. */
const char *recording_column(const struct recording *recording, enum channel channel);
/* 1, 0 at the end, or -1. Times keep the file's own zero, and rise: rows that share one are spread
 * up to the next. */
int recording_next(struct recording *recording, struct recording_row *row, struct problem *problem);

/* `channels` says which columns there are. */
void recording_write_header(struct table_writer *writer, const bool channels[CHANNEL_COUNT]);
void recording_write_sample(struct table_writer *writer, const bool channels[CHANNEL_COUNT],
                            const struct sample *sample);
