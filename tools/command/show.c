#include "tools/command/show.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/printable.h"
#include "proto/json/fields.h"
#include "tools/command/command.h"
#include "tools/report/markup.h"

#define LINE_MOST_BYTES 8192
#define COLUMNS_MOST 16

const char *text_at(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

double number_at(const json_t *object, const char *key)
{
    return json_measure_value(json_object_get(object, key));
}

bool flag_at(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static void show(const char *format, va_list arguments)
{
    char line[LINE_MOST_BYTES];
    vsnprintf(line, sizeof line, format, arguments);
    fputs(make_printable(line), stdout);
}

void show_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    show(format, arguments);
    va_end(arguments);
}

void show_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    show(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void show_warnings(const json_t *reply)
{
    size_t index;
    const json_t *warning;
    json_array_foreach (json_object_get(reply, "warnings"), index, warning)
        if (json_is_string(warning))
            command_warn("%s", json_string_value(warning));
}

void show_table(json_t *rows)
{
    int widths[COLUMNS_MOST] = {0};
    size_t index, column;
    const json_t *row, *cell;
    json_array_foreach (rows, index, row)
        json_array_foreach (row, column, cell)
            widths[column] = fmax(widths[column], markup_characters(json_string_value(cell)));
    json_array_foreach (rows, index, row) {
        int padding = 0;
        json_array_foreach (row, column, cell) {
            const char *text = json_string_value(cell);
            if (*text) {
                show_text("%*s%s", padding, "", text);
                padding = 0;
            }
            padding += widths[column] - (int)markup_characters(text) + 2;
        }
        putchar('\n');
    }
    json_decref(rows);
}

struct phrase as_number(double value, int decimals)
{
    struct phrase phrase = {"-"};
    if (isfinite(value))
        snprintf(phrase.text, sizeof phrase.text, "%.*f", decimals, value);
    return phrase;
}

struct phrase as_duration(double seconds)
{
    struct phrase phrase = {"-"};
    if (!(fabs(seconds) < 1e15))
        return phrase;
    long whole = (long)fmax(seconds, 0);
    if (whole < 3600)
        snprintf(phrase.text, sizeof phrase.text, "%ld:%02ld", whole / 60, whole % 60);
    else
        snprintf(phrase.text, sizeof phrase.text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60,
                 whole % 60);
    return phrase;
}

struct phrase as_size(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1000;
    struct phrase phrase = {"-"};
    if (isfinite(bytes))
        snprintf(phrase.text, sizeof phrase.text, "%.*f %s", unit > 0, bytes, units[unit]);
    return phrase;
}
