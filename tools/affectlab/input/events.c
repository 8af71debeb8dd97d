#include "tools/affectlab/input/events.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"

#define TIME_NAMES "@(time|timestamp|onset)"

int column_matching(const struct table *table, const char *pattern)
{
    for (int column = 0; column < table_column_count(table); column++)
        if (text_matches(column_split(table_column_name(table, column)).stem, pattern))
            return column;
    return -1;
}

struct time_column time_column_of(const struct table *table, int column)
{
    struct unit unit;
    struct problem none; /* a unit that is not one of time leaves the scale unstated */
    column_unit(&(struct column){table_column_name(table, column)}, ROLE_TIME,
                &(struct recording_options){0}, &unit, &none);
    return (struct time_column){column, unit.scale};
}

int time_column_since(struct time_column *times, struct table *row, double unix_time_at_zero,
                      double *time, struct problem *problem)
{
    if (time_column_read(times, row, time, problem) != 0)
        return -1;
    if (*time < UNIX_TIME_LEAST_S)
        return 0;
    if (isnan(unix_time_at_zero))
        return table_fail(row, problem,
                          "time %.15g counts from 1970, but the recording does not say when it "
                          "began; import it with --start",
                          *time);
    *time = round_to_microsecond(*time - unix_time_at_zero);
    return 0;
}

static int read_events(struct table *table, struct input_file *input, struct problem *problem)
{
    struct time_column times = time_column_of(table, column_matching(table, TIME_NAMES));
    int name_column = column_matching(table, "@(event|marker)"), status;
    if (name_column < 0 && (name_column = column_matching(table, "@(name|label|trial_type)")) < 0)
        return table_require(table, "event", problem);
    while ((status = table_next(table, problem)) > 0) {
        double time, value;
        const char *name = table_require_text(table, name_column, problem);
        if (!name ||
            time_column_since(&times, table, input->unix_time_at_zero, &time, problem) != 0 ||
            table_number(table, table_find(table, "value"), &value, problem) != 0)
            return -1;
        /* Export guards a name from spreadsheets with an apostrophe. */
        if (input_mark(input, time, name + text_matches(name, "'[-=+@]*"), value, table, problem))
            return -1;
    }
    return status;
}

static void warn_of_strays(struct input_file *input)
{
    size_t outside = 0, count = json_array_size(input->markers);
    for (size_t i = 0; i < count; i++) {
        double time = row_number(json_array_get(input->markers, i), "time");
        outside += time < input->first_time - 1 || time > input->last_time + 1;
    }
    if (outside > 0)
        recording_warn(&input->options,
                       "%zu of %zu markers lie outside the recording's %.1f to %.1f s", outside,
                       count, input->first_time, input->last_time);
}

static enum line_kind judge(const struct table *line, const void *context)
{
    (void)context;
    for (int i = 0; i < table_cell_count(line); i++)
        if (text_matches(column_split(table_text(line, i)).stem, TIME_NAMES))
            return LINE_HEADER;
    return LINE_OTHER;
}

int input_add_events(struct input_file *input, const char *path, struct problem *problem)
{
    const char *suffix = strrchr(basename(input->path), '.');
    int stem = (int)(suffix ? (size_t)(suffix - input->path) : strlen(input->path)), result = 0;
    char *beside = text_format("%.*s.events.csv", stem, input->path);
    if (!path && access(beside, F_OK) == 0)
        path = beside;
    if (path && strcmp(path, "none") != 0) {
        struct table *table = table_open_judged(path, judge, NULL, "time", problem);
        result = table ? read_events(table, input, problem) : -1;
        table_close(table);
    }
    free(beside);
    warn_of_strays(input);
    return result;
}
