#include "proto/json/fields.h"

#include <math.h>

double json_measure_value(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const json_t *field_find(const json_t *object, const char *key)
{
    const json_t *field = json_object_get(object, key);
    return json_is_null(field) ? NULL : field;
}

int field_number(const json_t *object, const char *key, double least, double most, double *value,
                 struct problem *problem)
{
    const json_t *field = field_find(object, key);
    if (!field)
        return 0;
    double number = json_measure_value(field);
    if (!(number >= least && number <= most))
        return problem_set(problem, "'%s' must be a number from %g to %g", key, least, most);
    *value = number;
    return 0;
}

int field_flag(const json_t *object, const char *key, bool *value, struct problem *problem)
{
    const json_t *field = field_find(object, key);
    if (!field)
        return 0;
    if (!json_is_boolean(field))
        return problem_set(problem, "'%s' must be true or false", key);
    *value = json_is_true(field);
    return 0;
}

int field_text(const json_t *object, const char *key, size_t most_bytes, const char **value,
               struct problem *problem)
{
    const json_t *field = field_find(object, key);
    if (!field)
        return 0;
    if (!json_is_string(field) || json_string_length(field) > most_bytes)
        return problem_set(problem, "'%s' must be text of at most %zu bytes", key, most_bytes);
    *value = json_string_value(field);
    return 0;
}

int field_require(const json_t *object, const char *key, struct problem *problem)
{
    const json_t *field = field_find(object, key);
    if (!field || (json_is_string(field) && json_string_length(field) == 0))
        return problem_set(problem, "'%s' is missing", key);
    return 0;
}
