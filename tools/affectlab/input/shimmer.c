/* A Shimmer export from Consensys: a row of names such as Shimmer_40AC_PPG_A13_CAL, a row of units,
 * then samples stamped in milliseconds. The file is read twice: first for its times alone. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "tools/affectlab/input/reader.h"

#define HEADER_KEY "*timestamp*_?(un)cal"
#define SMOOTHING_BREAK_MS 500.0
#define BURST_MOST 200
#define MARKER_BITS 32

struct export
{
    struct table *table;
    int time_column, marker_column, source[CHANNEL_COUNT];
    double scale[CHANNEL_COUNT];
    bool sc_is_resistance;
    double *stamps_ms; /* from the first */
    size_t count, capacity;
    bool stamped_on_arrival;
};

/* How many columns match; `*found` is the first, or -1. */
static int match_columns(const struct table *table, const char *pattern, int *found)
{
    int matches = 0;
    *found = -1;
    for (int column = table_column_count(table) - 1; column >= 0; column--) {
        if (text_matches(table_column_name(table, column), pattern)) {
            *found = column;
            matches++;
        }
    }
    return matches;
}

/* The first of `patterns` that any column matches decides. */
static int choose_source(struct export *export, enum channel channel, const char *const *patterns,
                         struct input_file *input, struct problem *problem)
{
    const struct table *table = export->table;
    int *column = &export->source[channel], matches = 0;
    *column = -1;
    if (recording_declines(&input->options, channel))
        return 0;
    const char *chosen = input->options.chosen[channel];
    long number = chosen && text_matches(chosen, "+([0-9])") ? strtol(chosen, NULL, 10) : 0;
    if (number >= 1 && number <= table_column_count(table)) {
        *column = (int)number - 1;
    } else if (chosen && (*column = table_find(table, chosen)) < 0) {
        char *pattern = text_format("*%s*", chosen);
        matches = match_columns(table, pattern, column);
        free(pattern);
        if (matches == 0)
            return table_fail(table, problem, "no column has '%.64s' in its name", chosen);
    }
    for (; !chosen && *patterns && matches == 0; patterns++)
        matches = match_columns(table, *patterns, column);
    if (matches > 1)
        return table_fail(table, problem, "%d columns could be %s, such as %s; choose one with %s",
                          matches, channel_names[channel], table_column_name(table, *column),
                          role_option(channel));
    if (*column >= 0)
        input_describe(input, channel, table_column_name(table, *column));
    return 0;
}

static int choose_columns(struct export *export, struct input_file *input, struct problem *problem)
{
    static const char *const patterns[CHANNEL_COUNT][4] = {
        [CHANNEL_BVP] = {"*ppg?(_a+([0-9]))_cal", "*ppg?(_a+([0-9]))_uncal", "*int_exp_a13_cal"},
        [CHANNEL_SC] = {"*conductance_cal", "*gsr?(*resistance)_cal"},
    };
    const struct table *table = export->table;
    if (!match_columns(table, "*timestamp*unix_cal", &export->time_column) &&
        !match_columns(table, "*timestamp*_cal", &export->time_column))
        return table_fail(table, problem,
                          "the timestamps are uncalibrated; export calibrated data");
    match_columns(table, "*event_marker*", &export->marker_column);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (choose_source(export, channel, patterns[channel], input, problem) != 0)
            return -1;
        export->scale[channel] = 1;
        const char *name = table_column_name(table, export->source[channel]);
        if (channel != CHANNEL_BVP && text_matches(name, "*_@(uncal|raw)"))
            return table_fail(table, problem, "%s is uncalibrated; export calibrated data", name);
    }
    export->sc_is_resistance =
        text_matches(table_column_name(table, export->source[CHANNEL_SC]), patterns[CHANNEL_SC][1]);
    if (json_object_size(input->channels) == 0)
        return table_fail(table, problem, "no PPG or GSR column; choose one with --bvp or --sc");
    if (export->source[CHANNEL_BVP] < 0 && !recording_declines(&input->options, CHANNEL_BVP))
        recording_warn(&input->options,
                       "no column is named PPG; if a pulse sensor was on another input, "
                       "choose its column with --bvp");
    return 0;
}

static bool is_units_row(const struct export *export)
{
    return text_matches(table_text(export->table, export->time_column), "[a-z]*");
}

static int read_units(struct export *export, struct problem *problem)
{
    const struct table *table = export->table;
    const char *unit = table_text(table, export->time_column);
    if (!text_matches(unit, "@(ms|msec*|yyyy*)"))
        return table_fail(table, problem, "timestamps are in '%.32s', not milliseconds", unit);
    unit = table_text(table, export->source[CHANNEL_SC]);
    if (text_matches(unit, "kohm?(s)"))
        export->sc_is_resistance = true;
    else if (text_matches(unit, "ms?(iemens)"))
        export->scale[CHANNEL_SC] = 1000;
    else if (*unit && !text_matches(unit, "@(u|µ|μ|micro)s?(iemens)"))
        return table_fail(table, problem, "skin conductance is in '%.32s', not uS or kOhms", unit);
    return 0;
}

static int read_stamp(struct export *export, double *stamp_ms, struct problem *problem)
{
    *stamp_ms = 1000 * date_parse(table_text(export->table, export->time_column), DATE_LOCAL);
    return isnan(*stamp_ms)
               ? table_require_number(export->table, export->time_column, stamp_ms, problem)
               : 0;
}

static int read_stamps(struct export *export, struct input_file *input, struct problem *problem)
{
    struct table *table = export->table;
    double first = NAN, previous = NAN, stamp;
    int status = table_next(table, problem), repeats = 0;
    if (status > 0 && is_units_row(export))
        status = read_units(export, problem) == 0 ? table_next(table, problem) : -1;
    for (int width = table_cell_count(table); status > 0; status = table_next(table, problem)) {
        if (table_cell_count(table) < width && input_forgive_cut(input, table) == 0)
            continue;
        if (read_stamp(export, &stamp, problem) != 0)
            return -1;
        if (stamp < previous)
            return table_fail(table, problem, "the timestamp goes back by %g ms", previous - stamp);
        repeats = stamp == previous ? repeats + 1 : 0;
        if (repeats >= BURST_MOST || (repeats > 0 && fmod(stamp, 1e6) == 0 && stamp > 1e11))
            return table_fail(table, problem,
                              "the timestamp stays at %.40s; has a spreadsheet rounded it?",
                              table_text(table, export->time_column));
        export->stamped_on_arrival |= repeats > 0;
        if (export->count == 0)
            first = stamp;
        export->stamps_ms =
            reserve(export->stamps_ms, &export->capacity, export->count + 1, sizeof stamp);
        export->stamps_ms[export->count++] = stamp - first;
        previous = stamp;
    }
    if (first / 1000 >= UNIX_TIME_LEAST_S && first / 1000 <= 100 * UNIX_TIME_LEAST_S)
        input->unix_time_at_zero = first / 1000;
    return status;
}

static int read_values(struct export *export, struct spooled_sample *next, struct problem *problem)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        double *value = &next->sample.value[channel];
        if (table_number(export->table, export->source[channel], value, problem) != 0)
            return -1;
        if (channel == CHANNEL_SC && export->sc_is_resistance) {
            next->raw[channel] = *value;
            *value = *value > 0 ? 1000 / *value : NAN;
        }
        *value *= export->scale[channel];
    }
    return 0;
}

/* Markers are numbered 1, 2, 4 and so on. The column holds the sum of those that are on, or -1. */
static int follow_marker(struct export *export, double time, double *held, struct input_file *input,
                         struct problem *problem)
{
    double before = *held;
    if (table_number(export->table, export->marker_column, held, problem) != 0)
        return -1;
    *held = fmax(*held, 0);
    if (*held != floor(*held) || *held >= exp2(MARKER_BITS))
        return table_fail(export->table, problem, "%g is no sum of markers", *held);
    uint32_t now = (uint32_t)*held, changed = now ^ (uint32_t)before;
    for (uint32_t marker = 1; changed; changed &= ~marker, marker <<= 1)
        if (changed & marker && input_mark(input, time, now & marker ? "marker" : "marker_end",
                                           marker, export->table, problem) != 0)
            return -1;
    return 0;
}

static int read_samples(struct export *export, struct input_file *input, struct problem *problem)
{
    double previous = -INFINITY, marker = 0;
    int status = table_next(export->table, problem);
    if (status > 0 && is_units_row(export))
        status = table_next(export->table, problem);
    for (size_t i = 0; status > 0 && i < export->count; i++) {
        struct spooled_sample next = spooled_blank(export->stamps_ms[i] / 1000);
        if (export->stamped_on_arrival) {
            next.arrival = next.sample.time;
            next.sample.time =
                smoothed_stamp(export->stamps_ms, export->count, i, SMOOTHING_BREAK_MS) / 1000;
        }
        previous = next.sample.time = fmax(next.sample.time, previous + 1e-5);
        if (read_values(export, &next, problem) != 0 ||
            input_add(input, &next, export->table, problem) != 0 ||
            follow_marker(export, previous, &marker, input, problem) != 0)
            return -1;
        status = table_next(export->table, problem);
    }
    return status < 0 ? -1 : 0;
}

int shimmer_read(const char *path, struct input_file *input, struct problem *problem)
{
    struct export export = {.table = table_open(path, HEADER_KEY, problem)};
    int result = -1;
    if (export.table && choose_columns(&export, input, problem) == 0 &&
        read_stamps(&export, input, problem) == 0) {
        table_close(export.table);
        export.table = table_open(path, HEADER_KEY, problem);
        result = export.table ? read_samples(&export, input, problem) : -1;
    }
    if (export.stamped_on_arrival)
        recording_warn(&input->options,
                       "timestamps repeat, so they tell arrival and were smoothed");
    table_close(export.table);
    free(export.stamps_ms);
    return result;
}
