/* Times as devices and people write them. */
#pragma once

#include "proto/files/table.h"

#define RECORDING_TIME_MOST_S 1e10 /* seconds since 1970 fit, and milliseconds do not */
/* Later than this, a time is taken to count from 1970. */
#define UNIX_TIME_LEAST_S 1e8

enum date_zone {
    DATE_UTC,
    DATE_LOCAL, /* this computer's zone, or TZ */
};

/* Year, month, day, hour, minute, second and perhaps a fraction, with any single characters
 * between. Gives seconds since 1970, or NaN. A closing Z or +HH:MM overrides `zone`. */
double date_parse(const char *text, enum date_zone zone);
/* Drops what subtraction leaves below a microsecond. */
double round_to_microsecond(double time);

/* A table's column of numbers, dates or clock times. Set the first two members and zero the rest.
 */
struct time_column {
    int column;
    double per_second; /* 0 if unstated: then seconds, or whatever unit since 1970 fits the first */
    bool is_clock;
    double last_clock_s, cycles_s;
};

/* This row's time, in seconds. */
int time_column_read(struct time_column *times, struct table *table, double *time,
                     struct problem *problem);
