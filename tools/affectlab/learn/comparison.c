#include "tools/affectlab/learn/comparison.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/store/row.h"
#include "model/analysis/learn/within.h"
#include "model/base/memory.h"
#include "tools/affectlab/learn/dataset.h"
#include "tools/affectlab/learn/wording.h"

static const char method[] =
    "Each participant's trials of a condition are averaged. Two conditions are compared by a "
    "paired t test over the participants who have both. The effect size is Cohen's d_z, the mean "
    "difference over its standard deviation. Intervals are 95% and uncorrected; p is corrected by "
    "Holm's method for every feature and comparison. Whether the body moved is tested on heart "
    "rate, its variability, skin level and skin responses alone, by shuffling each participant's "
    "conditions, with Holm's correction for those measures.";

struct layout {
    const struct observations *observations;
    struct name_list conditions;
    size_t *condition_of; /* per object; or NOT_LISTED */
    size_t participants;
    size_t (*orders)[2]; /* per participant and condition: its first and last object, from 1 */
};

static bool is_usable(const struct object *object)
{
    return !object->exclusion && object->participant != NOT_LISTED;
}

/* A label such as "level [1]" is matched as it stands too. */
static bool label_matches(const char *pattern, const char *label)
{
    return !strcasecmp(pattern, label) || !fnmatch(pattern, label, FNM_CASEFOLD);
}

static int add_pattern(struct layout *layout, const char *pattern, struct problem *problem)
{
    const struct observations *observations = layout->observations;
    const struct name_list *labels = &observations->variants;
    size_t condition = name_list_add(&layout->conditions, pattern), matches = 0;
    for (size_t i = 0; i < observations->ids.count; i++) {
        const char *label = labels->names[observations->objects[i].variant];
        if (!label_matches(pattern, label))
            continue;
        if (layout->condition_of[i] != NOT_LISTED)
            return problem_set(problem, "'%s' falls under both '%s' and '%s'", label,
                               layout->conditions.names[layout->condition_of[i]], pattern);
        layout->condition_of[i] = condition;
        matches++;
    }
    return matches ? 0
                   : name_choose("condition", pattern, (const char *const *)labels->names,
                                 labels->count, problem);
}

static int group_by_patterns(struct layout *layout, const char *patterns, struct problem *problem)
{
    char *copy = text_copy(patterns), *rest = copy;
    int status = 0;
    for (char *pattern; !status && (pattern = strsep(&rest, ","));) {
        pattern += strspn(pattern, " ");
        for (char *end = pattern + strlen(pattern); end > pattern && end[-1] == ' ';)
            *--end = '\0';
        status = *pattern ? add_pattern(layout, pattern, problem) : 0;
    }
    free(copy);
    return status;
}

/* Labels that differ only in case are one condition. */
static void group_by_labels(struct layout *layout)
{
    const struct observations *observations = layout->observations;
    struct name_list *conditions = &layout->conditions;
    for (size_t i = 0; i < observations->ids.count && conditions->count <= COMPARED_MOST; i++) {
        const struct object *object = &observations->objects[i];
        const char *label = observations->variants.names[object->variant];
        if (!is_usable(object) || !strcmp(label, observations->ids.names[i]))
            continue;
        int known = name_find(label, (const char *const *)conditions->names, conditions->count);
        layout->condition_of[i] = known < 0 ? name_list_add(conditions, label) : (size_t)known;
    }
}

/* People use a scale differently, so high and low are against each one's own mean rating. */
static int group_by_ratings(struct layout *layout, const char *name, struct problem *problem)
{
    const struct observations *observations = layout->observations;
    if (!observations->states.count)
        return problem_set(problem, "--by needs ratings, and there are none");
    int state = name_choose("state", name, (const char *const *)observations->states.names,
                            observations->states.count, problem);
    if (state < 0)
        return -1;
    size_t high = name_list_add(&layout->conditions, "high");
    size_t low = name_list_add(&layout->conditions, "low");
    double *means = allocate(2 * layout->participants, sizeof *means);
    double *counts = means + layout->participants;
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < observations->answer_count; i++) {
            const struct answer *answer = &observations->answers[i];
            if (answer->state != (size_t)state || answer->choice != STORED_RATING)
                continue;
            double excess = answer->rating - means[answer->participant];
            if (pass == 0)
                means[answer->participant] += excess / ++counts[answer->participant];
            else if (fabs(excess) > 1e-9 * fabs(answer->rating))
                layout->condition_of[answer->second] = excess > 0 ? high : low;
        }
    free(means);
    return 0;
}

static int group(struct layout *layout, const struct comparison_request *request,
                 struct problem *problem)
{
    const struct observations *observations = layout->observations;
    for (size_t i = 0; i < observations->ids.count; i++)
        layout->condition_of[i] = NOT_LISTED;
    if (!request->by && !request->conditions)
        group_by_labels(layout);
    else if (request->by ? group_by_ratings(layout, request->by, problem)
                         : group_by_patterns(layout, request->conditions, problem))
        return -1;
    size_t count = layout->conditions.count;
    if (count < 2)
        return problem_set(problem, "two conditions are needed, and the usable trials have %zu",
                           count);
    if (count > COMPARED_MOST)
        return problem_set(problem,
                           "more than the limit of %d conditions; choose or group them with "
                           "--conditions, as in 'rest*,task*'",
                           COMPARED_MOST);
    layout->orders = allocate(layout->participants * count, sizeof *layout->orders);
    for (size_t i = 0; i < observations->ids.count; i++) {
        if (!is_usable(&observations->objects[i]))
            layout->condition_of[i] = NOT_LISTED;
        if (layout->condition_of[i] == NOT_LISTED)
            continue;
        size_t *order =
            layout->orders[observations->objects[i].participant * count + layout->condition_of[i]];
        order[0] = order[0] ? order[0] : i + 1;
        order[1] = i + 1;
    }
    return 0;
}

/* A row for each participant. Free it. */
static double *condition_means(const struct layout *layout, size_t column, bool relative)
{
    const struct observations *observations = layout->observations;
    size_t cells = layout->participants * layout->conditions.count;
    double *means = allocate(2 * cells, sizeof *means), *counts = means + cells;
    struct input input = column_input(observations, column, relative);
    double *values = column_values(observations, column, &input);
    for (size_t i = 0; i < observations->ids.count; i++) {
        if (layout->condition_of[i] == NOT_LISTED || isnan(values[i]))
            continue;
        size_t cell = observations->objects[i].participant * layout->conditions.count +
                      layout->condition_of[i];
        means[cell] += (values[i] - means[cell]) / ++counts[cell];
    }
    for (size_t cell = 0; cell < cells; cell++)
        means[cell] = counts[cell] > 0 ? means[cell] : NAN;
    free(values);
    return means;
}

/* NULL unless two participants have both. */
static json_t *begin_contrast(const struct layout *layout, size_t one, size_t other)
{
    size_t both = 0, before = 0, after = 0, count = layout->conditions.count;
    for (size_t i = 0; i < layout->participants; i++) {
        const size_t *a = layout->orders[i * count + one], *b = layout->orders[i * count + other];
        if (!a[0] || !b[0])
            continue;
        both++;
        before += a[1] < b[0];
        after += b[1] < a[0];
    }
    /* The rows of a file need not be in the order of play. */
    bool same_order = layout->observations->from_databases && (before == both || after == both);
    return both < 2 ? NULL
                    : json_pack("{so so sI sb s{}}", "condition",
                                json_text(layout->conditions.names[one]), "against",
                                json_text(layout->conditions.names[other]), "participants",
                                (json_int_t)both, "same_order", same_order, "features");
}

struct contrast_place {
    size_t one, other;
};

static json_t *begin_contrasts(const struct layout *layout, const char *against,
                               struct contrast_place *places, struct problem *problem)
{
    size_t count = layout->conditions.count;
    int reference = against
                        ? name_choose("condition", against,
                                      (const char *const *)layout->conditions.names, count, problem)
                        : 0;
    if (reference < 0)
        return NULL;
    json_t *contrasts = json_array();
    for (size_t one = 0; one < count; one++)
        for (size_t other = 0; other < count; other++) {
            if (against ? other != (size_t)reference || one == other : other <= one)
                continue;
            places[json_array_size(contrasts)] = (struct contrast_place){one, other};
            json_array_append_new(contrasts, begin_contrast(layout, one, other));
        }
    if (json_array_size(contrasts))
        return contrasts;
    json_decref(contrasts);
    problem_set(problem, "no two participants have usable trials of the same two conditions, so "
                         "there is nothing to compare within participants");
    return NULL;
}

static json_t *test_json(struct paired_test test)
{
    return json_pack("{sI so so so so so so so}", "participants", (json_int_t)test.count, "mean",
                     json_measure(test.first_mean), "against_mean", json_measure(test.second_mean),
                     "difference", json_measure(test.difference.estimate), "interval",
                     interval_ends(test.difference), "effect_size",
                     json_measure(test.effect_size.estimate), "effect_size_interval",
                     interval_ends(test.effect_size), "p", json_measure(test.p));
}

struct findings {
    json_t *contrasts, *main_measures, *values;
    json_t *tests, *main_tests; /* the same objects, listed for correction */
    struct contrast_place places[COMPARED_MOST * COMPARED_MOST / 2];
};

static void test_main_measure(struct findings *findings, const struct layout *layout,
                              const char *name, const double *means)
{
    int feature = name_find(name, feature_names, FEATURE_COUNT);
    double p = conditions_test(means, layout->participants, layout->conditions.count,
                               feature_table[feature].comparison == COMPARE_BY_RATIO);
    if (isnan(p))
        return;
    json_t *test = json_pack("{sf}", "p", p);
    json_array_append(findings->main_tests, test);
    json_object_set_new(findings->main_measures, name, test);
}

static void test_column(struct findings *findings, const struct layout *layout, size_t column,
                        bool relative)
{
    json_t *label = json_text(layout->observations->columns.names[column]);
    const char *name = json_string_value(label);
    double *means = condition_means(layout, column, relative);
    size_t count = layout->conditions.count, tested = json_array_size(findings->tests);
    for (size_t i = 0; i < json_array_size(findings->contrasts); i++) {
        struct paired_test test =
            paired_test(means + findings->places[i].one, means + findings->places[i].other, count,
                        layout->participants);
        if (test.count < 2)
            continue;
        json_t *row = test_json(test);
        json_array_append(findings->tests, row);
        json_object_set_new(json_object_get(json_array_get(findings->contrasts, i), "features"),
                            name, row);
    }
    if (json_array_size(findings->tests) > tested) {
        json_t *rows = json_array();
        for (size_t i = 0; i < layout->participants; i++)
            json_array_append_new(rows, json_numbers(means + i * count, count));
        json_object_set_new(findings->values, name, rows);
        if (column_filter_keeps(&(struct column_filter){MAIN_MEASURES}, name))
            test_main_measure(findings, layout, name, means);
    }
    free(means);
    json_decref(label);
}

static json_t *names_json(const struct name_list *list)
{
    json_t *names = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(names, json_text(list->names[i]));
    return names;
}

static json_t *find(const struct layout *layout, const struct comparison_request *request,
                    struct problem *problem)
{
    struct findings findings = {0};
    findings.contrasts = begin_contrasts(layout, request->against, findings.places, problem);
    if (!findings.contrasts)
        return NULL;
    findings.main_measures = json_object();
    findings.values = json_object();
    findings.tests = json_array();
    findings.main_tests = json_array();
    for (size_t column = 0; column < layout->observations->columns.count; column++)
        test_column(&findings, layout, column, request->relative);
    tests_correct(findings.tests);
    tests_correct(findings.main_tests);
    bool moved = false;
    for (size_t i = 0; i < json_array_size(findings.main_tests); i++)
        moved |= row_number(json_array_get(findings.main_tests, i), "p_holm") < SIGNIFICANCE;
    json_decref(findings.tests);
    json_decref(findings.main_tests);
    return json_pack("{so so so so so so sb ss}", "moved",
                     json_object_size(findings.main_measures) ? json_boolean(moved) : json_null(),
                     "main_measures", findings.main_measures, "conditions",
                     names_json(&layout->conditions), "participants",
                     names_json(&layout->observations->participants), "contrasts",
                     findings.contrasts, "values", findings.values, "relative", request->relative,
                     "method", method);
}

json_t *comparison_run(const struct observations *observations,
                       const struct comparison_request *request, struct problem *problem)
{
    struct layout layout = {observations,
                            .condition_of = allocate(observations->ids.count, sizeof(size_t)),
                            .participants = observations->participants.count};
    json_t *result = group(&layout, request, problem) ? NULL : find(&layout, request, problem);
    name_list_release(&layout.conditions);
    free(layout.condition_of);
    free(layout.orders);
    return result;
}
