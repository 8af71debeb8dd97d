/* affectlab import: its options, and what it prints. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/session/participant.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "tools/affectlab/data/selection.h"
#include "tools/affectlab/import/manifest.h"

#define NOTES_MOST_BYTES 4096

static struct job_settings settings;
static char *manifest_path, *trials_path, *events_path, *notes;
static int as_json;

static const struct poptOption options[] = {
    DATABASE_OPTION("where to add the session; made if missing"),
    PARTICIPANT_OPTION("whose recording it is"),
    {"manifest", 0, POPT_ARG_STRING, &manifest_path, 0,
     "import many, listed as participant,recording,trials", "FILE"},
    {"trials", 0, POPT_ARG_STRING, &trials_path, 0,
     "trials, as start,end,label and a column for each rating", "FILE"},
    {"rest", 0, POPT_ARG_STRING, &settings.rest, 0,
     "the trial that gives the baseline, or none (default: baseline, else rest)", "LABEL"},
    SESSION_OPTION("add the trials to this session, with no SOURCE"),
    {"replace", 0, POPT_ARG_NONE, &settings.replace, 0,
     "first remove an imported session's trials, ratings and rest"},
    {"events", 0, POPT_ARG_STRING, &events_path, 0,
     "markers, as time,event (default: NAME.events.csv, if it is there)", "FILE"},
    {"notes", 'n', POPT_ARG_STRING, &notes, 0, "kept with the session", "TEXT"},
    {"station", 's', POPT_ARG_STRING, &settings.station, 0, "where it was made (default: import)",
     "NAME"},
    {"start", 0, POPT_ARG_STRING, &settings.start, 0, "when it began, such as 2026-01-31T14:05:09Z",
     "TIME"},
    {"simulated", 0, POPT_ARG_NONE, &settings.simulated, 0, "label it as not from a person"},
    {"again", 0, POPT_ARG_NONE, &settings.again, 0,
     "add it even if it was imported or forgotten before"},
    {"json", 0, POPT_ARG_NONE, &as_json, 0, "print what was imported, as JSON"},
    RECORDING_OPTIONS,
    POPT_TABLEEND,
};

static int check_text(const char *option, const char *text, struct problem *problem)
{
    json_t *valid = json_string(text);
    bool good = !text || (valid && *text && strlen(text) <= NOTES_MOST_BYTES);
    json_decref(valid);
    return good ? 0
                : problem_set(problem, "%s takes 1 to %d bytes of UTF-8", option, NOTES_MOST_BYTES);
}

static int check_combination(bool has_source, struct problem *problem)
{
    bool has_session = selection.session != SELECTION_ALL;
    if (has_source + has_session + !!manifest_path != 1)
        return problem_set(problem,
                           "expected one of SOURCE, --manifest, and --session with --trials");
    if (manifest_path &&
        (selection.participant || trials_path || events_path || settings.start || settings.again))
        return problem_set(problem,
                           "--participant, --trials, --events, --start and --again are for "
                           "one recording, not for a manifest");
    if (has_session && (selection.participant || events_path || notes || settings.station ||
                        settings.start || settings.simulated || settings.again))
        return problem_set(problem, "--session takes only --trials, --rest and --replace");
    if (!manifest_path && !trials_path && (has_session || settings.rest || settings.replace))
        return problem_set(problem, "--session, --rest and --replace need --trials");
    return 0;
}

static int check_options(char participant[PARTICIPANT_SIZE], struct problem *problem)
{
    if (settings.station && !name_is_plain(settings.station))
        return problem_set(problem, "--station takes 1 to 32 of a-z, 0-9, _ and -");
    if (settings.start && isnan(date_parse(settings.start, DATE_LOCAL)))
        return problem_set(problem, "--start takes a time such as 2026-01-31T14:05:09Z");
    if (selection.participant && participant_read(selection.participant, participant, problem) != 0)
        return problem_prefix(problem, "--participant: ");
    if (check_text("--notes", notes, problem) != 0 ||
        check_text("--rest", settings.rest, problem) != 0)
        return -1;
    return input_check_options(problem);
}

static void print_job(const struct job *job)
{
    json_t *warnings = json_object_get(job->summary, "warnings");
    if (json_is_false(json_object_get(job->summary, "changed"))) {
        json_array_clear(warnings);
        json_array_append_new(warnings, json_sprintf("already imported as session %" PRId64
                                                     "; nothing was added",
                                                     job->session));
    }
    for (size_t i = 0; i < json_array_size(warnings); i++)
        command_warn("%s%s%s", job->source ? job->source : "", job->source ? ": " : "",
                     json_string_value(json_array_get(warnings, i)));
    if (as_json)
        command_print_json(json_incref(job->summary));
    else
        printf("%" PRId64 "\n", job->session);
}

static int import_one(struct job *job, struct problem *problem)
{
    if (job->source && job_read(job, problem) != 0)
        return -1;
    struct claim claim;
    int result = selection_claim(&claim, job->source ? DATABASE_CREATE : DATABASE_WRITE, problem);
    if (result == 0 && !job->source)
        result = job_read_for_session(job, claim.database, problem);
    if (result == 0 && job_store(job, claim.database, false, problem) != 0)
        result = problem_prefix(problem, "%s: ", selection.database);
    claim_close(&claim);
    if (result == 0)
        print_job(job);
    return result;
}

static int import_many(struct manifest *manifest, struct problem *problem)
{
    if (manifest_read(manifest, &settings, notes, problem) != 0)
        return -1;
    struct claim claim;
    int result = selection_claim(&claim, DATABASE_CREATE, problem);
    if (result == 0)
        result = manifest_store(manifest, claim.database, problem);
    claim_close(&claim);
    if (result != 0)
        return -1;
    json_t *sessions = json_array();
    for (size_t i = 0; i < manifest->count; i++) {
        json_array_append(sessions, manifest->jobs[i].summary);
        if (!as_json)
            printf("%" PRId64 "\n", manifest->jobs[i].session);
    }
    if (as_json)
        command_print_json(json_pack("{s:O}", "sessions", sessions));
    json_decref(sessions);
    return 0;
}

static int run(int operand_count, const char *const *operands)
{
    struct problem problem;
    char participant[PARTICIPANT_SIZE];
    if (!selection.database)
        return selection_misuse();
    if (check_combination(operand_count > 0, &problem) != 0 ||
        check_options(participant, &problem) != 0)
        return command_misuse("%s", problem.text);
    struct manifest manifest = {manifest_path};
    struct job job = {
        &settings,
        .source = text_copy(operand_count ? operands[0] : NULL),
        .participant = text_copy(selection.participant ? participant : NULL),
        .notes = text_copy(notes),
        .events_path = text_copy(events_path),
        .trials_path = text_copy(trials_path),
        .session = operand_count ? 0 : selection.session,
    };
    int result = manifest_path ? import_many(&manifest, &problem) : import_one(&job, &problem);
    manifest_release(&manifest);
    job_release(&job);
    return result == 0 ? EXIT_SUCCESS : command_fail(&problem);
}

const struct command import_command = {
    .name = "import",
    .operands = "[SOURCE]",
    .summary = "add recordings and their trials to a database",
    .options = options,
    .most_operands = 1,
    .run = run,
};
