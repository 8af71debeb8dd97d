#include "tools/affectlab/input/input.h"

#include <stdlib.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "model/features/body.h"
#include "proto/files/output.h"
#include "tools/affectlab/input/formats.h"
#include "tools/command/command.h"

#define POLARITY_SURE_S 120 /* of good pulse */
#define ENDS_EARLY_S 10.0

struct recording_options recording_options;
static char *format_name;
static int inverts;

#define CHOICE(name, role, help)                                                                   \
    {                                                                                              \
        name, 0, POPT_ARG_STRING, &recording_options.chosen[role], 0, help, "COLUMN"               \
    }

const struct poptOption column_option_table[] = {
    CHOICE("time", ROLE_TIME, "the column of times: its name, or its number from 1"),
    CHOICE("bvp", CHANNEL_BVP, "the pulse wave's column, or none"),
    CHOICE("sc", CHANNEL_SC, "that of skin conductance"),
    CHOICE("rr", CHANNEL_RR, "that of beat intervals"),
    CHOICE("hr", CHANNEL_HR, "that of heart rate"),
    CHOICE("emg-smile", CHANNEL_EMG_SMILE, "that of the cheek's EMG"),
    CHOICE("emg-frown", CHANNEL_EMG_FROWN, "that of the brow's EMG"),
    CHOICE("marker", ROLE_MARKER, "that of markers"),
    {"time-unit", 0, POPT_ARG_STRING, &recording_options.time_unit, 0, "s, ms, us, ns, min or days",
     "UNIT"},
    {"sc-unit", 0, POPT_ARG_STRING, &recording_options.sc_unit, 0,
     "uS, nS, mS, S, ohm, kohm or Mohm", "UNIT"},
    {"invert", 0, POPT_ARG_NONE, &inverts, 0, "the pulse is upside down"},
    POPT_TABLEEND,
};

const struct poptOption recording_option_table[] = {
    {"rate", 0, POPT_ARG_DOUBLE, &recording_options.rate_hz, 0,
     "rows a second, in place of their times", "HZ"},
    {"format", 0, POPT_ARG_STRING, &format_name, 0, FORMAT_NAMES " (default: by its contents)",
     "NAME"},
    {NULL, 0, POPT_ARG_INCLUDE_TABLE, (void *)column_option_table},
    POPT_TABLEEND,
};

int input_check_options(struct problem *problem)
{
    recording_options.invert = inverts;
    if (format_name && !format_find(format_name, problem))
        return -1;
    return recording_options_check(&recording_options, problem);
}

static void keep_warning(void *warnings, const char *text)
{
    json_array_append_new(warnings, json_text(text));
}

void input_print_warnings(struct input_file *input)
{
    for (size_t i = 0; i < json_array_size(input->warnings); i++)
        command_warn("%s: %s", input->path, json_string_value(json_array_get(input->warnings, i)));
    json_array_clear(input->warnings);
}

void input_close(struct input_file *input)
{
    if (!input)
        return;
    spool_destroy(input->spool);
    game_columns_release(&input->game);
    json_decref(input->channels);
    json_decref(input->markers);
    json_decref(input->gaps);
    json_decref(input->warnings);
    free(input->path);
    free(input);
}

json_t *input_game_numbers(struct input_file *input, double time)
{
    /* Times that were moved to begin at 0 were rounded too. */
    return game_columns_take(&input->game, input->keeps_times ? time : time + input->origin + 1e-6);
}

bool input_has(const struct input_file *input, enum channel channel)
{
    return input->channel[channel].count > 0;
}

static double shifted(const struct input_file *input, double time)
{
    return input->keeps_times ? time : round_to_microsecond(time - input->origin);
}

static int restart(struct input_file *input, struct problem *problem)
{
    input->given_time = -INFINITY;
    return spool_rewind(input->spool, problem);
}

int input_next_whole(struct input_file *input, struct spooled_sample *sample,
                     struct problem *problem)
{
    do {
        int status = spool_next(input->spool, sample, problem);
        if (status <= 0)
            return status < 0 ? -1 : restart(input, problem);
        sample->sample.time = shifted(input, sample->sample.time);
    } while (sample->sample.time <= input->given_time); /* rounding has joined two */
    input->given_time = sample->sample.time;
    sample->arrival = shifted(input, sample->arrival);
    return 1;
}

int input_next(struct input_file *input, struct sample *sample, struct problem *problem)
{
    struct spooled_sample whole;
    int status = input_next_whole(input, &whole, problem);
    if (status > 0)
        *sample = whole.sample;
    return status;
}

static void shift_times(const struct input_file *input, json_t *rows, const char *key)
{
    size_t index;
    json_t *row;
    json_array_foreach (rows, index, row)
        json_real_set(json_object_get(row, key), shifted(input, row_number(row, key)));
}

static void start_at_first_sample(struct input_file *input)
{
    input->keeps_times = false;
    input->origin = input->first_time;
    input->unix_time_at_zero += input->origin;
    input->first_time = 0;
    input->last_time = shifted(input, input->last_time);
    shift_times(input, input->markers, "time");
    shift_times(input, input->gaps, "start_time");
    shift_times(input, input->gaps, "end_time");
}

void input_start_at_zero(struct input_file *input)
{
    if (input->first_time >= UNIX_TIME_LEAST_S)
        start_at_first_sample(input);
}

/* The mean of the intervals that are not gaps: a median alone would keep the rounding of times. */
static double typical_period_s(double *intervals, size_t count)
{
    double longest = 1.5 * sample_median(intervals, count), sum = 0, used = 0;
    for (size_t i = 0; i < count; i++) {
        sum += intervals[i] <= longest ? intervals[i] : 0;
        used += intervals[i] <= longest;
    }
    return used > 0 ? sum / used : NAN;
}

static void conclude_channel(struct input_file *input, enum channel which)
{
    struct input_channel *channel = &input->channel[which];
    const char *name = channel_names[which];
    json_t *description = json_object_get(input->channels, name);
    if (channel->count == 0) {
        if (description)
            recording_warn(&input->options, "'%.64s' holds no values, so there is no %s",
                           row_text(description, "source"), name);
        json_object_del(input->channels, name);
        return;
    }
    channel->period_s = typical_period_s(
        channel->first_intervals, (size_t)fmin((double)channel->count - 1, INPUT_FIRST_INTERVALS));
    json_object_set_new(description, "rate", json_measure(round(100 / channel->period_s) / 100));
    double early_s = input->last_time - channel->last_time;
    if (early_s > ENDS_EARLY_S + 2 * channel->period_s)
        recording_warn(&input->options, "%s ends %.0f s before the recording does", name, early_s);
}

struct polarity {
    int good_s;
    bool inverted;
};

static void watch_polarity(void *context, const struct body_update *update)
{
    struct polarity *polarity = context;
    polarity->good_s += update->new_second && update->quality.bvp == SIGNAL_GOOD;
    polarity->inverted |= update->quality.inverted;
}

static int check_polarity(struct input_file *input, struct problem *problem)
{
    struct polarity polarity = {0};
    struct body *body = required(body_create());
    struct sample sample;
    int status = 1;
    while (!polarity.inverted && polarity.good_s < POLARITY_SURE_S &&
           (status = input_next(input, &sample, problem)) > 0) {
        struct sample pulse = sample_empty(sample.time);
        pulse.value[CHANNEL_BVP] = sample.value[CHANNEL_BVP];
        body_push(body, &pulse, watch_polarity, &polarity);
    }
    body_destroy(body);
    if (polarity.inverted)
        recording_warn(&input->options,
                       "the pulse looks upside down, as raw light sensors give it; %s --invert, "
                       "or the features of beat intervals will be missing",
                       input->options.invert ? "leave out" : "give");
    return status < 0 ? -1 : restart(input, problem);
}

static int conclude(struct input_file *input, struct problem *problem)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        conclude_channel(input, channel);
    if (json_object_size(input->channels) == 0)
        return problem_set(problem, "%s: no values of pulse, heart rate, skin or EMG in it",
                           input->path);
    if (input->out_of_order > 0)
        recording_warn(&input->options,
                       "%zu samples are no later than the one before, and were "
                       "left out",
                       input->out_of_order);
    value_check_warn(&input->values, &input->options);
    if (recording_declines(&input->options, ROLE_MARKER))
        json_array_clear(input->markers);
    if (!input->keeps_times)
        start_at_first_sample(input);
    if (restart(input, problem) != 0)
        return -1;
    return input_has(input, CHANNEL_BVP) ? check_polarity(input, problem) : 0;
}

struct input_file *input_read(const char *path, struct problem *problem)
{
    if (input_check_options(problem) != 0)
        return NULL;
    const struct format *format =
        format_name ? format_find(format_name, problem) : format_recognise(path, problem);
    if (!format)
        return NULL;
    output_spare(path);
    struct input_file *input = allocate(1, sizeof *input);
    input->path = text_copy(path);
    input->format = format->name;
    input->unix_time_at_zero = input->first_time = input->last_time = NAN;
    input->channels = json_object();
    input->markers = json_array();
    input->gaps = json_array();
    input->warnings = json_array();
    input->spool = spool_create();
    input->options = recording_options;
    input->options.warn = keep_warning;
    input->options.context = input->warnings;
    if (format_check_options(format, &input->options, problem) != 0)
        problem_prefix(problem, "%s: ", path);
    else if (format->read(path, input, problem) == 0 && conclude(input, problem) == 0)
        return input;
    input_close(input);
    return NULL;
}

struct input_file *input_open(const char *path, struct problem *problem)
{
    struct input_file *input = input_read(path, problem);
    if (input)
        input_print_warnings(input);
    return input;
}
