/* A self-contained HTML page, built from top to bottom. All text is escaped. */
#pragma once

#include "model/base/problem.h"
#include "tools/report/plot.h"

#define REPORT_FORMAT __attribute__((format(printf, 2, 3)))

struct report;

struct report *report_new(const char *title);
/* Writes the page whole or not at all, and frees the report either way. Returns 0 or -1. */
int report_finish(struct report *report, const char *path, struct problem *problem);
/* Frees a report that will not be written. */
void report_discard(struct report *report);

void report_heading(struct report *report, const char *format, ...) REPORT_FORMAT;
void report_subheading(struct report *report, const char *format, ...) REPORT_FORMAT;
void report_paragraph(struct report *report, const char *format, ...) REPORT_FORMAT;
/* Small print, such as a caption or a method. */
void report_note(struct report *report, const char *format, ...) REPORT_FORMAT;
void report_warning(struct report *report, const char *format, ...) REPORT_FORMAT;
/* Takes the plot over. */
void report_plot(struct report *report, struct plot *plot);

/* Starts a table: REPORT_TABLE(report, "State", "Accuracy"). Cells then fill it row by row, until
 * anything else is added. If every header is "", there is no header row. */
#define REPORT_TABLE(report, ...) report_table(report, (const char *const[]){__VA_ARGS__, NULL})
void report_table(struct report *report, const char *const *headers);
/* A column whose cells all look like numbers is aligned right. */
void report_cell(struct report *report, const char *format, ...) REPORT_FORMAT;
/* NaN is shown as a dash. */
void report_number(struct report *report, double value, int decimals);
/* Makes the newest cell bold. */
void report_emphasise(struct report *report);
