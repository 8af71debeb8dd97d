#include "tools/affectlab/data/formats/intake.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <uuid.h>

#include "daemon/lib/store/archive.h"
#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"
#include "proto/files/recording.h"

#define PERIOD_INTERVALS 1001
#define GAP_LEAST_S 0.11
#define GAP_LEAST_PERIODS 2.5
#define SLOWEST_USEFUL_HZ 0.4
#define SKIN_MOST_MICROSIEMENS 200.0
#define DIGEST_BLOCK_SAMPLES 256

static const char *const channel_units[CHANNEL_COUNT] = {"arbitrary", "uS", "mV",
                                                         "mV",        "ms", "bpm"};

static const char scratch_schema[] = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
                                     "CREATE TABLE samples (time REAL PRIMARY KEY, v0, v1, v2, v3, "
                                     "v4, v5, r0, r1, r2, r3, r4, r5, arrival)"
                                     " WITHOUT ROWID";
static const char scratch_insert[] =
    "INSERT INTO samples VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)"
    " ON CONFLICT DO UPDATE SET"
    " v0 = ifnull(?2, v0), v1 = ifnull(?3, v1), v2 = ifnull(?4, v2), v3 = ifnull(?5, v3),"
    " v4 = ifnull(?6, v4), v5 = ifnull(?7, v5), r0 = ifnull(?8, r0), r1 = ifnull(?9, r1),"
    " r2 = ifnull(?10, r2), r3 = ifnull(?11, r3), r4 = ifnull(?12, r4), r5 = ifnull(?13, r5)";
enum {
    VALUE_COLUMN = 1,
    RAW_COLUMN = 1 + CHANNEL_COUNT,
    ARRIVAL_COLUMN = 1 + 2 * CHANNEL_COUNT
};

static int fail_scratch(const struct intake *intake, struct problem *problem)
{
    return problem_set(problem, "scratch file (TMPDIR sets its folder): %s",
                       sqlite3_errmsg(intake->scratch));
}

struct intake *intake_new(struct problem *problem)
{
    struct intake *intake = allocate(1, sizeof *intake);
    intake->unix_time_at_zero = NAN;
    intake->channels = json_object();
    intake->markers = json_array();
    intake->gaps = json_array();
    intake->warnings = json_array();
    if (sqlite3_open_v2("", &intake->scratch, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ||
        sqlite3_exec(intake->scratch, scratch_schema, NULL, NULL, NULL) ||
        sqlite3_prepare_v2(intake->scratch, scratch_insert, -1, &intake->insert, NULL) ||
        sqlite3_prepare_v2(intake->scratch, "SELECT * FROM samples ORDER BY time", -1,
                           &intake->select, NULL)) {
        fail_scratch(intake, problem);
        intake_free(intake);
        return NULL;
    }
    return intake;
}

void intake_free(struct intake *intake)
{
    if (!intake)
        return;
    sqlite3_finalize(intake->insert);
    sqlite3_finalize(intake->select);
    sqlite3_close(intake->scratch);
    json_decref(intake->channels);
    json_decref(intake->markers);
    json_decref(intake->gaps);
    json_decref(intake->warnings);
    free(intake);
}

double round_to_microsecond(double time)
{
    return round(time * 1e6) / 1e6;
}

double median_of(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    sample_sort(values, count);
    return values[count / 2];
}

struct intake_sample intake_blank(double time)
{
    return (struct intake_sample){sample_empty(time), {NAN, NAN, NAN, NAN, NAN, NAN}, NAN};
}

static int check_time(const struct intake *intake, double time, const struct table *row,
                      struct problem *problem)
{
    /* Beyond a tenth of the limit, shifting could no longer keep microseconds apart. */
    double most = intake->keeps_times ? RECORDING_TIME_MOST_S : RECORDING_TIME_MOST_S / 10;
    if (!(fabs(time) <= most))
        return table_fail(row, problem, "the time %g s is over the limit of %g", time, most);
    return 0;
}

int intake_add(struct intake *intake, const struct intake_sample *sample, const struct table *row,
               struct problem *problem)
{
    double time = sample->sample.time;
    if (check_time(intake, time, row, problem) != 0)
        return -1;
    sqlite3_stmt *insert = intake->insert;
    sqlite3_bind_double(insert, 1, intake->keeps_times ? time : round_to_microsecond(time));
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        double value = sample->sample.value[channel];
        if (fabs(value) > RECORDING_VALUE_MOST)
            return table_fail(row, problem, "%s %g is over the limit of %g", channel_names[channel],
                              value, RECORDING_VALUE_MOST);
        sqlite3_bind_double(insert, 1 + VALUE_COLUMN + channel, value); /* NaN binds NULL */
        sqlite3_bind_double(insert, 1 + RAW_COLUMN + channel, sample->raw[channel]);
    }
    sqlite3_bind_double(insert, 1 + ARRIVAL_COLUMN, sample->arrival);
    sqlite3_step(insert);
    return sqlite3_reset(insert) == SQLITE_OK ? 0 : fail_scratch(intake, problem);
}

int intake_mark(struct intake *intake, double time, const char *name, double value,
                const struct table *row, struct problem *problem)
{
    if (check_time(intake, time, row, problem) != 0)
        return -1;
    if (json_array_size(intake->markers) >= INTAKE_MARKERS_MOST)
        return table_fail(row, problem, "over the limit of %d markers", INTAKE_MARKERS_MOST);
    if (strlen(name) > INTAKE_NAME_MOST_BYTES)
        return table_fail(row, problem, "a marker's name is over the limit of %d bytes",
                          INTAKE_NAME_MOST_BYTES);
    json_t *text = json_string(name);
    if (!text)
        return table_fail(row, problem, "not UTF-8 text; save the file as 'CSV UTF-8'");
    json_array_append_new(intake->markers, json_pack("{s:f, s:o, s:o}", "time", time, "name", text,
                                                     "value", json_measure(value)));
    return 0;
}

void intake_gap(struct intake *intake, double start_time, double end_time, double lost_samples)
{
    json_array_append_new(intake->gaps,
                          json_pack("{s:f, s:f, s:o}", "start_time", start_time, "end_time",
                                    end_time, "lost_samples", json_measure(lost_samples)));
}

void intake_describe(struct intake *intake, enum channel channel, const char *source)
{
    json_object_set_new(
        intake->channels, channel_names[channel],
        json_pack("{s:o, s:s}", "source", json_text(source), "unit", channel_units[channel]));
}

void intake_warn(struct intake *intake, const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_array_append_new(intake->warnings, json_text(text));
}

bool intake_declines(const struct intake *intake, enum channel channel)
{
    return intake->chosen[channel] && strcasecmp(intake->chosen[channel], "none") == 0;
}

static double session_time(const struct intake *intake, double time)
{
    return intake->keeps_times ? time : round_to_microsecond(time - intake->origin);
}

int intake_next(struct intake *intake, struct intake_sample *sample, struct problem *problem)
{
    sqlite3_stmt *row = intake->select;
    if (sqlite3_step(row) != SQLITE_ROW)
        return sqlite3_reset(row) == SQLITE_OK ? 0 : fail_scratch(intake, problem);
    sample->sample.time = session_time(intake, archive_number(row, 0));
    sample->arrival = session_time(intake, archive_number(row, ARRIVAL_COLUMN));
    for (int channel = 0; channel < CHANNEL_COUNT; channel++) {
        sample->sample.value[channel] = archive_number(row, VALUE_COLUMN + channel);
        sample->raw[channel] = archive_number(row, RAW_COLUMN + channel);
    }
    return 1;
}

/* What one pass over the samples learns. */
struct survey {
    struct {
        double count, sum, last_time;
        double intervals[PERIOD_INTERVALS]; /* the first ones */
        size_t interval_count;
    } channel[CHANNEL_COUNT];
    uuid_t digest;
    struct sample block[DIGEST_BLOCK_SAMPLES];
    size_t block_count;
};

static void digest_block(struct survey *survey)
{
    uuid_t before;
    uuid_copy(before, survey->digest);
    uuid_generate_sha1(survey->digest, before, (const char *)survey->block,
                       survey->block_count * sizeof *survey->block);
    survey->block_count = 0;
}

static void survey_sample(struct survey *survey, const struct sample *sample)
{
    survey->block[survey->block_count++] = *sample;
    if (survey->block_count == DIGEST_BLOCK_SAMPLES)
        digest_block(survey);
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        if (isnan(sample->value[i]))
            continue;
        if (survey->channel[i].count++ > 0 && survey->channel[i].interval_count < PERIOD_INTERVALS)
            survey->channel[i].intervals[survey->channel[i].interval_count++] =
                sample->time - survey->channel[i].last_time;
        survey->channel[i].last_time = sample->time;
        survey->channel[i].sum += sample->value[i];
    }
}

static double gap_threshold_s(double period_s)
{
    return fmax(GAP_LEAST_S, GAP_LEAST_PERIODS * period_s);
}

/* The mean of the intervals that are not gaps: a median alone would keep the rounding of times. */
static double typical_period_s(double *intervals, size_t count)
{
    double longest = 1.5 * median_of(intervals, count), sum = 0;
    size_t used = 0;
    for (; used < count && intervals[used] <= longest; used++)
        sum += intervals[used];
    return sum / (double)used;
}

/* Notes each channel's rate and drops the empty ones. Returns the shortest period, or NaN. */
static double conclude_survey(struct intake *intake, struct survey *survey)
{
    double shortest_s = NAN;
    for (int i = 0; i < CHANNEL_COUNT; i++) {
        if (survey->channel[i].count == 0) {
            json_object_del(intake->channels, channel_names[i]);
            continue;
        }
        double period_s =
            typical_period_s(survey->channel[i].intervals, survey->channel[i].interval_count);
        json_object_set_new(json_object_get(intake->channels, channel_names[i]), "rate",
                            json_measure(round(100 / period_s) / 100));
        shortest_s = fmin(shortest_s, period_s);
    }
    if (1 / shortest_s < SLOWEST_USEFUL_HZ)
        intake_warn(intake, "samples are %g s apart, too slow for features; is time in seconds?",
                    shortest_s);
    double mean_sc = survey->channel[CHANNEL_SC].sum / survey->channel[CHANNEL_SC].count;
    if (mean_sc < 0 || mean_sc > SKIN_MOST_MICROSIEMENS)
        intake_warn(intake, "sc averages %g, which skin does not; is it in microsiemens?", mean_sc);
    digest_block(survey);
    uuid_unparse_lower(survey->digest, intake->digest);
    return shortest_s;
}

static bool has_value(const struct sample *sample)
{
    for (int channel = 0; channel < CHANNEL_COUNT; channel++)
        if (!isnan(sample->value[channel]))
            return true;
    return false;
}

static int infer_gaps(struct intake *intake, double period_s, struct problem *problem)
{
    struct intake_sample next = intake_blank(0);
    double previous = NAN;
    int status;
    while ((status = intake_next(intake, &next, problem)) > 0) {
        if (!has_value(&next.sample))
            continue;
        if (next.sample.time - previous > gap_threshold_s(period_s))
            intake_gap(intake, previous, next.sample.time, NAN);
        previous = next.sample.time;
    }
    return status;
}

static void shift_times(const struct intake *intake, json_t *rows, const char *key)
{
    size_t index;
    json_t *row;
    json_array_foreach (rows, index, row)
        json_real_set(json_object_get(row, key), session_time(intake, row_number(row, key)));
}

static int start_at_first_sample(struct intake *intake, struct problem *problem)
{
    json_t *first = archive_row(intake->scratch, "SELECT ifnull(min(time), 0) AS time FROM samples",
                                NULL, problem);
    if (!first)
        return -1;
    intake->origin = row_number(first, "time");
    intake->unix_time_at_zero += intake->origin;
    json_decref(first);
    shift_times(intake, intake->markers, "time");
    shift_times(intake, intake->gaps, "start_time");
    shift_times(intake, intake->gaps, "end_time");
    return 0;
}

int intake_finish(struct intake *intake, const char *path, struct problem *problem)
{
    if (!intake->keeps_times && start_at_first_sample(intake, problem) != 0)
        return -1;
    struct survey *survey = allocate(1, sizeof *survey);
    struct intake_sample next = intake_blank(0);
    int status;
    while ((status = intake_next(intake, &next, problem)) > 0) {
        if (intake->sample_count++ == 0)
            intake->first_time = next.sample.time;
        intake->last_time = next.sample.time;
        survey_sample(survey, &next.sample);
    }
    double period_s = conclude_survey(intake, survey);
    free(survey);
    if (status < 0)
        return -1;
    if (json_object_size(intake->channels) == 0)
        return problem_set(problem, "%s: no pulse, skin conductance or EMG values in it", path);
    return intake->reports_gaps ? 0 : infer_gaps(intake, period_s, problem);
}
