#include "proto/files/table.h"

#include <csv.h>
#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/base/memory.h"
#include "model/base/names.h"

#define NUMBER_MOST_BYTES 400 /* the largest double, written without an exponent */
#define SEPARATORS ",;\t"

struct table {
    char *path;
    FILE *file;
    struct csv_parser parser;
    const char *bare_separators;

    char *line; /* ends with a line feed, whatever the file had */
    size_t line_length, line_capacity, lines_read;
    bool after_return;

    char *text; /* the row's cells, each with its NUL */
    size_t text_length, text_capacity;
    size_t *starts;
    size_t cell_count, filled_count, starts_capacity, row_line;
    bool row_ended;

    char **names;
    int column_count;
    size_t header_line;

    char decimal_mark; /* 0 until a number has shown it */
    size_t decimal_mark_line;
    bool decimal_mark_proven; /* by a number in which it cannot be grouping thousands */
};

bool text_matches(const char *text, const char *pattern)
{
    return strnlen(text, TABLE_MATCHED_MOST_BYTES + 1) <= TABLE_MATCHED_MOST_BYTES &&
           fnmatch(pattern, text, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

bool text_is_missing(const char *text)
{
    static const char *const missing[] = {"", "na", "n/a", "#n/a", "nan", "-nan", "null"};
    return name_find(text, missing, COUNT_OF(missing)) >= 0;
}

int table_fail(const struct table *table, struct problem *problem, const char *format, ...)
{
    char cause[sizeof problem->text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return problem_set(problem, "%s:%zu: %s", table->path, table->row_line, cause);
}

static int fail_long_row(const struct table *table, struct problem *problem)
{
    return table_fail(table, problem, "a row is over the limit of %d bytes; is a quote left open?",
                      TABLE_ROW_MOST_BYTES);
}

/* Not getline, which has no limit and does not end a line at a bare CR. 1, 0 at the end, or -1. */
static int read_line(struct table *table, struct problem *problem)
{
    size_t length = 0;
    int byte = getc_unlocked(table->file);
    if (byte == '\n' && table->after_return)
        byte = getc_unlocked(table->file);
    for (;; byte = getc_unlocked(table->file)) {
        if (length + 2 > table->line_capacity) {
            if (length >= TABLE_ROW_MOST_BYTES - 2)
                return fail_long_row(table, problem);
            table->line = reserve(table->line, &table->line_capacity, length + 2, 1);
        }
        if (byte == EOF || byte == '\n' || byte == '\r')
            break;
        if (byte == '\0')
            return table_fail(table, problem, "not UTF-8 text; save the file as 'CSV UTF-8'");
        table->line[length++] = (char)byte;
    }
    if (byte == EOF && ferror(table->file))
        return problem_set(problem, "%s: %s", table->path, strerror(errno));
    if (byte == EOF && length == 0)
        return 0;
    table->after_return = byte == '\r';
    if (table->lines_read++ == 0 && length >= 3 && memcmp(table->line, "\xef\xbb\xbf", 3) == 0)
        memmove(table->line, table->line + 3, length -= 3);
    table->line[length++] = '\n';
    table->line[length] = '\0';
    table->line_length = length;
    return 1;
}

static void take_cell(void *bytes, size_t size, void *context)
{
    struct table *table = context;
    const char *text = bytes;
    while (size > 0 && text[size - 1] == ' ') /* libcsv trims only outside quotes */
        size--;
    for (; size > 0 && *text == ' '; size--)
        text++;
    table->starts = reserve(table->starts, &table->starts_capacity, table->cell_count + 1,
                            sizeof *table->starts);
    table->text = reserve(table->text, &table->text_capacity, table->text_length + size + 1, 1);
    table->starts[table->cell_count++] = table->text_length;
    if (size > 0) {
        memcpy(table->text + table->text_length, text, size);
        table->filled_count = table->cell_count;
    }
    table->text_length += size;
    table->text[table->text_length++] = '\0';
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((struct table *)context)->row_ended = true;
}

static void clear_row(struct table *table)
{
    table->text_length = table->cell_count = table->filled_count = 0;
    table->row_ended = false;
}

static void parse_line(struct table *table)
{
    csv_parse(&table->parser, table->line, table->line_length, take_cell, end_row, table);
}

static char first_separator(const char *line, const char *separators)
{
    const char *at = line;
    for (bool quoted = false; *at != '\n'; at++) {
        quoted ^= *at == '"';
        if (!quoted && strchr(separators, *at))
            return *at;
    }
    /* No number ends in a comma, so that one pads the row. */
    return at > line && at[-1] == ',' ? ',' : *separators;
}

static int read_row(struct table *table, struct problem *problem)
{
    clear_row(table);
    table->row_line = table->lines_read + 1;
    for (size_t size = 0; !table->row_ended;) {
        int status = read_line(table, problem);
        if (status == 0 && size > 0)
            return table_fail(table, problem, "a quote is never closed");
        if (status <= 0)
            return status;
        if (size == 0 && table->bare_separators && strncmp(table->line, "# ", 2) == 0) {
            take_cell(table->line, table->line_length - 1, table);
            return 1;
        }
        if (size == 0 && table->bare_separators)
            csv_set_delim(&table->parser, first_separator(table->line, table->bare_separators));
        size += table->line_length;
        if (size > TABLE_ROW_MOST_BYTES)
            return fail_long_row(table, problem);
        parse_line(table);
    }
    return 1;
}

int table_next(struct table *table, struct problem *problem)
{
    int status;
    do
        status = read_row(table, problem);
    while (status > 0 && table->filled_count == 0);
    if (status == 0 && table->decimal_mark == '.' && !table->decimal_mark_proven &&
        csv_get_delim(&table->parser) == ';')
        return problem_set(problem,
                           "%s:%zu: with semicolons, each point in this file could be a decimal "
                           "mark or a thousands separator; save it with decimal commas, or with "
                           "commas between cells, and with no thousands separators",
                           table->path, table->decimal_mark_line);
    if (status > 0 && table->names && table_cell_count(table) > table->column_count)
        return table_fail(table, problem,
                          "%zu cells, but the header has %d; is there a decimal comma, or text "
                          "that needs quotes?",
                          table->filled_count, table->column_count);
    return status;
}

/* Splits the line just read, and returns its width if it has the key; else 0. */
static size_t try_header(struct table *table, char separator, const char *key)
{
    clear_row(table);
    csv_set_delim(&table->parser, separator);
    parse_line(table);
    csv_fini(&table->parser, NULL, NULL, NULL);
    for (int i = 0; table->row_ended && i < table_cell_count(table); i++)
        if (text_matches(table_text(table, i), key))
            return table->cell_count;
    return 0;
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(*(char *const *)a, *(char *const *)b);
}

static int keep_header(struct table *table, struct problem *problem)
{
    size_t count = table->filled_count;
    if (count > TABLE_COLUMNS_MOST)
        return table_fail(table, problem, "over the limit of %d columns", TABLE_COLUMNS_MOST);
    table->header_line = table->row_line;
    table->column_count = (int)count;
    table->names = allocate(count, sizeof *table->names);
    char **sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = table->names[i] = text_copy(table_text(table, (int)i));
    qsort(sorted, count, sizeof *sorted, compare_names);
    int result = 0;
    for (size_t i = 1; i < count && result == 0; i++)
        if (*sorted[i] && strcasecmp(sorted[i - 1], sorted[i]) == 0)
            result = table_fail(table, problem, "two columns are called '%.64s'", sorted[i]);
    free(sorted);
    clear_row(table);
    return result;
}

static int find_header(struct table *table, const char *key, struct problem *problem)
{
    char first[81] = "";
    size_t first_line = 0;
    while (table->lines_read <= TABLE_TITLE_MOST_LINES) {
        table->row_line = table->lines_read + 1;
        int status = read_line(table, problem);
        if (status < 0)
            return -1;
        if (status == 0)
            break;
        size_t widest = 0;
        char chosen = 0;
        for (const char *separator = SEPARATORS; *separator; separator++) {
            size_t width = try_header(table, *separator, key);
            if (width > widest) {
                widest = width;
                chosen = *separator;
            }
        }
        if (chosen && try_header(table, chosen, key))
            return keep_header(table, problem);
        if (!first_line && table->line_length > 1) {
            first_line = table->row_line;
            snprintf(first, sizeof first, "%.*s", (int)table->line_length - 1, table->line);
        }
    }
    if (!first_line)
        return problem_set(problem, "%s: the file is empty", table->path);
    for (char *at = first; *at; at++)
        if ((unsigned char)*at < ' ' || (unsigned char)*at > '~')
            *at = *at == '\t' ? ' ' : '?';
    table->row_line = first_line;
    return table_fail(table, problem, "no header with a column '%s'; the file starts '%s'", key,
                      first);
}

struct table *table_open_bare(const char *path, const char *separators, struct problem *problem)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        problem_set(problem, "%s: %s", path, strerror(errno));
        return NULL;
    }
    struct table *table = allocate(1, sizeof *table);
    table->path = text_copy(path);
    table->file = file;
    table->bare_separators = separators;
    csv_init(&table->parser, CSV_REPALL_NL);
    csv_set_blk_size(&table->parser, 4096);
    return table;
}

struct table *table_open(const char *path, const char *key, struct problem *problem)
{
    struct table *table = table_open_bare(path, NULL, problem);
    if (table && find_header(table, key, problem) != 0) {
        table_close(table);
        return NULL;
    }
    return table;
}

void table_close(struct table *table)
{
    if (!table)
        return;
    for (int i = 0; i < table->column_count; i++)
        free(table->names[i]);
    csv_free(&table->parser);
    fclose(table->file);
    free(table->names);
    free(table->starts);
    free(table->text);
    free(table->line);
    free(table->path);
    free(table);
}

int table_column_count(const struct table *table)
{
    return table->column_count;
}

const char *table_column_name(const struct table *table, int column)
{
    return column >= 0 && column < table->column_count ? table->names[column] : "";
}

int table_find(const struct table *table, const char *name)
{
    return name_find(name, (const char *const *)table->names, table->column_count);
}

int table_require(const struct table *table, const char *name, struct problem *problem)
{
    int column = table_find(table, name);
    if (column < 0)
        problem_set(problem, "%s:%zu: no column '%s' in the header", table->path,
                    table->header_line, name);
    return column;
}

size_t table_line(const struct table *table)
{
    return table->row_line;
}

int table_cell_count(const struct table *table)
{
    return (int)table->filled_count;
}

const char *table_text(const struct table *table, int column)
{
    bool present = column >= 0 && (size_t)column < table->filled_count;
    return present ? table->text + table->starts[column] : "";
}

static int fail_cell(const struct table *table, int column, const char *cause,
                     struct problem *problem)
{
    char label[80];
    if (*table_column_name(table, column))
        snprintf(label, sizeof label, "'%.64s'", table_column_name(table, column));
    else
        snprintf(label, sizeof label, "%d", column + 1);
    const char *text = table_text(table, column);
    if (!*text)
        return table_fail(table, problem, "column %s is empty", label);
    return table_fail(table, problem, "'%.40s' in column %s %s", text, label, cause);
}

const char *table_require_text(const struct table *table, int column, struct problem *problem)
{
    const char *text = table_text(table, column);
    if (*text)
        return text;
    fail_cell(table, column, "", problem);
    return NULL;
}

/* As 1,234 does, and 0,234 and 1234,567 do not. */
static bool could_group_thousands(const char *text, const char *mark)
{
    text += *text == '-' || *text == '+';
    return *text != '0' && mark > text && mark - text <= 3 && strlen(mark + 1) == 3;
}

/* A file has one decimal mark. The other would be grouping thousands, a silent factor of 1000. */
static int check_mark(struct table *table, int column, const char *mark, struct problem *problem)
{
    if (table->decimal_mark) {
        char cause[160];
        snprintf(cause, sizeof cause,
                 "has '%c', but line %zu has '%c' as its decimal mark; use one mark and no "
                 "thousands separators",
                 *mark, table->decimal_mark_line, table->decimal_mark);
        return fail_cell(table, column, cause, problem);
    }
    if (*mark == ',' && csv_get_delim(&table->parser) == ',' &&
        could_group_thousands(table_text(table, column), mark))
        return fail_cell(table, column,
                         "could have a decimal comma or a thousands separator; save the file with "
                         "decimal points and no thousands separators",
                         problem);
    table->decimal_mark = *mark;
    table->decimal_mark_line = table->row_line;
    return 0;
}

int table_number(struct table *table, int column, double *value, struct problem *problem)
{
    const char *text = table_text(table, column), *mark = NULL, *end = text;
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
        return text_is_missing(text) ? 0
                                     : fail_cell(table, column, "is not a plain number", problem);
    if (marks > 1)
        return fail_cell(table, column, "is not a plain number; remove any thousands separators",
                         problem);
    if (mark && !table->decimal_mark_proven)
        table->decimal_mark_proven = !could_group_thousands(text, mark);
    char pointed[NUMBER_MOST_BYTES], *rest;
    if (mark && *mark == ',') {
        memcpy(pointed, text, end - text + 1);
        pointed[mark - text] = '.';
        text = pointed;
    }
    double number = strtod(text, &rest);
    if (*rest || !isfinite(number))
        return fail_cell(table, column, *rest ? "is not a plain number" : "is too large", problem);
    if (mark && *mark != table->decimal_mark && check_mark(table, column, mark, problem) != 0)
        return -1;
    *value = number;
    return 0;
}

int table_require_number(struct table *table, int column, double *value, struct problem *problem)
{
    if (table_number(table, column, value, problem) != 0)
        return -1;
    return isnan(*value) ? fail_cell(table, column, "must be a number", problem) : 0;
}
