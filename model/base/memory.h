/* Allocation that never returns NULL: out of memory ends the process. Release with free(). */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Ends the process on NULL, which is how the engine says that memory has run out. */
void *required(void *memory) __attribute__((returns_nonnull));
/* Zeroed. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull, malloc));
void *reallocate(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
/* Makes room for `needed` items, doubling `*capacity` as required. */
void *reserve(void *items, size_t *capacity, size_t needed, size_t size);
/* NULL gives NULL. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
