/* Numbers as spreadsheets write them, with a decimal point or a decimal comma. A file has one mark:
 * the other would be grouping thousands, a silent factor of 1000. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/problem.h"

/* What a file's numbers have shown of its mark. Starts zeroed. */
struct decimal_mark {
    char mark;   /* 0 until a number has had one */
    size_t line; /* of that number */
    bool proven; /* by a number in which it cannot be grouping thousands */
};

/* Empty, NA, N/A, NaN or null, in any letter case. */
bool text_is_missing(const char *text);

/* A finite number, or NaN for a text that is missing. `separator` is the one between the file's
 * cells. The problem is worded to follow the text, as in "is too large". */
int number_read(const char *text, size_t line, char separator, struct decimal_mark *seen,
                double *value, struct problem *problem);
