#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/base/memory.h"
#include "proto/files/table.h"
#include "tools/affectlab/learn/observations.h"

#define VALUE_MOST 1e50
#define REST_VARIANT "rest"

struct object_columns {
    int id, subject, variant, controls[CONTROLS_MOST];
    int features[COLUMNS_MOST];
    /* Per feature: whether it has held a number, and the complaint about its first word. */
    bool has_number[COLUMNS_MOST];
    char *complaints[COLUMNS_MOST];
};

static int find_controls(struct observations *observations, const struct table *table,
                         const struct column_filter *filter, struct object_columns *columns,
                         struct problem *problem)
{
    const struct column_filter unless_ignored = {NULL, filter->ignore};
    for (size_t i = 0; i < AXIS_COUNT + filter->controls.count; i++) {
        const char *name =
            i < AXIS_COUNT ? axis_names[i] : filter->controls.items[i - AXIS_COUNT].name;
        int column = table_find(table, name);
        if (column < 0 || !column_filter_keeps(&unless_ignored, name) ||
            controls_find(&observations->controls, name) >= 0)
            continue;
        if (!controls_add(&observations->controls, name, NULL, problem))
            return -1;
        columns->controls[observations->controls.count - 1] = column;
    }
    return 0;
}

static bool is_control(const struct observations *observations,
                       const struct object_columns *columns, int column)
{
    for (size_t i = 0; i < observations->controls.count; i++)
        if (columns->controls[i] == column)
            return true;
    return false;
}

static int find_features(struct observations *observations, const struct table *table,
                         const struct column_filter *filter, struct object_columns *columns,
                         struct problem *problem)
{
    for (int column = 0; column < table_column_count(table); column++) {
        const char *name = table_column_name(table, column);
        if (!*name || column == columns->id || column == columns->subject ||
            column == columns->variant || is_control(observations, columns, column) ||
            !column_filter_keeps(filter, name))
            continue;
        if (observations->columns.count == COLUMNS_MOST)
            return table_fail(table, problem, "more than the limit of %d features", COLUMNS_MOST);
        if (strlen(name) >= INPUT_NAME_SIZE)
            return table_fail(table, problem, "the name of column %d is over %d bytes long",
                              column + 1, INPUT_NAME_SIZE - 1);
        int feature = name_find(name, feature_names, FEATURE_COUNT);
        columns->features[name_list_add(&observations->columns,
                                        feature < 0 ? name : feature_names[feature])] = column;
    }
    return 0;
}

static int read_value(struct table *table, int column, double *value, struct problem *problem)
{
    if (table_number(table, column, value, problem)) {
        struct problem cause = *problem;
        return problem_set(problem, "%s (--ignore leaves a column out)", cause.text);
    }
    if (fabs(*value) > VALUE_MOST)
        return table_fail(table, problem, "%s is %g, beyond the limit of %g",
                          table_column_name(table, column), *value, VALUE_MOST);
    return 0;
}

/* A column of nothing but words, such as remarks, is no feature. Words among numbers are an error.
 */
static int read_feature(struct table *table, struct object_columns *columns, size_t feature,
                        double *value, struct problem *problem)
{
    int column = columns->features[feature];
    if (read_value(table, column, value, problem)) {
        if (strchr("0123456789+-.,", *table_text(table, column)))
            return -1;
        if (!columns->complaints[feature])
            columns->complaints[feature] = text_copy(problem->text);
        *value = NAN;
    }
    columns->has_number[feature] |= !isnan(*value);
    if (columns->has_number[feature] && columns->complaints[feature])
        return problem_set(problem, "%s", columns->complaints[feature]);
    return 0;
}

static void drop_words(struct observations *observations, struct object_columns *columns)
{
    struct name_list kept = {0};
    for (size_t feature = 0; feature < observations->columns.count; feature++) {
        const char *name = observations->columns.names[feature];
        if (columns->complaints[feature]) {
            sentence_add(observations->notes, "The column '%s' holds only words: left out.", name);
            free(columns->complaints[feature]);
            continue;
        }
        size_t place = name_list_add(&kept, name);
        for (size_t i = 0; place != feature && i < observations->ids.count; i++)
            observations->objects[i].values[place] = observations->objects[i].values[feature];
    }
    name_list_release(&observations->columns);
    observations->columns = kept;
}

static int read_object(struct observations *observations, struct table *table,
                       struct object_columns *columns, struct problem *problem)
{
    const char *id = table_require_text(table, columns->id, problem);
    if (!id)
        return -1;
    if (name_list_find(&observations->ids, id) != NOT_LISTED)
        return table_fail(table, problem, "the id '%s' comes twice", id);
    size_t rows = observations->ids.count + 1;
    if (rows > ROWS_MOST || rows * observations->columns.count > CELLS_MOST)
        return table_fail(table, problem, "more than the limit of %d objects or %d values",
                          ROWS_MOST, CELLS_MOST);
    double controls[CONTROLS_MOST];
    for (size_t i = 0; i < observations->controls.count; i++)
        if (read_value(table, columns->controls[i], &controls[i], problem))
            return -1;
    struct object *object =
        observations_add_object(observations, id, table_text(table, columns->variant), controls);
    if (*table_text(table, columns->subject))
        object->participant =
            name_list_add(&observations->participants, table_text(table, columns->subject));
    for (size_t i = 0; i < observations->columns.count; i++)
        if (read_feature(table, columns, i, &object->values[i], problem))
            return -1;
    return 0;
}

/* A participant's last row of the variant "rest" is the baseline for all of theirs. */
static void attach_rests(struct observations *observations)
{
    const struct object **rests = allocate(observations->participants.count, sizeof *rests);
    struct object *objects = observations->objects;
    int columns[FEATURE_COUNT];
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        columns[feature] = observations_column(observations, feature_names[feature]);
    for (size_t i = 0; i < observations->ids.count; i++)
        if (objects[i].participant != NOT_LISTED &&
            !strcasecmp(observations->variants.names[objects[i].variant], REST_VARIANT))
            rests[objects[i].participant] = &objects[i];
    for (size_t i = 0; i < observations->ids.count; i++) {
        if (objects[i].participant == NOT_LISTED || !rests[objects[i].participant])
            continue;
        objects[i].rest = allocate(FEATURE_COUNT, sizeof(double));
        for (int feature = 0; feature < FEATURE_COUNT; feature++)
            objects[i].rest[feature] =
                columns[feature] < 0 ? NAN
                                     : rests[objects[i].participant]->values[columns[feature]];
    }
    free(rests);
}

/* A control keeps the daemon's default range, unless the compared objects go beyond it. */
static void infer_ranges(struct observations *observations)
{
    for (size_t k = 0; k < observations->controls.count; k++) {
        struct axis_range met = {INFINITY, -INFINITY};
        struct axis_range *range = &observations->controls.items[k].range;
        for (size_t i = 0; i < observations->answer_count; i++) {
            double first = observations->objects[observations->answers[i].first].controls[k];
            double second = observations->objects[observations->answers[i].second].controls[k];
            met.low = fmin(met.low, fmin(first, second));
            met.high = fmax(met.high, fmax(first, second));
        }
        if ((met.low < range->low || met.high > range->high) && met.low < met.high)
            *range = met;
    }
}

int observations_read_objects(struct observations *observations, const char *path,
                              const struct column_filter *filter, struct problem *problem)
{
    struct table *table = table_open(path, "id", problem);
    if (!table)
        return -1;
    struct object_columns columns = {table_find(table, "id"), table_find(table, "subject"),
                                     table_find(table, "variant")};
    int status = find_controls(observations, table, filter, &columns, problem) ||
                 find_features(observations, table, filter, &columns, problem);
    while (!status && (status = table_next(table, problem)) > 0)
        status = read_object(observations, table, &columns, problem);
    table_close(table);
    drop_words(observations, &columns);
    if (status)
        return -1;
    if (!observations->ids.count)
        return problem_set(problem, "%s: there are no objects below the header", path);
    attach_rests(observations);
    return 0;
}

struct answer_reader {
    struct observations *observations;
    struct table *table;
    int subject, first, second, state, choice; /* columns, or -1 */
    const char *default_state;
    size_t strangers; /* answers about another participant's object */
    struct problem *problem;
};

static int read_id(struct answer_reader *reader, int column, size_t *object)
{
    const char *id = table_require_text(reader->table, column, reader->problem);
    if (!id)
        return -1;
    *object = name_list_find(&reader->observations->ids, id);
    if (*object == NOT_LISTED)
        return table_fail(reader->table, reader->problem,
                          "unknown id '%s' under '%s': the objects file has no such row", id,
                          table_column_name(reader->table, column));
    return 0;
}

static int read_participant(struct answer_reader *reader, struct answer *answer)
{
    struct observations *observations = reader->observations;
    const char *name = table_text(reader->table, reader->subject);
    size_t first = observations->objects[answer->first].participant;
    size_t second = observations->objects[answer->second].participant;
    answer->participant = *name ? name_list_add(&observations->participants, name) : first;
    if (answer->participant == NOT_LISTED)
        return table_fail(reader->table, reader->problem,
                          "no 'subject' here or in the objects file: who gave this answer?");
    reader->strangers += (first != NOT_LISTED && first != answer->participant) ||
                         (second != NOT_LISTED && second != answer->participant);
    return 0;
}

static int read_answer(struct answer_reader *reader)
{
    struct table *table = reader->table;
    struct problem *problem = reader->problem;
    struct answer answer = {0};
    if (reader->observations->answer_count == ROWS_MOST)
        return table_fail(table, problem, "more than the limit of %d answers", ROWS_MOST);
    if (read_id(reader, reader->first, &answer.first) ||
        read_id(reader, reader->second, &answer.second) || read_participant(reader, &answer))
        return -1;
    if (answer.first == answer.second)
        return table_fail(table, problem, "'%s' is compared with itself",
                          table_text(table, reader->first));
    const char *state = reader->state < 0 ? reader->default_state
                                          : table_require_text(table, reader->state, problem);
    const char *chosen = reader->choice < 0 ? stored_choice_names[STORED_FIRST]
                                            : table_require_text(table, reader->choice, problem);
    if (!state || !chosen)
        return -1;
    answer.state = observations_add_state(reader->observations, state, problem);
    int choice = name_choose("choice", chosen, stored_choice_names, STORED_NEITHER + 1, problem);
    if (answer.state == NOT_LISTED || choice < 0)
        return table_fail(table, problem, "%s", problem->text);
    answer.choice = (enum stored_choice)choice;
    observations_add_answer(reader->observations, answer);
    return 0;
}

/* With no `default_state`, the file is one of answers, with a state and a choice in each row. */
static int read_answer_file(struct observations *observations, const char *path, const char *first,
                            const char *second, const char *default_state, struct problem *problem)
{
    struct table *table = table_open(path, first, problem);
    if (!table)
        return -1;
    struct answer_reader reader = {.observations = observations,
                                   .table = table,
                                   .subject = table_find(table, "subject"),
                                   .first = table_find(table, first),
                                   .second = table_require(table, second, problem),
                                   .state = table_find(table, "state"),
                                   .choice = -1,
                                   .default_state = default_state,
                                   .problem = problem};
    int status = reader.second < 0;
    if (!status && !default_state)
        status = table_require(table, "state", problem) < 0 ||
                 (reader.choice = table_require(table, "choice", problem)) < 0;
    while (!status && (status = table_next(table, problem)) > 0)
        status = read_answer(&reader);
    table_close(table);
    infer_ranges(observations);
    observations->in_playing_order = !default_state;
    observations->states_named = reader.state >= 0;
    if (reader.strangers)
        sentence_add(observations->notes,
                     "%zu answers are about an object with another subject's name. Folds go by "
                     "who answered, so such an object can be in both training and testing.",
                     reader.strangers);
    if (!status && !observations->answer_count)
        return problem_set(problem, "%s: there are no rows below the header", path);
    return status ? -1 : 0;
}

int observations_read_pairs(struct observations *observations, const char *path, const char *state,
                            struct problem *problem)
{
    return read_answer_file(observations, path, "preferred", "other", state, problem);
}

int observations_read_answers(struct observations *observations, const char *path,
                              struct problem *problem)
{
    return read_answer_file(observations, path, "first", "second", NULL, problem);
}
