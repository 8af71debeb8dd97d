#include "model/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *required(void *memory)
{
    if (!memory) {
        fputs("out of memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return required(calloc(count ? count : 1, size ? size : 1));
}

void *reallocate(void *items, size_t count, size_t size)
{
    return required(reallocarray(items, count ? count : 1, size ? size : 1));
}

void *reserve(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (items && needed <= *capacity)
        return items;
    *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
    return reallocate(items, *capacity, size);
}

char *text_copy(const char *text)
{
    return text ? required(strdup(text)) : NULL;
}

char *text_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return required(length < 0 ? NULL : text);
}
