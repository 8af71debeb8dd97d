/* Users' text as part of a file's name. */
#pragma once

#include <jansson.h>

#include "proto/files/output.h"

/* ASCII letters and digits, and any of `also`. Free it. */
char *plain_label(const char *text, const char *also);
/* A plain_label that is not empty and differs, in any letter case, from those of other texts.
 * `labels`, an object that starts empty, owns it and maps the text to it. */
const char *distinct_label(json_t *labels, const char *text, const char *also);
