#include "tools/affectlab/input/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/json/fields.h"

#define SMOOTHING_REACH 32 /* samples on each side */

static const char *const channel_units[CHANNEL_COUNT] = {"arbitrary", "uS", "mV",
                                                         "mV",        "ms", "bpm"};

static int place(const struct table *row, struct problem *problem)
{
    return row ? table_fail(row, problem, "%s", problem->text) : -1;
}

static int check_time(const struct input_file *input, double time, struct problem *problem)
{
    /* Beyond half the limit, a shifted time could be over it. */
    double most = input->keeps_times ? RECORDING_TIME_MOST_S : RECORDING_TIME_MOST_S / 2;
    if (!(fabs(time) <= most))
        return problem_set(problem, "the time %g s is over the limit of %g", time, most);
    return 0;
}

static void count_value(struct input_channel *channel, double time)
{
    if (channel->count == 0)
        channel->first_time = time;
    else if (channel->count <= INPUT_FIRST_INTERVALS)
        channel->first_intervals[channel->count - 1] = time - channel->last_time;
    channel->count++;
    channel->last_time = time;
}

int input_add(struct input_file *input, const struct spooled_sample *sample,
              const struct table *row, struct problem *problem)
{
    struct spooled_sample added = *sample;
    double *time = &added.sample.time, *values = added.sample.value;
    if (check_time(input, *time, problem) != 0)
        return place(row, problem);
    if (!input->keeps_times)
        *time = round_to_microsecond(*time);
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        if (fabs(values[i]) > RECORDING_VALUE_MOST) {
            problem_set(problem, "%s %g is over the limit of %g", channel_names[i], values[i],
                        RECORDING_VALUE_MOST);
            return place(row, problem);
        }
        if (!isnan(values[i]) && input->channel[i].count && *time <= input->channel[i].last_time) {
            input->out_of_order++;
            return 0;
        }
    }
    for (int i = 0; i < CHANNEL_COUNT; i++)
        if (!isnan(values[i]))
            count_value(&input->channel[i], *time);
    if (input->options.invert && isnan(added.raw[CHANNEL_BVP]))
        added.raw[CHANNEL_BVP] = values[CHANNEL_BVP];
    if (input->options.invert)
        values[CHANNEL_BVP] *= -1;
    input->first_time = fmin(input->first_time, *time);
    input->last_time = fmax(input->last_time, *time);
    value_check_add(&input->values, &added.sample);
    return spool_add(input->spool, &added, problem);
}

int input_mark(struct input_file *input, double time, const char *name, double value,
               const struct table *row, struct problem *problem)
{
    json_t *text = NULL;
    if (json_array_size(input->markers) >= INPUT_MARKERS_MOST)
        problem_set(problem, "over the limit of %d markers", INPUT_MARKERS_MOST);
    else if (strlen(name) > INPUT_NAME_MOST_BYTES)
        problem_set(problem, "a marker's name is over the limit of %d bytes",
                    INPUT_NAME_MOST_BYTES);
    else if (check_time(input, time, problem) == 0 && !(text = json_string(name)))
        problem_set(problem, "not UTF-8 text; save the file as 'CSV UTF-8'");
    if (!text)
        return place(row, problem);
    json_array_append_new(input->markers, json_pack("{s:f, s:o, s:o}", "time", time, "name", text,
                                                    "value", json_measure(value)));
    return 0;
}

int input_mark_bytes(struct input_file *input, double time, const char *name, size_t size,
                     double value, struct problem *problem)
{
    char *cut =
        required(strndup(name, size < INPUT_NAME_MOST_BYTES ? size : INPUT_NAME_MOST_BYTES));
    json_t *text = json_text(*cut ? cut : "marker");
    int result = input_mark(input, time, json_string_value(text), value, NULL, problem);
    json_decref(text);
    free(cut);
    return result;
}

void input_gap(struct input_file *input, double start_time, double end_time, double lost_samples)
{
    json_array_append_new(input->gaps,
                          json_pack("{s:f, s:f, s:o}", "start_time", start_time, "end_time",
                                    end_time, "lost_samples", json_measure(lost_samples)));
}

void input_describe(struct input_file *input, enum channel channel, const char *source)
{
    json_object_set_new(
        input->channels, channel_names[channel],
        json_pack("{s:o, s:s}", "source", json_text(source), "unit", channel_units[channel]));
}

int input_forgive_cut(struct input_file *input, const struct table *row)
{
    if (!table_row_is_unended(row))
        return -1;
    recording_warn(&input->options, "line %zu is cut short, and was left out", table_line(row));
    return 0;
}

double smoothed_stamp(const double *stamps, size_t count, size_t index, double break_size)
{
    double sum = stamps[index];
    size_t reach = 1;
    for (; reach <= SMOOTHING_REACH && reach <= index && index + reach < count; reach++) {
        size_t before = index - reach, after = index + reach;
        if (fabs(stamps[before + 1] - stamps[before]) > break_size ||
            fabs(stamps[after] - stamps[after - 1]) > break_size)
            break;
        sum += stamps[before] + stamps[after];
    }
    return sum / (double)(2 * reach - 1);
}
