/* A comparison in words, tables and plots. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "tools/affectlab/learn/comparison.h"
#include "tools/affectlab/learn/wording.h"
#include "tools/command/show.h"

/* With more comparisons than this, each lists only the main measures and its findings. */
#define LISTED_WHOLE_MOST 3
#define SIDE_BY_SIDE_MOST 4 /* conditions */
#define LINES_MOST 100      /* more would hide each other */

static const char same_order[] = "Everyone had these two in the same order, so a drift over the "
                                 "session would look like this too.";

char *comparison_verdict(const json_t *comparison)
{
    const json_t *moved = json_object_get(comparison, "moved");
    if (!json_is_boolean(moved))
        return text_format("Whether the conditions moved the body cannot be said: %s.",
                           text_at(comparison, "reason", "no main measure could be compared"));
    json_t *named = json_array(), *test;
    const char *name;
    json_object_foreach (json_object_get(comparison, "main_measures"), name, test)
        if (json_is_false(moved) || row_number(test, "p_holm") < SIGNIFICANCE)
            sentence_add(named, "%s (p %s)", name, words_p(row_number(test, "p_holm")).text);
    char *verdict = text_format(json_is_true(moved)
                                    ? "The body differed between the conditions, in %s."
                                    : "There is no evidence that the conditions moved the body, "
                                      "in %s.",
                                words_list(named).text);
    json_decref(named);
    return verdict;
}

static struct interval interval_of(const json_t *test, const char *estimate, const char *ends)
{
    return (struct interval){row_number(test, estimate),
                             json_measure_value(json_array_get(json_object_get(test, ends), 0)),
                             json_measure_value(json_array_get(json_object_get(test, ends), 1))};
}

static bool is_finding(const json_t *test)
{
    return row_number(test, "p_holm") < SIGNIFICANCE;
}

static bool is_main(const json_t *comparison, const char *name)
{
    return json_object_get(json_object_get(comparison, "main_measures"), name) != NULL;
}

static bool is_listed(const json_t *comparison, const char *name, const json_t *test)
{
    return json_array_size(json_object_get(comparison, "contrasts")) <= LISTED_WHOLE_MOST ||
           is_main(comparison, name) || is_finding(test);
}

#define HEADERS "Feature", "People", "Mean", "Against", "Difference", "Effect size", "p (Holm)"

static json_t *cells_of(const char *name, const json_t *test)
{
    struct interval difference = interval_of(test, "difference", "interval");
    json_t *cells = json_pack("[s]", name);
    sentence_add(cells, "%.0f", row_number(test, "participants"));
    sentence_add(cells, "%.4g", row_number(test, "mean"));
    sentence_add(cells, "%.4g", row_number(test, "against_mean"));
    if (isnan(difference.low))
        sentence_add(cells, "%+.3g", difference.estimate);
    else
        sentence_add(cells, "%+.3g (%+.3g to %+.3g)", difference.estimate, difference.low,
                     difference.high);
    sentence_add(cells, "%s",
                 words_weight(interval_of(test, "effect_size", "effect_size_interval")).text);
    sentence_add(cells, "%s", words_p(row_number(test, "p_holm")).text);
    return cells;
}

static void print_contrast(const json_t *comparison, const json_t *contrast)
{
    putchar('\n');
    show_line("%s against %s", row_text(contrast, "condition"), row_text(contrast, "against"));
    json_t *rows = json_pack("[[sssssss]]", HEADERS), *test;
    const char *name;
    json_object_foreach (json_object_get(contrast, "features"), name, test) {
        if (!is_listed(comparison, name, test))
            continue;
        json_t *cells = cells_of(name, test);
        sentence_add(cells, "%s", is_finding(test) ? "*" : "");
        json_array_append_new(rows, cells);
    }
    show_table(rows);
    if (flag_at(contrast, "same_order"))
        puts(same_order);
}

void comparison_print(const json_t *comparison)
{
    char *verdict = comparison_verdict(comparison);
    show_line("%s", verdict);
    free(verdict);
    const json_t *contrasts = json_object_get(comparison, "contrasts");
    for (size_t i = 0; i < json_array_size(contrasts); i++)
        print_contrast(comparison, json_array_get(contrasts, i));
    puts("\n* is a finding: p is under 0.05, corrected for every feature and comparison.");
    if (json_array_size(contrasts) > LISTED_WHOLE_MOST)
        puts("Only those and the main measures are listed. Fewer comparisons find more: see "
             "--conditions, --against and --by.");
}

static const char *unit_of(const json_t *comparison, const char *name)
{
    int index = name_find(name, feature_names, FEATURE_COUNT);
    if (index < 0)
        return NULL;
    const struct feature *feature = &feature_table[index];
    if (!flag_at(comparison, "relative") || feature->comparison == COMPARE_AS_IS)
        return feature->unit;
    return feature->comparison == COMPARE_BY_RATIO ? "over the baseline" : "less the baseline";
}

/* A line joins the conditions that its person has. The heavy one is the mean of each person's
 * departure from their own level, so that who lacks a condition does not bend it. */
static void plot_lines(struct report *report, const json_t *comparison, const char *name)
{
    const json_t *conditions = json_object_get(comparison, "conditions");
    const json_t *rows = json_object_get(json_object_get(comparison, "values"), name);
    size_t count = json_array_size(conditions);
    const char *names[COMPARED_MOST];
    double means[COMPARED_MOST] = {0}, people[COMPARED_MOST] = {0}, levels = 0, lines = 0;
    struct plot *plot = plot_new(name, NULL, unit_of(comparison, name));
    plot_size(plot, count <= SIDE_BY_SIDE_MOST ? 470 : 960, 260);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        double x[COMPARED_MOST], y[COMPARED_MOST];
        size_t known = 0;
        for (size_t i = 0; i < count; i++) {
            x[known] = (double)i;
            y[known] = json_measure_value(json_array_get(json_array_get(rows, row), i));
            known += !isnan(y[known]);
        }
        if (known < 2)
            continue;
        if (lines++ < LINES_MOST)
            plot_line(plot, x, y, known, PLOT_STYLE("each person", PLOT_BLUE, .faint = true));
        double level = sample_mean(y, known);
        levels += level;
        for (size_t i = 0; i < known; i++) {
            means[(size_t)x[i]] += y[i] - level;
            people[(size_t)x[i]]++;
        }
    }
    for (size_t i = 0; i < count; i++) {
        names[i] = json_string_value(json_array_get(conditions, i));
        means[i] = levels / lines + means[i] / people[i];
    }
    plot_line(plot, NULL, means, count, PLOT_STYLE("mean", PLOT_BLACK));
    plot_points(plot, NULL, means, count, PLOT_STYLE(.colour = PLOT_BLACK));
    plot_categories(plot, PLOT_X, names, count);
    report_plot(report, plot);
}

void comparison_report_verdict(struct report *report, const json_t *comparison)
{
    char *verdict = comparison_verdict(comparison);
    report_subheading(report, "Did the conditions move the body?");
    (flag_at(comparison, "moved") ? report_paragraph : report_warning)(report, "%s", verdict);
    free(verdict);
    const char *name;
    json_t *unused;
    json_object_foreach (json_object_get(comparison, "main_measures"), name, unused)
        plot_lines(report, comparison, name);
    if (json_array_size(json_object_get(comparison, "participants")) > LINES_MOST)
        report_note(report, "The plots show the first %d people, and the mean of all.", LINES_MOST);
}

static void report_contrast(struct report *report, const json_t *comparison, const json_t *contrast)
{
    report_subheading(report, "%s against %s", row_text(contrast, "condition"),
                      row_text(contrast, "against"));
    if (flag_at(contrast, "same_order"))
        report_note(report, "%s", same_order);
    REPORT_TABLE(report, HEADERS);
    const char *name;
    json_t *test;
    json_object_foreach (json_object_get(contrast, "features"), name, test) {
        if (!is_listed(comparison, name, test))
            continue;
        json_t *cells = cells_of(name, test);
        for (size_t i = 0; i < json_array_size(cells); i++)
            report_cell(report, "%s", json_string_value(json_array_get(cells, i)));
        if (is_finding(test))
            report_emphasise(report);
        json_decref(cells);
    }
}

void comparison_report_features(struct report *report, const json_t *comparison)
{
    const json_t *contrasts = json_object_get(comparison, "contrasts");
    report_heading(report, "Features");
    report_note(report, "%s Only a bold p is a finding.%s", row_text(comparison, "method"),
                json_array_size(contrasts) > LISTED_WHOLE_MOST
                    ? " Only those and the main measures are listed; --json gives the rest."
                    : "");
    for (size_t i = 0; i < json_array_size(contrasts); i++)
        report_contrast(report, comparison, json_array_get(contrasts, i));
    report_heading(report, "Each person's line");
    const char *name;
    json_t *unused;
    json_object_foreach (json_object_get(comparison, "values"), name, unused)
        if (!is_main(comparison, name))
            plot_lines(report, comparison, name);
}
