#include "daemon/requests/unknown_fields.h"

#include <string.h>

#include "daemon/station/station.h"
#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "proto/messages/envelope.h"

#define NAMES_MOST 64
#define FIELDS_TEXT_SIZE 256
#define REPORTED_MOST 8

static bool is_among(const char *key, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, names[i]) == 0)
            return true;
    return false;
}

/* The first `own_count` of the names are the operation's, and the rest any request's. */
static json_t *describe(const char *key, const char *const *names, size_t own_count, size_t count)
{
    struct problem problem;
    const char *nearest = name_nearest(key, names, count);
    if (nearest)
        problem_set(&problem, "unknown field '%.64s'; did you mean '%s'?", key, nearest);
    else if (own_count)
        name_choose("field", key, names, own_count, &problem);
    else
        problem_set(&problem, "unknown field '%.64s'", key);
    return json_text(problem.text);
}

json_t *unknown_fields(const json_t *body, const struct operation *operation,
                       const struct station *station)
{
    if (!operation->fields)
        return NULL;
    const char *names[NAMES_MOST], *key;
    size_t own_count = 0;
    if (operation->flags & OPERATION_CONTROLS)
        own_count = controls_names(&engine_setup(station->session.engine)->controls, names);
    char words[FIELDS_TEXT_SIZE], *rest;
    snprintf(words, sizeof words, "%s", operation->fields);
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        names[own_count++] = word;
    memcpy((void *)(names + own_count), (const void *)envelope_keys, sizeof envelope_keys);
    size_t count = own_count + ENVELOPE_KEY_COUNT;

    json_t *unknown = NULL, *value;
    json_object_foreach ((json_t *)body, key, value) {
        if (is_among(key, names, count) || json_array_size(unknown) == REPORTED_MOST)
            continue;
        if (!unknown)
            unknown = json_array();
        json_array_append_new(unknown, describe(key, names, own_count, count));
    }
    return unknown;
}
