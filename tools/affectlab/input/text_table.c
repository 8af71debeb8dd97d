/* Text tables: recordings as proto/files/recording.h reads them, and EmotiBit's parsed files, which
 * are one such table for each signal. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "model/base/memory.h"
#include "model/base/names.h"
#include "tools/affectlab/input/reader.h"

#define EMOTIBIT_KEY "EmotiBitTimestamp"

static int add_table(const char *path, const struct recording_options *options,
                     struct input_file *input, struct problem *problem)
{
    struct recording *recording = recording_open(path, options, problem);
    if (!recording)
        return -1;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (recording_column(recording, channel))
            input_describe(input, channel, recording_column(recording, channel));
    struct recording_row row;
    int status;
    while ((status = recording_next(recording, &row, problem)) > 0) {
        struct spooled_sample next = {row.sample, .arrival = NAN};
        memcpy(next.raw, row.raw, sizeof next.raw);
        if (input_add(input, &next, NULL, problem) != 0 ||
            (row.marker && input_mark(input, row.sample.time, row.marker, NAN, NULL, problem))) {
            status = problem_prefix(problem, "%s:%zu: ", path, row.line);
            break;
        }
    }
    recording_close(recording);
    if (input->first_time >= UNIX_TIME_LEAST_S)
        input->unix_time_at_zero = 0;
    return status;
}

int text_table_read(const char *path, struct input_file *input, struct problem *problem)
{
    struct recording_options options = input->options;
    options.invert = false; /* input_add does that for every format */
    options.game = &input->game;
    input->keeps_times = true;
    int status = add_table(path, &options, input, problem);
    for (size_t i = 0; i < input->game.column_count; i++)
        if (input->game.columns[i].holds_text)
            recording_warn(&options,
                           "the column game_%s is left out, as not all of it is numbers within %g "
                           "of 0",
                           input->game.columns[i].last.name, GAME_INPUT_VALUE_MOST);
    return status;
}

static const char *const emotibit_tags[] = {"PG", "PI", "PR", "EA"};
#define EMOTIBIT_SKIN 3

/* The index of the signal that a parsed file holds, or -1. `*time` is its best column of times. */
static int survey_parsed(const char *path, const char **time, struct problem *problem)
{
    struct table *table = table_open(path, EMOTIBIT_KEY, problem);
    if (!table)
        return -1;
    *time = table_find(table, "LocalTimestamp") >= 0   ? "LocalTimestamp"
            : table_find(table, "EpochTimestamp") >= 0 ? "EpochTimestamp"
                                                       : EMOTIBIT_KEY;
    const char *last = table_column_name(table, table_column_count(table) - 1);
    int tag = name_find(last, emotibit_tags, COUNT_OF(emotibit_tags));
    if (tag < 0)
        table_fail(table, problem,
                   "this EmotiBit file holds '%.16s'; give the one that ends in "
                   "_PG.csv or _EA.csv",
                   last);
    table_close(table);
    return tag;
}

/* The index of its signal, or -1. */
static int add_parsed(const char *path, struct input_file *input, struct problem *problem)
{
    struct recording_options options = {0};
    for (int role = 0; role < ROLE_COUNT; role++)
        options.chosen[role] = "none";
    int tag = survey_parsed(path, &options.chosen[ROLE_TIME], problem);
    enum channel channel = tag == EMOTIBIT_SKIN ? CHANNEL_SC : CHANNEL_BVP;
    if (tag < 0 || recording_declines(&input->options, channel))
        return tag;
    options.chosen[channel] = emotibit_tags[tag];
    options.time_unit = strcmp(options.chosen[ROLE_TIME], EMOTIBIT_KEY) == 0 ? "ms" : NULL;
    options.invert = true; /* less light comes back as the blood arrives */
    options.warn = input->options.warn;
    options.context = input->options.context;
    return add_table(path, &options, input, problem) == 0 ? tag : -1;
}

int emotibit_parsed_read(const char *path, struct input_file *input, struct problem *problem)
{
    int tag = add_parsed(path, input, problem);
    if (tag < 0 || !text_matches(basename(path), "*_@(P[GIR]|EA).csv"))
        return tag < 0 ? -1 : 0;
    char *other = text_copy(path);
    memcpy(other + strlen(path) - strlen("PG.csv"),
           emotibit_tags[tag == EMOTIBIT_SKIN ? 0 : EMOTIBIT_SKIN], 2);
    if (strcmp(other, path) != 0 && access(other, F_OK) == 0)
        tag = add_parsed(other, input, problem);
    free(other);
    return tag < 0 ? -1 : 0;
}
