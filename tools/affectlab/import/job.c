#include "tools/affectlab/import/job.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <uuid.h>

#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/imports.h"
#include "model/base/memory.h"
#include "tools/affectlab/import/record.h"
#include "tools/affectlab/import/trial_file.h"
#include "tools/affectlab/import/trials.h"
#include "tools/affectlab/input/events.h"

#define DIGEST_BLOCK_SAMPLES 256
#define GAP_LEAST_S 0.11
#define GAP_LEAST_PERIODS 2.5
#define BEAT_GAP_LEAST_S 3.0

struct digest {
    uuid_t value;
    size_t width; /* values to a sample */
    double block[DIGEST_BLOCK_SAMPLES * (1 + CHANNEL_COUNT)];
    size_t used;
};

static void digest_block(struct digest *digest)
{
    uuid_t before;
    uuid_copy(before, digest->value);
    uuid_generate_sha1(digest->value, before, (const char *)digest->block,
                       digest->used * sizeof *digest->block);
    digest->used = 0;
}

static void digest_sample(struct digest *digest, const struct sample *sample)
{
    digest->block[digest->used++] = sample->time;
    memcpy(digest->block + digest->used, sample->value, digest->width * sizeof(double));
    digest->used += digest->width;
    if (digest->used == DIGEST_BLOCK_SAMPLES * (1 + digest->width))
        digest_block(digest);
}

/* When the next value is overdue in every channel of this sample; NaN if it has none. */
static double overdue_time(const struct input_file *input, const struct sample *sample)
{
    double wait_s = NAN;
    for (int i = 0; i < CHANNEL_COUNT; i++)
        if (!isnan(sample->value[i]))
            wait_s = fmax(fmax(wait_s, i < WAVEFORM_COUNT ? GAP_LEAST_S : BEAT_GAP_LEAST_S),
                          GAP_LEAST_PERIODS * input->channel[i].period_s);
    return sample->time + wait_s;
}

/* Finds the digest and the gaps. Returns the number of samples, or -1. */
static int64_t survey(struct job *job, struct problem *problem)
{
    struct input_file *input = job->input;
    /* Databases know a recording by its digest, so that of waveforms alone must never change. */
    bool has_beats = input_has(input, CHANNEL_RR) || input_has(input, CHANNEL_HR);
    struct digest digest = {.width = has_beats ? CHANNEL_COUNT : WAVEFORM_COUNT};
    struct sample sample;
    double previous = NAN, due = NAN;
    int64_t count = 0;
    int status;
    for (; (status = input_next(input, &sample, problem)) > 0; count++) {
        digest_sample(&digest, &sample);
        double overdue = overdue_time(input, &sample);
        if (isnan(overdue))
            continue;
        if (sample.time > due && !input->reports_gaps)
            input_gap(input, previous, sample.time, NAN);
        previous = sample.time;
        due = fmax(due, overdue);
    }
    digest_block(&digest);
    uuid_unparse_lower(digest.value, job->digest);
    return status < 0 ? -1 : count;
}

static json_t *warnings_of(const struct job *job)
{
    return json_object_get(job->summary, "warnings");
}

static int read_trials(struct job *job, const struct timeline *timeline, struct problem *problem)
{
    json_decrefp(&job->trials);
    if (job->trials_path)
        job->trials = trial_file_read(job->trials_path, job->participant, timeline,
                                      warnings_of(job), problem);
    if (job->trials_path && !job->trials)
        return -1;
    size_t index, ratings = 0;
    json_t *trial;
    json_array_foreach (job->trials, index, trial)
        ratings += json_object_size(json_object_get(trial, "ratings"));
    const char *label = job->settings->rest;
    if (job->trials && label && strcasecmp(label, "none") != 0 && !trials_rest(job->trials, label))
        json_array_append_new(warnings_of(job), json_sprintf("no trial is labelled '%s', so this "
                                                             "session has no rest",
                                                             label));
    return json_object_update_new(job->summary, json_pack("{s:I, s:I}", "trials",
                                                          (json_int_t)json_array_size(job->trials),
                                                          "ratings", (json_int_t)ratings));
}

int job_read(struct job *job, struct problem *problem)
{
    struct input_file *input = job->input = input_read(job->source, problem);
    if (!input)
        return -1;
    input_start_at_zero(input);
    if (job->settings->start)
        input->unix_time_at_zero = date_parse(job->settings->start, DATE_LOCAL);
    int64_t count = survey(job, problem);
    if (count < 0 || input_add_events(input, job->events_path, problem) != 0)
        return -1;
    json_decref(job->summary);
    job->summary = json_pack("{s:s, s:I, s:f, s:f, s:O, s:I, s:I, s:O}", "format", input->format,
                             "samples", (json_int_t)count, "duration", input->last_time,
                             "time_origin", input->origin, "channels", input->channels, "events",
                             (json_int_t)json_array_size(input->markers), "gaps",
                             (json_int_t)json_array_size(input->gaps), "warnings", input->warnings);
    return read_trials(
        job, &(struct timeline){input->first_time, input->last_time, input->unix_time_at_zero},
        problem);
}

int job_read_for_session(struct job *job, sqlite3 *database, struct problem *problem)
{
    json_t *row = imports_timeline(database, job->session, problem);
    if (!row)
        return -1;
    const char *started = row_text(row, "started_utc");
    struct timeline timeline = {row_number(row, "first_time"), row_number(row, "last_time"),
                                started ? date_parse(started, DATE_UTC) : NAN};
    if (!job->participant)
        job->participant = text_copy(row_text(row, "participant"));
    json_decref(row);
    job->summary = json_pack("{s:[]}", "warnings");
    return read_trials(job, &timeline, problem);
}

void job_close_input(struct job *job)
{
    input_close(job->input);
    job->input = NULL;
}

void job_release(struct job *job)
{
    job_close_input(job);
    json_decref(job->trials);
    json_decref(job->summary);
    free(job->source);
    free(job->participant);
    free(job->notes);
    free(job->events_path);
    free(job->trials_path);
}

static bool differs(const char *given, const char *stored)
{
    return given && (!stored || strcmp(given, stored) != 0);
}

/* A repeat is harmless, unless it brings something that would then be lost. */
static int accept_repeat(struct job *job, const json_t *earlier, struct problem *problem)
{
    job->session = row_integer(earlier, "session");
    job->repeated = true;
    const char *difference = NULL;
    if (differs(job->participant, row_text(earlier, "participant")))
        difference = "another participant code";
    else if (differs(job->notes, row_text(earlier, "notes")))
        difference = "other notes";
    else if (row_integer(earlier, "events") < row_integer(job->summary, "events"))
        difference = "fewer markers";
    if (!difference)
        return 0;
    return problem_set(problem,
                       "these samples were already imported as session %" PRId64
                       ", with %s; --again adds a second copy",
                       job->session, difference);
}

static int find_earlier(struct job *job, sqlite3 *database, struct problem *problem)
{
    json_t *earlier = imports_find(database, job->digest, problem);
    int result = earlier ? 0 : -1;
    if (row_integer(earlier, "session") > 0)
        result = accept_repeat(job, earlier, problem);
    else if (json_object_size(earlier) > 0)
        result = problem_set(problem, "these samples were erased by 'affectlab forget'; --again "
                                      "imports them all the same");
    json_decref(earlier);
    return result;
}

static int add_session(struct job *job, sqlite3 *database, struct problem *problem)
{
    if (!job->input && job_read(job, problem) != 0)
        return -1;
    const struct input_file *input = job->input;
    bool start_known = !isnan(input->unix_time_at_zero);
    char *full_path = realpath(input->path, NULL);
    json_t *device = json_pack("{s:o, s:b, s:O}", "file",
                               json_text(basename(full_path ? full_path : input->path)),
                               "start_known", start_known, "channels", input->channels);
    free(full_path);
    struct session_facts facts = {
        .station = job->settings->station ? job->settings->station : "import",
        .participant = job->participant,
        .notes = job->notes,
        .driver = input->format,
        .device = device,
        .started = start_known ? input->unix_time_at_zero : (double)time(NULL),
        .clock_origin = NAN,
        .simulated = job->settings->simulated,
    };
    job->session =
        record_session(database, job->input, &facts, job->trials,
                       trials_rest(job->trials, job->settings->rest), warnings_of(job), problem);
    json_decref(device);
    return job->session < 0 ? -1
                            : imports_set_digest(database, job->session, job->digest,
                                                 job->settings->again, problem);
}

static int complete_session(struct job *job, sqlite3 *database, bool rehearsal,
                            struct problem *problem)
{
    struct trial_addition addition = {job->session,
                                      job->trials_path,
                                      job->trials,
                                      rehearsal ? NULL
                                                : trials_rest(job->trials, job->settings->rest),
                                      job->settings->replace,
                                      warnings_of(job)};
    int added = job->trials ? trials_add(database, &addition, problem) : 0;
    json_object_set_new(job->summary, "changed", json_boolean(added > 0));
    return added < 0 ? -1 : 0;
}

int job_store(struct job *job, sqlite3 *database, bool rehearsal, struct problem *problem)
{
    if (database_begin(database, problem) != 0)
        return -1;
    int result = job->source && !job->settings->again ? find_earlier(job, database, problem) : 0;
    if (result == 0 && job->session > 0)
        result = complete_session(job, database, rehearsal, problem);
    else if (result == 0 && !rehearsal)
        result = add_session(job, database, problem);
    if (result != 0 || rehearsal) {
        database_rollback(database);
        return result;
    }
    json_object_update_new(job->summary,
                           json_pack("{s:I, s:b, s:s?}", "session", (json_int_t)job->session,
                                     "repeated", job->repeated, "participant", job->participant));
    return database_commit(database, problem);
}
