#include "tools/affectlab/cluster/attributes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/analysis/cluster/attributes.h"
#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/json/fields.h"
#include "tools/command/command.h"

#define ATTRIBUTES_MOST 200
#define CODES_MOST 4 /* so few different numbers are codes for categories */

/* A number or a string; NULL for an empty cell. */
static json_t *cell_value(struct table *table, int column)
{
    double number;
    struct problem not_a_number;
    if (table_number(table, column, &number, &not_a_number))
        return json_text(table_text(table, column));
    return isnan(number) ? NULL : json_real(number);
}

static bool same_value(const json_t *one, const json_t *other)
{
    if (json_is_string(one) && json_is_string(other))
        return strcasecmp(json_string_value(one), json_string_value(other)) == 0;
    return json_equal(one, other);
}

int attributes_read_row(json_t *attributes, struct table *table, const char *const *skipped,
                        size_t skipped_count, struct problem *problem)
{
    int player_column = table_find(table, "player");
    const char *player = table_require_text(table, player_column, problem);
    for (int column = 0; player && column < table_column_count(table); column++) {
        const char *name = table_column_name(table, column);
        if (!*name || column == player_column || name_find(name, skipped, skipped_count) >= 0)
            continue;
        if (!json_object_get(attributes, name) &&
            json_object_set_new(attributes, name, json_object()))
            return table_fail(table, problem, "the name of column %d is not UTF-8", column + 1);
        if (json_object_size(attributes) > ATTRIBUTES_MOST)
            return table_fail(table, problem, "there are over %d attributes", ATTRIBUTES_MOST);
        json_t *values = json_object_get(attributes, name), *value = cell_value(table, column);
        const json_t *earlier = json_object_get(values, player);
        if (value && earlier && !same_value(value, earlier))
            json_object_set_new(attributes, name, json_null());
        else if (value)
            json_object_set(values, player, value);
        json_decref(value);
    }
    return player ? 0 : -1;
}

static bool is_member(const struct cohort *cohort, const char *name)
{
    for (size_t p = 0; p < cohort->member_count; p++)
        if (strcmp(cohort->members[p].name, name) == 0)
            return true;
    return false;
}

int attributes_read_file(struct cohort *cohort, const char *path, struct problem *problem)
{
    struct table *table = table_open(path, "player", problem);
    struct problem first_stranger = {""};
    size_t members = 0, strangers = 0;
    int status = -1;
    while (table && (status = table_next(table, problem)) > 0) {
        const char *player = table_text(table, table_find(table, "player"));
        if (!is_member(cohort, player)) {
            if (!strangers++)
                table_fail(table, &first_stranger, "no player is called '%.64s'", player);
            continue;
        }
        members++;
        if (attributes_read_row(cohort->attributes, table, NULL, 0, problem))
            break;
    }
    if (status == 0 && !members && strangers)
        status = problem_set(problem, "%s, and no other row names one", first_stranger.text);
    else if (status == 0 && !members)
        status = table_fail(table, problem, "there are no players");
    else if (status == 0 && strangers)
        command_warn("%s; rows left out: %zu", first_stranger.text, strangers);
    table_close(table);
    return status ? -1 : 0;
}

/* The players who have both a cluster and a value. */
struct known {
    size_t count, labels[PLAYERS_MOST];
    double numbers[PLAYERS_MOST], categories[PLAYERS_MOST];
    char *names[PLAYERS_MOST]; /* of the categories, each as first spelled */
    size_t category_count;
    bool all_numbers;
};

static void add_known(struct known *known, const json_t *value, size_t cluster)
{
    char *text = json_is_string(value) ? text_copy(json_string_value(value))
                                       : text_format("%.15g", json_number_value(value));
    int category = name_find(text, (const char *const *)known->names, known->category_count);
    if (category < 0) {
        category = known->category_count++;
        known->names[category] = text_copy(text);
    }
    known->categories[known->count] = category;
    known->numbers[known->count] = json_number_value(value);
    known->labels[known->count++] = cluster;
    known->all_numbers &= json_is_number(value);
    free(text);
}

static json_t *means_by_cluster(const struct known *known, size_t clusters)
{
    double means[CLUSTERS_MOST] = {0}, sizes[CLUSTERS_MOST] = {0};
    for (size_t i = 0; i < known->count; i++) {
        means[known->labels[i]] += known->numbers[i];
        sizes[known->labels[i]]++;
    }
    for (size_t c = 0; c < clusters; c++)
        means[c] = sizes[c] ? means[c] / sizes[c] : NAN;
    return json_numbers(means, clusters);
}

static json_t *counts_by_cluster(const struct known *known, size_t clusters)
{
    json_t *table = json_object();
    for (size_t category = 0; category < known->category_count; category++) {
        json_t *row = json_array();
        for (size_t c = 0; c < clusters; c++) {
            json_int_t count = 0;
            for (size_t i = 0; i < known->count; i++)
                count += known->labels[i] == c && known->categories[i] == category;
            json_array_append_new(row, json_integer(count));
        }
        json_object_set_new(table, known->names[category], row);
    }
    return table;
}

static json_t *compare(const struct cohort *cohort, const struct grouping *grouping,
                       const json_t *values, uint64_t seed)
{
    struct known known = {.all_numbers = true};
    for (size_t p = 0; p < cohort->member_count; p++) {
        const json_t *value = json_object_get(values, cohort->members[p].name);
        if (value && grouping->players[p].reactions)
            add_known(&known, value, grouping->players[p].cluster);
    }
    size_t clusters = grouping->clusters->count;
    size_t categories = known.category_count;
    bool measured = known.all_numbers && categories > CODES_MOST;
    double p = NAN;
    if (clusters > 1 && categories > 1)
        p = attribute_test(measured ? known.numbers : known.categories, measured ? 0 : categories,
                           known.labels, known.count, clusters, seed);
    json_t *result = json_pack("{si so so}", "players", (int)known.count, "p", json_measure(p),
                               measured ? "means" : "counts",
                               measured ? means_by_cluster(&known, clusters)
                                        : counts_by_cluster(&known, clusters));
    for (size_t category = 0; category < categories; category++)
        free(known.names[category]);
    return result;
}

json_t *attributes_compare(const struct cohort *cohort, const struct grouping *grouping,
                           uint64_t seed)
{
    json_t *results = json_object(), *values, *result;
    double p[ATTRIBUTES_MOST] = {0}, adjusted[ATTRIBUTES_MOST];
    size_t count = 0;
    const char *name;
    json_object_foreach (cohort->attributes, name, values) {
        if (json_is_null(values))
            continue;
        result = compare(cohort, grouping, values, seed);
        p[count++] = json_measure_value(json_object_get(result, "p"));
        json_object_set_new(results, name, result);
    }
    adjust_holm(p, count, adjusted);
    count = 0;
    json_object_foreach (results, name, result)
        json_object_set_new(result, "p_holm", json_measure(adjusted[count++]));
    return results;
}
