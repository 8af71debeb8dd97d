/* Writes CSV that R, pandas and spreadsheets all read alike. The caller checks the stream for
 * errors when done.
 *
 *     struct table_writer out = {.file = stdout};
 *     table_put_text(&out, "time"); table_put_names(&out, feature_names, FEATURE_COUNT);
 *     table_end_row(&out);
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct table_writer {
    FILE *file;
    char separator;      /* 0 means a comma. With a tab, text is made plain instead of quoted */
    const char *missing; /* NULL means an empty cell */
    bool row_begun;
};

/* NULL is missing. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
void table_put_text(struct table_writer *writer, const char *text);
void table_put_names(struct table_writer *writer, const char *const *names, size_t count);
/* Reads back as the same double. NaN and infinity are missing. */
void table_put_number(struct table_writer *writer, double value);
void table_put_numbers(struct table_writer *writer, const double *values, size_t count);
/* To so many significant digits: shorter, and about three times as quick. */
void table_put_rounded(struct table_writer *writer, double value, int digits);
void table_end_row(struct table_writer *writer);
