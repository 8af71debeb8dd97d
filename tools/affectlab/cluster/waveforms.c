#include "tools/affectlab/cluster/waveforms.h"

#include <math.h>
#include <string.h>

#include "model/base/names.h"
#include "proto/files/recording.h"
#include "proto/json/fields.h"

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
    return has(table, "bvp") || has(table, "hr") || has(table, "sc");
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

/* A file with signals is a ready waveform only if it also has the first dimension as a column. */
static bool is_ready(const struct table *table, const char *first_dimension)
{
    return !has_signals(table) || has(table, first_dimension);
}

int waveform_survey(const char *path, const json_t *dimensions, struct offer *offer,
                    struct problem *problem)
{
    struct table *table = table_open(path, "time", problem);
    if (!table)
        return -1;
    const char *first = json_string_value(json_array_get(dimensions, 0));
    int status = 0;
    if (is_ready(table, first ? first : affect_names[AFFECT_AROUSAL])) {
        offer->lacks_valence |= !has(table, affect_names[AFFECT_VALENCE]);
        if (!offer->surveyed && !has(table, affect_names[AFFECT_AROUSAL]))
            offer->columns = other_columns(table);
        if (offer->columns && !json_array_size(offer->columns))
            status = table_fail(table, problem, "there is no column but 'time'");
    } else {
        offer->raw = true;
        offer->lacks_valence |= !has(table, meter_level_names[LEVEL_SMILE]) ||
                                !has(table, meter_level_names[LEVEL_FROWN]);
    }
    offer->surveyed = true;
    table_close(table);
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
    struct meter meter = {0};
    struct averager averager = {0};
    struct point input = {-INFINITY}, point;
    int time_column = table_find(table, "time"), status;
    while ((status = table_next(table, problem)) > 0) {
        if (read_point(table, time_column, columns, &input, problem))
            return -1;
        bool made = take->ready ? averager_push(&averager, &input, &point)
                                : meter_reading(&meter, &input, &point);
        if (made && take_add_point(take, &point, problem))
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
        columns[d] = !take->ready && d < LEVEL_COUNT ? table_find(table, meter_level_names[d]) : -1;
    for (int d = 0; take->ready && d < outline->plan.dimension_count; d++) {
        int column = table_require(table, outline->dimensions[d].name, problem);
        if (column < 0)
            return -1;
        columns[outline->plan.source[d]] = column;
    }
    return read_points(table, columns, take, problem);
}

static int next_recorded(void *recording, struct sample *sample, struct problem *problem)
{
    return recording_next(recording, sample, problem);
}

int waveform_read(const char *path, const struct clusters *outline, struct take *take,
                  struct problem *problem)
{
    struct table *table = table_open(path, "time", problem);
    if (!table)
        return -1;
    take->ready = is_ready(table, outline->dimensions[0].name);
    bool has_pulse = !take->ready && has(table, "bvp");
    int status = has_pulse ? 0 : read_table(table, outline, take, problem);
    table_close(table);
    if (!has_pulse)
        return status;
    struct recording *recording = recording_open(path, problem);
    status = recording ? waveform_play(next_recorded, recording, take, problem) : -1;
    recording_close(recording);
    return status;
}
