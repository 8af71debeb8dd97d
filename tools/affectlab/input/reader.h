/* A recording as the reader of a format fills it in. */
#pragma once

#include <jansson.h>

#include "model/base/quantile.h"
#include "proto/files/game_columns.h"
#include "proto/files/recording.h"
#include "proto/files/value_check.h"
#include "tools/affectlab/input/spool.h"

#define INPUT_MARKERS_MOST 1000000
#define INPUT_NAME_MOST_BYTES 4096
#define INPUT_FIRST_INTERVALS 1001

struct input_channel {
    size_t count;
    double first_time, last_time;
    double period_s; /* once it is all read; NaN with one value */
    double first_intervals[INPUT_FIRST_INTERVALS];
};

struct input_file {
    char *path;
    const char *format;
    struct recording_options options; /* whose warnings go to `warnings` */

    double unix_time_at_zero; /* NaN if the file does not say */
    bool keeps_times;         /* else time 0 becomes the first sample's */
    bool reports_gaps;        /* else they have to be inferred from the times */

    json_t *channels; /* name -> {source, unit, rate} */
    json_t *markers;  /* of {time, name, value} */
    json_t *gaps;     /* of {start_time, end_time, lost_samples} */
    json_t *warnings;
    struct game_columns game;

    double origin; /* the reader's time that is given out as 0 */
    double first_time, last_time, given_time;
    struct input_channel channel[CHANNEL_COUNT];
    size_t out_of_order;
    struct value_check values;
    struct spool *spool;
};

typedef int format_reader(const char *path, struct input_file *input, struct problem *problem);
format_reader text_table_read, e4_read, opensignals_read, shimmer_read, emotibit_read,
    emotibit_parsed_read, xdf_read, edf_read;

/* In these two, `row` gives an error its place, and may be NULL. */
/* Joins any sample of other channels at the same time. */
int input_add(struct input_file *input, const struct spooled_sample *sample,
              const struct table *row, struct problem *problem);
/* `value` may be NaN. */
int input_mark(struct input_file *input, double time, const char *name, double value,
               const struct table *row, struct problem *problem);
/* For a binary format, whose markers may be any bytes: cuts and mends the name. */
int input_mark_bytes(struct input_file *input, double time, const char *name, size_t size,
                     double value, struct problem *problem);
/* `lost_samples` may be NaN. */
void input_gap(struct input_file *input, double start_time, double end_time, double lost_samples);
/* Notes where a channel came from. */
void input_describe(struct input_file *input, enum channel channel, const char *source);

/* For a row that could not be read: 0 and a warning if the file ends within it, else -1. */
int input_forgive_cut(struct input_file *input, const struct table *row);
/* For stamps that tell arrival: the mean of as many on each side, short of any step over
 * `break_size`. Even spacing, and the first and last stamps, stay as they are. */
double smoothed_stamp(const double *stamps, size_t count, size_t index, double break_size);
