#include "tools/report/report.h"

#include <err.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "proto/files/output.h"
#include "tools/report/drawing.h"
#include "tools/report/markup.h"

#define DASH "–"

static const char page_start[] =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>"
    "<meta name='viewport' content='width=device-width,initial-scale=1'>"
    "<meta http-equiv='Content-Security-Policy' "
    "content=\"default-src 'none';style-src 'unsafe-inline'\"><style>\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:#222;background:#fff;max-width:972px;"
    "margin:2em auto;padding:0 1em;overflow-wrap:break-word}\n"
    "h1{font-size:1.7em}h2{margin-top:1.8em;font-size:1.3em;border-bottom:1px solid #ddd}\n"
    "h3{font-size:1.05em;margin-bottom:.4em}.note{color:#555;font-size:13px}\n"
    ".warning{background:#fff4e0;border-left:4px solid #e69f00;padding:.5em .8em}\n"
    "pre{background:#f5f5f5;padding:.7em;white-space:pre-wrap;font-size:13px}\n"
    ".table{overflow-x:auto;margin:.8em 0}table{border-collapse:collapse;font-size:14px}\n"
    "th,td{padding:.25em .8em;text-align:left;vertical-align:top;border-bottom:1px solid #e4e4e4}\n"
    "th{border-color:#888}.number{text-align:right;font-variant-numeric:tabular-nums}\n"
    "figure{display:inline-block;vertical-align:bottom;max-width:100%;margin:.5em 6px .5em 0;"
    "break-inside:avoid}\n"
    "figcaption{font-size:13px;display:flex;flex-wrap:wrap;gap:0 1em}\n"
    "figcaption svg{vertical-align:-1px}figure>svg{display:block;overflow:visible}\n"
    "text{font-size:12px;fill:#444}.grid{stroke:#e8e8e8}.axis{stroke:#888;fill:none}\n"
    ".line{fill:none;stroke-width:1.4;stroke-linejoin:round;stroke-linecap:round}\n"
    ".dashed{stroke-dasharray:5 5}.label{stroke:#fff;stroke-width:3;paint-order:stroke}\n"
    "rect{shape-rendering:crispEdges}.cell{text-anchor:middle;font-size:11px}.light{fill:#fff}\n"
    "</style>\n";

struct cell {
    char *text;
    bool bold;
};

struct report {
    FILE *out;
    char *page;
    size_t size;
    /* The open table, headers first. Its alignment is known only when it ends. */
    struct cell *cells;
    size_t columns, cell_count, cell_capacity;
};

static FILE *memory_stream(char **text, size_t *size)
{
    FILE *stream = open_memstream(text, size);
    if (!stream)
        err(EXIT_FAILURE, "report");
    return stream;
}

static void write_element(struct report *report, const char *tag, const char *class,
                          const char *text)
{
    fprintf(report->out, class ? "<%s class='%s'>" : "<%s>", tag, class);
    markup_text(report->out, text);
    fprintf(report->out, "</%s>\n", tag);
}

static bool column_is_numeric(const struct report *report, size_t column)
{
    bool any = false;
    for (size_t i = report->columns + column; i < report->cell_count; i += report->columns) {
        const char *text = report->cells[i].text;
        if (!*text || !strcmp(text, DASH) || !strcmp(text, "-"))
            continue;
        text += strspn(text, "+-<>. ");
        if (*text < '0' || *text > '9')
            return false;
        any = true;
    }
    return any;
}

static void write_table(struct report *report)
{
    bool *numeric = allocate(report->columns, sizeof *numeric), has_headers = false;
    for (size_t column = 0; column < report->columns; column++) {
        numeric[column] = column_is_numeric(report, column);
        has_headers |= *report->cells[column].text != 0;
    }
    fputs("<div class='table'><table>", report->out);
    for (size_t i = has_headers ? 0 : report->columns; i < report->cell_count; i++) {
        size_t column = i % report->columns;
        const char *tag = i < report->columns ? "th" : "td";
        fprintf(report->out, "%s<%s%s>%s", column == 0 ? "<tr>" : "", tag,
                numeric[column] ? " class='number'" : "", report->cells[i].bold ? "<b>" : "");
        markup_text(report->out, report->cells[i].text);
        fprintf(report->out, "%s</%s>", report->cells[i].bold ? "</b>" : "", tag);
        if (column + 1 == report->columns || i + 1 == report->cell_count)
            fputs("</tr>\n", report->out);
    }
    fputs("</table></div>\n", report->out);
    free(numeric);
}

static void end_table(struct report *report)
{
    if (report->columns)
        write_table(report);
    while (report->cell_count)
        free(report->cells[--report->cell_count].text);
    report->columns = 0;
}

struct report *report_new(const char *title)
{
    struct report *report = allocate(1, sizeof *report);
    report->out = memory_stream(&report->page, &report->size);
    fputs(page_start, report->out);
    write_element(report, "title", NULL, title);
    fputs("</head><body>\n", report->out);
    write_element(report, "h1", NULL, title);
    return report;
}

void report_discard(struct report *report)
{
    end_table(report);
    fclose(report->out);
    free(report->page);
    free(report->cells);
    free(report);
}

int report_finish(struct report *report, const char *path, struct problem *problem)
{
    end_table(report);
    fputs("</body></html>\n", report->out);
    int status = fflush(report->out) != 0 || ferror(report->out)
                     ? problem_set(problem, "%s: out of memory", path)
                     : output_write(path, report->page, report->size, problem);
    report_discard(report);
    return status;
}

static char *formatted(const char *format, va_list arguments)
{
    char *text;
    size_t size;
    FILE *out = memory_stream(&text, &size);
    vfprintf(out, format, arguments);
    fclose(out);
    return text;
}

#define BLOCK(function, tag, class)                                                                \
    void function(struct report *report, const char *format, ...)                                  \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        char *text = formatted(format, arguments);                                                 \
        va_end(arguments);                                                                         \
        end_table(report);                                                                         \
        write_element(report, tag, class, text);                                                   \
        free(text);                                                                                \
    }

BLOCK(report_heading, "h2", NULL)
BLOCK(report_subheading, "h3", NULL)
BLOCK(report_paragraph, "p", NULL)
BLOCK(report_note, "p", "note")
BLOCK(report_warning, "p", "warning")

void report_plot(struct report *report, struct plot *plot)
{
    end_table(report);
    plot_draw(plot, report->out);
    plot_free(plot);
}

void report_table(struct report *report, const char *const *headers)
{
    end_table(report);
    for (; headers[report->columns]; report->columns++)
        report_cell(report, "%s", headers[report->columns]);
}

void report_cell(struct report *report, const char *format, ...)
{
    report->cells = reserve(report->cells, &report->cell_capacity, report->cell_count + 1,
                            sizeof *report->cells);
    va_list arguments;
    va_start(arguments, format);
    report->cells[report->cell_count++] = (struct cell){formatted(format, arguments)};
    va_end(arguments);
}

void report_number(struct report *report, double value, int decimals)
{
    if (isnan(value))
        report_cell(report, DASH);
    else /* never "-0.00" */
        report_cell(report, "%.*f", decimals, fabs(value) < 0.5 * pow(10, -decimals) ? 0 : value);
}

void report_emphasise(struct report *report)
{
    if (report->cell_count)
        report->cells[report->cell_count - 1].bold = true;
}
