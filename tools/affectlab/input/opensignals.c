/* OpenSignals text, from BITalino and biosignalsplux: a comment line of JSON that describes each
 * device, then rows of every device's columns side by side. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "tools/affectlab/input/reader.h"

#define COLUMNS_MOST 256
#define RATE_MOST_HZ 100000
#define FULL_SCALE_MICROSIEMENS 25.0 /* 3 V / 0.12 on biosignalsplux, 3.3 V / 0.132 on BITalino */

struct port {
    const json_t *device;
    const char *name;
    const char *sensor, *label; /* NULL for the counter and the digital lines */
    double bits;                /* NaN if the header does not say */
    bool is_input_line;
    double level; /* an input line's last */
};

struct layout {
    json_t *header;
    struct port columns[COLUMNS_MOST];
    int count;
    int source[CHANNEL_COUNT]; /* a column, or -1 */
    double rate_hz;
    struct unit sc_unit; /* by the user's word, which also says that the values are no codes */
    bool has_codes[CHANNEL_COUNT], has_fractions[CHANNEL_COUNT];
};

/* A spreadsheet may have split the line at its commas. */
static char *rejoin_cells(const struct table *table)
{
    char *line = allocate(TABLE_ROW_MOST_BYTES + 1, 1), *end = line;
    for (int i = 0; i < table_cell_count(table); i++)
        end = stpcpy(stpcpy(end, i > 0 ? "," : ""), table_text(table, i));
    return line;
}

static json_t *read_header(struct table *table, struct problem *problem)
{
    int status;
    while ((status = table_next(table, problem)) > 0 &&
           table_line(table) <= TABLE_TITLE_MOST_LINES) {
        if (table_text(table, 0)[0] != '#' || !strchr(table_text(table, 0), '{'))
            continue;
        char *line = rejoin_cells(table);
        json_error_t error;
        json_t *header = json_loads(strchr(line, '{'), JSON_DISABLE_EOF_CHECK, &error);
        free(line);
        if (!header)
            table_fail(table, problem, "the header is not JSON: %s", error.text);
        return header;
    }
    if (status >= 0)
        table_fail(table, problem, "no OpenSignals header, a line that starts '# {'");
    return NULL;
}

/* Lists of sensors, labels and resolutions line up with the last columns. */
static const json_t *from_end(const json_t *device, const char *key, size_t back)
{
    const json_t *list = json_object_get(device, key);
    return back <= json_array_size(list) ? json_array_get(list, json_array_size(list) - back)
                                         : NULL;
}

static int add_device(struct layout *layout, const json_t *device, struct problem *problem)
{
    size_t count = json_array_size(json_object_get(device, "column"));
    double rate_hz = row_number(device, "sampling rate");
    if (count == 0 || !(rate_hz >= 1 && rate_hz <= RATE_MOST_HZ))
        return problem_set(problem, "a device needs 'column', and a 'sampling rate' of 1 to %d Hz",
                           RATE_MOST_HZ);
    if (layout->count > 0 && rate_hz != layout->rate_hz)
        return problem_set(problem, "the devices have different rates");
    if (layout->count + count > COLUMNS_MOST)
        return problem_set(problem, "over the limit of %d columns", COLUMNS_MOST);
    layout->rate_hz = rate_hz;
    for (size_t back = count; back > 0; back--) {
        const char *name = json_string_value(from_end(device, "column", back));
        if (!name)
            return problem_set(problem, "a column's name is not text");
        layout->columns[layout->count++] = (struct port){
            .device = device,
            .name = name,
            .sensor = json_string_value(from_end(device, "sensor", back)),
            .label = json_string_value(from_end(device, "label", back)),
            .bits = json_measure_value(from_end(device, "resolution", back)),
            .is_input_line = text_matches(name, "@(DI|I[0-9])"),
            .level = NAN,
        };
    }
    return 0;
}

static int add_devices(struct layout *layout, struct problem *problem)
{
    size_t count = json_object_size(layout->header);
    for (size_t position = 0; position < count; position++) {
        const char *address;
        json_t *device, *found = NULL;
        json_object_foreach (layout->header, address, device)
            if (count == 1 || row_number(device, "position") == (double)position)
                found = device;
        if (!found)
            return problem_set(problem, "no device has 'position' %zu", position);
        if (add_device(layout, found, problem) != 0)
            return -1;
    }
    return count > 0 ? 0 : problem_set(problem, "the header names no device");
}

static int list_sensors(const struct layout *layout, struct problem *problem)
{
    const char *separator = "; the channels are ";
    for (int i = 0; i < layout->count; i++) {
        const struct port *column = &layout->columns[i];
        if (!column->sensor)
            continue;
        size_t used = strlen(problem->text);
        snprintf(problem->text + used, sizeof problem->text - used, "%s%s (%s, column %d)",
                 separator, column->name, column->sensor, i + 1);
        separator = ", ";
    }
    return -1;
}

static bool is_wanted(const struct port *column, int index, enum channel channel,
                      const char *chosen)
{
    static const char *const sensors[CHANNEL_COUNT] = {
        "@(bvp|ppg)*", "@(eda|gsr)*", "", "", "", ""};
    if (!column->sensor)
        return false;
    if (!chosen)
        return *sensors[channel] && text_matches(column->sensor, sensors[channel]);
    char number[16];
    snprintf(number, sizeof number, "%d", index + 1);
    return strcasecmp(chosen, column->name) == 0 || strcmp(chosen, number) == 0 ||
           (column->label && strcasecmp(chosen, column->label) == 0);
}

static int choose_source(struct layout *layout, enum channel channel,
                         const struct input_file *input, struct problem *problem)
{
    const char *chosen = input->options.chosen[channel];
    int matches = 0;
    layout->source[channel] = -1;
    for (int i = 0; i < layout->count && !recording_declines(&input->options, channel); i++) {
        if (is_wanted(&layout->columns[i], i, channel, chosen)) {
            layout->source[channel] = i;
            matches++;
        }
    }
    if (matches > 1)
        problem_set(problem, "more than one channel could be %s; choose a column with %s",
                    channel_names[channel], role_option(channel));
    else if (matches == 0 && chosen && !recording_declines(&input->options, channel))
        problem_set(problem, "no channel '%.64s'", chosen);
    else
        return 0;
    return list_sensors(layout, problem);
}

/* A pulse needs no calibration, so it is the one thing that a lone unlabelled channel can serve
 * as without the user's word. */
static int assume_pulse(struct layout *layout, struct input_file *input, struct problem *problem)
{
    const struct port *last = &layout->columns[layout->count - 1];
    int sensors = 0;
    for (int i = 0; i < layout->count; i++)
        sensors += layout->columns[i].sensor != NULL;
    if (sensors != 1 || !last->sensor || !text_matches(last->sensor, "@(raw|custom)*") ||
        recording_declines(&input->options, CHANNEL_BVP)) {
        problem_set(problem, "no BVP or EDA channel; choose one with --bvp or --sc");
        return list_sensors(layout, problem);
    }
    recording_warn(&input->options,
                   "the one channel, %.32s, is labelled %.32s and was taken for the pulse; "
                   "--sc %.32s takes it for skin conductance",
                   last->name, last->sensor, last->name);
    layout->source[CHANNEL_BVP] = layout->count - 1;
    return 0;
}

static int choose_sources(struct layout *layout, struct input_file *input, struct problem *problem)
{
    bool any = false;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (choose_source(layout, channel, input, problem) != 0)
            return -1;
        any |= layout->source[channel] >= 0;
    }
    if (!any && assume_pulse(layout, input, problem) != 0)
        return -1;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (layout->source[channel] < 0)
            continue;
        const struct port *column = &layout->columns[layout->source[channel]];
        if (channel != CHANNEL_BVP && !(column->bits >= 1 && column->bits <= 32))
            return problem_set(problem, "%s has no 'resolution' from 1 to 32", column->name);
        input_describe(input, channel, column->name);
    }
    return 0;
}

static bool device_is(const struct port *column, const char *pattern)
{
    const char *kind = row_text(column->device, "device");
    return kind && text_matches(kind, pattern);
}

/* OpenSignals wrote "bitalino" for the (r)evolution too, whose firmware starts at 4.2. The version
 * is either text, or a number with the major in its high byte. */
static bool is_first_bitalino(const struct port *column)
{
    const json_t *firmware = json_object_get(column->device, "firmware version");
    const char *text = json_string_value(firmware);
    double version =
        text ? strtod(text + strcspn(text, "0123456789"), NULL) : json_number_value(firmware);
    if (version >= 256)
        version = floor(version / 256) + fmod(version, 256) / 10;
    return device_is(column, "bitalino") && version < 4.15 && !text_matches(column->sensor, "*rev");
}

/* By the vendor's transfer functions. */
static int convert(struct layout *layout, enum channel channel, struct spooled_sample *sample,
                   struct input_file *input, struct problem *problem)
{
    const struct port *column = &layout->columns[layout->source[channel]];
    double *value = &sample->sample.value[channel];
    const json_t *converted = json_object_get(column->device, "convertedValues");
    if (channel == CHANNEL_SC && layout->sc_unit.scale != 0) {
        unit_convert(&layout->sc_unit, channel, &input->options, value, &sample->raw[channel]);
        return 0;
    }
    if (channel == CHANNEL_BVP || json_is_true(converted) || json_number_value(converted) != 0 ||
        isnan(*value) || layout->has_fractions[channel])
        return 0;
    if (*value != floor(*value) && !layout->has_codes[channel]) {
        layout->has_fractions[channel] = true;
        recording_warn(&input->options,
                       "%s holds fractions, so OpenSignals has converted it "
                       "already; its values are kept",
                       column->name);
        return 0;
    }
    layout->has_codes[channel] |= *value != 0;
    double share = *value / exp2(column->bits);
    if (share < 0 || share >= 1 || *value != floor(*value))
        return problem_set(
            problem, "%g in %s is not a %g-bit code%s", *value, column->name, column->bits,
            channel == CHANNEL_SC ? "; if it was converted already, give --sc-unit uS" : "");
    sample->raw[channel] = *value;
    if (channel != CHANNEL_SC)
        *value = (share - 0.5) * (device_is(column, "bitalino*") ? 3300.0 / 1009 : 3.0);
    else if (is_first_bitalino(column)) /* the first boards measured resistance */
        *value = 1 / (1 - share);
    else
        *value = share * FULL_SCALE_MICROSIEMENS;
    return 0;
}

/* How many periods lie between two readings of the counter, or -1. */
static double count_steps(const struct port *counter, double previous, double now)
{
    if (isnan(previous) || now == previous)
        return 1;
    if (now > previous)
        return now - previous;
    /* A counter of unstated width can only be followed when it wraps from its top. */
    double modulus = isnan(counter->bits) ? exp2(round(log2(previous + 1))) : exp2(counter->bits);
    bool wrapped = isnan(counter->bits) ? modulus == previous + 1 : modulus > previous;
    return wrapped && now >= 0 ? now + modulus - previous : -1;
}

static int read_row(struct table *table, struct layout *layout, double time,
                    struct input_file *input, struct problem *problem)
{
    struct spooled_sample next = spooled_blank(time);
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        int source = layout->source[channel];
        if (table_number(table, source, &next.sample.value[channel], problem) != 0)
            return -1;
        if (source >= 0 && convert(layout, channel, &next, input, problem) != 0)
            return table_fail(table, problem, "%s", problem->text);
    }
    for (int i = 0; i < layout->count; i++) {
        struct port *line = &layout->columns[i];
        if (!line->is_input_line)
            continue;
        double before = line->level;
        if (table_require_number(table, i, &line->level, problem) != 0 ||
            (!isnan(before) && line->level != before &&
             input_mark(input, time, line->name, line->level, table, problem) != 0))
            return -1;
    }
    return input_add(input, &next, table, problem);
}

static int read_rows(struct table *table, struct layout *layout, struct input_file *input,
                     struct problem *problem)
{
    bool counted = input->reports_gaps = text_matches(layout->columns[0].name, "nseq");
    double index = 0, previous = NAN, counter = NAN;
    int status;
    while ((status = table_next(table, problem)) > 0) {
        if (index == 0 && table_cell_count(table) < layout->count &&
            !text_matches(table_text(table, 0), "[0-9]*"))
            continue; /* the rest of the header */
        if (table_cell_count(table) < layout->count && input_forgive_cut(input, table) == 0)
            continue;
        if (table_cell_count(table) != layout->count)
            return table_fail(table, problem, "%d cells, but the header lists %d columns",
                              table_cell_count(table), layout->count);
        if (counted && table_require_number(table, 0, &counter, problem) != 0)
            return -1;
        double steps = count_steps(&layout->columns[0], previous, counter);
        if (steps < 1)
            return table_fail(table, problem, "the counter goes from %g to %g", previous, counter);
        index += steps;
        previous = counter;
        if (read_row(table, layout, index / layout->rate_hz, input, problem) != 0)
            return -1;
        if (steps > 1)
            input_gap(input, (index - steps) / layout->rate_hz, index / layout->rate_hz, steps - 1);
    }
    return status;
}

static void read_start(const struct layout *layout, struct input_file *input)
{
    const char *date = row_text(layout->columns[0].device, "date");
    const char *time = row_text(layout->columns[0].device, "time");
    if (!date || !time)
        return;
    char *moment = text_format("%s %s", date, time);
    /* The first sample is one period after zero. */
    input->unix_time_at_zero = date_parse(moment, DATE_LOCAL) - 1 / layout->rate_hz;
    free(moment);
}

int opensignals_read(const char *path, struct input_file *input, struct problem *problem)
{
    struct table *table = table_open_bare(path, "\t;,", problem);
    if (!table)
        return -1;
    struct layout layout = {.header = read_header(table, problem)};
    int result = layout.header ? 0 : -1;
    if (result == 0 &&
        (add_devices(&layout, problem) != 0 || choose_sources(&layout, input, problem) != 0))
        result = table_fail(table, problem, "%s", problem->text);
    if (result == 0) {
        read_start(&layout, input);
        column_unit(&(struct column){""}, CHANNEL_SC, &input->options, &layout.sc_unit, problem);
        result = read_rows(table, &layout, input, problem);
    }
    json_decref(layout.header);
    table_close(table);
    return result;
}
