/* Reads any CSV file, one row at a time, as spreadsheets save it: comma, semicolon or tab; decimal
 * commas; a byte order mark; any line ends; empty rows; a title above the header; gzip.
 * Memory stays flat, a pipe works, and every error reads "FILE:LINE: cause". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "model/base/problem.h"
#include "proto/files/lines.h"
#include "proto/files/numbers.h"

#define TABLE_ROW_MOST_BYTES LINE_MOST_BYTES
#define TABLE_COLUMNS_MOST 10000
#define TABLE_MATCHED_MOST_BYTES 255
#define TABLE_TITLE_MOST_LINES 100

struct table;

/* In any letter case; the pattern is a shell's, with ksh's @(a|b) and ?(a). Text longer than
 * TABLE_MATCHED_MOST_BYTES matches nothing, since matching recurses. */
bool text_matches(const char *text, const char *pattern);

/* The header is the first line with a column called `key`, in any letter case. A key may be a
 * shell pattern, such as "*_timestamp*" or "@(id|name)". Refuses a name that comes twice. */
struct table *table_open(const char *path, const char *key, struct problem *problem);

/* In rising order of precedence. */
enum line_kind {
    LINE_OTHER,
    LINE_TEXT, /* is the header if data of its width comes next */
    LINE_DATA,
    LINE_LIKELY_HEADER,
    LINE_HEADER,
};
typedef enum line_kind line_judge(const struct table *line, const void *context);
/* For a file whose names vary, or are absent: `judge` sees the first lines, split at each
 * separator. `wanted` names a column for the error. If it is NULL, spaces may separate too, and
 * data needs no header: every column's name is then "". */
struct table *table_open_judged(const char *path, line_judge *judge, const void *context,
                                const char *wanted, struct problem *problem);
/* For a log with no header and rows of any width. Each line is split at whichever of `separators`
 * comes first in it, but a line that starts with "# " is one cell. */
struct table *table_open_bare(const char *path, const char *separators, struct problem *problem);
/* The same for an open file, which it takes over. `name` is for messages. */
struct table *table_adopt(int descriptor, const char *name, const char *separators);
/* NULL is allowed. */
void table_close(struct table *table);

/* The header's width. A column may have no name (""), as the row numbers of R and pandas have none,
 * even where those programs have since called them "Unnamed: 0", "...1" or "index". */
int table_column_count(const struct table *table);
/* As the file spells it. */
const char *table_column_name(const struct table *table, int column);
/* The column of that name in any letter case, or -1. */
int table_find(const struct table *table, const char *name);
/* Likewise, but a miss is a problem. */
int table_require(const struct table *table, const char *name, struct problem *problem);

/* Moves to the next row that is not empty: 1, 0 at the end, or -1. */
int table_next(struct table *table, struct problem *problem);
/* The line on which this row starts. */
size_t table_line(const struct table *table);
/* True if the file ends within this row, as it does when its writer has crashed. */
bool table_row_is_unended(const struct table *table);
/* This row's width, less any empty cells at its end. */
int table_cell_count(const struct table *table);
/* Trimmed, and held until the next row. "" for column -1 or beyond the row's end. */
const char *table_text(const struct table *table, int column);
/* A finite number, or NaN for column -1 and for a cell that is text_is_missing. 0 or -1. */
int table_number(struct table *table, int column, double *value, struct problem *problem);
/* Likewise, but a missing value is a problem. */
int table_require_number(struct table *table, int column, double *value, struct problem *problem);
/* The text, or NULL and a problem if the cell is empty. */
const char *table_require_text(const struct table *table, int column, struct problem *problem);

/* Sets "FILE:LINE: TEXT" for this row and returns -1. An argument may be problem->text. */
int table_fail(const struct table *table, struct problem *problem, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
