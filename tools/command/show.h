/* Reading replies and rows, and printing them for a person. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

const char *text_at(const json_t *object, const char *key, const char *otherwise);
/* NaN when there is none. */
double number_at(const json_t *object, const char *key);
bool flag_at(const json_t *object, const char *key);

/* Both print through make_printable; the second adds a newline. */
void show_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void show_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Prints a reply's `warnings` on standard error. */
void show_warnings(const json_t *reply);

/* Takes over an array of rows, each an array of strings, and prints it in aligned columns. */
void show_table(json_t *rows);

struct phrase {
    char text[32];
};

/* Each gives "-" for NaN. */
struct phrase as_number(double value, int decimals);
struct phrase as_duration(double seconds); /* 2:05, or 1:02:05 */
struct phrase as_size(double bytes);       /* 9.3 GB */
