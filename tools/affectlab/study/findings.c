/* An analysis in words, tables and plots. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "tools/affectlab/learn/comparison.h"
#include "tools/affectlab/learn/losses.h"
#include "tools/affectlab/study/analysis.h"

#define PLOTTED_MOST 12
#define FIGURE_SIZE 64

static const char method[] =
    "A share is of the pairs in which the condition was chosen, with 'both' and 'neither' as half; "
    "0.5 is no difference. Intervals are 95% and treat participants, not pairs, as independent. p "
    "is a two-sided sign test over participants, with Holm's correction within each question. "
    "The body is tested by shuffling each participant's conditions, with Holm's correction for its "
    "measures; 'affectlab compare' gives every feature.";
static const char simulated[] = "SIMULATED players: this says nothing about people.";

static double interval_end(const json_t *row, size_t end)
{
    return json_measure_value(json_array_get(json_object_get(row, "interval"), end));
}

static void format_figure(const json_t *row, const char *measure, char text[FIGURE_SIZE])
{
    if (isnan(interval_end(row, 0)))
        (void)snprintf(text, FIGURE_SIZE, "%.3f", row_number(row, measure));
    else
        (void)snprintf(text, FIGURE_SIZE, "%.3f (%.3f to %.3f)", row_number(row, measure),
                       interval_end(row, 0), interval_end(row, 1));
}

static char *label(const json_t *row)
{
    return text_format("%s against %s", row_text(row, "condition"), row_text(row, "against"));
}

static char *summary(const json_t *analysis)
{
    return text_format(
        "Study '%s': answers of %lld participants. Left out: pilots %lld, "
        "replaced participants %lld, spoiled trials %lld.",
        row_text(analysis, "study"), (long long)row_integer(analysis, "participants"),
        (long long)row_integer(analysis, "pilots"), (long long)row_integer(analysis, "replaced"),
        (long long)row_integer(analysis, "spoiled_trials"));
}

/* NULL for a study that does not ask this. */
static char *verdict(const json_t *analysis)
{
    const json_t *answers = json_object_get(analysis, "benefit");
    const json_t *hidden = json_object_get(analysis, "hidden_benefit");
    if (json_is_null(answers))
        return NULL;
    const char *second = json_is_true(hidden) ? " Hidden enjoyment was higher than in every other."
                                              : " Hidden enjoyment shows no benefit.";
    return text_format(json_is_true(answers)
                           ? "For '%s', adapting was chosen over every other condition.%s"
                           : "For '%s', the answers show no benefit of adapting.%s",
                       row_text(analysis, "primary"), json_is_null(hidden) ? "" : second);
}

static void print_rows(const char *title, const json_t *rows, const char *measure)
{
    bool answers = json_object_get(json_array_get(rows, 0), "won");
    printf("\n%-42s %-25s %7s%s\n", title, measure, "p", answers ? "   won lost both neither" : "");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        char figure[FIGURE_SIZE], *name = label(row);
        format_figure(row, measure, figure);
        printf("  %-40s %-25s %7.2g", name, figure, row_number(row, answers ? "p_holm" : "p"));
        if (answers)
            printf(" %5lld %4lld %4lld %7lld", (long long)row_integer(row, "won"),
                   (long long)row_integer(row, "lost"), (long long)row_integer(row, "both"),
                   (long long)row_integer(row, "neither"));
        putchar('\n');
        free(name);
    }
}

void analysis_print(const json_t *analysis)
{
    char *opening = summary(analysis), *conclusion = verdict(analysis);
    if (json_is_true(json_object_get(analysis, "simulated")))
        puts(simulated);
    char *body = comparison_verdict(json_object_get(analysis, "body"));
    puts(body);
    free(body);
    puts(opening);
    const char *question;
    json_t *rows;
    json_object_foreach (json_object_get(analysis, "questions"), question, rows) {
        print_rows(question, rows, "share");
    }
    rows = json_object_get(analysis, "hidden_enjoyment");
    if (json_array_size(rows))
        print_rows("hidden enjoyment, 0 to 1", rows, "difference");
    if (conclusion)
        printf("\n%s\n", conclusion);
    rows = json_object_get(analysis, "warnings");
    for (size_t i = 0; i < json_array_size(rows); i++)
        printf("Warning: %s\n", json_string_value(json_array_get(rows, i)));
    free(opening);
    free(conclusion);
}

static void report_intervals(struct report *report, const json_t *rows, const char *measure,
                             double even)
{
    size_t count = json_array_size(rows);
    if (count == 0 || count > PLOTTED_MOST)
        return;
    struct plot *plot = plot_new(NULL, measure, NULL);
    char *names[PLOTTED_MOST];
    plot_size(plot, 960, 80 + 30 * (int)count);
    plot_marker(plot, PLOT_X, even, "no difference",
                PLOT_STYLE(.colour = PLOT_GREY, .dashed = true));
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        double x = row_number(row, measure), y = (double)i;
        names[i] = label(row);
        plot_segment(plot, interval_end(row, 0), y, interval_end(row, 1), y,
                     PLOT_STYLE(.colour = PLOT_BLUE));
        plot_points(plot, &x, &y, 1, PLOT_STYLE(.colour = PLOT_BLUE));
    }
    plot_categories(plot, PLOT_Y, (const char *const *)names, count);
    plot_range(plot, PLOT_X, even - 0.5, even + 0.5);
    report_plot(report, plot);
    for (size_t i = 0; i < count; i++)
        free(names[i]);
}

static void report_rows(struct report *report, const json_t *rows, bool answers)
{
    static const char *const counts[] = {"participants", "won", "lost", "both", "neither"};
    const char *measure = answers ? "share" : "difference";
    report_intervals(report, rows, measure, answers ? 0.5 : 0);
    if (answers)
        REPORT_TABLE(report, "Comparison", "Share", "p (Holm)", "Participants", "Won", "Lost",
                     "Both", "Neither");
    else
        REPORT_TABLE(report, "Comparison", "Difference", "p", "Participants");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        char figure[FIGURE_SIZE], *name = label(row);
        format_figure(row, measure, figure);
        report_cell(report, "%s", name);
        report_cell(report, "%s", figure);
        report_cell(report, "%.2g", row_number(row, answers ? "p_holm" : "p"));
        for (size_t k = 0; k < (answers ? COUNT_OF(counts) : 1); k++)
            report_number(report, row_number(row, counts[k]), 0);
        free(name);
    }
}

void analysis_report(struct report *report, const json_t *analysis)
{
    char *opening = summary(analysis), *conclusion = verdict(analysis);
    if (json_is_true(json_object_get(analysis, "simulated")))
        report_warning(report, "%s", simulated);
    const json_t *body = json_object_get(analysis, "body");
    comparison_report_verdict(report, body);
    losses_report(json_object_get(body, "losses"), report);
    report_subheading(report, "What did the participants say?");
    json_t *rows = json_object_get(analysis, "warnings");
    for (size_t i = 0; i < json_array_size(rows); i++)
        report_warning(report, "%s", json_string_value(json_array_get(rows, i)));
    report_paragraph(report, "%s %s", opening, conclusion ? conclusion : "");
    const char *question;
    json_object_foreach (json_object_get(analysis, "questions"), question, rows) {
        report_subheading(report, "Answers: %s", question);
        report_rows(report, rows, true);
    }
    rows = json_object_get(analysis, "hidden_enjoyment");
    if (json_array_size(rows)) {
        report_subheading(report, "Hidden enjoyment, from 0 to 1");
        report_rows(report, rows, false);
    }
    report_note(report, "%s", method);
    free(opening);
    free(conclusion);
}
