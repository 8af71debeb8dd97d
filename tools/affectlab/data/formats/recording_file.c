/* Our own recording files, and `time,event` files of markers. */
#include <math.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/files/recording.h"
#include "tools/affectlab/data/formats/formats.h"

#define IGNORED_NAMED_MOST 5

static int find_marker_column(const struct table *table)
{
    int column = table_find(table, "event");
    return column >= 0 ? column : table_find(table, "marker");
}

static void describe_columns(struct recording *recording, struct intake *intake)
{
    const struct table *table = recording_table(recording);
    int ignored = 0;
    for (int column = 0; column < table_column_count(table); column++) {
        const char *name = table_column_name(table, column);
        int channel = name_find(name, channel_names, CHANNEL_COUNT);
        if (channel >= 0)
            intake_describe(intake, channel, channel_names[channel]);
        else if (*name && column != table_find(table, "time") &&
                 column != find_marker_column(table) && ignored++ < IGNORED_NAMED_MOST)
            intake_warn(intake, "the column '%.64s' is not imported", name);
    }
}

/* Programs fill a marker column with a zero, however they print one, or with a missing value. */
static bool is_marker(const char *text)
{
    bool zero = text[strspn(text, "0.,eE+-")] == '\0' && text[*text == '-'] == '0';
    return !zero && !text_is_missing(text);
}

static int read_samples(struct recording *recording, struct intake *intake, struct problem *problem)
{
    const struct table *row = recording_table(recording);
    int marker_column = find_marker_column(row), status;
    struct intake_sample next = intake_blank(0);
    double previous = -INFINITY;
    while ((status = recording_next(recording, &next.sample, problem)) > 0) {
        if (isinf(previous) && next.sample.time >= UNIX_TIME_LEAST_S)
            intake->unix_time_at_zero = next.sample.time;
        if (!isnan(intake->unix_time_at_zero))
            next.sample.time = round_to_microsecond(next.sample.time - intake->unix_time_at_zero);
        if (next.sample.time <= previous)
            return table_fail(row, problem, "less than a microsecond after the sample before");
        previous = next.sample.time;
        for (int channel = 0; channel < CHANNEL_COUNT; channel++)
            if (intake_declines(intake, channel))
                next.sample.value[channel] = NAN;
        const char *marker = table_text(row, marker_column);
        if (intake_add(intake, &next, row, problem) != 0 ||
            (is_marker(marker) && intake_mark(intake, previous, marker, NAN, row, problem) != 0))
            return -1;
    }
    return status;
}

int recording_file_read(const char *path, struct intake *intake, struct problem *problem)
{
    struct recording *recording = recording_open(path, problem);
    if (!recording)
        return -1;
    intake->keeps_times = true;
    describe_columns(recording, intake);
    int result = read_samples(recording, intake, problem);
    recording_close(recording);
    return result;
}

static int read_marker(struct table *row, int name_column, struct intake *intake,
                       struct problem *problem)
{
    double time, value;
    const char *name = table_require_text(row, name_column, problem);
    if (!name || table_require_number(row, table_find(row, "time"), &time, problem) != 0 ||
        table_number(row, table_find(row, "value"), &value, problem) != 0)
        return -1;
    if (text_matches(name, "'[-=+@]*")) /* as export guards it from spreadsheets */
        name++;
    if (time >= UNIX_TIME_LEAST_S && isnan(intake->unix_time_at_zero))
        return table_fail(row, problem,
                          "time %.15g counts from 1970, but the recording does not say when it "
                          "began; give --start",
                          time);
    if (time >= UNIX_TIME_LEAST_S)
        time = round_to_microsecond(time - intake->unix_time_at_zero);
    return intake_mark(intake, time, name, value, row, problem);
}

int markers_read(const char *path, struct intake *intake, struct problem *problem)
{
    struct table *table = table_open(path, "time", problem);
    if (!table)
        return -1;
    int name_column = find_marker_column(table);
    int status = name_column >= 0 ? 1 : table_require(table, "event", problem);
    while (status > 0 && (status = table_next(table, problem)) > 0)
        if (read_marker(table, name_column, intake, problem) != 0)
            status = -1;
    table_close(table);
    return status;
}
