#include "tools/affectlab/learn/observations.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/base/memory.h"
#include "proto/json/fields.h"

size_t name_list_find(const struct name_list *list, const char *name)
{
    const json_t *number = json_object_get(list->numbers, name);
    return number ? (size_t)json_integer_value(number) : NOT_LISTED;
}

size_t name_list_add(struct name_list *list, const char *name)
{
    size_t number = name_list_find(list, name);
    if (number != NOT_LISTED)
        return number;
    if (!list->numbers)
        list->numbers = json_object();
    json_object_set_new_nocheck(list->numbers, name, json_integer((json_int_t)list->count));
    list->names = reserve(list->names, &list->capacity, list->count + 1, sizeof(char *));
    list->names[list->count] = text_copy(name);
    return list->count++;
}

void name_list_release(struct name_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->names[i]);
    free(list->names);
    json_decref(list->numbers);
}

static bool matches_any(const char *patterns, const char *name)
{
    char *copy = text_copy(patterns), *rest = copy;
    bool matched = false;
    for (const char *pattern; !matched && (pattern = strsep(&rest, ","));) {
        pattern += strspn(pattern, " ");
        matched = fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
                  (strcasecmp(pattern, "paper") == 0 &&
                   name_find(name, feature_names, PAPER_FEATURE_COUNT) >= 0);
    }
    free(copy);
    return matched;
}

bool column_filter_keeps(const struct column_filter *filter, const char *name)
{
    return (!filter->keep || matches_any(filter->keep, name)) &&
           !(filter->ignore && matches_any(filter->ignore, name));
}

struct object *observations_add_object(struct observations *observations, const char *id,
                                       const char *label, const double *controls)
{
    char setting[CONTROLS_MOST * 16] = "";
    bool any = false;
    for (size_t i = 0; i < observations->controls.count; i++) {
        snprintf(setting + strlen(setting), sizeof setting - strlen(setting), "%s%g", i ? "/" : "",
                 controls[i]);
        any |= !isnan(controls[i]);
    }
    if (!label || !*label)
        label = any ? setting : id;
    size_t number = name_list_add(&observations->ids, id);
    observations->objects = reserve(observations->objects, &observations->object_capacity,
                                    number + 1, sizeof *observations->objects);
    struct object *object = &observations->objects[number];
    *object = (struct object){.participant = NOT_LISTED,
                              .variant = name_list_add(&observations->variants, label),
                              .values = allocate(observations->columns.count, sizeof(double))};
    for (size_t i = 0; i < observations->controls.count; i++) {
        object->controls[i] = controls[i];
        observations->has_control[i] |= !isnan(controls[i]);
    }
    return object;
}

void observations_add_answer(struct observations *observations, struct answer answer)
{
    observations->answers = reserve(observations->answers, &observations->answer_capacity,
                                    observations->answer_count + 1, sizeof answer);
    observations->answers[observations->answer_count++] = answer;
}

size_t observations_add_state(struct observations *observations, const char *name,
                              struct problem *problem)
{
    char plain[NAME_SIZE + 1] = "";
    for (size_t i = 0; i < NAME_SIZE && name[i]; i++)
        plain[i] = name[i] == ' ' ? '_' : (char)tolower((unsigned char)name[i]);
    if (!name_is_plain(plain))
        problem_set(problem, "'%.64s' cannot name a state: use up to 32 of a-z, 0-9, _ and -",
                    name);
    else if (name_list_add(&observations->states, plain) >= STATES_MOST)
        problem_set(problem, "more than the limit of %d states", STATES_MOST);
    else
        return name_list_find(&observations->states, plain);
    return NOT_LISTED;
}

int observations_column(const struct observations *observations, const char *name)
{
    return name_find(name, (const char *const *)observations->columns.names,
                     observations->columns.count);
}

void observations_release(struct observations *observations)
{
    for (size_t i = 0; i < observations->ids.count; i++) {
        free(observations->objects[i].values);
        free(observations->objects[i].rest);
    }
    free(observations->objects);
    free(observations->answers);
    name_list_release(&observations->ids);
    name_list_release(&observations->columns);
    name_list_release(&observations->participants);
    name_list_release(&observations->variants);
    name_list_release(&observations->states);
    json_decref(observations->notes);
    json_decref(observations->losses);
    json_decref(observations->baselines);
    *observations = (struct observations){0};
}

void sentence_add(json_t *sentences, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    json_array_append_new(sentences, json_text(required(length < 0 ? NULL : text)));
    free(text);
}
