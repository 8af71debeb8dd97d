#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#include "model/base/decimal.h"

#define JSMN_STATIC
#define JSMN_STRICT
#define JSMN_PARENT_LINKS
#include <jsmn.h>

#define BYTES_MOST (1 << 20)
#define DEPTH_MOST 64
/* No object that is read may have more keys, so the others' repeats do no harm. */
#define KEYS_COMPARED_MOST 64

json_t *json_object_get(const json_t *object, const char *key)
{
    const char *name;
    json_t *value;
    json_object_foreach (object, name, value) {
        if (strcmp(name, key) == 0)
            return value;
    }
    return NULL;
}

/* Where the brackets first nest too deeply; else `size`. jsmn's time grows with their square. */
static size_t too_deep_at(const char *text, size_t size)
{
    bool quoted = false;
    int depth = 0;
    for (size_t at = 0; at < size; at++) {
        char c = text[at];
        at += quoted && c == '\\';
        quoted ^= c == '"';
        depth += quoted ? 0 : (c == '[' || c == '{') - (c == ']' || c == '}');
        if (depth > DEPTH_MOST)
            return at;
    }
    return size;
}

static const char *read_primitive(json_t *value)
{
    const char *end;
    value->number = decimal_read(value->text, &end);
    value->type = strcmp(value->text, "true") == 0    ? JSON_TRUE
                  : strcmp(value->text, "false") == 0 ? JSON_FALSE
                  : strcmp(value->text, "null") == 0  ? JSON_NULL
                                                      : JSON_REAL;
    return value->type != JSON_REAL || (isfinite(value->number) && !*end) ? NULL : "not a number";
}

static const char *check_keys(const json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (object->size <= KEYS_COMPARED_MOST && json_object_get(object, key) != value)
            return "a key of this object is repeated";
    }
    return NULL;
}

/* Going backwards, each value is whole before its parent is reached. Returns the fault, or NULL. */
static const char *read_tokens(const jsmntok_t *tokens, int count, char *copy, json_t *values,
                               size_t *fault_at)
{
    for (int i = count - 1; i >= 0; i--) {
        const jsmntok_t *token = &tokens[i];
        json_t *value = &values[i];
        *fault_at = (size_t)token->start;
        bool nests = token->type == JSMN_OBJECT || token->type == JSMN_ARRAY;
        bool is_key = token->parent >= 0 && tokens[token->parent].type == JSMN_OBJECT;
        if ((token->parent < 0) != (i == 0) || (is_key && token->type != JSMN_STRING) ||
            (!nests && token->size != is_key))
            return "a comma, colon or value is missing or out of place";
        *value = (json_t){token->type == JSMN_OBJECT ? JSON_OBJECT
                          : nests                    ? JSON_ARRAY
                                                     : JSON_STRING,
                          (size_t)token->size, value->span + 1, copy + token->start};
        if (i > 0)
            values[token->parent].span += value->span;
        if (!nests)
            copy[token->end] = '\0';
        const char *fault =
            token->type == JSMN_PRIMITIVE ? read_primitive(value) : check_keys(value);
        if (fault)
            return fault;
    }
    return NULL;
}

static void index_arrays(json_t *values, int count, json_t **items)
{
    for (json_t *array = values; array < values + count; array++) {
        array->items = items;
        json_t *item = array + 1;
        for (size_t i = 0; i < json_array_size(array); i++, item += item->span)
            *items++ = item;
    }
}

static json_t *refuse(const char *name, const char *text, size_t at, const char *fault,
                      struct problem *problem)
{
    int line = 1;
    for (size_t i = 0; i < at; i++)
        line += text[i] == '\n';
    problem_set(problem, "%s:%d: %s", name, line, fault);
    return NULL;
}

json_t *json_parse(const char *name, const char *text, size_t size, struct problem *problem)
{
    if (size > BYTES_MOST)
        return refuse(name, text, 0, "larger than the limit of 1 MiB", problem);
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        text += 3;
        size -= 3;
    }
    size_t at = too_deep_at(text, size);
    if (at < size)
        return refuse(name, text, at, "nested deeper than the limit of 64", problem);
    jsmn_parser parser;
    jsmn_init(&parser);
    int count = jsmn_parse(&parser, text, size, NULL, 0);
    if (count <= 0)
        return refuse(name, text, parser.pos, "not JSON", problem);

    size_t each = sizeof(json_t) + sizeof(json_t *) + sizeof(jsmntok_t);
    json_t *values = calloc(1, (size_t)count * each + size + 1);
    if (!values) {
        problem_set(problem, OUT_OF_MEMORY);
        return NULL;
    }
    json_t **items = (json_t **)(values + count);
    jsmntok_t *tokens = (jsmntok_t *)(items + count);
    char *copy = memcpy(tokens + count, text, size);
    jsmn_init(&parser);
    bool whole = jsmn_parse(&parser, text, size, tokens, (unsigned)count) == count;
    at = parser.pos;
    const char *fault =
        whole ? read_tokens(tokens, count, copy, values, &at) : "not JSON, or cut short";
    if (!fault) {
        index_arrays(values, count, items);
        return values;
    }
    free(values);
    return refuse(name, text, at, fault, problem);
}
