#include "proto/files/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/quantile.h"
#include "proto/files/game_columns.h"

#define HEAD_ROWS 256     /* show the rate */
#define SURE_ROWS 16      /* with fewer, a strange rate gets only a warning */
#define SHARING_MOST 5000 /* rows with one time */
#define PERIOD_LEAST_S 5e-6

struct recording {
    struct table *table;
    struct recording_options options;
    int columns[ROLE_COUNT];
    struct unit units[ROLE_COUNT];
    struct time_column times;

    struct recording_row *rows; /* those from `ready` on share a time, and wait for the next */
    size_t given, ready, count, capacity;
    bool ended;
    bool failed; /* told once the rows before the bad one have been given */
    struct problem failure;

    size_t rows_read;
    int last_width;
    double last_time, last_rr, period_s;
    char *last_marker;
    size_t repeats, first_repeat_line;
};

static bool looks_numeric(const char *text)
{
    const char *digits = text + strspn(text, "+-.,");
    return *digits >= '0' && *digits <= '9' &&
           (strchr(text, ':') || !text[strspn(text, "0123456789+-.,eE")]);
}

static enum line_kind judge(const struct table *line, const void *options)
{
    int numbers = 0, count = table_cell_count(line);
    bool timed = false, signal = false, misplit = false;
    if (count > TABLE_COLUMNS_MOST)
        return LINE_HEADER; /* which the table then refuses */
    for (int i = 0; i < count; i++) {
        numbers += looks_numeric(table_text(line, i));
        misplit |= strpbrk(table_text(line, i), ";\t") != NULL;
    }
    if (2 * numbers > count || looks_numeric(table_text(line, 0)))
        return misplit ? LINE_OTHER : LINE_DATA;
    for (int i = 0; i < count; i++) {
        int role = column_role(table_text(line, i), options);
        timed |= role == ROLE_TIME;
        signal |= role >= 0 && role < CHANNEL_COUNT;
    }
    if (timed && signal)
        return LINE_HEADER;
    return (timed || signal) && numbers == 0 && !misplit ? LINE_LIKELY_HEADER : LINE_TEXT;
}

static bool has(const struct recording *recording, int role)
{
    return recording->columns[role] >= 0;
}

/* Beat intervals alone need no times, since each ends where the next begins. */
static bool is_timed_by_intervals(const struct recording *recording)
{
    for (int role = 0; role <= ROLE_TIME; role++)
        if (has(recording, role) != (role == CHANNEL_RR))
            return false;
    return recording->options.rate_hz == 0;
}

static bool is_units_row(const struct recording *recording)
{
    bool any = false;
    for (int role = 0; role <= ROLE_TIME; role++) {
        const char *text = table_text(recording->table, recording->columns[role]);
        if (looks_numeric(text))
            return false;
        any |= !text_is_missing(text);
    }
    return any;
}

static int read_units(struct recording *recording, struct column *columns, bool from_row,
                      struct problem *problem)
{
    for (int role = 0; role <= ROLE_TIME; role++) {
        if (!has(recording, role))
            continue;
        struct column column = columns[recording->columns[role]];
        const char *cell = from_row ? table_text(recording->table, recording->columns[role]) : "";
        struct column_name bracketed = column_split(cell);
        column.unit = *bracketed.stem ? cell : bracketed.unit;
        if (column_unit(&column, role, &recording->options, &recording->units[role], problem) != 0)
            return table_fail(recording->table, problem, "%s", problem->text);
    }
    recording->times =
        (struct time_column){recording->columns[ROLE_TIME], recording->units[ROLE_TIME].scale};
    return 0;
}

static int find_game_columns(const struct recording *recording, int count, struct problem *problem)
{
    for (int i = 0; recording->options.game && i < count; i++) {
        bool used = false;
        for (int role = 0; role < ROLE_COUNT; role++)
            used |= recording->columns[role] == i;
        if (!used && game_columns_offer(recording->options.game, recording->table, i, problem))
            return -1;
    }
    return 0;
}

/* Leaves the table at its first row of samples: 1, 0 if there is none, or -1. */
static int read_heading(struct recording *recording, struct column *columns, int count,
                        struct problem *problem)
{
    struct table *table = recording->table;
    if (columns_assign(columns, count, &recording->options, recording->columns, problem) != 0)
        return table_fail(table, problem, "%s", problem->text);
    if (find_game_columns(recording, count, problem) != 0)
        return -1;
    struct problem untimed;
    problem_set(&untimed, "no column is named as the time; choose one with --time, or give the "
                          "rows' --rate in Hz");
    columns_list(columns, count, &untimed);
    table_fail(table, &untimed, "%s", untimed.text);

    int status = table_next(table, problem);
    if (status <= 0)
        return status;
    if (recording->options.rate_hz == 0 && !has(recording, ROLE_TIME) && !*columns[0].name &&
        strchr(table_text(table, 0), ':'))
        recording->columns[ROLE_TIME] = 0; /* pandas' index of dates */
    if (recording->options.rate_hz > 0)
        recording->columns[ROLE_TIME] = -1;
    else if (!has(recording, ROLE_TIME) && !is_timed_by_intervals(recording))
        return problem_set(problem, "%s", untimed.text);
    bool has_units = is_units_row(recording);
    if (read_units(recording, columns, has_units, problem) != 0)
        return -1;
    return has_units ? table_next(table, problem) : 1;
}

static int read_values(struct recording *recording, struct recording_row *row,
                       struct problem *problem)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        double *value = &row->sample.value[channel];
        row->raw[channel] = NAN;
        if (!has(recording, channel))
            continue;
        if (table_number(recording->table, recording->columns[channel], value, problem) != 0)
            return -1;
        unit_convert(&recording->units[channel], channel, &recording->options, value,
                     &row->raw[channel]);
        if (fabs(*value) > RECORDING_VALUE_MOST)
            return table_fail(recording->table, problem, "%s %g is over the limit of %g",
                              channel_names[channel], *value, RECORDING_VALUE_MOST);
    }
    if (recording->options.invert) {
        row->raw[CHANNEL_BVP] = row->sample.value[CHANNEL_BVP];
        row->sample.value[CHANNEL_BVP] *= -1;
    }
    return 0;
}

static int read_time(struct recording *recording, struct sample *sample, struct problem *problem)
{
    double last = recording->rows_read ? recording->last_time : 0, rr = sample->value[CHANNEL_RR];
    if (recording->options.rate_hz > 0)
        sample->time = (double)recording->rows_read / recording->options.rate_hz;
    else if (!has(recording, ROLE_TIME))
        sample->time = round_to_microsecond(last + (rr > 0 ? rr / 1000 : 0));
    else if (time_column_read(&recording->times, recording->table, &sample->time, problem) != 0)
        return -1;
    if (recording->rows_read && sample->time < last)
        return table_fail(recording->table, problem,
                          "time goes back from %.15g to %.15g s; if the clock was reset or two "
                          "recordings are joined, split the file here; if the rows are evenly "
                          "spaced, give their --rate",
                          last, sample->time);
    return 0;
}

/* Programs fill a marker column with a zero, however they print one, or with a missing value. */
static bool is_marker(const char *text)
{
    bool zero = text[strspn(text, "0.,eE+-")] == '\0' && text[*text == '-'] == '0';
    return !zero && !text_is_missing(text);
}

/* A marker that is held over many rows happened once. */
static char *read_marker(struct recording *recording)
{
    const char *text = table_text(recording->table, recording->columns[ROLE_MARKER]);
    if (strcmp(text, recording->last_marker) == 0)
        return NULL;
    free(recording->last_marker);
    recording->last_marker = text_copy(text);
    return is_marker(text) ? text_copy(text) : NULL;
}

/* So did a beat whose interval is repeated on the rows of a faster signal. */
static void drop_held_interval(struct recording *recording, struct sample *sample)
{
    double rr = sample->value[CHANNEL_RR], elapsed_s = sample->time - recording->last_time;
    if (rr == recording->last_rr && elapsed_s > 0 && elapsed_s < rr / 4000)
        sample->value[CHANNEL_RR] = NAN;
    recording->last_rr = rr;
}

/* Some files give each signal a row of its own. False if both rows have the same signal. */
static bool join_rows(struct recording_row *kept, const struct recording_row *row)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (!isnan(kept->sample.value[channel]) && !isnan(row->sample.value[channel]))
            return false;
    if (kept->marker && row->marker)
        return false;
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        if (isnan(kept->sample.value[channel])) {
            kept->sample.value[channel] = row->sample.value[channel];
            kept->raw[channel] = row->raw[channel];
        }
    }
    if (row->marker)
        kept->marker = row->marker;
    return true;
}

/* Spreads the waiting rows evenly up to `next_time`, but not across a gap. */
static void spread(struct recording *recording, double next_time)
{
    size_t count = recording->count - recording->ready;
    if (count == 0)
        return;
    struct recording_row *rows = recording->rows + recording->ready;
    double step_s = (next_time - rows->sample.time) / (double)count, usual_s = recording->period_s;
    if (usual_s > 0 && step_s > 4 * usual_s)
        step_s = usual_s;
    recording->period_s = usual_s > 0 ? usual_s + (step_s - usual_s) / 8 : step_s;
    /* A strap sends several intervals at once, and none of them ends after its arrival. */
    if (!isnan(rows->sample.value[CHANNEL_RR]) && isnan(rows->sample.value[CHANNEL_BVP])) {
        step_s = fmin(step_s, 1e-3);
    } else if (count > 1) {
        if (recording->repeats == 0)
            recording->first_repeat_line = rows[1].line;
        recording->repeats += count - 1;
    }
    for (size_t i = 1; i < count; i++)
        rows[i].sample.time += (double)i * step_s;
    recording->ready = recording->count;
}

static int fail_stuck_time(const struct recording *recording, struct problem *problem)
{
    return table_fail(recording->table, problem,
                      "the time stays at %.15g s; has a spreadsheet rounded it? If the rows are "
                      "evenly spaced, give their --rate",
                      recording->last_time);
}

static int end_rows(struct recording *recording, struct problem *problem)
{
    recording->ended = true;
    if (recording->rows_read == 0)
        return table_fail(recording->table, problem, "no samples below the header");
    if (recording->count - recording->ready > 1 && recording->period_s == 0)
        return fail_stuck_time(recording, problem);
    spread(recording, INFINITY);
    if (recording->repeats > 0)
        recording_warn(&recording->options,
                       "the time repeats on %zu of %zu rows, first on line %zu; those rows are "
                       "spread up to the next time. If all are evenly spaced, --rate is more exact",
                       recording->repeats, recording->rows_read, recording->first_repeat_line);
    return 0;
}

/* Takes the table's current row. */
static int take_row(struct recording *recording, struct problem *problem)
{
    struct table *table = recording->table;
    struct recording_row row = {sample_empty(0), .line = table_line(table)};
    bool bad = read_values(recording, &row, problem) != 0 ||
               read_time(recording, &row.sample, problem) != 0;
    bool narrow = table_cell_count(table) < recording->last_width;
    if (table_row_is_unended(table) && recording->rows_read > 0 && (bad || narrow)) {
        recording_warn(&recording->options, "line %zu is cut short, and was left out", row.line);
        return 0;
    }
    struct game_columns *game = recording->options.game;
    if (bad || (game && game_columns_read(game, table, row.sample.time, problem) != 0))
        return -1;
    /* The last of the columns that every row so far has filled. */
    if (narrow || recording->rows_read == 0)
        recording->last_width = table_cell_count(table);
    row.marker = read_marker(recording);
    drop_held_interval(recording, &row.sample);
    bool shares_time = recording->rows_read++ > 0 && row.sample.time == recording->last_time;
    recording->last_time = row.sample.time;
    if (!shares_time)
        spread(recording, row.sample.time);
    else if (join_rows(&recording->rows[recording->count - 1], &row))
        return 0;
    recording->rows =
        reserve(recording->rows, &recording->capacity, recording->count + 1, sizeof row);
    recording->rows[recording->count++] = row;
    return recording->count - recording->ready > SHARING_MOST ? fail_stuck_time(recording, problem)
                                                              : 0;
}

static int read_ahead(struct recording *recording, size_t wanted, struct problem *problem)
{
    while (recording->ready < wanted && !recording->ended) {
        int status = table_next(recording->table, problem);
        if (status < 0 || (status ? take_row : end_rows)(recording, problem) != 0)
            return -1;
    }
    return 0;
}

static bool head_has(const struct recording *recording, enum channel channel)
{
    for (size_t i = 0; i < recording->ready; i++)
        if (!isnan(recording->rows[i].sample.value[channel]))
            return true;
    return false;
}

/* A column may be there and empty, as the pulse's is when a game records only a strap. */
static double slowest_period_s(const struct recording *recording)
{
    if (head_has(recording, CHANNEL_BVP))
        return 0.25;
    return has(recording, CHANNEL_RR) || has(recording, CHANNEL_HR) ? 16 : 2.5;
}

static void explain_period(const struct recording *recording, double period_s, bool stated,
                           struct problem *problem)
{
    double most_s = slowest_period_s(recording);
    const char *unit = period_s <= 1e3 * most_s ? "ms" : period_s <= 1e6 * most_s ? "us" : "ns";
    const char *rate = has(recording, CHANNEL_BVP) && period_s <= 16
                           ? "; if the pulse column holds a heart rate, name it with --hr"
                           : "";
    if (period_s < PERIOD_LEAST_S)
        problem_set(problem,
                    "a sample every %.3g s is too fast; for a spreadsheet's dates give "
                    "--time-unit days",
                    period_s);
    else if (stated)
        problem_set(problem,
                    "a sample every %.4g s is too slow to measure; check --time-unit or --rate%s",
                    period_s, rate);
    else if (period_s == 1)
        problem_set(problem,
                    "a sample every 1 s is too slow to measure; if the time counts rows, "
                    "give their --rate in Hz; if it is in milliseconds, --time-unit ms%s",
                    rate);
    else
        problem_set(problem,
                    "a sample every %.4g s is too slow to measure; the time is likely in "
                    "%s, so give --time-unit %s, or else the rows' --rate in Hz%s",
                    period_s,
                    *unit == 'm'   ? "milliseconds"
                    : *unit == 'u' ? "microseconds"
                                   : "nanoseconds",
                    unit, rate);
}

static int check_period(struct recording *recording, const char *path, struct problem *problem)
{
    double intervals[HEAD_ROWS];
    size_t count = 0;
    for (; count + 1 < recording->ready && count < HEAD_ROWS; count++)
        intervals[count] =
            recording->rows[count + 1].sample.time - recording->rows[count].sample.time;
    double period_s = sample_median(intervals, count);
    if (!(period_s < PERIOD_LEAST_S || period_s > slowest_period_s(recording)))
        return 0;
    bool stated = !has(recording, ROLE_TIME) || recording->times.is_clock ||
                  recording->units[ROLE_TIME].scale != 0 || recording->times.per_second != 1;
    explain_period(recording, period_s, stated, problem);
    if (!stated && count >= SURE_ROWS)
        return problem_prefix(problem, "%s:%zu: ", path, recording->rows[1].line);
    recording_warn(&recording->options, "%s", problem->text);
    return 0;
}

static int read_head(struct recording *recording, const char *path, struct problem *problem)
{
    int count = table_column_count(recording->table);
    struct column *columns = allocate((size_t)count, sizeof *columns);
    for (int i = 0; i < count; i++)
        columns[i].name = table_column_name(recording->table, i);
    int status = read_heading(recording, columns, count, problem);
    free(columns);
    if (status < 0 || (status ? take_row : end_rows)(recording, problem) != 0 ||
        read_ahead(recording, HEAD_ROWS, problem) != 0)
        return -1;
    return check_period(recording, path, problem);
}

struct recording *recording_open(const char *path, const struct recording_options *options,
                                 struct problem *problem)
{
    struct recording *recording = allocate(1, sizeof *recording);
    if (options)
        recording->options = *options;
    if (recording->options.rate_hz != 0 && !recording->options.chosen[ROLE_TIME])
        recording->options.chosen[ROLE_TIME] = "none";
    recording->last_marker = text_copy("");
    if (recording_options_check(&recording->options, problem) == 0)
        recording->table = table_open_judged(path, judge, &recording->options, NULL, problem);
    if (recording->table && read_head(recording, path, problem) == 0)
        return recording;
    recording_close(recording);
    return NULL;
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    for (size_t i = 0; i < recording->count; i++)
        free(recording->rows[i].marker);
    table_close(recording->table);
    free(recording->rows);
    free(recording->last_marker);
    free(recording);
}

const char *recording_column(const struct recording *recording, enum channel channel)
{
    return has(recording, channel)
               ? table_column_name(recording->table, recording->columns[channel])
               : NULL;
}

int recording_next(struct recording *recording, struct recording_row *row, struct problem *problem)
{
    if (recording->given == recording->ready) {
        for (size_t i = 0; i < recording->given; i++)
            free(recording->rows[i].marker);
        recording->count -= recording->given;
        memmove(recording->rows, recording->rows + recording->given,
                recording->count * sizeof *row);
        recording->given = recording->ready = 0;
        if (!recording->failed && read_ahead(recording, 1, &recording->failure) != 0) {
            recording->failed = true;
            spread(recording, INFINITY);
        }
    }
    if (recording->ready == 0)
        return recording->failed ? problem_set(problem, "%s", recording->failure.text) : 0;
    *row = recording->rows[recording->given++];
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
