#include <stdlib.h>

#include "daemon/lib/os/places.h"
#include "tools/affectlab/learn/comparison.h"
#include "tools/affectlab/learn/destination.h"
#include "tools/affectlab/learn/source.h"
#include "tools/affectlab/learn/wording.h"

static struct comparison_request request;
static const char *report_path;
static int wants_json;

static int write_report(const json_t *comparison, const struct observations *observations,
                        struct problem *problem)
{
    struct report *report =
        report_new(observations->simulated ? "Conditions compared (simulated players)"
                                           : "Conditions compared");
    comparison_report_verdict(report, comparison);
    report_heading(report, "Data");
    json_t *files = source_files();
    report_paragraph(report, "From %s, by affectlab %s.", words_list(files).text, affectd_version);
    json_decref(files);
    source_report(observations, report);
    comparison_report_features(report, comparison);
    return report_finish(report, report_path, problem);
}

static int compare(const struct observations *observations, struct problem *problem)
{
    source_print(observations);
    json_t *comparison = comparison_run(observations, &request, problem);
    if (!comparison)
        return -1;
    int status = report_path ? write_report(comparison, observations, problem) : 0;
    json_object_set(comparison, "notes", observations->notes);
    source_describe(observations, comparison);
    if (!status && wants_json)
        command_print_json(json_incref(comparison));
    else if (!status)
        comparison_print(comparison);
    json_decref(comparison);
    return status;
}

static int run(int operand_count UNUSED, const char *const *operands UNUSED)
{
    source.without_answers = source.filter.body_only = true;
    source.whole |= source.window_s == NOT_GIVEN;
    request.relative = source.relative;
    if (source_check())
        return EXIT_MISUSED;
    if (request.by && request.conditions)
        return command_misuse("give one of --conditions and --by");
    struct problem problem;
    if (destination_check(report_path, false, &problem))
        return command_fail(&problem);
    struct observations observations;
    bool failed = source_read(&observations, &problem) || compare(&observations, &problem);
    observations_release(&observations);
    return failed ? command_fail(&problem) : EXIT_SUCCESS;
}

static const struct poptOption options[] = {
    {"conditions", 0, POPT_ARG_STRING, &request.conditions, 0,
     "only these; a pattern joins labels into one, as in 'task,rest_*'", "LIST"},
    {"by", 0, POPT_ARG_STRING, &request.by, 0,
     "instead of conditions, the trials rated high and low in this state", "STATE"},
    {"against", 0, POPT_ARG_STRING, &request.against, 0,
     "compare each condition with this one (default: every two)", "NAME"},
    {"report", 0, POPT_ARG_STRING, &report_path, 0, "write an HTML report", "FILE"},
    {"json", 0, POPT_ARG_NONE, &wants_json, 0, "print one JSON object, with every feature"},
    SOURCE_OPTIONS,
    SOURCE_FEATURE_OPTIONS,
    POPT_TABLEEND,
};

const struct command compare_command = {
    "compare", NULL, "compare the body between conditions, within participants", options, 0,
    0,         run};
