#include "tools/affectlab/import/trial_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/session/participant.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "tools/affectlab/input/events.h"

#define TRIALS_MOST 100000
#define COLUMNS_MOST 200
#define TEXT_MOST_BYTES 1024
#define LABEL_MOST_BYTES 128
#define OUTSIDE_LEAST_S 1.0
#define START_NAMES "@(start|begin|onset)?(?(_)time)"

enum {
    START,
    END,
    DURATION,
    LABEL,
    CONDITION,
    PARTICIPANT,
    KNOWN_COUNT
};

/* One beyond the known ones. What it is shows only once all its cells are seen. */
struct further_column {
    char state[COLUMN_NAME_SIZE]; /* "" for a known column, or one with no name */
    size_t numbers, levels, texts;
    struct problem first_text, first_level;
};

struct trial_file {
    const char *path, *participant;
    const struct timeline *timeline;
    json_t *warnings, *trials;
    struct table *table;
    int known[KNOWN_COUNT];
    struct time_column times[DURATION + 1];
    struct further_column further[COLUMNS_MOST];
    char *first_participant;
};

static enum line_kind judge(const struct table *line, const void *context)
{
    (void)context;
    bool starts = false, ends = false;
    for (int i = 0; i < table_cell_count(line); i++) {
        struct column_name name = column_split(table_text(line, i));
        starts |= text_matches(name.stem, START_NAMES);
        ends |= text_matches(name.stem, "@(end|stop|offset|duration)*");
    }
    return !starts ? LINE_OTHER : ends ? LINE_HEADER : LINE_LIKELY_HEADER;
}

static int find_columns(struct trial_file *file, struct problem *problem)
{
    static const char *const names[KNOWN_COUNT] = {START_NAMES, "@(end|stop|offset)?(?(_)time)",
                                                   "duration",  "label",
                                                   "condition", "@(participant|subject)?(_id)"};
    const struct table *table = file->table;
    for (int i = 0; i < KNOWN_COUNT; i++)
        file->known[i] = column_matching(table, names[i]);
    if (file->known[LABEL] < 0)
        file->known[LABEL] = column_matching(table, "@(name|task|period|trial_type)");
    if (file->known[END] < 0 && file->known[DURATION] < 0)
        return table_require(table, "end", problem);
    if (table_column_count(table) > COLUMNS_MOST)
        return table_fail(table, problem, "over the limit of %d columns", COLUMNS_MOST);
    for (int column = 0; column < table_column_count(table); column++) {
        char *state = file->further[column].state;
        memcpy(state, column_split(table_column_name(table, column)).stem, COLUMN_NAME_SIZE);
        for (char *letter = state; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
    }
    for (int i = 0; i < KNOWN_COUNT; i++)
        if (file->known[i] >= 0)
            *file->further[file->known[i]].state = '\0';
    for (int column = 0; column < table_column_count(table); column++)
        for (int other = 0; other < column && *file->further[column].state; other++)
            if (strcmp(file->further[column].state, file->further[other].state) == 0)
                return table_fail(table, problem, "two columns are called '%.64s'",
                                  file->further[column].state);
    for (int i = START; i <= DURATION; i++)
        file->times[i] = time_column_of(table, file->known[i]);
    return 0;
}

/* 1 if this row is the participant's, 0 if not, or -1. */
static int is_wanted(struct trial_file *file, struct problem *problem)
{
    char code[PARTICIPANT_SIZE];
    if (file->known[PARTICIPANT] < 0)
        return 1;
    if (participant_read(table_text(file->table, file->known[PARTICIPANT]), code, problem) != 0)
        return table_fail(file->table, problem, "%s", problem->text);
    if (file->participant)
        return participants_alike(code, file->participant);
    if (!file->first_participant)
        file->first_participant = text_copy(code);
    return strcmp(code, file->first_participant) == 0
               ? 1
               : table_fail(file->table, problem,
                            "a second participant; choose with --participant");
}

static int copy_text(struct table *table, int column, size_t most_bytes, json_t *object,
                     const char *key, struct problem *problem)
{
    const char *text = table_text(table, column);
    if (strlen(text) > most_bytes)
        return table_fail(table, problem, "'%.40s...' is over the limit of %zu bytes", text,
                          most_bytes);
    if (*text && json_object_set_new(object, key, json_string(text)) != 0)
        return table_fail(table, problem, "not UTF-8 text; save the file as 'CSV UTF-8'");
    return 0;
}

static int read_further(struct trial_file *file, int column, json_t *trial, struct problem *problem)
{
    static const char *const levels[] = {"low", "high"};
    struct further_column *further = &file->further[column];
    const char *text = table_text(file->table, column);
    if (!*further->state || text_is_missing(text))
        return 0;
    struct problem not_number;
    int level = name_find(text, levels, COUNT_OF(levels));
    double rating = level;
    if (level >= 0) {
        if (further->levels++ == 0)
            table_fail(file->table, &further->first_level, "'%s' in a column of numbers, '%.64s'",
                       text, further->state);
    } else if (table_number(file->table, column, &rating, &not_number) == 0) {
        further->numbers++;
    } else if (further->texts++ == 0) {
        further->first_text = not_number;
    }
    json_object_set_new(json_object_get(trial, "ratings"), further->state, json_measure(rating));
    return copy_text(file->table, column, TEXT_MOST_BYTES, json_object_get(trial, "data"),
                     further->state, problem);
}

static int read_trial(struct trial_file *file, struct problem *problem)
{
    struct table *table = file->table;
    double zero = file->timeline->unix_time_at_zero, start, end;
    int until = file->known[END] >= 0 ? END : DURATION;
    if (time_column_since(&file->times[START], table, zero, &start, problem) != 0 ||
        time_column_since(&file->times[until], table, zero, &end, problem) != 0)
        return -1;
    if (until == DURATION)
        end = round_to_microsecond(start + end);
    if (end <= start)
        return table_fail(table, problem,
                          "the trial ends at %.15g s, which is not after its start "
                          "at %.15g s",
                          end, start);
    if (json_array_size(file->trials) == TRIALS_MOST)
        return table_fail(table, problem, "over the limit of %d trials", TRIALS_MOST);
    json_t *trial = json_pack("{s:f, s:f, s:I, s:{}, s:{}}", "start", start, "end", end, "line",
                              (json_int_t)table_line(table), "ratings", "data");
    json_array_append_new(file->trials, trial);
    if (copy_text(table, file->known[LABEL], LABEL_MOST_BYTES, trial, "label", problem) != 0 ||
        copy_text(table, file->known[CONDITION], LABEL_MOST_BYTES, trial, "condition", problem) !=
            0)
        return -1;
    for (int column = 0; column < table_column_count(table); column++)
        if (read_further(file, column, trial, problem) != 0)
            return -1;
    return 0;
}

static void warn(struct trial_file *file, char *text)
{
    char *placed = text_format("%s: %s", file->path, text);
    json_array_append_new(file->warnings, json_text(placed));
    free(placed);
    free(text);
}

/* Leaves its cells either as ratings or as the trials' data. A few odd cells are slips. */
static int settle_column(struct trial_file *file, const struct further_column *column,
                         struct problem *problem)
{
    size_t rated = column->numbers + column->levels, index;
    bool rates = rated > 0 && rated >= column->texts && name_is_plain(column->state);
    if (rates && column->texts > 0)
        return problem_set(problem, "%s; a rating is a number, high, low or an empty cell",
                           column->first_text.text);
    if (rates && column->numbers > 0 && column->levels > 0)
        return problem_set(problem, "%s", column->first_level.text);
    if (!rates && rated + column->texts > 0)
        warn(file, text_format("'%.64s' rates nothing, since %s; it is kept as the trials' data",
                               column->state,
                               column->texts ? "it is not numbers, or high and low"
                                             : "a state's name is 1 to 32 of a-z, 0-9 and _"));
    json_t *trial;
    json_array_foreach (file->trials, index, trial)
        json_object_del(json_object_get(trial, rates ? "data" : "ratings"), column->state);
    return 0;
}

static int compare_trials(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    double difference = row_number(a, "start") - row_number(b, "start");
    if (difference == 0)
        difference = (double)(row_integer(a, "line") - row_integer(b, "line"));
    return (difference > 0) - (difference < 0);
}

static void sort_trials(json_t *trials)
{
    size_t count = json_array_size(trials);
    json_t **sorted = allocate(count, sizeof(json_t *));
    for (size_t i = 0; i < count; i++)
        sorted[i] = json_incref(json_array_get(trials, i));
    qsort(sorted, count, sizeof(json_t *), compare_trials);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(trials, i, sorted[i]);
    free(sorted);
}

static int check_times(struct trial_file *file, struct problem *problem)
{
    const struct timeline *span = file->timeline;
    size_t index, count = json_array_size(file->trials), outside = 0, beyond = 0, overlaps = 0;
    json_int_t beyond_line = 0, overlap_line = 0;
    json_t *trial, *before = NULL;
    json_array_foreach (file->trials, index, trial) {
        double start = row_number(trial, "start"), end = row_number(trial, "end");
        json_int_t line = row_integer(trial, "line");
        if (start == row_number(before, "start") && end == row_number(before, "end"))
            return problem_set(problem, "%s:%lld: the same times as line %lld", file->path, line,
                               (json_int_t)row_integer(before, "line"));
        outside += start >= span->last_time || end <= span->first_time;
        if ((start < span->first_time - OUTSIDE_LEAST_S ||
             end > span->last_time + OUTSIDE_LEAST_S) &&
            beyond++ == 0)
            beyond_line = line;
        if (start < row_number(before, "end") && overlaps++ == 0)
            overlap_line = line;
        before = trial;
    }
    if (2 * outside > count)
        return problem_set(problem,
                           "%s:%lld: %zu of %zu trials lie outside the recording's %.1f to %.1f s; "
                           "times are seconds, unless the header says as in 'start (ms)'",
                           file->path, beyond_line, outside, count, span->first_time,
                           span->last_time);
    if (beyond > 0)
        warn(file,
             text_format("%zu of %zu trials reach beyond the recording's %.1f to %.1f s, first "
                         "on line %lld",
                         beyond, count, span->first_time, span->last_time, beyond_line));
    if (overlaps > 0)
        warn(file, text_format("%zu of %zu trials begin before the one before has ended, first on "
                               "line %lld",
                               overlaps, count, overlap_line));
    return 0;
}

static int read_trials(struct trial_file *file, struct problem *problem)
{
    int status = find_columns(file, problem) == 0 ? 1 : -1;
    while (status > 0 && (status = table_next(file->table, problem)) > 0) {
        int wanted = is_wanted(file, problem);
        if (wanted < 0 || (wanted && read_trial(file, problem) != 0))
            return -1;
    }
    if (status < 0)
        return -1;
    if (json_array_size(file->trials) == 0)
        return file->known[PARTICIPANT] >= 0 && file->participant
                   ? problem_set(problem, "%s: no trials of '%s'", file->path, file->participant)
                   : problem_set(problem, "%s: no trials below the header", file->path);
    for (int column = 0; column < table_column_count(file->table); column++)
        if (settle_column(file, &file->further[column], problem) != 0)
            return -1;
    sort_trials(file->trials);
    return check_times(file, problem);
}

json_t *trial_file_read(const char *path, const char *participant, const struct timeline *timeline,
                        json_t *warnings, struct problem *problem)
{
    struct trial_file *file = allocate(1, sizeof *file);
    json_t *trials = file->trials = json_array();
    file->path = path;
    file->participant = participant;
    file->timeline = timeline;
    file->warnings = warnings;
    file->table = table_open_judged(path, judge, NULL, "start", problem);
    if (!file->table || read_trials(file, problem) != 0)
        json_decrefp(&trials);
    table_close(file->table);
    free(file->first_participant);
    free(file);
    return trials;
}
