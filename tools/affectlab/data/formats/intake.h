/* A recording on its way in. It is read whole into a scratch database first, so that channels may
 * come in any order, memory stays flat, and a bad file never touches the real database. */
#pragma once

#include <stdbool.h>

#include "daemon/lib/store/database.h"
#include "model/signal/sample.h"
#include "proto/files/table.h"

#define INTAKE_MARKERS_MOST 1000000
#define INTAKE_NAME_MOST_BYTES 4096
/* Later than this, a time is taken to count from 1970. */
#define UNIX_TIME_LEAST_S 1e8

struct intake_sample {
    struct sample sample;
    double raw[CHANNEL_COUNT]; /* the file's number, where it had to be converted; else NaN */
    double arrival;            /* the file's time, where it had to be smoothed; else NaN */
};

struct intake {
    /* Set by the caller: the column that the user chose for each channel, "none", or NULL. */
    const char *chosen[CHANNEL_COUNT];

    /* Set by the reader. */
    double unix_time_at_zero; /* NaN if the file does not say */
    bool keeps_times;         /* else time 0 becomes the first sample's */
    bool reports_gaps;        /* else they are inferred from the times */

    json_t *channels; /* name -> {source, unit, rate} */
    json_t *markers;  /* of {time, name, value} */
    json_t *gaps;     /* of {start_time, end_time, lost_samples} */
    json_t *warnings;

    /* Set by intake_finish. */
    int64_t sample_count;
    double first_time, last_time;
    char digest[UUID_SIZE]; /* of the samples alone, however the file was saved */

    sqlite3 *scratch;
    sqlite3_stmt *insert, *select;
    double origin;
};

struct intake *intake_new(struct problem *problem);
void intake_free(struct intake *intake);

/* A sample with nothing in it. */
struct intake_sample intake_blank(double time);
/* Joins any sample already there for the same time. `row` is for the place of an error. */
int intake_add(struct intake *intake, const struct intake_sample *sample, const struct table *row,
               struct problem *problem);
/* `value` may be NaN. */
int intake_mark(struct intake *intake, double time, const char *name, double value,
                const struct table *row, struct problem *problem);
/* `lost_samples` may be NaN. */
void intake_gap(struct intake *intake, double start_time, double end_time, double lost_samples);
/* Notes where a channel came from. */
void intake_describe(struct intake *intake, enum channel channel, const char *source);
void intake_warn(struct intake *intake, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
bool intake_declines(const struct intake *intake, enum channel channel);

/* Ends the reading. From here all times are the session's. */
int intake_finish(struct intake *intake, const char *path, struct problem *problem);
/* After that, the samples in time order: 1, 0 at the end, or -1. Then it starts again. */
int intake_next(struct intake *intake, struct intake_sample *sample, struct problem *problem);

/* Drops what subtraction leaves below a microsecond. */
double round_to_microsecond(double time);
/* Reorders `values`. NaN if there are none. */
double median_of(double *values, size_t count);
