#include "tools/affectlab/cluster/waveforms.h"

#include <math.h>
#include <string.h>

#include "model/base/names.h"
#include "proto/json/fields.h"
#include "tools/affectlab/input/input.h"

struct playing {
    struct meter meter;
    struct take *take;
    struct problem *problem;
    int status;
};

static void on_update(void *context, const struct body_update *update)
{
    struct playing *playing = context;
    struct point levels;
    if (meter_update(&playing->meter, update, &levels) && !playing->status)
        playing->status = take_add_point(playing->take, &levels, playing->problem);
}

int waveform_play(sample_reader *next, void *source, struct take *take, struct problem *problem)
{
    struct playing playing = {.take = take, .problem = problem};
    struct body *body = body_create();
    struct sample sample;
    int status = 0;
    while (!playing.status && (status = next(source, &sample, problem)) > 0) {
        meter_sample(&playing.meter, &sample);
        body_push(body, &sample, on_update, &playing);
    }
    body_destroy(body);
    return playing.status ? playing.status : status;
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

int waveform_survey(const char *path, const json_t *dimensions, struct offer *offer,
                    struct problem *problem)
{
    const char *first = json_string_value(json_array_get(dimensions, 0));
    struct table *table = open_ready(path, first ? first : affect_names[AFFECT_AROUSAL]);
    struct input_file *input = table ? NULL : input_read(path, problem);
    int status = table || input ? 0 : -1;
    if (table) {
        offer->lacks_valence |= !has(table, affect_names[AFFECT_VALENCE]);
        if (!offer->surveyed && !has(table, affect_names[AFFECT_AROUSAL]))
            offer->columns = other_columns(table);
        if (offer->columns && !json_array_size(offer->columns))
            status = table_fail(table, problem, "there is no column but 'time'");
    } else if (input) {
        offer->raw = true;
        offer->lacks_valence |=
            !input_has(input, CHANNEL_EMG_SMILE) || !input_has(input, CHANNEL_EMG_FROWN);
    }
    offer->surveyed = true;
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

static int read_points(struct table *table, const int *columns, struct take *take,
                       struct problem *problem)
{
    struct averager averager = {0};
    struct point input = {-INFINITY}, point;
    int time_column = table_find(table, "time"), status;
    while ((status = table_next(table, problem)) > 0) {
        if (read_point(table, time_column, columns, &input, problem))
            return -1;
        if (averager_push(&averager, &input, &point) && take_add_point(take, &point, problem))
            return table_fail(table, problem, "%s", problem->text);
    }
    if (status == 0 && isinf(input.time))
        return table_fail(table, problem, "there are no samples");
    if (status == 0 && averager_flush(&averager, &point))
        return take_add_point(take, &point, problem);
    return status;
}

static int read_table(struct table *table, const struct clusters *outline, struct take *take,
                      struct problem *problem)
{
    int columns[DIMENSIONS_MOST];
    for (int d = 0; d < DIMENSIONS_MOST; d++)
        columns[d] = -1;
    for (int d = 0; d < outline->plan.dimension_count; d++) {
        int column = table_require(table, outline->dimensions[d].name, problem);
        if (column < 0)
            return -1;
        columns[outline->plan.source[d]] = column;
    }
    return read_points(table, columns, take, problem);
}

static int next_recorded(void *input, struct sample *sample, struct problem *problem)
{
    return input_next(input, sample, problem);
}

/* Of a recording that has no beats to find. */
static int read_levels(struct input_file *input, struct take *take, struct problem *problem)
{
    struct meter meter = {0};
    struct sample sample;
    int status;
    while ((status = input_next(input, &sample, problem)) > 0) {
        const double *value = sample.value;
        struct point levels, reading = {sample.time,
                                        {value[CHANNEL_HR], value[CHANNEL_SC],
                                         value[CHANNEL_EMG_SMILE], value[CHANNEL_EMG_FROWN]}};
        for (int d = LEVEL_COUNT; d < DIMENSIONS_MOST; d++)
            reading.value[d] = NAN;
        if (meter_reading(&meter, &reading, &levels) && take_add_point(take, &levels, problem))
            return problem_prefix(problem, "%s: ", input->path);
    }
    return status;
}

int waveform_read(const char *path, const struct clusters *outline, struct take *take,
                  struct problem *problem)
{
    struct table *table = open_ready(path, outline->dimensions[0].name);
    struct input_file *input = table ? NULL : input_open(path, problem);
    int status = -1;
    take->ready = table;
    if (table)
        status = read_table(table, outline, take, problem);
    else if (input && (input_has(input, CHANNEL_BVP) || input_has(input, CHANNEL_RR)))
        status = waveform_play(next_recorded, input, take, problem);
    else if (input)
        status = read_levels(input, take, problem);
    table_close(table);
    input_close(input);
    return status;
}
