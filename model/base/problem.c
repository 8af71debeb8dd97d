#include "model/base/problem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

int problem_set(struct problem *problem, const char *format, ...)
{
    struct problem fresh; /* an argument may be the old text */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
    va_end(arguments);
    *problem = fresh;
    return -1;
}

int problem_prefix(struct problem *problem, const char *format, ...)
{
    char prefix[sizeof problem->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    return problem_set(problem, "%s%s", prefix, problem->text);
}

bool problem_is_memory(const struct problem *problem)
{
    const char *found = strstr(problem->text, OUT_OF_MEMORY);
    return found && strcmp(found, OUT_OF_MEMORY) == 0;
}
