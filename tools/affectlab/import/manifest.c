#include "tools/affectlab/import/manifest.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/lib/session/participant.h"
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "model/base/printable.h"
#include "tools/command/command.h"

#define ROWS_MOST 100000
#define FAULTS_MOST 20

enum {
    PARTICIPANT,
    RECORDING,
    TRIALS,
    EVENTS,
    NOTES,
    COLUMN_COUNT
};
static const char *const column_names[COLUMN_COUNT] = {"participant", "recording", "trials",
                                                       "events", "notes"};

static int find_columns(const struct table *table, int columns[COLUMN_COUNT],
                        struct problem *problem)
{
    for (int i = 0; i < COLUMN_COUNT; i++)
        if ((columns[i] = i <= RECORDING ? table_require(table, column_names[i], problem)
                                         : table_find(table, column_names[i])) < 0 &&
            i <= RECORDING)
            return -1;
    for (int column = 0; column < table_column_count(table); column++) {
        const char *name = table_column_name(table, column);
        if (!*name || name_find(name, column_names, COLUMN_COUNT) >= 0)
            continue;
        table_fail(table, problem,
                   "the column '%.64s' is not used; a manifest has participant, "
                   "recording, trials, events and notes",
                   name);
        command_warn("%s", problem->text);
    }
    return 0;
}

/* From the manifest's folder. NULL for an empty cell. */
static char *resolve(const char *manifest_path, const char *cell)
{
    if (text_is_missing(cell))
        return NULL;
    int folder = *cell == '/' ? 0 : (int)(basename(manifest_path) - manifest_path);
    char *path = text_format("%.*s%s", folder, manifest_path, cell);
    if (access(path, F_OK) != 0) /* as Windows writes folders */
        for (char *at = path + folder; (at = strchr(at, '\\'));)
            *at = '/';
    return path;
}

static int add_row(struct manifest *manifest, struct table *table, const int *columns,
                   struct job job, struct problem *problem)
{
    char code[PARTICIPANT_SIZE];
    const char *notes = table_text(table, columns[NOTES]);
    json_t *valid = json_string(notes);
    json_decref(valid);
    if (!valid)
        return table_fail(table, problem, "not UTF-8 text; save the file as 'CSV UTF-8'");
    if (manifest->count == ROWS_MOST)
        return table_fail(table, problem, "over the limit of %d rows", ROWS_MOST);
    if (participant_read(table_text(table, columns[PARTICIPANT]), code, problem) != 0)
        return table_fail(table, problem, "%s", problem->text);
    job.source = resolve(manifest->path, table_text(table, columns[RECORDING]));
    if (!job.source)
        return table_fail(table, problem, "no recording");
    job.participant = text_copy(code);
    job.notes = text_copy(*notes ? notes : job.notes);
    job.trials_path = resolve(manifest->path, table_text(table, columns[TRIALS]));
    job.events_path = resolve(manifest->path, table_text(table, columns[EVENTS]));
    manifest->jobs = reserve(manifest->jobs, &manifest->capacity, manifest->count + 1, sizeof job);
    manifest->lines =
        reserve(manifest->lines, &manifest->lines_capacity, manifest->count + 1, sizeof(size_t));
    manifest->lines[manifest->count] = table_line(table);
    manifest->jobs[manifest->count++] = job;
    return 0;
}

static int read_rows(struct manifest *manifest, struct job model, struct problem *problem)
{
    struct table *table = table_open(manifest->path, "@(participant|recording)", problem);
    int columns[COLUMN_COUNT],
        status = table && find_columns(table, columns, problem) == 0 ? 1 : -1;
    while (status > 0 && (status = table_next(table, problem)) > 0)
        if (add_row(manifest, table, columns, model, problem) != 0)
            status = -1;
    table_close(table);
    if (status == 0 && manifest->count == 0)
        return problem_set(problem, "%s: no recordings below the header", manifest->path);
    return status;
}

/* `seen` holds each digest's line, and each code by its lower case. */
static int check_job(struct manifest *manifest, size_t index, void *seen, struct problem *problem)
{
    struct job *job = &manifest->jobs[index];
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "checking %zu of %zu\r", index + 1, manifest->count);
    int result = job_read(job, problem);
    job_close_input(job);
    if (result != 0)
        return -1;
    int64_t twin = row_integer(seen, job->digest);
    if (twin)
        return problem_set(problem, "%s has the same samples as the recording on line %" PRId64,
                           job->source, twin);
    json_object_set_new(seen, job->digest, json_integer((json_int_t)manifest->lines[index]));
    char *folded = text_format("code %s", job->participant);
    for (char *letter = folded; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const char *known = row_text(seen, folded);
    if (known && strcmp(known, job->participant) != 0)
        result = problem_set(problem,
                             "'%s' differs only in case from '%s'; spell one person's code "
                             "one way",
                             job->participant, known);
    json_object_set_new(seen, folded, json_string(job->participant));
    free(folded);
    return result;
}

static int rehearse_job(struct manifest *manifest, size_t index, void *database,
                        struct problem *problem)
{
    return job_store(&manifest->jobs[index], database, true, problem);
}

typedef int row_check(struct manifest *manifest, size_t index, void *context,
                      struct problem *problem);

static int check_rows(struct manifest *manifest, row_check *check, void *context,
                      struct problem *problem)
{
    size_t faults = 0;
    for (size_t i = 0; i < manifest->count && faults < FAULTS_MOST; i++) {
        if (check(manifest, i, context, problem) == 0)
            continue;
        problem_prefix(problem, "%s:%zu: ", manifest->path, manifest->lines[i]);
        command_fail(problem);
        faults++;
    }
    if (faults == 0)
        return 0;
    return problem_set(problem, "%s: nothing was imported, since %s%zu of its %zu rows cannot be",
                       manifest->path, faults == FAULTS_MOST ? "at least " : "", faults,
                       manifest->count);
}

int manifest_read(struct manifest *manifest, const struct job_settings *settings, const char *notes,
                  struct problem *problem)
{
    if (read_rows(manifest, (struct job){settings, .notes = (char *)notes}, problem) != 0)
        return -1;
    json_t *seen = json_object();
    int result = check_rows(manifest, check_job, seen, problem);
    json_decref(seen);
    return result;
}

static void show_progress(const struct manifest *manifest, size_t index)
{
    const struct job *job = &manifest->jobs[index];
    bool changed = json_is_true(json_object_get(job->summary, "changed"));
    char *line =
        text_format("%zu of %zu: %s, %.0f min, %" PRId64 " trials: %s session %" PRId64, index + 1,
                    manifest->count, job->participant, row_number(job->summary, "duration") / 60,
                    row_integer(job->summary, "trials"),
                    !job->repeated ? "imported as"
                    : changed      ? "added to"
                                   : "already in",
                    job->session);
    fprintf(stderr, "%s\n", make_printable(line));
    free(line);
    const json_t *warnings = json_object_get(job->summary, "warnings");
    for (size_t i = 0; i < json_array_size(warnings) && (!job->repeated || changed); i++)
        command_warn("%s: %s", job->source, json_string_value(json_array_get(warnings, i)));
}

int manifest_store(struct manifest *manifest, sqlite3 *database, struct problem *problem)
{
    if (check_rows(manifest, rehearse_job, database, problem) != 0)
        return -1;
    for (size_t i = 0; i < manifest->count; i++) {
        int result = job_store(&manifest->jobs[i], database, false, problem);
        job_close_input(&manifest->jobs[i]);
        if (result != 0)
            return problem_prefix(problem,
                                  "%s:%zu: the rows before this one are stored, and another "
                                  "run carries on from here: ",
                                  manifest->path, manifest->lines[i]);
        show_progress(manifest, i);
    }
    return 0;
}

void manifest_release(struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->count; i++)
        job_release(&manifest->jobs[i]);
    free(manifest->jobs);
    free(manifest->lines);
}
