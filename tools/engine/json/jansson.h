/* The part of jansson's interface that reads a value, so that the engine library shares the
 * daemon's checks of models and settings. jansson itself cannot go into a game: its parser aborts
 * when an allocation fails. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "model/base/problem.h"

enum json_type {
    JSON_OBJECT,
    JSON_ARRAY,
    JSON_STRING,
    JSON_REAL,
    JSON_TRUE,
    JSON_FALSE,
    JSON_NULL
};

/* A document is one array of these in the order of its text. A key is followed by its value. */
typedef struct json_t {
    enum json_type type;
    size_t size; /* members or items */
    size_t span; /* to the next sibling */
    const char *text;
    double number;
    struct json_t **items; /* of an array */
} json_t;

/* One block, to be released with free(); or NULL, with `name`, line and cause. A string's escapes
 * stay as they are, since no name has any. */
json_t *json_parse(const char *name, const char *text, size_t size, struct problem *problem);

json_t *json_object_get(const json_t *object, const char *key);

static inline bool json_is(const json_t *value, enum json_type type)
{
    return value && value->type == type;
}

#define json_is_object(value) json_is(value, JSON_OBJECT)
#define json_is_array(value) json_is(value, JSON_ARRAY)
#define json_is_string(value) json_is(value, JSON_STRING)
#define json_is_number(value) json_is(value, JSON_REAL)
#define json_is_true(value) json_is(value, JSON_TRUE)
#define json_is_null(value) json_is(value, JSON_NULL)
#define json_is_boolean(value) (json_is_true(value) || json_is(value, JSON_FALSE))
#define json_object_size(value) (json_is_object(value) ? (value)->size : 0)
#define json_array_size(value) (json_is_array(value) ? (value)->size : 0)
#define json_number_value(value) (json_is_number(value) ? (value)->number : 0)
#define json_string_value(value) (json_is_string(value) ? (value)->text : NULL)
#define json_string_length(value) (json_is_string(value) ? strlen((value)->text) : 0)

static inline json_t *json_array_get(const json_t *array, size_t index)
{
    return index < json_array_size(array) ? array->items[index] : NULL;
}

#define json_object_foreach(object, key, value)                                                    \
    for (size_t left_ = json_object_size(object), at_ = 1;                                         \
         left_ && ((key) = (object)[at_].text, (value) = (json_t *)&(object)[at_ + 1]);            \
         left_--, at_ += (object)[at_].span)
