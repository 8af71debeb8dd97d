#include "tools/affectlab/export/file_labels.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

#define LABEL_MOST_BYTES 48

char *plain_label(const char *text, const char *also)
{
    char *label = allocate(LABEL_MOST_BYTES + 1, 1);
    for (size_t length = 0; *text && length < LABEL_MOST_BYTES; text++)
        if (isalnum((unsigned char)*text) || strchr(also, *text))
            label[length++] = *text;
    return label;
}

/* Labels in use are kept in the same object, under keys that no valid text can have. */
static bool take_label(json_t *labels, const char *label)
{
    char *key = text_format("\xff%s", label);
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    bool unused = !json_object_get(labels, key);
    json_object_set_new_nocheck(labels, key, json_true());
    free(key);
    return unused;
}

const char *distinct_label(json_t *labels, const char *text, const char *also)
{
    char *plain = plain_label(text, also);
    json_t *label = json_string(plain);
    for (int copy = *plain ? 2 : 1;
         !*json_string_value(label) || !take_label(labels, json_string_value(label)); copy++) {
        json_decref(label);
        label = json_sprintf("%sx%d", plain, copy);
    }
    free(plain);
    json_object_set_new(labels, text, label);
    return json_string_value(label);
}
