#include "tools/affectlab/cluster/waveforms.h"

#include <math.h>
#include <string.h>

#include "model/base/names.h"
#include "proto/json/fields.h"
#include "tools/affectlab/input/input.h"
#include "tools/affectlab/signals/sources.h"

void waveform_listen(void *context, const struct update *update)
{
    if (update->levels)
        waveform_add_point(context, update->levels);
}

static bool has(const struct table *table, const char *column)
{
    return table_find(table, column) >= 0;
}

static bool has_signals(const struct table *table)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (recording_options.chosen[channel] && !recording_declines(&recording_options, channel))
            return true;
    for (int column = 0; column < table_column_count(table); column++) {
        int role = column_role(table_column_name(table, column), &recording_options);
        if (role == CHANNEL_BVP || role == CHANNEL_SC || role == CHANNEL_RR || role == CHANNEL_HR)
            return true;
    }
    return false;
}

static json_t *other_columns(const struct table *table)
{
    json_t *names = json_array();
    for (int column = 0; column < table_column_count(table); column++) {
        const char *name = table_column_name(table, column);
        if (*name && column != table_find(table, "time"))
            json_array_append_new(names, json_text(name));
    }
    return names;
}

/* NULL unless it is a ready waveform. A file with signals is one only if it also has the first
 * dimension as a column. */
static struct table *open_ready(const char *path, const char *first_dimension)
{
    struct problem not_one;
    struct table *table = table_open(path, "time", &not_one);
    if (table && (!has_signals(table) || has(table, first_dimension)))
        return table;
    table_close(table);
    return NULL;
}

int waveform_survey(const char *path, const json_t *dimensions, struct contents *contents,
                    struct problem *problem)
{
    const char *first = json_string_value(json_array_get(dimensions, 0));
    struct table *table = open_ready(path, first ? first : affect_names[AFFECT_AROUSAL]);
    struct input_file *input = table ? NULL : input_read(path, problem);
    int status = table || input ? 0 : -1;
    if (table) {
        contents->lacks_valence |= !has(table, affect_names[AFFECT_VALENCE]);
        if (!contents->surveyed && !has(table, affect_names[AFFECT_AROUSAL]))
            contents->columns = other_columns(table);
        if (contents->columns && !json_array_size(contents->columns))
            status = table_fail(table, problem, "there is no column but 'time'");
    } else if (input) {
        contents->raw = true;
        contents->lacks_valence |=
            !input_has(input, CHANNEL_EMG_SMILE) || !input_has(input, CHANNEL_EMG_FROWN);
    }
    contents->surveyed = true;
    table_close(table);
    input_close(input);
    return status;
}

/* `columns` says which fills each value of the point, or -1. Its time must be after `point`'s. */
static int read_point(struct table *table, int time_column, const int *columns, struct point *point,
                      struct problem *problem)
{
    double time, value;
    if (table_require_number(table, time_column, &time, problem))
        return -1;
    if (fabs(time) > RECORDING_TIME_MOST_S)
        return table_fail(table, problem, "time must be in seconds, and %g is too large", time);
    if (time <= point->time)
        return table_fail(table, problem, "time must rise, but %.15g follows %.15g", time,
                          point->time);
    point->time = time;
    for (int d = 0; d < DIMENSIONS_MOST; d++) {
        if (table_number(table, columns[d], &value, problem))
            return -1;
        if (fabs(value) > RECORDING_VALUE_MOST)
            return table_fail(table, problem, "%g is too large for '%s'", value,
                              table_column_name(table, columns[d]));
        point->value[d] = value;
    }
    return 0;
}

static int read_points(struct table *table, const int *columns, struct waveform *waveform,
                       struct problem *problem)
{
    struct averager averager = {0};
    struct point input = {-INFINITY}, point;
    int time_column = table_find(table, "time"), status;
    while ((status = table_next(table, problem)) > 0) {
        if (read_point(table, time_column, columns, &input, problem))
            return -1;
        if (averager_push(&averager, &input, &point))
            waveform_add_point(waveform, &point);
    }
    if (status == 0 && isinf(input.time))
        return table_fail(table, problem, "there are no samples");
    if (status == 0 && averager_flush(&averager, &point))
        waveform_add_point(waveform, &point);
    return status;
}

static int read_table(struct table *table, const struct clusters *clusters,
                      struct waveform *waveform, struct problem *problem)
{
    int columns[DIMENSIONS_MOST];
    for (int d = 0; d < DIMENSIONS_MOST; d++)
        columns[d] = -1;
    for (int d = 0; d < clusters->plan.dimension_count; d++) {
        int column = table_require(table, clusters->dimensions[d].name, problem);
        if (column < 0)
            return -1;
        columns[clusters->plan.source[d]] = column;
    }
    return read_points(table, columns, waveform, problem);
}

static int read_signals(struct input_file *input, struct waveform *waveform,
                        struct problem *problem)
{
    struct engine *engine = signals_engine(false, problem);
    struct sample sample;
    int status;
    while ((status = input_next(input, &sample, problem)) > 0)
        engine_push(engine, &sample, waveform_listen, waveform);
    engine_destroy(engine);
    return status;
}

int waveform_read(const char *path, const struct clusters *clusters, struct waveform *waveform,
                  struct problem *problem)
{
    struct table *table = open_ready(path, clusters->dimensions[0].name);
    struct input_file *input = table ? NULL : input_open(path, problem);
    int status = -1;
    waveform->ready = table;
    if (table)
        status = read_table(table, clusters, waveform, problem);
    else if (input)
        status = read_signals(input, waveform, problem);
    if (!status && waveform_check_length(waveform, problem))
        status = problem_prefix(problem, "%s: ", path);
    table_close(table);
    input_close(input);
    return status;
}
