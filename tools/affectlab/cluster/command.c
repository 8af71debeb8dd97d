#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "model/analysis/learn/parallel.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/files/cluster_file.h"
#include "proto/files/output.h"
#include "proto/json/fields.h"
#include "tools/affectlab/cluster/attributes.h"
#include "tools/affectlab/cluster/results.h"
#include "tools/affectlab/cluster/what_if.h"
#include "tools/affectlab/input/input.h"
#include "tools/command/command.h"

#define DRAWS_MOST 1000000
#define DISTANCES_MOST 50000000 /* pairs times rows: 400 MB */

static char *manifest, *attributes_path, *using_path, *out_path, *report_path, *reactions_path,
    *distances_path, *dimension_list, *event_list, *ignore_list, *what_if_list, *from_list,
    *linkage;
static const char **database_paths;
static double before_s = NAN, after_s = NAN, threshold = NAN, exponent = NAN, recovery;
static long seed = 1, draws = 1000, cluster_count;
static int threads, prints_json;

/* Each is a list of strings, or NULL. */
struct lists {
    json_t *databases, *dimensions, *events, *ignored, *what_if, *from;
};

static json_t *split_list(const char *text)
{
    if (!text)
        return NULL;
    json_t *list = json_array();
    char *copy = text_copy(text), *rest = copy;
    for (char *item; (item = strsep(&rest, ","));) {
        item += strspn(item, " ");
        for (size_t length = strlen(item); length && item[length - 1] == ' ';)
            item[--length] = '\0';
        if (*item)
            json_array_append_new(list, json_text(item));
    }
    free(copy);
    return list;
}

static int check_if_given(const char *option, double value, double least, double most)
{
    return isnan(value) ? 0 : command_check_range(option, value, least, most);
}

static int check_lists(const struct lists *lists)
{
    const json_t *given[] = {lists->dimensions, lists->events, lists->what_if, lists->from};
    static const char *const options[] = {"dimensions", "events", "what-if", "from"};
    for (size_t i = 0; i < COUNT_OF(given); i++)
        if (given[i] && !json_array_size(given[i]))
            return command_misuse("--%s is empty", options[i]);
    for (size_t i = 0; i < json_array_size(lists->dimensions); i++)
        for (size_t j = 0; j < i; j++)
            if (!strcasecmp(json_string_value(json_array_get(lists->dimensions, i)),
                            json_string_value(json_array_get(lists->dimensions, j))))
                return command_misuse("--dimensions names one twice");
    return 0;
}

static int check_options(const struct lists *lists, struct grouping_options *options)
{
    struct problem problem;
    bool has_databases = json_array_size(lists->databases) > 0;
    if (manifest && has_databases)
        return command_misuse("give either --manifest or databases, not both");
    if (!manifest && !has_databases && !(using_path && what_if_list))
        return command_misuse("give --manifest or databases, or --using with --what-if");
    if (using_path && (out_path || distances_path || cluster_count || linkage || dimension_list ||
                       !isnan(before_s) || !isnan(after_s) || !isnan(threshold)))
        return command_misuse("--using makes no new clusters, so it takes no --out, --distances, "
                              "--clusters, --linkage, --dimensions, --before, --after or "
                              "--threshold");
    if (!what_if_list && (from_list || recovery != 0))
        return command_misuse("--from and --recovery need --what-if");
    int chosen = linkage ? name_choose("linkage", linkage, linkage_names, LINKAGE_COUNT, &problem)
                         : LINKAGE_WARD;
    if (chosen < 0)
        return command_misuse("%s", problem.text);
    *options = (struct grouping_options){
        chosen, cluster_count, isnan(exponent) ? EXPONENT_DEFAULT : exponent, seed, threads};
    bool bad = check_lists(lists) ||
               command_check_range("clusters", cluster_count, 0, CLUSTERS_MOST) ||
               check_if_given("before", before_s, HORIZON_LEAST_S, HORIZON_MOST_S) ||
               check_if_given("after", after_s, HORIZON_LEAST_S, HORIZON_MOST_S) ||
               check_if_given("threshold", threshold, 0, THRESHOLD_MOST) ||
               check_if_given("exponent", exponent, EXPONENT_LEAST, EXPONENT_MOST) ||
               command_check_range("recovery", recovery, 0, 1) ||
               command_check_range("bootstrap", draws, 0, DRAWS_MOST) ||
               command_check_range("threads", threads, 0, THREADS_MOST);
    return bad ? EXIT_MISUSED : 0;
}

static struct clusters *make_clusters(struct problem *problem)
{
    if (using_path) {
        struct clusters *clusters = clusters_load(using_path, problem);
        if (clusters && !isnan(exponent))
            clusters->exponent = exponent;
        return clusters;
    }
    struct clusters *clusters = allocate(1, sizeof *clusters);
    const struct reaction_rules usual = REACTION_RULES_DEFAULT;
    clusters->plan.rules = (struct reaction_rules){isnan(before_s) ? usual.before_s : before_s,
                                                   isnan(after_s) ? usual.after_s : after_s,
                                                   isnan(threshold) ? usual.threshold : threshold};
    clusters->all_events_cut = !event_list && !ignore_list;
    return clusters;
}

static void warn_of_unmatched(const struct cohort *cohort, const char *option,
                              const json_t *patterns)
{
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        const char *pattern = json_string_value(json_array_get(patterns, i));
        if (!json_object_get(cohort->matched, pattern))
            command_warn("--%s: no player met '%s'", option, pattern);
    }
}

static int gather(struct cohort *cohort, const struct lists *lists, struct problem *problem)
{
    cohort->seed = seed;
    cohort->only = lists->events;
    cohort->ignored = lists->ignored;
    cohort->clusters = make_clusters(problem);
    if (!cohort->clusters ||
        (manifest && cohort_read_manifest(cohort, manifest, lists->dimensions, problem)) ||
        (json_array_size(lists->databases) &&
         cohort_read_databases(cohort, lists->databases, lists->dimensions, problem)) ||
        (attributes_path && attributes_read_file(cohort, attributes_path, problem)))
        return -1;
    warn_of_unmatched(cohort, "events", lists->events);
    warn_of_unmatched(cohort, "ignore", lists->ignored);
    cohort_finish(cohort);
    return 0;
}

static int check_cohort(const struct cohort *cohort, struct problem *problem)
{
    size_t totals[OUTCOME_COUNT], players = 0;
    cohort_total_outcomes(cohort, totals);
    for (size_t i = 0; i < cohort->reaction_count; i++)
        players += !i || cohort->reactions[i].player != cohort->reactions[i - 1].player;
    if (!players)
        return problem_set(problem,
                           "no two players reacted to the same kind of event. Of %zu events, %zu "
                           "lie outside their recording, %zu are crowded, %zu have no signal, %zu "
                           "are below the threshold and %zu are of a kind that only one player met",
                           cohort->event_count, totals[OUTCOME_OUTSIDE], totals[OUTCOME_CROWDED],
                           totals[OUTCOME_NO_SIGNAL], totals[OUTCOME_TOO_SMALL],
                           totals[OUTCOME_RARE]);
    if ((size_t)cluster_count > players)
        return problem_set(problem, "%zu players with reactions cannot make %ld clusters", players,
                           cluster_count);
    if (pair_count(players) * clusters_rows(cohort->clusters) > DISTANCES_MOST)
        return problem_set(problem,
                           "pairs of players times events times dimensions come to over %d: "
                           "choose some with --events",
                           DISTANCES_MOST);
    return 0;
}

static int find_clusters(struct results *results, struct problem *problem)
{
    const struct cohort *cohort = results->cohort;
    const struct grouping_options *options = &results->options;
    struct population population = cohort_population(cohort);
    if (check_cohort(cohort, problem))
        return -1;
    /* First, so that only one set of distances is in memory at a time. */
    results->held_out = held_out_test(cohort->clusters, &population, options);
    results->grouping = grouping_fit(cohort->clusters, &population, options);
    const struct distances *distances = &results->grouping->distances;
    float *matrix = distances_matrix(distances);
    results->merges = tree_build(matrix, distances->players, options->linkage);
    free(matrix);
    results->support = bootstrap_run(distances, results->merges, options->linkage, results->draws,
                                     options->seed, options->threads);
    return 0;
}

static int analyse(struct results *results, struct cohort *cohort, const struct lists *lists,
                   struct problem *problem)
{
    if (using_path) {
        struct population population = cohort_population(cohort);
        results->grouping = grouping_place(cohort->clusters, &population);
        cohort->clusters = NULL;
    } else if (find_clusters(results, problem)) {
        return -1;
    }
    results->attributes = attributes_compare(cohort, results->grouping, seed);
    if (!lists->what_if)
        return 0;
    struct what_if plan = {lists->what_if, lists->from, recovery, seed};
    results->what_if = what_if_run(results->grouping->clusters, &plan, problem);
    return results->what_if ? 0 : -1;
}

static void write_clusters(const struct results *results, FILE *file)
{
    json_t *json = clusters_to_json(results->grouping->clusters), *all = results_to_json(results);
    static const char *const provenance[] = {"verdict", "cautions", "shifted", "held_out",
                                             "players"};
    for (size_t i = 0; i < COUNT_OF(provenance); i++)
        json_object_set(json, provenance[i], json_object_get(all, provenance[i]));
    json_dumpf(json, file, JSON_INDENT(1));
    fputc('\n', file);
    json_decref(all);
    json_decref(json);
}

static int write_file(const struct results *results, const char *path,
                      void (*write)(const struct results *results, FILE *file),
                      struct problem *problem)
{
    if (!path)
        return 0;
    FILE *file =
        path == out_path ? output_open_shared(path, problem) : output_open(NULL, path, problem);
    if (file)
        write(results, file);
    return output_close(file, 0, problem);
}

/* Beside the cluster file, unless that is a device or a pipe. NULL for none; free it. */
static char *choose_report_path(void)
{
    struct stat status;
    if (report_path || !out_path || lstat(out_path, &status) || !S_ISREG(status.st_mode))
        return text_copy(report_path);
    const char *dot = strrchr(out_path, '.');
    size_t stem =
        dot && strcasecmp(dot, ".json") == 0 ? (size_t)(dot - out_path) : strlen(out_path);
    return text_format("%.*s.html", (int)stem, out_path);
}

static int publish(const struct results *results, struct problem *problem)
{
    if (write_file(results, out_path, write_clusters, problem) ||
        write_file(results, reactions_path, results_write_reactions, problem) ||
        write_file(results, distances_path, results_write_distances, problem))
        return -1;
    char *page = choose_report_path();
    bool failed = page && results_write_page(results, page, problem);
    if (!failed && prints_json) {
        json_t *json = results_to_json(results);
        json_object_set_new(json, "report", json_text(page));
        command_print_json(json);
    } else if (!failed) {
        results_print(results);
        if (page)
            printf("\nReport: %s\n", page);
    }
    free(page);
    return failed ? -1 : 0;
}

static int run_checked(const struct lists *lists, const struct grouping_options *options)
{
    struct problem problem;
    struct cohort *cohort = cohort_create();
    struct results results = {cohort, *options, draws};
    bool failed = gather(cohort, lists, &problem) || analyse(&results, cohort, lists, &problem) ||
                  publish(&results, &problem);
    grouping_free(results.grouping);
    free(results.merges);
    free(results.support);
    json_decref(results.attributes);
    json_decref(results.what_if);
    cohort_free(cohort);
    return failed ? command_fail(&problem) : EXIT_SUCCESS;
}

static int run(int operand_count, const char *const *operands)
{
    struct lists lists = {json_array(),
                          split_list(dimension_list),
                          split_list(event_list),
                          split_list(ignore_list),
                          split_list(what_if_list),
                          split_list(from_list)};
    for (const char **path = database_paths; path && *path; path++)
        json_array_append_new(lists.databases, json_string_nocheck(*path));
    for (int i = 0; i < operand_count; i++)
        json_array_append_new(lists.databases, json_string_nocheck(operands[i]));
    struct grouping_options options = {0};
    int status = check_options(&lists, &options);
    if (!status)
        status = run_checked(&lists, &options);
    json_t *all[] = {lists.databases, lists.dimensions, lists.events,
                     lists.ignored,   lists.what_if,    lists.from};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        json_decref(all[i]);
    return status;
}

static const struct poptOption options[] = {
    {"manifest", 0, POPT_ARG_STRING, &manifest, 0, "CSV of player, recording, events", "FILE"},
    {"database", 'd', POPT_ARG_ARGV, &database_paths, 0, "or one or more databases", "FILE"},
    {"attributes", 0, POPT_ARG_STRING, &attributes_path, 0,
     "CSV of player and anything to set against the clusters", "FILE"},
    {"using", 0, POPT_ARG_STRING, &using_path, 0,
     "place the players in this cluster file's clusters, and make no new ones", "FILE"},
    {"out", 'o', POPT_ARG_STRING, &out_path, 0, "write the cluster file", "FILE"},
    {"report", 0, POPT_ARG_STRING, &report_path, 0, "write the HTML report (default: beside --out)",
     "FILE"},
    {"reactions", 0, POPT_ARG_STRING, &reactions_path, 0, "write the reactions as CSV", "FILE"},
    {"distances", 0, POPT_ARG_STRING, &distances_path, 0, "write the distances as CSV", "FILE"},
    {"json", 0, POPT_ARG_NONE, &prints_json, 0, "print one JSON object"},
    {"dimensions", 0, POPT_ARG_STRING, &dimension_list, 0,
     "what to analyse (default: arousal, and valence unless it would be a proxy)", "LIST"},
    {"events", 0, POPT_ARG_STRING, &event_list, 0, "use only these events; * matches anything",
     "LIST"},
    {"ignore", 0, POPT_ARG_STRING, &ignore_list, 0, "leave these events out", "LIST"},
    {"before", 0, POPT_ARG_DOUBLE, &before_s, 0, "the window before an event (default: 2)", "S"},
    {"after", 0, POPT_ARG_DOUBLE, &after_s, 0, "and after it (default: 8)", "S"},
    {"threshold", 0, POPT_ARG_DOUBLE, &threshold, 0,
     "how far a reaction must stand out; 0 keeps all (default: 2)", "SD"},
    {"clusters", 'k', POPT_ARG_LONG, &cluster_count, 0, "how many (default: the knee of the SSE)",
     "N"},
    {"linkage", 0, POPT_ARG_STRING, &linkage, 0, "ward (the default), average or complete", "NAME"},
    {"exponent", 0, POPT_ARG_DOUBLE, &exponent, 0, "of membership; the paper's is 1 (default: 4)",
     "X"},
    {"bootstrap", 0, POPT_ARG_LONG, &draws, 0, "draws at each scale; 0 skips it (default: 1000)",
     "N"},
    {"what-if", 0, POPT_ARG_STRING, &what_if_list, 0, "play these events to each cluster", "LIST"},
    {"from", 0, POPT_ARG_STRING, &from_list, 0, "from this state (default: the usual one)", "X,Y"},
    {"recovery", 0, POPT_ARG_DOUBLE, &recovery, 0,
     "going this share of the way back between events (default: 0)", "X"},
    {"seed", 0, POPT_ARG_LONG, &seed, 0, "of all random draws (default: 1)", "N"},
    {"threads", 0, POPT_ARG_INT, &threads, 0, "results are the same at any (default: one per core)",
     "N"},
    RECORDING_OPTIONS,
    POPT_TABLEEND,
};

const struct command cluster_command = {
    .name = "cluster",
    .operands = "[DATABASE...]",
    .summary = "group players by how they react to game events",
    .options = options,
    .most_operands = PLAYERS_MOST,
    .run = run,
};
