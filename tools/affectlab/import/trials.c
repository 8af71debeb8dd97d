#include "tools/affectlab/import/trials.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/imports.h"
#include "model/base/memory.h"

#define SAME_TIME_S 0.006 /* covers times that were rounded to hundredths */
#define REPLACE_ADVICE                                                                             \
    "; for an imported session, --replace puts this file's trials in place of its own"

static const char *label_of(const json_t *trial)
{
    return row_text(trial, "label") ? row_text(trial, "label") : row_text(trial, "condition");
}

const json_t *trials_rest(const json_t *trials, const char *label)
{
    const char *const labels[] = {label ? label : "baseline", label ? label : "rest"};
    for (size_t choice = 0; choice < COUNT_OF(labels) && strcasecmp(*labels, "none") != 0;
         choice++) {
        size_t index;
        const json_t *trial;
        json_array_foreach (trials, index, trial)
            if (label_of(trial) && strcasecmp(label_of(trial), labels[choice]) == 0)
                return trial;
    }
    return NULL;
}

struct rest trials_rest_period(const json_t *trial, double first_time, double last_time)
{
    if (!trial)
        return (struct rest){NAN, NAN};
    /* A rest ends with the first sample after it, so there has to be one. */
    double end = fmin(row_number(trial, "end"), last_time - 1.0 / GRID_RATE_HZ);
    double seconds = end - fmax(row_number(trial, "start"), first_time);
    return (struct rest){end, fmin(fmax(seconds, 0), WINDOW_LONGEST_S)};
}

void trials_warn_of_rest(const json_t *trial, json_t *warnings)
{
    json_array_append_new(warnings,
                          json_sprintf("the rest '%s' is too short, or has too little good "
                                       "signal, to give a baseline",
                                       label_of(trial)));
}

static void put_rating(struct session_rows *rows, int64_t number, const json_t *trial,
                       const char *state, const json_t *rating)
{
    struct answer_row answer = {state, .rating = json_number_value(rating),
                                .second_session = rows->session, .second_trial = number};
    rows_add_answer(rows, row_number(trial, "end"), &answer);
}

void trials_put(struct session_rows *rows, int64_t number, const json_t *trial)
{
    const json_t *data = json_object_get(trial, "data");
    const char *condition = row_text(trial, "condition"), *state;
    rows_start_trial(rows, number, row_number(trial, "start"), label_of(trial),
                     condition ? condition : label_of(trial), json_object_size(data) ? data : NULL);
    rows_end_trial(rows, number, row_number(trial, "end"), NULL, NULL);
    json_t *rating;
    json_object_foreach (json_object_get(trial, "ratings"), state, rating)
        put_rating(rows, number, trial, state, rating);
}

static bool has_label(const json_t *stored, const char *label)
{
    const char *name = row_text(stored, "name"), *condition = row_text(stored, "condition");
    return !label || (name && strcmp(name, label) == 0) ||
           (condition && strcmp(condition, label) == 0);
}

/* Returns how many ratings it added, or -1. */
static int complete_trial(struct session_rows *rows, const json_t *trial, const json_t *stored,
                          struct problem *problem)
{
    int64_t number = row_integer(stored, "trial");
    if (!has_label(stored, label_of(trial)))
        return problem_set(problem, "trial %" PRId64 " has these times and another label", number);
    int added = 0;
    const char *state;
    json_t *rating;
    json_object_foreach (json_object_get(trial, "ratings"), state, rating) {
        double earlier = row_number(json_object_get(stored, "ratings"), state);
        if (isnan(earlier)) {
            put_rating(rows, number, trial, state, rating);
            added++;
        } else if (earlier != json_number_value(rating)) {
            return problem_set(problem, "trial %" PRId64 " already rates %s as %g", number, state,
                               earlier);
        }
    }
    return added;
}

/* The stored trial with the same times, else one that overlaps, else NULL. Both lists are in order
 * of their starts, so `*first` only ever moves on. */
static const json_t *find_stored(const json_t *stored, size_t *first, const json_t *trial,
                                 bool *same)
{
    double start = row_number(trial, "start"), end = row_number(trial, "end");
    const json_t *overlapping = NULL, *other;
    while (row_number(json_array_get(stored, *first), "end_time") < start)
        ++*first;
    for (size_t i = *first; (other = json_array_get(stored, i)); i++) {
        double other_start = row_number(other, "start_time"),
               other_end = row_number(other, "end_time");
        *same = fabs(other_start - start) < SAME_TIME_S && fabs(other_end - end) < SAME_TIME_S;
        if (*same)
            return other;
        if (other_start > end)
            break;
        if (fmin(end, other_end) - fmax(start, other_start) > SAME_TIME_S)
            overlapping = other;
    }
    *same = false;
    return overlapping;
}

static int add_missing(struct session_rows *rows, const struct trial_addition *addition,
                       const json_t *stored, struct problem *problem)
{
    int64_t last = 0;
    size_t index, first = 0;
    const json_t *trial;
    json_array_foreach (stored, index, trial)
        last = row_integer(trial, "trial") > last ? row_integer(trial, "trial") : last;
    int total = 0;
    json_array_foreach (addition->trials, index, trial) {
        bool same;
        const json_t *other = find_stored(stored, &first, trial, &same);
        int added = 1;
        if (!other)
            trials_put(rows, ++last, trial);
        else if (same)
            added = complete_trial(rows, trial, other, problem);
        else
            added = problem_set(problem, "it overlaps trial %" PRId64 ", from %.15g to %.15g s",
                                row_integer(other, "trial"), row_number(other, "start_time"),
                                row_number(other, "end_time"));
        if (added < 0) {
            struct problem cause = *problem;
            return problem_set(problem, "%s:%" PRId64 ": in session %" PRId64 ", %s" REPLACE_ADVICE,
                               addition->path, row_integer(trial, "line"), addition->session,
                               cause.text);
        }
        total += added;
    }
    return total;
}

static void ignore_update(void *context, const struct body_update *update)
{
    (void)context;
    (void)update;
}

/* Stores what session_rest would have: 1, 0 if the rest gives no baseline, or -1. */
static int measure_rest(sqlite3 *database, struct session_rows *rows, struct rest rest,
                        struct problem *problem)
{
    struct archive_samples *samples = archive_samples_open(database, rows->session, problem);
    if (!samples)
        return -1;
    struct body *body = required(body_create());
    body_keep(body, rest.seconds);
    struct sample sample = {-INFINITY};
    struct problem refusal;
    int status = 1;
    while (sample.time < rest.end_time &&
           (status = archive_samples_next(samples, &sample, problem)) > 0)
        body_push(body, &sample, ignore_update, NULL);
    archive_samples_close(samples);
    if (status >= 0)
        status = body_rest(body, rest.seconds, &refusal) == 0;
    if (status > 0) {
        json_t *value = json_pack("{s:f}", "seconds", rest.seconds);
        rows_add_change(rows, 0, "keep", value, "operator");
        rows->last_sample_time = sample.time;
        rows_add_change(rows, sample.time, "rest", value, "operator");
        rows_add_baseline(rows, sample.time, body_baseline(body));
        json_decref(value);
    }
    body_destroy(body);
    return status;
}

static int add_rest(sqlite3 *database, struct session_rows *rows,
                    const struct trial_addition *addition, const json_t *session,
                    struct problem *problem)
{
    if (!addition->rest || row_integer(session, "rests") > 0)
        return 0;
    if (!row_integer(session, "imported"))
        return json_array_append_new(
            addition->warnings, json_string("a session that was recorded live keeps its baseline"));
    rows->change_count = row_integer(session, "changes");
    struct rest rest = trials_rest_period(addition->rest, row_number(session, "first_time"),
                                          row_number(session, "last_time"));
    int added = measure_rest(database, rows, rest, problem);
    if (added == 0)
        trials_warn_of_rest(addition->rest, addition->warnings);
    return added > 0 && imports_drop_baselines(database, rows->session, rest.end_time, problem)
               ? -1
               : added;
}

int trials_add(sqlite3 *database, const struct trial_addition *addition, struct problem *problem)
{
    if (addition->replaces && imports_drop_trials(database, addition->session, problem) != 0)
        return -1;
    json_t *session = imports_timeline(database, addition->session, problem);
    json_t *stored = session ? imports_trials(database, addition->session, problem) : NULL;
    struct batch batch = {0};
    struct session_rows rows = {&batch, addition->session, .last_sample_time = NAN};
    int added = stored ? add_missing(&rows, addition, stored, problem) : -1;
    int rests = added < 0 ? -1 : add_rest(database, &rows, addition, session, problem);
    if (rests < 0 || rows_flush(database, &batch, problem) != 0 ||
        (added + rests > 0 &&
         imports_note_trials(database, addition->session, basename(addition->path), problem) != 0))
        rests = -1;
    batch_free(&batch);
    json_decref(stored);
    json_decref(session);
    return rests < 0 ? -1 : added + rests;
}
