#include <stdlib.h>

#include "model/base/memory.h"
#include "tools/affectlab/learn/summary.h"
#include "tools/affectlab/learn/wording.h"

const char summary_method[] =
    "c and p are the paper's: c is the share of pairs in which the preferred trial had the larger "
    "value, less the share in which it had the smaller, and p is a one-sided sign test that takes "
    "pairs as independent. Judge by the corrected values (Holm's, and the false discovery rate, "
    "within each state). They come from a two-sided test that allows for pairs that share trials "
    "and for participants who disagree.";

static void plot_counts(const struct summary *summary, struct report *report)
{
    const char **names = allocate(summary->state_count, sizeof *names);
    double *counts = allocate(summary->state_count, sizeof *counts);
    struct plot *plot = plot_new("Answers", NULL, "answers");
    for (int choice = STORED_FIRST; choice <= STORED_NEITHER; choice++) {
        for (size_t i = 0; i < summary->state_count; i++) {
            names[i] = summary->states[i].state;
            counts[i] = (double)summary->states[i].counts.choices[choice];
        }
        plot_bars(plot, NULL, counts, NULL, NULL, summary->state_count,
                  PLOT_STYLE(stored_choice_names[choice], plot_nth_colour(choice)));
    }
    plot_categories(plot, PLOT_X, names, summary->state_count);
    report_plot(report, plot);
    free(counts);
    free(names);
}

static void report_counts(const struct summary *summary, struct report *report)
{
    report_heading(report, "Answers (the paper's Figure 6)");
    plot_counts(summary, report);
    REPORT_TABLE(report, "State", "First", "Second", "Both", "Neither", "Pairs used", "Left out");
    for (size_t i = 0; i < summary->state_count; i++) {
        const struct state_summary *state = &summary->states[i];
        report_cell(report, "%s", state->state);
        for (int choice = STORED_FIRST; choice <= STORED_NEITHER; choice++)
            report_cell(report, "%zu", state->counts.choices[choice]);
        report_cell(report, "%zu", state->pairs);
        json_t *left_out = answers_left_out(&state->counts);
        report_cell(report, "%s", words_list(left_out).text);
        json_decref(left_out);
    }
}

static void report_order(const struct summary *summary, struct report *report)
{
    report_heading(report, "Order of play (the paper's Table 1)");
    REPORT_TABLE(report, "State", "N", "K", "J", "r", "The paper's p", "p over participants");
    for (size_t i = 0; i < summary->state_count; i++) {
        const struct order_effect *order = &summary->states[i].order;
        report_cell(report, "%s", summary->states[i].state);
        report_cell(report, "%zu", order->cases);
        report_cell(report, "%zu", order->firsts);
        report_cell(report, "%zu", order->seconds);
        report_number(report, order->r, 3);
        report_cell(report, "%s", words_p(order->p).text);
        report_cell(report, "%s", words_p(order->p_participants).text);
        if (order->p_participants < SIGNIFICANCE)
            report_emphasise(report);
    }
    report_note(report,
                "N counts the cases where one participant gave clear answers about the same two "
                "variants in both orders. They preferred the first game both times in K cases and "
                "the second in J. r = (K - J) / N, and the paper's p is the one-sided tail of "
                "Binomial(2N, 1/2) at N + K - J. Judge by the last column, a two-sided sign test "
                "of each participant's K - J.");
}

static void report_link(const char *state, const struct feature_link *link, struct report *report)
{
    report_cell(report, "%s", state);
    report_cell(report, "%s", link->name);
    report_cell(report, "%zu", link->correlation.pairs);
    report_number(report, link->correlation.c, 3);
    report_cell(report, "%s", words_p(link->correlation.p).text);
    const double corrected[] = {link->p_holm, link->p_false_discovery};
    for (size_t i = 0; i < COUNT_OF(corrected); i++) {
        report_cell(report, "%s", words_p(corrected[i]).text);
        if (corrected[i] < SIGNIFICANCE)
            report_emphasise(report);
    }
}

static void report_correlations(const struct summary *summary, struct report *report)
{
    report_heading(report, "Correlations with features (the paper's Table 2)");
    size_t rows = 0;
    for (size_t i = 0; i < summary->state_count; i++) {
        const struct feature_link **listed = summary_significant(summary, i);
        for (size_t row = 0; listed[row]; row++) {
            if (!rows++)
                REPORT_TABLE(report, "State", "Feature", "Pairs", "The paper's c", "The paper's p",
                             "p (Holm)", "p (FDR)");
            report_link(summary->states[i].state, listed[row], report);
        }
        free(listed);
    }
    if (!rows)
        report_paragraph(report, "No feature reaches p < 0.05.");
    report_note(report,
                "%s Of %zu features, those with any p under 0.05 are listed, as chance alone "
                "makes some. Only the bold ones are findings.",
                summary_method, summary->link_count);
}

void summary_report(const struct summary *summary, struct report *report)
{
    if (summary->in_playing_order) {
        report_counts(summary, report);
        report_order(summary, report);
    }
    report_correlations(summary, report);
}
