#include "tools/affectlab/study/analysis.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/archive.h"
#include "daemon/lib/store/row.h"
#include "daemon/lib/store/study_results.h"
#include "daemon/lib/study/file.h"
#include "model/analysis/study/contrast.h"
#include "model/base/memory.h"
#include "tools/affectlab/learn/comparison.h"
#include "tools/affectlab/learn/wording.h"

#define ADAPTED_ENOUGH 0.8

/* One answer, turned so that `one` comes before `other` in the study file, or is the adaptive. */
struct turned_choice {
    size_t question, one, other, participant;
    enum choice choice;
    double enjoyment_gain; /* hidden, of a simulated player; else NaN */
};

struct choices {
    const struct study *study;
    struct turned_choice *items;
    size_t count, unmatched;
};

static int rank(const struct study *study, size_t condition)
{
    return (int)condition - (study->conditions[condition].arm == ARM_ADAPTIVE) * CONDITIONS_MOST;
}

static bool read_choice(const struct study *study, const json_t *row, struct turned_choice *item)
{
    const char *conditions[CONDITIONS_MOST], *questions[QUESTIONS_MOST];
    size_t count = study->procedure.design.conditions;
    for (size_t i = 0; i < count; i++)
        conditions[i] = study->conditions[i].name;
    for (size_t i = 0; i < study->procedure.questions; i++)
        questions[i] = study->questions[i].name;
    int question = name_find(row_text(row, "question"), questions, study->procedure.questions);
    int first = name_find(row_text(row, "one"), conditions, count);
    int second = name_find(row_text(row, "other"), conditions, count);
    int choice = name_find(row_text(row, "choice"), four_way_names, CHOICE_COUNT);
    if (question < 0 || first < 0 || second < 0 || choice < 0 || first == second)
        return false;
    bool turned = rank(study, (size_t)second) < rank(study, (size_t)first);
    *item = (struct turned_choice){
        .question = (size_t)question,
        .one = (size_t)(turned ? second : first),
        .other = (size_t)(turned ? first : second),
        .participant = (size_t)row_integer(row, "enrolment_session"),
        .choice = (enum choice)(turned && choice < CHOICE_BOTH ? choice ^ 1 : choice),
        .enjoyment_gain = (turned ? -1 : 1) * row_number(row, "gain"),
    };
    return true;
}

static int by_comparison(const void *left, const void *right)
{
    const struct turned_choice *a = left, *b = right;
    const size_t keys[][2] = {{a->question, b->question},
                              {a->one, b->one},
                              {a->other, b->other},
                              {a->participant, b->participant}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static int read_choices(sqlite3 *database, struct choices *choices, struct problem *problem)
{
    json_t *rows = study_results_answers(database, choices->study->name, problem);
    if (!rows)
        return -1;
    choices->items = allocate(json_array_size(rows) + 1, sizeof *choices->items);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        bool known =
            read_choice(choices->study, json_array_get(rows, i), &choices->items[choices->count]);
        choices->count += known;
        choices->unmatched += !known;
    }
    json_decref(rows);
    qsort(choices->items, choices->count, sizeof *choices->items, by_comparison);
    return 0;
}

static json_t *describe(const struct study *study, const struct turned_choice *item, size_t pairs,
                        const char *measure, struct contrast contrast)
{
    return json_pack("{ss ss sI sI so s[oo] so}", "condition", study->conditions[item->one].name,
                     "against", study->conditions[item->other].name, "participants",
                     (json_int_t)contrast.participants, "pairs", (json_int_t)pairs, measure,
                     json_measure(contrast.interval.estimate), "interval",
                     json_measure(contrast.interval.low), json_measure(contrast.interval.high), "p",
                     json_measure(contrast.p));
}

static json_t *compare_answers(const struct study *study, const struct turned_choice *items,
                               size_t count)
{
    static const double worth[CHOICE_COUNT] = {1, 0, 0.5, 0.5};
    static const char *const keys[CHOICE_COUNT] = {"won", "lost", "both", "neither"};
    struct observation *observations = allocate(count, sizeof *observations);
    json_int_t counts[CHOICE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        observations[i] = (struct observation){items[i].participant, worth[items[i].choice]};
        counts[items[i].choice]++;
    }
    json_t *result = describe(study, items, count, "share", contrast_shares(observations, count));
    for (int choice = 0; choice < CHOICE_COUNT; choice++)
        json_object_set_new(result, keys[choice], json_integer(counts[choice]));
    free(observations);
    return result;
}

/* NULL unless the players were simulated. */
static json_t *compare_hidden(const struct study *study, const struct turned_choice *items,
                              size_t count)
{
    struct observation *observations = allocate(count, sizeof *observations);
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(items[i].enjoyment_gain))
            observations[known++] =
                (struct observation){items[i].participant, items[i].enjoyment_gain};
    json_t *result = known ? describe(study, items, known, "difference",
                                      contrast_differences(observations, known))
                           : NULL;
    free(observations);
    return result;
}

static void add_comparisons(json_t *analysis, const struct choices *choices)
{
    const struct study *study = choices->study;
    json_t *questions = json_object(), *hidden = json_array();
    for (size_t i = 0; i < study->procedure.questions; i++)
        json_object_set_new(questions, study->questions[i].name, json_array());
    for (size_t start = 0, end = 0; start < choices->count; start = end) {
        const struct turned_choice *item = &choices->items[start];
        while (end < choices->count && choices->items[end].question == item->question &&
               choices->items[end].one == item->one && choices->items[end].other == item->other)
            end++;
        json_array_append_new(json_object_get(questions, study->questions[item->question].name),
                              compare_answers(study, item, end - start));
        if (item->question == 0)
            json_array_append_new(hidden, compare_hidden(study, item, end - start));
    }
    for (size_t i = 0; i < study->procedure.questions; i++)
        tests_correct(json_object_get(questions, study->questions[i].name));
    json_object_set_new(analysis, "questions", questions);
    json_object_set_new(analysis, "hidden_enjoyment", hidden);
}

/* Whether some adaptive condition's interval lies above `even` against every control. As all must
 * hold at once, the controls need no correction. Null where the study cannot say. */
static json_t *beats_controls(const struct study *study, const json_t *comparisons, double even)
{
    const struct condition *adaptive = NULL;
    size_t count = study->procedure.design.conditions, arms = 0, beaten = 0;
    for (size_t i = 0; i < count; i++)
        if (study->conditions[i].arm == ARM_ADAPTIVE) {
            adaptive = &study->conditions[i];
            arms++;
        }
    if (arms != 1 || json_array_size(comparisons) == 0)
        return json_null();
    for (size_t i = 0; i < json_array_size(comparisons); i++) {
        const json_t *row = json_array_get(comparisons, i);
        beaten += strcmp(row_text(row, "condition"), adaptive->name) == 0 &&
                  json_measure_value(json_array_get(json_object_get(row, "interval"), 0)) > even;
    }
    return json_boolean(beaten == count - 1);
}

/* Takes the conditions in the study file's order, and only those that somebody has played. */
static json_t *compare_trials(const struct study *study, const struct trial_set *set,
                              struct problem *problem)
{
    struct observations observations = {.notes = json_array()};
    const struct column_filter filter = {MAIN_MEASURES, .body_only = true};
    char conditions[CONDITIONS_MOST * (NAME_SIZE + 1)] = "";
    json_t *comparison = NULL;
    if (!observations_take_trials(&observations, set, &filter, problem)) {
        for (size_t i = 0; i < study->procedure.design.conditions; i++)
            if (name_list_find(&observations.variants, study->conditions[i].name) != NOT_LISTED)
                snprintf(conditions + strlen(conditions), sizeof conditions - strlen(conditions),
                         "%s,", study->conditions[i].name);
        comparison =
            comparison_run(&observations, &(struct comparison_request){conditions}, problem);
    }
    if (!comparison)
        comparison = json_pack("{sn so}", "moved", "reason", json_text(problem->text));
    json_object_set(comparison, "losses", observations.losses);
    observations_release(&observations);
    return comparison;
}

static json_t *compare_bodies(sqlite3 *database, const struct study *study, struct problem *problem)
{
    struct trial_rules rules = TRIAL_RULES_DEFAULT;
    rules.coverage = COVER_WHOLE;
    rules.window_s = clamp(study->procedure.seconds[STEP_PLAY], WINDOW_SHORTEST_S, rules.window_s);
    struct trial_set set = {0};
    json_t *sessions = study_results_sessions(database, study->name, problem);
    json_t *comparison =
        sessions && !trial_set_gather(&set, database, "the study", sessions, &rules, problem)
            ? compare_trials(study, &set, problem)
            : NULL;
    trial_set_release(&set);
    json_decref(sessions);
    return comparison;
}

static void add_warnings(json_t *analysis, const struct choices *choices)
{
    json_t *warnings = json_array();
    int64_t participants = row_integer(analysis, "participants");
    int64_t simulated = row_integer(analysis, "simulated_participants");
    if (participants < (int64_t)choices->study->participants)
        json_array_append_new(
            warnings, json_sprintf("%lld of the %zu planned participants have answered. The "
                                   "intervals do not allow for stopping when they look good.",
                                   (long long)participants, choices->study->participants));
    if (simulated && simulated < row_integer(analysis, "enrolled"))
        json_array_append_new(warnings, json_string("Real and simulated participants are mixed."));
    if (row_integer(analysis, "versions") > 1)
        json_array_append_new(warnings, json_string("The study file changed between participants. "
                                                    "Conditions are matched by name."));
    if (choices->unmatched)
        json_array_append_new(warnings, json_sprintf("%zu answers fit no question or pair of the "
                                                     "newest study file, and are left out.",
                                                     choices->unmatched));
    double adapting = row_number(analysis, "adapting_share");
    if (adapting < ADAPTED_ENOUGH)
        json_array_append_new(warnings, json_sprintf("The controls adapted for only %.0f%% of the "
                                                     "adaptive games' time.",
                                                     100 * adapting));
    long long unadapted = row_integer(analysis, "unadapted_trials");
    if (unadapted)
        json_array_append_new(warnings, json_sprintf("In %lld of the adaptive games the controls "
                                                     "adapted for less than half the time. They "
                                                     "still count as adaptive.",
                                                     unadapted));
    json_object_set_new(analysis, "warnings", warnings);
}

static struct study *read_study(sqlite3 *database, const char *name, struct problem *problem)
{
    json_t *rows = study_results_definitions(database, problem);
    if (!rows)
        return NULL;
    size_t count = json_array_size(rows);
    const char **names = (const char **)allocate(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = row_text(json_array_get(rows, i), "study");
    int index = 0;
    if (count == 0)
        index = problem_set(problem, "nobody has taken part in a study");
    else if (name)
        index = name_choose("study", name, names, count, problem);
    else if (count > 1)
        index = problem_set(problem,
                            "there are %zu studies, such as '%s' and '%s'; choose one "
                            "with --study",
                            count, names[0], names[1]);
    struct study *study = NULL;
    if (index >= 0)
        study = study_parse("the stored study file",
                            row_text(json_array_get(rows, (size_t)index), "definition"), problem);
    free((void *)names);
    json_decref(rows);
    return study;
}

static json_t *analyse(sqlite3 *database, const struct study *study, struct problem *problem)
{
    struct choices choices = {.study = study};
    json_t *counts = study_results_counts(database, study->name, problem);
    json_t *body = counts ? compare_bodies(database, study, problem) : NULL;
    if (!body || read_choices(database, &choices, problem)) {
        json_decref(body);
        json_decref(counts);
        return NULL;
    }
    const char *primary = study->questions[0].name;
    json_t *analysis =
        json_pack("{ss sb ss}", "study", study->name, "simulated",
                  row_integer(counts, "simulated_participants") > 0, "primary", primary);
    json_object_update_new(analysis, counts);
    json_object_set_new(analysis, "body", body);
    add_comparisons(analysis, &choices);
    json_object_set_new(
        analysis, "benefit",
        beats_controls(study, json_object_get(json_object_get(analysis, "questions"), primary),
                       0.5));
    json_object_set_new(analysis, "hidden_benefit",
                        beats_controls(study, json_object_get(analysis, "hidden_enjoyment"), 0));
    add_warnings(analysis, &choices);
    free(choices.items);
    return analysis;
}

json_t *analysis_run(const char *database_path, const char *name, struct problem *problem)
{
    sqlite3 *database = archive_snapshot(database_path, problem);
    if (!database)
        return NULL;
    struct study *study = read_study(database, name, problem);
    json_t *analysis = study ? analyse(database, study, problem) : NULL;
    if (!analysis)
        problem_prefix(problem, "%s: ", database_path);
    study_free(study);
    sqlite3_close(database);
    return analysis;
}
