#include <math.h>
#include <stdlib.h>

#include "model/analysis/learn/candidates.h"
#include "model/base/memory.h"
#include "tools/affectlab/learn/outcome.h"
#include "tools/affectlab/learn/source.h"
#include "tools/affectlab/learn/summary.h"
#include "tools/affectlab/learn/wording.h"

#define HALF_WIDTH 470
#define PLOT_HEIGHT 260

static const char *const selection_titles[SELECTION_COUNT] = {"none", "nBest", "SFS", "PFS"};

struct page {
    struct report *report;
    const struct outcome *outcomes;
    size_t count;
    const char *states[STATES_MOST];
};

static void add_bars(struct plot *plot, const struct interval *intervals, size_t count,
                     double factor, struct plot_style style)
{
    double *values = allocate(3 * count, sizeof *values), *low = values + count,
           *high = low + count;
    for (size_t i = 0; i < count; i++) {
        values[i] = factor * intervals[i].estimate;
        low[i] = factor * intervals[i].low;
        high[i] = factor * intervals[i].high;
    }
    plot_bars(plot, NULL, values, low, high, count, style);
    free(values);
}

static struct plot *accuracy_plot(const struct page *page, const char *title)
{
    struct plot *plot = plot_new(title, NULL, "accuracy (%)");
    plot_categories(plot, PLOT_X, page->states, page->count);
    plot_range(plot, PLOT_Y, 0, 100);
    plot_marker(plot, PLOT_Y, 50, NULL, PLOT_STYLE("chance", PLOT_BLACK, .dashed = true));
    return plot;
}

static void plot_accuracy(const struct page *page)
{
    struct interval nested[STATES_MOST] = {0}, camera[STATES_MOST] = {0}, papers[STATES_MOST] = {0};
    bool has_camera = false;
    for (size_t i = 0; i < page->count; i++) {
        const struct training *training = &page->outcomes[i].training;
        nested[i] = training->accuracy;
        camera[i] = training->camera_accuracy;
        papers[i] = (struct interval){training->selection_accuracy, NAN, NAN};
        has_camera |= !isnan(camera[i].estimate);
    }
    struct plot *plot = accuracy_plot(page, "Accuracy, with 95% intervals");
    add_bars(plot, nested, page->count, 100, PLOT_STYLE("nested", PLOT_BLUE));
    if (has_camera)
        add_bars(plot, camera, page->count, 100, PLOT_STYLE("camera alone, nested", PLOT_ORANGE));
    add_bars(plot, papers, page->count, 100, PLOT_STYLE("the paper's way (optimistic)", PLOT_GREY));
    report_plot(page->report, plot);
}

static void report_accuracy(const struct page *page)
{
    struct report *report = page->report;
    report_heading(report, "Accuracy");
    REPORT_TABLE(report, "State", "Pairs", "People", "Nested accuracy", "95% interval", "p",
                 "Camera alone", "The paper's way", "Verdict");
    for (size_t i = 0; i < page->count; i++) {
        const struct outcome *outcome = &page->outcomes[i];
        const struct training *training = &outcome->training;
        report_cell(report, "%s", page->states[i]);
        report_cell(report, "%zu", outcome->dataset.preferences.pair_count);
        report_cell(report, "%zu", training->participants);
        report_cell(report, "%s", words_percent(training->accuracy.estimate).text);
        report_emphasise(report);
        report_cell(report, "%.1f–%.1f", 100 * training->accuracy.low,
                    100 * training->accuracy.high);
        report_cell(report, "%s", words_p(training->permutations.p).text);
        report_cell(report, "%s", words_percent(training->camera_accuracy.estimate).text);
        report_cell(report, "%s", words_percent(training->selection_accuracy).text);
        report_cell(report, "%s", outcome_verdict(outcome));
    }
    report_note(report,
                "Quote the nested accuracy: it is measured on participants who had no part in "
                "scaling, selection or fitting. The paper's way picks features on the folds that "
                "it reports, which scores about 70%% on coin flips in a study of the paper's size. "
                "p is not corrected for the number of states.");
    plot_accuracy(page);
}

static void plot_selections(const struct page *page)
{
    struct plot *accuracy = accuracy_plot(page, "Mean accuracy, the paper's way (optimistic)");
    struct plot *sizes = plot_new("Mean number of features selected", NULL, "features");
    plot_categories(sizes, PLOT_X, page->states, page->count);
    for (int selection = SELECT_NBEST; selection < SELECTION_COUNT; selection++) {
        struct interval accuracies[STATES_MOST] = {0}, features[STATES_MOST] = {0};
        for (size_t i = 0; i < page->count; i++) {
            accuracies[i] = page->outcomes[i].paper.selections[selection].accuracy;
            features[i] = page->outcomes[i].paper.selections[selection].features;
        }
        struct plot_style style = {selection_titles[selection], plot_nth_colour(selection - 1)};
        add_bars(accuracy, accuracies, page->count, 100, style);
        add_bars(sizes, features, page->count, 1, style);
    }
    report_plot(page->report, accuracy);
    report_plot(page->report, sizes);
}

static void report_selections(const struct page *page, int runs)
{
    struct report *report = page->report;
    report_heading(report, "Selection methods (the paper's Figure 7)");
    plot_selections(page);
    REPORT_TABLE(report, "State", "Method", "The paper's way", "The paper's p against SFS",
                 "Features", "Nested accuracy");
    for (size_t i = 0; i < page->count; i++)
        for (int selection = SELECT_NBEST; selection < SELECTION_COUNT; selection++) {
            const struct selection_summary *summary =
                &page->outcomes[i].paper.selections[selection];
            report_cell(report, "%s", page->states[i]);
            report_cell(report, "%s", selection_titles[selection]);
            report_cell(report, "%s", words_share(summary->accuracy).text);
            report_cell(report, "%s", words_p(summary->p_against_sfs).text);
            report_number(report, summary->features.estimate, 1);
            report_cell(report, "%s", words_share(summary->nested).text);
        }
    report_note(report,
                "The paper's way is the mean of %d runs on the same pairs, so its interval and "
                "Welch's p cover only the luck of folds and search, not of participants. Features "
                "are counted without the camera's.",
                runs);
}

static void report_performance(const struct page *page, int runs)
{
    struct report *report = page->report;
    const char *headers[STATES_MOST + 3] = {"Row", "Model"};
    static const char *const meanings[PERFORMANCE_COUNT] = {
        "camera and features by SFS",         "camera alone",
        "features by SFS, no camera",         "significant correlates, no camera",
        "inputs of P, evolved linear output", "inputs of P, random weights"};
    for (size_t i = 0; i < page->count; i++)
        headers[i + 2] = page->states[i];
    report_heading(report, "Performance the paper's way (its Table 3)");
    report_table(report, headers);
    for (int row = 0; row < PERFORMANCE_COUNT; row++) {
        report_cell(report, "%s", performance_names[row]);
        report_cell(report, "%s", meanings[row]);
        for (size_t i = 0; i < page->count; i++)
            report_cell(report, "%s", words_percent(page->outcomes[i].paper.performance[row]).text);
    }
    report_note(report,
                "For comparison with the paper only. Each figure is the best of %d runs (P_r is "
                "the mean), on folds that ignore participants, and so overstates accuracy on new "
                "players. A dash means that the row has no inputs.",
                runs);
}

static void report_weights(struct report *report, const struct outcome *outcome)
{
    const struct training *training = &outcome->training;
    REPORT_TABLE(report, "Input", "0 means", "1 means", "Weight", "Camera-only effect", "Steering");
    for (size_t i = 0; i < training->fitted.choice.count; i++) {
        const struct perceptron *model = training->fitted.model;
        const struct input *input = &model->inputs[i];
        bool is_axis = !input->name[0];
        if (input->relation == RELATION_ABSOLUTE)
            report_cell(report, "%s", input_label(&training->fitted.sources[i]).text);
        else
            report_cell(report, "%s, %s the baseline's %s",
                        input_label(&training->fitted.sources[i]).text,
                        input->relation == RELATION_RATIO ? "over" : "less",
                        feature_names[input->baseline_feature]);
        report_cell(report, "%.4g", is_axis ? model->camera_low[input->axis] : input->low);
        report_cell(report, "%.4g", is_axis ? model->camera_high[input->axis] : input->high);
        report_cell(report, "%s", words_weight(training->weights[i]).text);
        report_cell(report, "%s", is_axis ? words_weight(training->camera_only[i]).text : "");
        report_cell(report, "%s", is_axis ? steering_names[training->steering[i]] : "");
    }
}

static void plot_evidence(struct report *report, const struct training *training)
{
    const struct permutation_test *test = &training->permutations;
    if (test->count) {
        double *percents = allocate(test->count, sizeof *percents);
        for (size_t i = 0; i < test->count; i++)
            percents[i] = 100 * test->accuracies[i];
        struct plot *plot = plot_new("Nested accuracy by chance", "accuracy (%)", "permutations");
        plot_size(plot, HALF_WIDTH, PLOT_HEIGHT);
        plot_range(plot, PLOT_X, 20, 100);
        plot_histogram(plot, percents, test->count, 12, PLOT_STYLE(.colour = PLOT_GREY));
        plot_marker(plot, PLOT_X, 100 * training->accuracy.estimate, "real answers",
                    PLOT_STYLE(.colour = PLOT_BLUE));
        report_plot(report, plot);
        free(percents);
    }
    const struct perceptron *model = training->fitted.model;
    if (!model->has_spread)
        return;
    double levels[SPREAD_POINTS], outputs[SPREAD_POINTS];
    for (int i = 0; i < SPREAD_POINTS; i++) {
        levels[i] = i / (SPREAD_POINTS - 1.0);
        outputs[i] = logistic(model->spread[i]);
    }
    struct plot *plot =
        plot_new("What a set-point aims at", "share of training trials below", "model output");
    plot_size(plot, HALF_WIDTH, PLOT_HEIGHT);
    plot_range(plot, PLOT_Y, 0, 1);
    plot_line(plot, levels, outputs, SPREAD_POINTS, PLOT_STYLE(.colour = PLOT_BLUE));
    report_plot(report, plot);
}

static void report_models(const struct page *page)
{
    report_heading(page->report, "Models and weights (the paper's Table 4)");
    report_note(
        page->report,
        "Brackets hold 95%% intervals. The camera-only effect is an input's weight in a "
        "model of the camera alone. Where "
        "the camera acts through the body, physiology can absorb that weight or reverse "
        "it. A selected feature's interval is widened for the number that it was chosen from.");
    for (size_t i = 0; i < page->count; i++) {
        const struct outcome *outcome = &page->outcomes[i];
        report_subheading(page->report, "%s", page->states[i]);
        report_weights(page->report, outcome);
        sentences_report(outcome->warnings, page->report, NULL, true);
        sentences_report(outcome->notes, page->report, NULL, false);
        plot_evidence(page->report, &outcome->training);
    }
}

int train_report(const char *path, const struct plan *plan, const struct outcome *outcomes,
                 size_t count, json_t *skipped, struct problem *problem)
{
    const struct observations *observations = outcomes->dataset.observations;
    struct page page = {report_new(observations->simulated ? "Preference models (simulated players)"
                                                           : "Preference models"),
                        outcomes, count};
    for (size_t i = 0; i < count; i++)
        page.states[i] = outcomes[i].dataset.state;
    source_report(observations, page.report);
    const char *state;
    json_t *reason;
    json_object_foreach (skipped, state, reason)
        report_warning(page.report, "No model of %s: %s.", state, json_string_value(reason));
    report_accuracy(&page);
    report_models(&page);
    struct summary summary = summary_create(observations);
    summary_report(&summary, page.report);
    summary_release(&summary);
    report_selections(&page, plan->method.runs);
    report_performance(&page, plan->method.runs);
    train_methods(page.report, plan, outcomes, count);
    return report_finish(page.report, path, problem);
}
