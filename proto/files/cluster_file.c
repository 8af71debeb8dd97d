#include "proto/files/cluster_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "proto/json/fields.h"
#include "proto/json/file.h"

#define FORMAT "affectd-clusters"
#define VERSION 1
#define CHANGE_MOST 40.0 /* the exponential of twice this still fits a float */
#define NUMBER_MOST 1e18
#define COUNT_MOST 1e9

static json_t *surface_to_json(const struct surface *surface, int dimensions)
{
    json_t *coefficients = json_array();
    for (int d = 0; d < dimensions; d++)
        json_array_append_new(coefficients, json_numbers(surface->coefficient[d], ORDER_MOST));
    return json_pack("{sf so sf sf sf sI}", "constant", surface->constant, "coefficients",
                     coefficients, "low", surface->low, "high", surface->high, "noise_sd",
                     surface->noise_sd, "reactions", (json_int_t)surface->count);
}

static json_t *row_to_json(const struct clusters *clusters, size_t row)
{
    int dimensions = clusters->plan.dimension_count, d = row % dimensions;
    const struct event_model *event = &clusters->events[row / dimensions];
    const struct common_surface *common = &event->common[d];
    json_t *probes = json_array(), *surfaces = json_array();
    for (size_t p = 0; p < PROBE_COUNT; p++)
        json_array_append_new(probes, json_real(event->probe[p][d]));
    for (size_t c = 0; c < clusters->count; c++)
        json_array_append_new(surfaces, surface_to_json(&clusters->models[c][row], dimensions));
    return json_pack("{sf so sf sf sf so so}", "centre", event->centre[d], "probes", probes,
                     "trial_variance", common->trial_variance, "player_variance",
                     common->player_variance, "change_variance", common->change_variance, "pooled",
                     surface_to_json(&common->surface, dimensions), "clusters", surfaces);
}

json_t *clusters_to_json(const struct clusters *clusters)
{
    const struct reading_plan *plan = &clusters->plan;
    json_t *dimensions = json_array(), *sizes = json_array(), *events = json_object();
    for (int d = 0; d < plan->dimension_count; d++) {
        const struct dimension *dimension = &clusters->dimensions[d];
        json_array_append_new(dimensions,
                              json_pack("{so sf sf}", "name", json_text(dimension->name), "offset",
                                        dimension->offset, "unit", dimension->unit));
    }
    for (size_t c = 0; c < clusters->count; c++)
        json_array_append_new(sizes, json_integer(clusters->players[c]));
    for (size_t e = 0; e < clusters->event_count; e++) {
        json_t *rows = json_array();
        for (int d = 0; d < plan->dimension_count; d++)
            json_array_append_new(rows, row_to_json(clusters, e * plan->dimension_count + d));
        json_object_set_new(events, clusters->events[e].name, rows);
    }
    return json_pack("{ss si sI so sb sf so sb sf sf sf sb so}", "format", FORMAT, "version",
                     VERSION, "clusters", (json_int_t)clusters->count, "sizes", sizes, "clear",
                     clusters->clear, "exponent", clusters->exponent, "dimensions", dimensions,
                     "valence_is_proxy", plan->proxy, "before", plan->rules.before_s, "after",
                     plan->rules.after_s, "threshold", plan->rules.threshold, "all_events_cut",
                     clusters->all_events_cut, "events", events);
}

static int need_number(const json_t *object, const char *key, double least, double most,
                       double *value, struct problem *problem)
{
    if (field_require(object, key, problem))
        return -1;
    return field_number(object, key, least, most, value, problem);
}

static int check_list(const json_t *list, const char *key, size_t least, size_t most,
                      struct problem *problem)
{
    if (json_array_size(list) >= least && json_array_size(list) <= most)
        return 0;
    if (least == most)
        return problem_set(problem, "'%s' must be a list of %zu", key, most);
    return problem_set(problem, "'%s' must be a list of %zu to %zu", key, least, most);
}

static int read_numbers(const json_t *list, const char *key, size_t count, double least,
                        double most, double *values, struct problem *problem)
{
    if (check_list(list, key, count, count, problem))
        return -1;
    for (size_t i = 0; i < count; i++) {
        values[i] = json_measure_value(json_array_get(list, i));
        if (!(values[i] >= least && values[i] <= most))
            return problem_set(problem, "'%s' must hold numbers from %g to %g", key, least, most);
    }
    return 0;
}

static int read_surface(const json_t *object, int dimensions, struct surface *surface,
                        struct problem *problem)
{
    const json_t *coefficients = json_object_get(object, "coefficients");
    double count = 0;
    if (need_number(object, "constant", -NUMBER_MOST, NUMBER_MOST, &surface->constant, problem) ||
        need_number(object, "low", -CHANGE_MOST, CHANGE_MOST, &surface->low, problem) ||
        need_number(object, "high", surface->low, CHANGE_MOST, &surface->high, problem) ||
        need_number(object, "noise_sd", 0, NUMBER_MOST, &surface->noise_sd, problem) ||
        need_number(object, "reactions", 0, COUNT_MOST, &count, problem) ||
        check_list(coefficients, "coefficients", dimensions, dimensions, problem))
        return -1;
    surface->count = count;
    for (int d = 0; d < dimensions; d++)
        if (read_numbers(json_array_get(coefficients, d), "coefficients", ORDER_MOST, -NUMBER_MOST,
                         NUMBER_MOST, surface->coefficient[d], problem))
            return -1;
    return 0;
}

static int read_row(const json_t *object, struct clusters *clusters, size_t row,
                    struct problem *problem)
{
    int dimensions = clusters->plan.dimension_count, d = row % dimensions;
    struct event_model *event = &clusters->events[row / dimensions];
    struct common_surface *common = &event->common[d];
    const json_t *surfaces = json_object_get(object, "clusters");
    double probes[PROBE_COUNT] = {0};
    if (need_number(object, "centre", -CHANGE_MOST, CHANGE_MOST, &event->centre[d], problem) ||
        read_numbers(json_object_get(object, "probes"), "probes", PROBE_COUNT, -CHANGE_MOST,
                     CHANGE_MOST, probes, problem) ||
        need_number(object, "trial_variance", 0, CHANGE_MOST, &common->trial_variance, problem) ||
        need_number(object, "player_variance", 0, CHANGE_MOST, &common->player_variance, problem) ||
        need_number(object, "change_variance", 0, CHANGE_MOST, &common->change_variance, problem) ||
        check_list(surfaces, "clusters", clusters->count, clusters->count, problem))
        return -1;
    for (size_t p = 0; p < PROBE_COUNT; p++)
        event->probe[p][d] = probes[p];
    if (read_surface(json_object_get(object, "pooled"), dimensions, &common->surface, problem))
        return problem_prefix(problem, "pooled: ");
    for (size_t c = 0; c < clusters->count; c++)
        if (read_surface(json_array_get(surfaces, c), dimensions, &clusters->models[c][row],
                         problem))
            return problem_prefix(problem, "cluster %zu: ", c);
    return 0;
}

static int read_events(json_t *events, struct clusters *clusters, struct problem *problem)
{
    size_t count = json_object_size(events), dimensions = clusters->plan.dimension_count;
    if (count < 1 || count > EVENT_KINDS_MOST)
        return problem_set(problem, "'events' must be an object of 1 to %d", EVENT_KINDS_MOST);
    const char *names[EVENT_KINDS_MOST], *name;
    json_t *rows;
    size_t named = 0;
    json_object_foreach (events, name, rows)
        names[named++] = name;
    bool made = clusters_name_events(clusters, names, named);
    for (size_t c = 0; made && c < clusters->count; c++)
        made = (clusters->models[c] = calloc(count * dimensions, sizeof(struct surface))) != NULL;
    if (!made)
        return problem_set(problem, "out of memory");
    for (size_t row = 0; row < clusters_rows(clusters); row++) {
        name = clusters->events[row / dimensions].name;
        rows = json_object_get(events, name);
        if (check_list(rows, name, dimensions, dimensions, problem))
            return problem_prefix(problem, "event ");
        if (read_row(json_array_get(rows, row % dimensions), clusters, row, problem))
            return problem_prefix(problem, "event '%s', %s: ", name,
                                  clusters->dimensions[row % dimensions].name);
    }
    return 0;
}

static int read_dimensions(const json_t *list, struct clusters *clusters, struct problem *problem)
{
    if (check_list(list, "dimensions", 1, DIMENSIONS_MOST, problem))
        return -1;
    clusters->plan.dimension_count = json_array_size(list);
    for (int d = 0; d < clusters->plan.dimension_count; d++) {
        const json_t *object = json_array_get(list, d);
        struct dimension *dimension = &clusters->dimensions[d];
        const char *name = "";
        if (field_require(object, "name", problem) ||
            field_text(object, "name", EVENT_NAME_MOST_BYTES, &name, problem) ||
            need_number(object, "offset", -NUMBER_MOST, NUMBER_MOST, &dimension->offset, problem) ||
            need_number(object, "unit", 1 / NUMBER_MOST, NUMBER_MOST, &dimension->unit, problem))
            return problem_prefix(problem, "dimension %d: ", d);
        for (int earlier = 0; earlier < d; earlier++)
            if (strcasecmp(name, clusters->dimensions[earlier].name) == 0)
                return problem_set(problem, "the dimension '%s' comes twice", name);
        if (!(dimension->name = strdup(name)))
            return problem_set(problem, "out of memory");
        clusters->plan.source[d] = d;
    }
    return 0;
}

static int read_settings(const json_t *file, struct clusters *clusters, struct problem *problem)
{
    const char *format = json_string_value(json_object_get(file, "format"));
    if (!format || strcmp(format, FORMAT) != 0)
        return problem_set(problem, "this is not a cluster file; `affectlab cluster` writes them");
    if (json_integer_value(json_object_get(file, "version")) != VERSION)
        return problem_set(problem, "this program reads only version %d of cluster files", VERSION);
    struct reaction_rules *rules = &clusters->plan.rules;
    const json_t *list = json_object_get(file, "sizes");
    double sizes[CLUSTERS_MOST] = {0};
    if (need_number(file, "exponent", EXPONENT_LEAST, EXPONENT_MOST, &clusters->exponent,
                    problem) ||
        need_number(file, "before", HORIZON_LEAST_S, HORIZON_MOST_S, &rules->before_s, problem) ||
        need_number(file, "after", HORIZON_LEAST_S, HORIZON_MOST_S, &rules->after_s, problem) ||
        need_number(file, "threshold", 0, THRESHOLD_MOST, &rules->threshold, problem) ||
        field_flag(file, "clear", &clusters->clear, problem) ||
        field_flag(file, "valence_is_proxy", &clusters->plan.proxy, problem) ||
        field_flag(file, "all_events_cut", &clusters->all_events_cut, problem) ||
        check_list(list, "sizes", 1, CLUSTERS_MOST, problem) ||
        read_numbers(list, "sizes", json_array_size(list), 1, COUNT_MOST, sizes, problem))
        return -1;
    clusters->count = json_array_size(list);
    for (size_t c = 0; c < clusters->count; c++)
        clusters->players[c] = sizes[c];
    return 0;
}

struct clusters *clusters_from_json(const json_t *file, struct problem *problem)
{
    struct clusters *clusters = calloc(1, sizeof *clusters);
    if (!clusters)
        problem_set(problem, "out of memory");
    if (!clusters || read_settings(file, clusters, problem) ||
        read_dimensions(json_object_get(file, "dimensions"), clusters, problem) ||
        read_events(json_object_get(file, "events"), clusters, problem)) {
        clusters_free(clusters);
        return NULL;
    }
    return clusters;
}

struct clusters *clusters_load(const char *path, struct problem *problem)
{
    json_t *file = json_file_read(path, CLUSTER_FILE_MOST_BYTES, problem);
    if (!file)
        return NULL;
    struct clusters *clusters = clusters_from_json(file, problem);
    if (!clusters)
        problem_prefix(problem, "%s: ", path);
    json_decref(file);
    return clusters;
}
