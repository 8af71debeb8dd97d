/* Which column of a file holds which signal, and in what unit: from its name, or by the user's
 * word. A column here is also a channel of an XDF or EDF file. */
#pragma once

#include <stdbool.h>

#include "model/base/problem.h"
#include "model/signal/sample.h"

/* A role is an enum channel, or one of these. */
enum {
    ROLE_TIME = CHANNEL_COUNT,
    ROLE_MARKER,
    ROLE_COUNT
};

/* All zero leaves everything to the file. */
struct game_columns;

struct recording_options {
    const char *chosen[ROLE_COUNT]; /* a column's name, its number from 1, or "none" */
    const char *time_unit, *sc_unit;
    double rate_hz;            /* of the rows, in place of their times */
    bool invert;               /* negates the pulse */
    struct game_columns *game; /* gets the numbers from a game; or NULL */
    void (*warn)(void *context, const char *text);
    void *context;
};

int recording_options_check(const struct recording_options *options, struct problem *problem);
bool recording_declines(const struct recording_options *options, int role);
void recording_warn(const struct recording_options *options, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Such as "--emg-smile". */
const char *role_option(int role);

/* Only the name is needed. */
struct column {
    const char *name; /* may end in a unit */
    const char *unit;
    const char *stream; /* the group that it belongs to */
    const char *type;   /* what the file says that it measures */
};

#define COLUMN_NAME_SIZE 256

struct column_name {
    char stem[COLUMN_NAME_SIZE]; /* its words, joined by underscores */
    char unit[COLUMN_NAME_SIZE];
};

/* Splits "Time (ms)", "EDA [uS]" or "rr_ms". */
struct column_name column_split(const char *name);
/* The role of a column with this name, or -1. */
int column_role(const char *name, const struct recording_options *options);

/* Gives each role its column, or -1. Fails unless there is a signal, and where several columns
 * could be the pulse, the skin or the time. Warns of a doubtful choice, and of unused columns if
 * the heart or the skin has none. */
int columns_assign(const struct column *columns, int count, const struct recording_options *options,
                   int assigned[ROLE_COUNT], struct problem *problem);
/* Adds "; the columns are 1 'a', 2 'b'" to the problem, and returns -1. */
int columns_list(const struct column *columns, int count, struct problem *problem);

/* A value in the channel's own unit is the file's number divided by `scale`, or for a resistance
 * `scale` divided by the number. */
struct unit {
    double scale; /* 0 if nothing says */
    bool reciprocal;
};

/* By the options, else the column's unit, else its name. Refuses one that cannot be converted. */
int column_unit(const struct column *column, int role, const struct recording_options *options,
                struct unit *unit, struct problem *problem);
/* Converts `*value`, and if that is any change keeps the file's number in `*raw`. The first beat
 * interval settles a unit that nothing stated. */
void unit_convert(struct unit *unit, enum channel channel, const struct recording_options *options,
                  double *value, double *raw);
