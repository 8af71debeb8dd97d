#include <limits.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "proto/files/output.h"
#include "tools/affectlab/epochs/output.h"
#include "tools/affectlab/input/input.h"
#include "tools/command/command.h"

static char *manifest, *events_path, *only, *ignored;
static char *out_path, *report_path, *responses_path, *participants_path;
static const char **database_paths;
static double before_s = 5, after_s = 15;
static long seed = 1;
static int prints_json;

static int read_study(struct epoch_study *study, int operand_count, const char *const *operands,
                      struct problem *problem)
{
    json_t *paths = json_array();
    for (const char **path = database_paths; path && *path; path++)
        json_array_append_new(paths, json_string_nocheck(*path));
    int status = manifest ? epochs_read_manifest(study, manifest, problem)
                 : database_paths
                     ? epochs_read_databases(study, paths, problem)
                     : epochs_read_files(study, operands, operand_count, events_path, problem);
    json_decref(paths);
    if (status || study->kind_count)
        return status;
    if (study->outside)
        return problem_set(problem,
                           "all %zu events lie outside their recordings: are their times on "
                           "the recording's clock?",
                           study->outside);
    return problem_set(
        problem, only || ignored ? "--only and --ignore leave no events"
                                 : "there are no events: give a CSV of time,event with --events, "
                                   "in a manifest, or as NAME.events.csv beside NAME.csv");
}

/* Copies a table that was gathered in a temporary file, and closes that. Outputs are opened only
 * now, since reading a database decides who may see them. */
static int write_gathered(FILE *gathered, const char *path, int status, struct problem *problem)
{
    if (!gathered)
        return status;
    FILE *file = status ? NULL : output_open(NULL, path, problem);
    if (file && (fflush(gathered) || fseek(gathered, 0, SEEK_SET)))
        status = problem_set(problem, "%s: no room for a temporary copy", path);
    char bytes[BUFSIZ];
    for (size_t size; file && !status && (size = fread(bytes, 1, sizeof bytes, gathered)) > 0;)
        fwrite(bytes, 1, size, file);
    fclose(gathered);
    return output_close(file, file ? status : -1, problem);
}

static int gather(struct table_writer *table, const char *path, const char *const *header,
                  size_t count, struct problem *problem)
{
    if (!path)
        return 0;
    if (!(table->file = tmpfile()))
        return problem_set(problem, "%s: cannot make a temporary file", path);
    table_put_names(table, header, count);
    table_end_row(table);
    return 0;
}

static int write_results(const struct epoch_study *study, struct problem *problem)
{
    if (report_path && epochs_write_report(study, report_path, problem))
        return -1;
    FILE *file = out_path ? output_open(NULL, out_path, problem) : NULL;
    if (file)
        epochs_write_curves(study, file);
    if (out_path && output_close(file, file ? 0 : -1, problem))
        return -1;
    if (prints_json)
        command_print_json(epochs_to_json(study));
    else if (!out_path)
        epochs_write_curves(study, stdout);
    if (study->outside)
        command_warn("events that lie outside their recordings, and were left out: %zu",
                     study->outside);
    return 0;
}

static int run(int operand_count, const char *const *operands)
{
    static const char *const event_header[] = {
        "participant", "recording", "event",     "time",      "amplitude",
        "latency",     "rise_time", "hr_change", "sc_change", "tension_change"};
    static const char *const own_header[] = {"participant", "event", "signal",
                                             "time",        "real",  "shifted"};
    if ((operand_count > 0) + (manifest != NULL) + (database_paths != NULL) != 1)
        return command_misuse("give recordings, --manifest or --database: one of the three");
    if (events_path && operand_count != 1)
        return command_misuse("--events goes with one recording; a manifest lists several");
    if (command_check_range("before", before_s, 0.25, EPOCH_BEFORE_MOST_S) ||
        command_check_range("after", after_s, 1, EPOCH_AFTER_MOST_S))
        return EXIT_MISUSED;
    struct problem problem;
    struct epoch_study study = {epochs_create(before_s, after_s, seed), only, ignored};
    int status = -(
        gather(&study.each_event, responses_path, event_header, COUNT_OF(event_header), &problem) ||
        gather(&study.each_participant, participants_path, own_header, COUNT_OF(own_header),
               &problem) ||
        read_study(&study, operand_count, operands, &problem));
    status = write_gathered(study.each_event.file, responses_path, status, &problem);
    status = write_gathered(study.each_participant.file, participants_path, status, &problem);
    if (!status)
        status = write_results(&study, &problem);
    for (size_t kind = 0; kind < study.kind_count; kind++)
        free(study.kinds[kind].name);
    epochs_free(study.epochs);
    return status ? command_fail(&problem) : EXIT_SUCCESS;
}

static const struct poptOption options[] = {
    {"events", 0, POPT_ARG_STRING, &events_path, 0,
     "CSV of time,event (default: NAME.events.csv, and the file's own markers)", "FILE"},
    {"manifest", 0, POPT_ARG_STRING, &manifest, 0, "or a CSV of participant, recording, events",
     "FILE"},
    {"database", 'd', POPT_ARG_ARGV, &database_paths, 0, "or one or more databases", "FILE"},
    {"only", 0, POPT_ARG_STRING, &only, 0, "use only these events; * matches anything", "LIST"},
    {"ignore", 0, POPT_ARG_STRING, &ignored, 0, "leave these events out", "LIST"},
    {"before", 0, POPT_ARG_DOUBLE | POPT_ARGFLAG_SHOW_DEFAULT, &before_s, 0,
     "seconds before an event", "S"},
    {"after", 0, POPT_ARG_DOUBLE | POPT_ARGFLAG_SHOW_DEFAULT, &after_s, 0, "and after it", "S"},
    {"out", 'o', POPT_ARG_STRING, &out_path, 0, "write the mean curves here (default: print them)",
     "FILE"},
    {"report", 0, POPT_ARG_STRING, &report_path, 0, "write the plots as an HTML page", "FILE"},
    {"responses", 0, POPT_ARG_STRING, &responses_path, 0,
     "write each event's amplitude and latency as CSV", "FILE"},
    {"participants", 0, POPT_ARG_STRING, &participants_path, 0,
     "write each participant's curves as CSV", "FILE"},
    {"json", 0, POPT_ARG_NONE, &prints_json, 0, "print the tests and the mean responses"},
    {"seed", 0, POPT_ARG_LONG | POPT_ARGFLAG_SHOW_DEFAULT, &seed, 0, "for the shifts", "N"},
    RECORDING_OPTIONS,
    POPT_TABLEEND,
};

const struct command epochs_command = {
    .name = "epochs",
    .operands = "[REC.csv...]",
    .summary = "average heart rate, skin and tension around each kind of event",
    .options = options,
    .most_operands = INT_MAX,
    .run = run,
};
