#include "proto/files/recording.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"

struct recording {
    struct table *table;
    int time_column, columns[CHANNEL_COUNT];
    double last_time;
};

struct recording *recording_open(const char *path, struct problem *problem)
{
    struct table *table = table_open(path, "time", problem);
    if (!table)
        return NULL;
    struct recording *recording = allocate(1, sizeof *recording);
    recording->table = table;
    recording->time_column = table_find(table, "time");
    recording->last_time = -INFINITY;
    bool any = false;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        recording->columns[channel] = table_find(table, channel_names[channel]);
        any |= recording->columns[channel] >= 0;
    }
    if (any)
        return recording;
    table_fail(table, problem, "the header has no signal; it needs a column 'bvp' or 'sc'");
    recording_close(recording);
    return NULL;
}

void recording_close(struct recording *recording)
{
    if (recording)
        table_close(recording->table);
    free(recording);
}

bool recording_has(const struct recording *recording, enum channel channel)
{
    return recording->columns[channel] >= 0;
}

struct table *recording_table(struct recording *recording)
{
    return recording->table;
}

int recording_next(struct recording *recording, struct sample *sample, struct problem *problem)
{
    struct table *table = recording->table;
    int status = table_next(table, problem);
    if (status == 0 && isinf(recording->last_time))
        return table_fail(table, problem, "no samples below the header");
    if (status <= 0)
        return status;
    if (table_require_number(table, recording->time_column, &sample->time, problem) != 0)
        return -1;
    if (fabs(sample->time) > RECORDING_TIME_MOST_S)
        return table_fail(table, problem, "time %.15g is over the limit of %g; it must be seconds",
                          sample->time, RECORDING_TIME_MOST_S);
    if (sample->time <= recording->last_time)
        return table_fail(table, problem, "time %.15g does not come after %.15g; times must rise",
                          sample->time, recording->last_time);
    recording->last_time = sample->time;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (table_number(table, recording->columns[channel], &sample->value[channel], problem) != 0)
            return -1;
        if (fabs(sample->value[channel]) > RECORDING_VALUE_MOST)
            return table_fail(table, problem, "%s %g is over the limit of %g",
                              channel_names[channel], sample->value[channel], RECORDING_VALUE_MOST);
    }
    return 1;
}

void recording_write_header(struct table_writer *writer, const bool channels[CHANNEL_COUNT])
{
    table_put_text(writer, "time");
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (channels[channel])
            table_put_text(writer, channel_names[channel]);
    table_end_row(writer);
}

void recording_write_sample(struct table_writer *writer, const bool channels[CHANNEL_COUNT],
                            const struct sample *sample)
{
    table_put_number(writer, sample->time);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (channels[channel])
            table_put_number(writer, sample->value[channel]);
    table_end_row(writer);
}
