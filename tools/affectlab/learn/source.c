#include "tools/affectlab/learn/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "tools/affectlab/learn/losses.h"
#include "tools/affectlab/learn/wording.h"

#define UNNAMED_STATE "preference"

struct source source = {.least_good_share = NOT_GIVEN, .window_s = NOT_GIVEN};

struct poptOption source_options[] = {
    {"database", 'd', POPT_ARG_ARGV, &source.databases, 0, "recorded sessions; may be repeated",
     "FILE"},
    {"objects", 0, POPT_ARG_STRING, &source.objects, 0, "CSV: id,subject,FEATURES...", "FILE"},
    {"least-good", 0, POPT_ARG_DOUBLE, &source.least_good_share, 0,
     "share of good signal that heart and skin each need (default: 0.7, or a third in a whole "
     "trial)",
     "SHARE"},
    {"ignore", 0, POPT_ARG_STRING, &source.filter.ignore, 0,
     "columns to leave out, such as 'bvp_*'", "LIST"},
    POPT_TABLEEND,
};

struct poptOption source_answer_options[] = {
    {"pairs", 0, POPT_ARG_STRING, &source.pairs, 0, "CSV: subject,preferred,other", "FILE"},
    {"answers", 0, POPT_ARG_STRING, &source.answers, 0, "CSV: subject,first,second,state,choice",
     "FILE"},
    {"state", 0, POPT_ARG_STRING, &source.state, 0, "only this state; names that of a pairs file",
     "NAME"},
    {"variant", 0, POPT_ARG_STRING, &source.variant, 0, "only answers about this variant", "NAME"},
    {"without-variant", 0, POPT_ARG_STRING, &source.without_variant, 0,
     "no answers about this variant", "NAME"},
    POPT_TABLEEND,
};

struct poptOption source_feature_options[] = {
    {"features", 0, POPT_ARG_STRING, &source.filter.keep, 0,
     "only these beside the controls, such as 'hr_mean,sc_*' or 'paper'", "LIST"},
    {"controls", 0, POPT_ARG_STRING, &source.controls, 0,
     "columns of --objects that are assigned controls, as the camera's are", "LIST"},
    {"window", 0, POPT_ARG_DOUBLE, &source.window_s, 0,
     "seconds that features cover, at each trial's end unless --whole (default: 90)", "S"},
    {"whole", 0, POPT_ARG_NONE, &source.whole, 0,
     "average windows over each whole trial (the default for imported ones)"},
    {"relative", 0, POPT_ARG_NONE, &source.relative, 0,
     "take levels against each player's baseline"},
    POPT_TABLEEND,
};

static int read_controls(struct problem *problem)
{
    char *copy = text_copy(source.controls), *rest = copy;
    int status = 0;
    for (const char *name; !status && (name = strsep(&rest, ", "));)
        if (*name && (control_name_check(name, problem) ||
                      !controls_add(&source.filter.controls, name, NULL, problem)))
            status = -1;
    free(copy);
    return status;
}

int source_check(void)
{
    bool files = source.objects || source.pairs || source.answers;
    if (source.without_answers && !source.databases == !source.objects)
        return command_misuse("give one of --database and --objects");
    if (!source.without_answers &&
        (source.databases ? files : !source.objects || !source.pairs == !source.answers))
        return command_misuse("give --database, or --objects with one of --pairs and --answers");
    struct problem problem;
    if (source.controls && source.databases)
        return command_misuse("--controls goes with --objects: a database names its own");
    if (read_controls(&problem))
        return command_misuse("--controls: %s", problem.text);
    if (trial_rules_read(&source.rules, source.window_s, source.whole, source.least_good_share,
                         &problem))
        return command_misuse("%s", problem.text);
    if (source.state && !strcasecmp(source.state, "all"))
        source.state = NULL;
    return 0;
}

static int read_databases(struct observations *observations, struct problem *problem)
{
    struct trial_rules rules = source.rules;
    if ((source.window_s == NOT_GIVEN && trial_rules_fit(&rules, source.databases, problem)) ||
        observations_read_databases(observations, source.databases, &rules, &source.filter,
                                    problem))
        return -1;
    if (observations->answer_count || source.without_answers)
        return 0;
    sentences_print(observations->notes, NULL, false);
    return problem_set(problem, "found %zu trials and no answers or ratings about them",
                       observations->ids.count);
}

static int read_data(struct observations *observations, struct problem *problem)
{
    if (source.databases)
        return read_databases(observations, problem);
    if (observations_read_objects(observations, source.objects, &source.filter, problem))
        return -1;
    for (size_t i = 0; source.controls && i < source.filter.controls.count; i++)
        if (controls_find(&observations->controls, source.filter.controls.items[i].name) < 0)
            return problem_set(problem, "%s has no column '%s', which --controls names",
                               source.objects, source.filter.controls.items[i].name);
    if (source.without_answers)
        return 0;
    if (source.answers)
        return observations_read_answers(observations, source.answers, problem);
    return observations_read_pairs(observations, source.pairs,
                                   source.state ? source.state : UNNAMED_STATE, problem);
}

static int name_list_choose(const struct name_list *list, const char *what, const char *name,
                            struct problem *problem)
{
    return name_choose(what, name, (const char *const *)list->names, list->count, problem);
}

static int filter_variant(struct observations *observations, const char *name, bool wanted,
                          struct problem *problem)
{
    if (!name)
        return 0;
    if (name_list_choose(&observations->variants, "variant", name, problem) < 0)
        return -1;
    char *const *labels = observations->variants.names;
    size_t kept = 0;
    for (size_t i = 0; i < observations->answer_count; i++) {
        struct answer answer = observations->answers[i];
        bool about = !strcasecmp(labels[observations->objects[answer.first].variant], name) ||
                     !strcasecmp(labels[observations->objects[answer.second].variant], name);
        if (about == wanted)
            observations->answers[kept++] = answer;
    }
    sentence_add(observations->notes, "%zu answers are left out, being %s the variant %s.",
                 observations->answer_count - kept, wanted ? "not about" : "about", name);
    observations->answer_count = kept;
    return 0;
}

/* A participant's baseline is the union of their trials', so the first two make the third. */
enum {
    BY_REST = 1,
    BY_FIRST_SIGNAL = 2,
    BASELINE_KINDS = 4
};
static const char *const baseline_names[BASELINE_KINDS] = {"none", "rest", "provisional", "mixed"};
static const char *const baseline_words[BASELINE_KINDS] = {
    "There is no baseline, and so no levels, for", "Levels are taken against a rest period for",
    "With no rest period, levels are taken against the provisional baseline (the session's first "
    "good signal) for",
    "Levels are taken against a rest period in some sessions, and the provisional baseline in "
    "others, for"};

static void note_baselines(struct observations *observations, const int *kinds, int kind)
{
    char *names;
    size_t size, count = 0;
    FILE *text = required(open_memstream(&names, &size));
    for (size_t i = 0; i < observations->participants.count; i++) {
        if (kinds[i] != kind)
            continue;
        json_t *name = json_text(observations->participants.names[i]);
        fprintf(text, "%s%s", count++ ? ", " : "", json_string_value(name));
        json_object_set_new(observations->baselines, json_string_value(name),
                            json_string(baseline_names[kind]));
        json_decref(name);
    }
    fclose(text);
    if (count)
        sentence_add(observations->notes, "%s %s.", baseline_words[kind], names);
    free(names);
}

static int tell_baselines(struct observations *observations, struct problem *problem)
{
    int *kinds = allocate(observations->participants.count, sizeof *kinds), any = 0;
    for (size_t i = 0; i < observations->ids.count; i++) {
        const struct object *object = &observations->objects[i];
        if (object->rest && !object->exclusion)
            any |= kinds[object->participant] |= object->provisional ? BY_FIRST_SIGNAL : BY_REST;
    }
    observations->baselines = json_object();
    for (int kind = 1; kind <= BASELINE_KINDS; kind++)
        note_baselines(observations, kinds, kind % BASELINE_KINDS);
    free(kinds);
    return any ? 0
               : problem_set(problem, "--relative needs %s",
                             source.databases ? "baselines, and no trial has one"
                                              : "a row for each subject with the variant 'rest'");
}

int source_read(struct observations *observations, struct problem *problem)
{
    *observations = (struct observations){.window_s = source.rules.window_s, .notes = json_array()};
    if (read_data(observations, problem) ||
        filter_variant(observations, source.variant, true, problem) ||
        filter_variant(observations, source.without_variant, false, problem))
        return -1;
    if (source.state && observations->states_named &&
        name_list_choose(&observations->states, "state", source.state, problem) < 0)
        return -1;
    if (source.filter.keep && *source.filter.keep && !observations->columns.count)
        return problem_set(problem, "--features '%s' matches no feature", source.filter.keep);
    return source.relative ? tell_baselines(observations, problem) : 0;
}

void source_print(const struct observations *observations)
{
    sentences_print(observations->notes, NULL, false);
    losses_print(observations->losses);
}

void source_report(const struct observations *observations, struct report *report)
{
    sentences_report(observations->notes, report, NULL, false);
    losses_report(observations->losses, report);
}

void source_describe(const struct observations *observations, json_t *result)
{
    json_object_update_new(result, json_pack("{sO* sO*}", "losses", observations->losses,
                                             "baselines", observations->baselines));
}

bool source_wants(const struct observations *observations, size_t state)
{
    return !source.state || !observations->states_named ||
           !strcasecmp(source.state, observations->states.names[state]);
}

json_t *source_files(void)
{
    const char *tables[] = {source.objects, source.pairs ? source.pairs : source.answers, NULL};
    json_t *files = json_array();
    for (const char **path = source.databases ? source.databases : tables; *path; path++)
        json_array_append_new(files, json_text(basename(*path)));
    return files;
}
