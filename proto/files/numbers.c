#include "proto/files/numbers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/names.h"

#define NUMBER_MOST_BYTES 400 /* the largest double, written without an exponent */

bool text_is_missing(const char *text)
{
    static const char *const missing[] = {"", "na", "n/a", "#n/a", "nan", "-nan", "null"};
    return name_find(text, missing, COUNT_OF(missing)) >= 0;
}

/* As 1,234 does, and 0,234 and 1234,567 do not. */
static bool could_group_thousands(const char *text, const char *mark)
{
    text += *text == '-' || *text == '+';
    return *text != '0' && mark > text && mark - text <= 3 && strlen(mark + 1) == 3;
}

static int check_new_mark(const char *text, const char *mark, char separator,
                          const struct decimal_mark *seen, struct problem *problem)
{
    if (seen->mark)
        return problem_set(problem,
                           "has '%c', but line %zu has '%c' as its decimal mark; use one mark and "
                           "no thousands separators",
                           *mark, seen->line, seen->mark);
    if (*mark == ',' && separator == ',' && could_group_thousands(text, mark))
        return problem_set(problem, "could have a decimal comma or a thousands separator; save the "
                                    "file with decimal points and no thousands separators");
    return 0;
}

/* Up to 15 digits and their power of ten are exact as doubles, so one division gives what strtod
 * would, and sooner. */
static double convert(const char *text, char **rest)
{
    const char *first = text + (*text == '-'), *at = first;
    double whole = 0, power = 1;
    for (; *at >= '0' && *at <= '9'; at++)
        whole = 10 * whole + (*at - '0');
    bool has_digit = at > first;
    for (at += *at == '.'; *at >= '0' && *at <= '9'; at++, power *= 10)
        whole = 10 * whole + (*at - '0');
    if (*at || !has_digit || at - first > DBL_DIG)
        return strtod(text, rest);
    *rest = (char *)at;
    return (first > text ? -whole : whole) / power;
}

int number_read(const char *text, size_t line, char separator, struct decimal_mark *seen,
                double *value, struct problem *problem)
{
    const char *mark = NULL, *end = text;
    int marks = 0;
    for (;; end++) {
        if (*end == '.' || *end == ',') {
            mark = end;
            marks++;
        } else if ((*end < '0' || *end > '9') && *end != '-' && *end != '+' && (*end | 32) != 'e') {
            break;
        }
    }
    *value = NAN;
    if (*end || end == text || end - text >= NUMBER_MOST_BYTES)
        return text_is_missing(text) ? 0 : problem_set(problem, "is not a plain number");
    if (marks > 1)
        return problem_set(problem, "is not a plain number; remove any thousands separators");
    if (mark && !seen->proven)
        seen->proven = !could_group_thousands(text, mark);
    char pointed[NUMBER_MOST_BYTES], *rest;
    bool has_comma = mark && *mark == ',';
    if (has_comma) {
        memcpy(pointed, text, end - text + 1);
        pointed[mark - text] = '.';
    }
    double number = convert(has_comma ? pointed : text, &rest);
    if (*rest || !isfinite(number))
        return problem_set(problem, *rest ? "is not a plain number" : "is too large");
    if (mark && *mark != seen->mark) {
        if (check_new_mark(text, mark, separator, seen, problem) != 0)
            return -1;
        seen->mark = *mark;
        seen->line = line;
    }
    *value = number;
    return 0;
}
