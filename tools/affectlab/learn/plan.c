#include "tools/affectlab/learn/plan.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/places.h"
#include "model/analysis/learn/parallel.h"
#include "model/base/memory.h"
#include "tools/affectlab/learn/source.h"

#define UNSET INT32_MIN
#define PERMUTATIONS_MOST 100000
#define PAPER_FOLDS 3
#define LINKED_TEST_FOLDS 10
#define RUNS_MOST 1000
#define GENERATIONS_MOST 100000

static const int default_permutations[LEARNER_COUNT] = {199, 19};

static struct {
    const char *learner, *select, *criterion, *camera_weights, *vectors;
    const char **ranges;
    long long seed;
    int permutations, folds, runs, population, generations, threads;
    int products;
} given = {.learner = "logistic",
           .select = "sfs",
           .seed = 1,
           .permutations = UNSET,
           .folds = UNSET,
           .runs = 20,
           .population = 1000,
           .generations = 100};

#define NUMBER (POPT_ARG_INT | POPT_ARGFLAG_SHOW_DEFAULT)

struct poptOption plan_options[] = {
    {"learner", 0, POPT_ARG_STRING, &given.learner, 0, "logistic (the default) or evolve", "NAME"},
    {"select", 0, POPT_ARG_STRING, &given.select, 0, "none, nbest, sfs (the default) or pfs",
     "NAME"},
    {"criterion", 0, POPT_ARG_STRING, &given.criterion, 0,
     "what selection raises: likelihood (logistic's default) or accuracy", "NAME"},
    {"camera-weights", 0, POPT_ARG_STRING, &given.camera_weights, 0,
     "alone (logistic's default): fitted before physiology can absorb them; or joint", "HOW"},
    {"products", 0, POPT_ARG_NONE, &given.products, 0, "offer each feature times each control"},
    {"range", 0, POPT_ARG_ARGV, &given.ranges, 0, "what 0 and 1 mean, such as height=6:15",
     "CONTROL=LOW:HIGH"},
    {"seed", 0, POPT_ARG_LONGLONG | POPT_ARGFLAG_SHOW_DEFAULT, &given.seed, 0,
     "the same seed gives the same model", "N"},
    {"permutations", 0, POPT_ARG_INT, &given.permutations, 0,
     "for the p-value; 0 skips it (default: 199, or 19 with evolve)", "N"},
    {"folds", 0, POPT_ARG_INT, &given.folds, 0,
     "of cross-validation (default: 3, and 10 to test on where pairs share trials)", "N"},
    {"runs", 0, NUMBER, &given.runs, 0, "of evolution, and of the paper's analyses", "N"},
    {"population", 0, NUMBER, &given.population, 0, "of evolution", "N"},
    {"generations", 0, NUMBER, &given.generations, 0, "of evolution", "N"},
    {"threads", 0, POPT_ARG_INT, &given.threads, 0,
     "results are the same at any (default: one per core)", "N"},
    {"vectors", 0, POPT_ARG_STRING, &given.vectors, 0,
     "plain, avx2 or avx512 (default: the widest that runs here)", "NAME"},
    POPT_TABLEEND,
};

static int check_within(const char *option, long long value, long long least, long long most,
                        struct problem *problem)
{
    if (value < least || value > most)
        return problem_set(problem, "--%s must be from %lld to %lld", option, least, most);
    return 0;
}

static int read_method(struct method *method, struct problem *problem)
{
    int learner = name_choose("learner", given.learner, learner_names, LEARNER_COUNT, problem);
    int selection =
        name_choose("selection", given.select, selection_names, SELECTION_COUNT, problem);
    int criterion = learner == LEARNER_LOGISTIC ? CRITERION_LIKELIHOOD : CRITERION_ACCURACY;
    int vectors = vectors_widest();
    if (given.criterion)
        criterion =
            name_choose("criterion", given.criterion, criterion_names, CRITERION_COUNT, problem);
    if (given.vectors)
        vectors = name_choose("vector set", given.vectors, vectors_names, VECTORS_COUNT, problem);
    static const char *const ways[] = {"joint", "alone"};
    /* A control is an input only where it was assigned, so its effect alone is its true one. */
    int alone = learner == LEARNER_LOGISTIC;
    if (given.camera_weights)
        alone = name_choose("camera weights", given.camera_weights, ways, COUNT_OF(ways), problem);
    if (learner < 0 || alone < 0 || selection < 0 || criterion < 0 || vectors < 0)
        return -1;
    if (vectors > (int)vectors_widest())
        return problem_set(problem, "this processor does not run %s", vectors_names[vectors]);
    if (learner == LEARNER_EVOLVE && criterion == CRITERION_LIKELIHOOD)
        return problem_set(problem, "--criterion likelihood needs --learner logistic");
    if (learner == LEARNER_EVOLVE && alone)
        return problem_set(problem, "--camera-weights alone needs --learner logistic");
    *method = (struct method){learner,
                              selection,
                              criterion,
                              given.folds == UNSET ? PAPER_FOLDS : given.folds,
                              given.runs,
                              .evolution = {given.population, given.generations, false, vectors},
                              .camera_first = alone};
    if (given.permutations == UNSET)
        given.permutations = default_permutations[learner];
    return 0;
}

static int read_range(const char *text, struct controls *ranges, struct problem *problem)
{
    char name[NAME_SIZE], *end;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(text, "="), text);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    struct control *control = controls_add(ranges, name, NULL, problem);
    if (!control)
        return problem_prefix(problem, "--range: ");
    const char *numbers = text + strlen(name) + (text[strlen(name)] == '=');
    double low = strtod(numbers, &end), high = NAN;
    if (end != numbers && *end == ':')
        high = strtod(numbers = end + 1, &end);
    if (end == numbers || *end || !(fabs(high - low) > 1e-9 && fabs(low) + fabs(high) < 1e50))
        return problem_set(
            problem, "--range '%s': expected %s=LOW:HIGH, with two different numbers", text, name);
    control->range = (struct axis_range){low, high};
    return 0;
}

int plan_read(struct plan *plan, struct problem *problem)
{
    if (read_method(&plan->method, problem) ||
        check_within("seed", given.seed, 0, INT64_MAX, problem) ||
        check_within("permutations", given.permutations, 0, PERMUTATIONS_MOST, problem) ||
        check_within("folds", plan->method.folds, 2, FOLDS_MOST, problem) ||
        check_within("runs", given.runs, 1, RUNS_MOST, problem) ||
        check_within("population", given.population, 2, POPULATION_MOST, problem) ||
        check_within("generations", given.generations, 1, GENERATIONS_MOST, problem) ||
        check_within("threads", given.threads, 0, THREADS_MOST, problem))
        return -1;
    for (const char **range = given.ranges; range && *range; range++)
        if (read_range(*range, &plan->ranges, problem))
            return -1;
    plan->effort = (struct effort){given.seed, given.threads};
    plan->permutations = given.permutations;
    plan->products = given.products;
    return 0;
}

/* Pairs that share trials hold less than their number suggests. Testing on a third of the people
 * would then leave too little to learn from, and understate the saved model. */
void plan_suit(struct plan *plan, const struct preferences *data)
{
    if (given.folds == UNSET && plan->method.learner == LEARNER_LOGISTIC &&
        pairs_design_effect(data) > 1)
        plan->method.test_folds = LINKED_TEST_FOLDS;
}

json_t *plan_json(const struct plan *plan)
{
    const struct method *method = &plan->method;
    json_t *settings = json_pack(
        "{ss sI ss ss ss si si sI sb sb}", "version", affectd_version, "seed",
        (json_int_t)plan->effort.seed, "learner", learner_names[method->learner], "select",
        selection_names[method->selection], "criterion", criterion_names[method->criterion],
        "folds", method->folds, "runs", method->runs, "permutations",
        (json_int_t)plan->permutations, "products", plan->products, "relative", source.relative);
    json_object_set_new(settings, "test_folds", json_integer(method_test_folds(method)));
    json_object_set_new(settings, "camera_weights",
                        json_string(method->camera_first ? "alone" : "joint"));
    if (method->learner == LEARNER_EVOLVE) {
        json_object_set_new(settings, "population", json_integer(method->evolution.population));
        json_object_set_new(settings, "generations", json_integer(method->evolution.generations));
    }
    return settings;
}
