#include "tools/affectlab/study/analysis.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/database.h"
#include "daemon/lib/store/row.h"
#include "daemon/lib/study/file.h"
#include "model/analysis/study/contrast.h"
#include "model/base/memory.h"

#define ADAPTED_ENOUGH 0.8

/* One answer, turned so that `one` comes before `other` in the study file, or is the adaptive. */
struct vote {
    size_t question, one, other, participant;
    enum choice choice;
    double enjoyment_gain; /* hidden, of a simulated player; else NaN */
};

struct ballot {
    const struct study *study;
    struct vote *votes;
    size_t count, strays;
};

static int rank(const struct study *study, size_t condition)
{
    return (int)condition - (study->conditions[condition].arm == ARM_ADAPTIVE) * CONDITIONS_MOST;
}

static bool read_vote(const struct study *study, const json_t *row, struct vote *vote)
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
    *vote = (struct vote){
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
    const struct vote *a = left, *b = right;
    const size_t keys[][2] = {{a->question, b->question},
                              {a->one, b->one},
                              {a->other, b->other},
                              {a->participant, b->participant}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static int read_ballot(sqlite3 *database, struct ballot *ballot, struct problem *problem)
{
    json_t *rows = database_query(
        database,
        "SELECT enrolment_session, question, choice, coalesce(first_condition, '') AS one,"
        " coalesce(second_condition, '') AS other, iif(simulated,"
        "  json_extract(a.data, '$.simulated.enjoyment')"
        "  - json_extract(b.data, '$.simulated.enjoyment'), NULL) AS gain"
        " FROM study_answers"
        " JOIN trials a ON a.session = first_session AND a.trial = first_trial"
        " JOIN trials b ON b.session = second_session AND b.trial = second_trial WHERE study = ?",
        json_pack("[s]", ballot->study->name), problem);
    if (!rows)
        return -1;
    ballot->votes = allocate(json_array_size(rows) + 1, sizeof *ballot->votes);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        bool known =
            read_vote(ballot->study, json_array_get(rows, i), &ballot->votes[ballot->count]);
        ballot->count += known;
        ballot->strays += !known;
    }
    json_decref(rows);
    qsort(ballot->votes, ballot->count, sizeof *ballot->votes, by_comparison);
    return 0;
}

static json_t *describe(const struct study *study, const struct vote *vote, size_t pairs,
                        const char *measure, struct contrast contrast)
{
    return json_pack("{ss ss sI sI so s[oo] so}", "condition", study->conditions[vote->one].name,
                     "against", study->conditions[vote->other].name, "participants",
                     (json_int_t)contrast.participants, "pairs", (json_int_t)pairs, measure,
                     json_measure(contrast.interval.estimate), "interval",
                     json_measure(contrast.interval.low), json_measure(contrast.interval.high), "p",
                     json_measure(contrast.p));
}

static json_t *compare_answers(const struct study *study, const struct vote *votes, size_t count)
{
    static const double worth[CHOICE_COUNT] = {1, 0, 0.5, 0.5};
    static const char *const keys[CHOICE_COUNT] = {"won", "lost", "both", "neither"};
    struct observation *observations = allocate(count, sizeof *observations);
    json_int_t tally[CHOICE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        observations[i] = (struct observation){votes[i].participant, worth[votes[i].choice]};
        tally[votes[i].choice]++;
    }
    json_t *result = describe(study, votes, count, "share", contrast_shares(observations, count));
    for (int choice = 0; choice < CHOICE_COUNT; choice++)
        json_object_set_new(result, keys[choice], json_integer(tally[choice]));
    free(observations);
    return result;
}

/* NULL unless the players were simulated. */
static json_t *compare_hidden(const struct study *study, const struct vote *votes, size_t count)
{
    struct observation *observations = allocate(count, sizeof *observations);
    size_t known = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(votes[i].enjoyment_gain))
            observations[known++] =
                (struct observation){votes[i].participant, votes[i].enjoyment_gain};
    json_t *result = known ? describe(study, votes, known, "difference",
                                      contrast_differences(observations, known))
                           : NULL;
    free(observations);
    return result;
}

static void add_corrected_p(json_t *comparisons)
{
    size_t count = json_array_size(comparisons);
    double *p = allocate(2 * count + 1, sizeof *p);
    for (size_t i = 0; i < count; i++)
        p[i] = row_number(json_array_get(comparisons, i), "p");
    adjust_holm(p, count, p + count);
    for (size_t i = 0; i < count; i++)
        json_object_set_new(json_array_get(comparisons, i), "p_holm", json_measure(p[count + i]));
    free(p);
}

static void add_comparisons(json_t *analysis, const struct ballot *ballot)
{
    const struct study *study = ballot->study;
    json_t *questions = json_object(), *hidden = json_array();
    for (size_t i = 0; i < study->procedure.questions; i++)
        json_object_set_new(questions, study->questions[i].name, json_array());
    for (size_t start = 0, end = 0; start < ballot->count; start = end) {
        const struct vote *vote = &ballot->votes[start];
        while (end < ballot->count && ballot->votes[end].question == vote->question &&
               ballot->votes[end].one == vote->one && ballot->votes[end].other == vote->other)
            end++;
        json_array_append_new(json_object_get(questions, study->questions[vote->question].name),
                              compare_answers(study, vote, end - start));
        if (vote->question == 0)
            json_array_append_new(hidden, compare_hidden(study, vote, end - start));
    }
    for (size_t i = 0; i < study->procedure.questions; i++)
        add_corrected_p(json_object_get(questions, study->questions[i].name));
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

static json_t *read_counts(sqlite3 *database, const char *name, struct problem *problem)
{
    json_t *rows = database_query(
        database,
        "WITH people AS (SELECT * FROM study_participants JOIN sessions USING (session)"
        "                WHERE study = ?1),"
        " log AS (SELECT l.* FROM study_log l JOIN people ON people.session = enrolment_session)"
        " SELECT (SELECT count(DISTINCT enrolment_session) FROM study_answers WHERE study = ?1)"
        "  AS participants, (SELECT count(*) FROM people) AS enrolled,"
        " (SELECT count(*) FROM people WHERE slot = 0) AS pilots,"
        " (SELECT count(*) FROM people WHERE simulated) AS simulated_participants,"
        " (SELECT count(DISTINCT definition) FROM people) AS versions,"
        " (SELECT count(*) FROM log WHERE action = 'replace') AS replaced,"
        " (SELECT count(*) FROM log JOIN trials USING (session, trial) WHERE status = 'spoiled')"
        "  AS spoiled_trials,"
        " (SELECT avg(json_extract(data, '$.adapting_share')) FROM log JOIN trials"
        "  USING (session, trial) WHERE adaptive AND status = 'complete') AS adapting_share",
        json_pack("[s]", name), problem);
    json_t *counts = json_incref(json_array_get(rows, 0));
    json_decref(rows);
    return counts;
}

static void add_warnings(json_t *analysis, const struct ballot *ballot)
{
    json_t *warnings = json_array();
    int64_t participants = row_integer(analysis, "participants");
    int64_t simulated = row_integer(analysis, "simulated_participants");
    if (participants < (int64_t)ballot->study->participants)
        json_array_append_new(
            warnings, json_sprintf("%lld of the %zu planned participants have answered. The "
                                   "intervals do not allow for stopping when they look good.",
                                   (long long)participants, ballot->study->participants));
    if (simulated && simulated < row_integer(analysis, "enrolled"))
        json_array_append_new(warnings, json_string("Real and simulated participants are mixed."));
    if (row_integer(analysis, "versions") > 1)
        json_array_append_new(warnings, json_string("The study file changed between participants. "
                                                    "Conditions are matched by name."));
    if (ballot->strays)
        json_array_append_new(warnings, json_sprintf("%zu answers fit no question or pair of the "
                                                     "newest study file, and are left out.",
                                                     ballot->strays));
    double adapting = row_number(analysis, "adapting_share");
    if (adapting < ADAPTED_ENOUGH)
        json_array_append_new(warnings, json_sprintf("The camera adapted for only %.0f%% of the "
                                                     "adaptive games' time.",
                                                     100 * adapting));
    json_object_set_new(analysis, "warnings", warnings);
}

static struct study *read_study(sqlite3 *database, const char *name, struct problem *problem)
{
    json_t *rows = database_query(database,
                                  "SELECT study, definition, max(session) FROM study_participants"
                                  " GROUP BY study",
                                  NULL, problem);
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
    struct ballot ballot = {.study = study};
    json_t *counts = read_counts(database, study->name, problem);
    if (!counts || read_ballot(database, &ballot, problem)) {
        json_decref(counts);
        return NULL;
    }
    const char *primary = study->questions[0].name;
    json_t *analysis =
        json_pack("{ss sb ss}", "study", study->name, "simulated",
                  row_integer(counts, "simulated_participants") > 0, "primary", primary);
    json_object_update_new(analysis, counts);
    add_comparisons(analysis, &ballot);
    json_object_set_new(
        analysis, "benefit",
        beats_controls(study, json_object_get(json_object_get(analysis, "questions"), primary),
                       0.5));
    json_object_set_new(analysis, "hidden_benefit",
                        beats_controls(study, json_object_get(analysis, "hidden_enjoyment"), 0));
    add_warnings(analysis, &ballot);
    free(ballot.votes);
    return analysis;
}

json_t *analysis_run(const char *database_path, const char *name, struct problem *problem)
{
    sqlite3 *database = database_open(database_path, DATABASE_READ, problem);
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
