#include "proto/files/times.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DAY_S 86400.0

enum {
    YEAR,
    MONTH,
    DAY,
    HOUR,
    MINUTE,
    SECOND,
    FIELD_COUNT
};

/* Returns what follows them, or NULL. */
static const char *read_fields(const char *text, int fields[FIELD_COUNT])
{
    static const long least[FIELD_COUNT] = {1970, 1, 1}, most[] = {2999, 12, 31, 23, 59, 60};
    for (int i = 0; i < FIELD_COUNT; i++) {
        if (i > 0 && *text)
            text++;
        char *rest;
        long number = strtol(text, &rest, 10);
        if (!isdigit((unsigned char)*text) || number < least[i] || number > most[i])
            return NULL;
        fields[i] = (int)number;
        text = rest;
    }
    return text;
}

static const char *read_fraction(const char *text, double *fraction)
{
    /* EmotiBit has dashes throughout. After colons, a dash starts a zone. */
    bool dashed = text[0] == '-' && text[-3] == '-';
    if (*text != '.' && *text != ',' && !dashed)
        return text;
    double place = 1;
    while (isdigit((unsigned char)*++text)) {
        place /= 10;
        *fraction += (*text - '0') * place;
    }
    return text;
}

double date_parse(const char *text, enum date_zone zone)
{
    int fields[FIELD_COUNT];
    double fraction = 0;
    text = read_fields(text, fields);
    if (!text)
        return NAN;
    text = read_fraction(text, &fraction);
    struct tm offset = {0};
    bool zoned = *text;
    const char *rest = !zoned || strcmp(text, " UTC") == 0 ? "" : strptime(text, "%z", &offset);
    if (!rest || *rest)
        return NAN;
    struct tm parts = {
        .tm_year = fields[YEAR] - 1900,
        .tm_mon = fields[MONTH] - 1,
        .tm_mday = fields[DAY],
        .tm_hour = fields[HOUR],
        .tm_min = fields[MINUTE],
        .tm_sec = fields[SECOND],
        .tm_isdst = -1,
    };
    /* mktime looks at the zone's file on every call, and a recording has a date on every row. */
    static _Thread_local struct {
        int fields[SECOND];
        time_t start;
    } minute;
    bool local = zone == DATE_LOCAL && !zoned;
    if (local && memcmp(minute.fields, fields, sizeof minute.fields) == 0)
        return (double)(minute.start + fields[SECOND]) + fraction;
    time_t whole = local ? mktime(&parts) : timegm(&parts);
    if (parts.tm_mon != fields[MONTH] - 1) /* such as 30 February */
        return NAN;
    if (local) {
        memcpy(minute.fields, fields, sizeof minute.fields);
        minute.start = whole - fields[SECOND];
    }
    return (double)(whole - offset.tm_gmtoff) + fraction;
}

double round_to_microsecond(double time)
{
    return round(time * 1e6) / 1e6;
}

/* H:MM:SS or M:SS, with any fraction and AM or PM. A date before it is passed over, since day and
 * month may come in either order. NaN for anything else. */
static double clock_parse(const char *text, double *cycle_s)
{
    const char *at = strchr(text, ':');
    while (at > text && isdigit((unsigned char)at[-1]))
        at--;
    bool dated = at > text;
    if (dated && (at[-1] != ' ' || !isdigit((unsigned char)*text)))
        return NAN;
    double seconds = 0, fraction = 0;
    int fields = 0;
    for (char *rest; fields < 3 && isdigit((unsigned char)*at); at = rest + (*rest == ':')) {
        long number = strtol(at, &rest, 10);
        if (fields++ > 0 && number > 59)
            return NAN;
        seconds = 60 * seconds + (double)number;
    }
    if (fields < 2)
        return NAN;
    if (dated && fields == 2)
        seconds *= 60;
    *cycle_s = fields == 2 && !dated ? 3600 : DAY_S;
    at = read_fraction(at, &fraction);
    if (text_matches(at, "?( )[ap]m"))
        return fmod(seconds, DAY_S / 2) + fraction + (strpbrk(at, "pP") ? DAY_S / 2 : 0);
    return *at ? NAN : seconds + fraction;
}

static int read_clock(struct time_column *times, const struct table *table, double *time,
                      struct problem *problem)
{
    const char *text = table_text(table, times->column);
    times->is_clock = true;
    *time = date_parse(text, DATE_LOCAL);
    if (!isnan(*time))
        return 0;
    double cycle_s = DAY_S, clock_s = clock_parse(text, &cycle_s);
    if (isnan(clock_s))
        return table_fail(table, problem,
                          "'%.40s' is not a time; write seconds, or as in 2026-01-31 14:05:09.250",
                          text);
    double back_s = times->last_clock_s - clock_s;
    if (back_s > 0.9 * cycle_s && back_s < cycle_s) /* past midnight, or past the hour */
        times->cycles_s += cycle_s;
    times->last_clock_s = clock_s;
    *time = times->cycles_s + clock_s;
    return 0;
}

/* A time since 1970 shows its unit by its size, between the years 1989 and 2128. */
static double infer_per_second(double first)
{
    static const double units[] = {1e3, 1e6, 1e9};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (first >= 6e8 * units[i] && first < 5e9 * units[i])
            return units[i];
    return 1;
}

int time_column_read(struct time_column *times, struct table *table, double *time,
                     struct problem *problem)
{
    if (strchr(table_text(table, times->column), ':'))
        return read_clock(times, table, time, problem);
    if (table_require_number(table, times->column, time, problem) != 0)
        return -1;
    if (times->per_second == 0)
        times->per_second = infer_per_second(*time);
    *time /= times->per_second;
    if (fabs(*time) > RECORDING_TIME_MOST_S)
        return table_fail(table, problem,
                          "time %.15g is over the limit of %g s; name its unit, as 'time (ms)' or "
                          "--time-unit ms does",
                          *time, RECORDING_TIME_MOST_S);
    return 0;
}
