#include "proto/files/table.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/files/output.h"

#define SEPARATORS ",;\t"

struct table {
    char *path;
    struct lines lines;
    struct csv_parser parser;
    const char *bare_separators;

    char *text; /* the row's cells, each with its NUL */
    size_t text_length, text_capacity;
    size_t *starts;
    size_t cell_count, filled_count, starts_capacity, row_line;
    bool row_ended;

    char **names;
    int column_count;
    size_t header_line;
    struct decimal_mark decimal;
};

bool text_matches(const char *text, const char *pattern)
{
    return strnlen(text, TABLE_MATCHED_MOST_BYTES + 1) <= TABLE_MATCHED_MOST_BYTES &&
           fnmatch(pattern, text, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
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

static int read_line(struct table *table, struct problem *problem)
{
    int status = lines_next(&table->lines, problem);
    return status < 0 ? table_fail(table, problem, "%s", problem->text) : status;
}

static void take_cell(void *bytes, size_t size, void *context)
{
    struct table *table = context;
    const char *text = bytes;
    /* A run of spaces is one separator, and a '#' before it is NumPy's mark of a header. */
    if ((size == 0 || (size == 1 && *text == '#')) && csv_get_delim(&table->parser) == ' ')
        return;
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
    csv_parse(&table->parser, table->lines.text, table->lines.length, take_cell, end_row, table);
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
    table->row_line = table->lines.count + 1;
    for (size_t size = 0; !table->row_ended;) {
        int status = read_line(table, problem);
        if (status == 0 && size > 0)
            return table_fail(table, problem, "a quote is never closed");
        if (status <= 0)
            return status;
        if (size == 0 && table->bare_separators && strncmp(table->lines.text, "# ", 2) == 0) {
            take_cell(table->lines.text, table->lines.length - 1, table);
            return 1;
        }
        if (size == 0 && table->bare_separators)
            csv_set_delim(&table->parser,
                          first_separator(table->lines.text, table->bare_separators));
        size += table->lines.length;
        if (size > TABLE_ROW_MOST_BYTES && lines_fail_long(problem))
            return table_fail(table, problem, "%s", problem->text);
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
    if (status == 0 && table->decimal.mark == '.' && !table->decimal.proven &&
        csv_get_delim(&table->parser) == ';')
        return problem_set(problem,
                           "%s:%zu: with semicolons, each point in this file could be a decimal "
                           "mark or a thousands separator; save it with decimal commas, or with "
                           "commas between cells, and with no thousands separators",
                           table->path, table->decimal.line);
    if (status > 0 && table->names && table_cell_count(table) > table->column_count)
        return table_fail(table, problem,
                          "%zu cells, but the header has %d; is there a decimal comma, or text "
                          "that needs quotes?",
                          table->filled_count, table->column_count);
    return status;
}

static void split_line(struct table *table, char separator)
{
    clear_row(table);
    csv_set_delim(&table->parser, separator);
    parse_line(table);
    csv_fini(&table->parser, NULL, NULL, NULL);
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(*(char *const *)a, *(char *const *)b);
}

static bool names_row_numbers(const char *name, size_t column)
{
    return text_matches(name, "@(Unnamed: |...)+([0-9])") ||
           (column == 0 && text_matches(name, "@(index|level_0)"));
}

static int keep_header(struct table *table, bool named, struct problem *problem)
{
    size_t count = named ? table->filled_count : table->cell_count;
    if (count > TABLE_COLUMNS_MOST)
        return table_fail(table, problem, "over the limit of %d columns", TABLE_COLUMNS_MOST);
    table->header_line = table->row_line;
    table->column_count = (int)count;
    table->names = allocate(count, sizeof *table->names);
    char **sorted = allocate(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++) {
        const char *name = named ? table_text(table, (int)i) : "";
        sorted[i] = table->names[i] = text_copy(names_row_numbers(name, i) ? "" : name);
    }
    qsort(sorted, count, sizeof *sorted, compare_names);
    int result = 0;
    for (size_t i = 1; i < count && result == 0; i++)
        if (*sorted[i] && strcasecmp(sorted[i - 1], sorted[i]) == 0)
            result = table_fail(table, problem, "two columns are called '%.64s'", sorted[i]);
    free(sorted);
    clear_row(table);
    return result;
}

struct judged_line {
    enum line_kind kind;
    size_t number, width;
    char separator;
};

struct search {
    line_judge *judge;
    const void *context;
    struct judged_line header, data; /* the best so far, and the first */
};

static struct judged_line judge_line(struct table *table, const char *separators,
                                     const struct search *search)
{
    struct judged_line best = {LINE_OTHER};
    for (const char *separator = separators; *separator; separator++) {
        split_line(table, *separator);
        if (!table->row_ended || table->filled_count == 0)
            continue;
        enum line_kind kind = search->judge(table, search->context);
        if (kind > best.kind || (kind == best.kind && table->cell_count > best.width))
            best = (struct judged_line){kind, table->row_line, table->cell_count, *separator};
    }
    /* With one column, a comma can only be a decimal mark. */
    if (best.width == 1)
        best.separator = '\t';
    return best;
}

static int search_lines(struct table *table, const char *separators, struct search *search,
                        struct problem *problem)
{
    search->header = search->data = (struct judged_line){LINE_OTHER};
    table->lines.count = 0;
    while (table->lines.count <= TABLE_TITLE_MOST_LINES && search->header.kind != LINE_HEADER) {
        table->row_line = table->lines.count + 1;
        int status = read_line(table, problem);
        if (status <= 0)
            return status;
        lines_keep(&table->lines);
        struct judged_line line = judge_line(table, separators, search);
        if (line.kind == LINE_DATA && !search->data.kind)
            search->data = line;
        else if (line.kind > LINE_DATA ? line.kind >= search->header.kind
                                       : line.kind == LINE_TEXT && !search->data.kind &&
                                             search->header.kind <= LINE_TEXT)
            search->header = line;
    }
    return 0;
}

static int fail_no_header(struct table *table, const char *wanted, struct problem *problem)
{
    size_t line = 0;
    while (line < table->lines.kept_count && table->lines.kept[line][0] == '\n')
        line++;
    if (line == table->lines.kept_count)
        return problem_set(problem, "%s: the file is empty", table->path);
    char first[81];
    snprintf(first, sizeof first, "%.*s", (int)strlen(table->lines.kept[line]) - 1,
             table->lines.kept[line]);
    for (char *at = first; *at; at++)
        if ((unsigned char)*at < ' ' || (unsigned char)*at > '~')
            *at = *at == '\t' ? ' ' : '?';
    table->row_line = line + 1;
    if (!wanted)
        return table_fail(table, problem, "no table of numbers; the file starts '%s'", first);
    return table_fail(table, problem, "no header with a column '%s'; the file starts '%s'", wanted,
                      first);
}

/* `key` is the column that a header must have, or NULL if only the judge knows. */
static int find_header(struct table *table, struct search *search, const char *key,
                       struct problem *problem)
{
    if (search_lines(table, SEPARATORS, search, problem) != 0)
        return -1;
    if (!key && search->header.kind != LINE_HEADER && !search->data.kind) {
        struct search spaced = *search;
        if (search_lines(table, " ", &spaced, problem) != 0)
            return -1;
        if (spaced.data.kind || spaced.header.kind == LINE_HEADER)
            *search = spaced;
    }
    const struct judged_line *header = &search->header, *data = &search->data;
    bool named = header->kind > LINE_DATA ||
                 (header->kind == LINE_TEXT && data->kind && header->width + 1 >= data->width &&
                  header->separator == data->separator);
    const struct judged_line *line = named ? header : data;
    if (!line->kind)
        return fail_no_header(table, key, problem);
    table->row_line = line->number;
    table->lines.count = line->number - 1;
    read_line(table, problem);
    split_line(table, line->separator);
    table->lines.count -= !named;
    return keep_header(table, named, problem);
}

struct table *table_adopt(int descriptor, const char *name, const char *separators)
{
    struct table *table = allocate(1, sizeof *table);
    table->path = text_copy(name);
    table->lines = lines_open(descriptor);
    table->bare_separators = separators;
    csv_init(&table->parser, CSV_REPALL_NL);
    csv_set_blk_size(&table->parser, 4096);
    return table;
}

struct table *table_open_bare(const char *path, const char *separators, struct problem *problem)
{
    output_spare(path);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0)
        return table_adopt(descriptor, path, separators);
    problem_set(problem, "%s: %s", path, strerror(errno));
    return NULL;
}

static struct table *open_at_header(const char *path, struct search search, const char *key,
                                    struct problem *problem)
{
    struct table *table = table_open_bare(path, NULL, problem);
    if (table && find_header(table, &search, key, problem) != 0) {
        table_close(table);
        return NULL;
    }
    return table;
}

static enum line_kind judge_by_key(const struct table *line, const void *key)
{
    for (int i = 0; i < table_cell_count(line); i++)
        if (text_matches(table_text(line, i), key))
            return LINE_HEADER;
    return LINE_OTHER;
}

struct table *table_open(const char *path, const char *key, struct problem *problem)
{
    return open_at_header(path, (struct search){judge_by_key, key}, key, problem);
}

struct table *table_open_judged(const char *path, line_judge *judge, const void *context,
                                const char *wanted, struct problem *problem)
{
    return open_at_header(path, (struct search){judge, context}, wanted, problem);
}

void table_close(struct table *table)
{
    if (!table)
        return;
    for (int i = 0; i < table->column_count; i++)
        free(table->names[i]);
    csv_free(&table->parser);
    lines_close(&table->lines);
    free(table->names);
    free(table->starts);
    free(table->text);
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

bool table_row_is_unended(const struct table *table)
{
    return table->lines.unended && table->lines.count == table->lines.unended;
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

int table_number(struct table *table, int column, double *value, struct problem *problem)
{
    if (number_read(table_text(table, column), table->row_line, (char)csv_get_delim(&table->parser),
                    &table->decimal, value, problem) == 0)
        return 0;
    return fail_cell(table, column, problem->text, problem);
}

int table_require_number(struct table *table, int column, double *value, struct problem *problem)
{
    if (table_number(table, column, value, problem) != 0)
        return -1;
    return isnan(*value) ? fail_cell(table, column, "must be a number", problem) : 0;
}
