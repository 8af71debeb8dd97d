#include "tools/affectlab/epochs/output.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "tools/report/report.h"

#define DIGITS 6

static const char *const timing_names[] = {"real", "shifted"};
static const char *const titles[] = {"Heart rate", "Skin conductance", "Tension"};
static const char *const units[EPOCH_CURVE_COUNT] = {"change (bpm)", "change (µS)", "change"};

static void write_curve(const struct epoch_study *study, size_t kind, int signal, bool shifted,
                        struct table_writer *out)
{
    for (size_t i = 0; i < epochs_length(study->epochs, signal); i++) {
        struct epoch_mean mean = epochs_mean(study->epochs, kind, signal, i, shifted);
        if (!mean.participants)
            continue;
        table_put_names(out,
                        (const char *[]){study->kinds[kind].name, epoch_measure_names[signal],
                                         timing_names[shifted]},
                        3);
        table_put_number(out, epochs_time(study->epochs, i));
        table_put_rounded(out, mean.interval.estimate, DIGITS);
        table_put_rounded(out, mean.interval.low, DIGITS);
        table_put_rounded(out, mean.interval.high, DIGITS);
        table_put_number(out, (double)mean.participants);
        table_end_row(out);
    }
}

void epochs_write_curves(const struct epoch_study *study, FILE *file)
{
    static const char *const header[] = {"event", "signal", "timing", "time",
                                         "mean",  "low",    "high",   "participants"};
    struct table_writer out = {file};
    table_put_names(&out, header, COUNT_OF(header));
    table_end_row(&out);
    for (size_t kind = 0; kind < study->kind_count; kind++)
        for (int signal = 0; signal < EPOCH_CURVE_COUNT; signal++)
            for (int shifted = 0; shifted < 2; shifted++)
                write_curve(study, kind, signal, shifted, &out);
}

static json_t *describe_mean(const struct epoch_study *study, size_t kind, int measure,
                             bool shifted)
{
    struct epoch_mean mean = epochs_mean(study->epochs, kind, measure, 0, shifted);
    return json_pack("{so so si}", "mean", json_measure(mean.interval.estimate), "interval",
                     json_numbers((double[]){mean.interval.low, mean.interval.high}, 2),
                     "participants", (int)mean.participants);
}

json_t *epochs_to_json(const struct epoch_study *study)
{
    double p[EPOCH_KINDS_MOST][EPOCH_MEASURE_COUNT];
    epochs_test(study->epochs, p);
    json_t *events = json_object();
    for (size_t kind = 0; kind < study->kind_count; kind++) {
        json_t *tests = json_object();
        for (int measure = 0; measure <= EPOCH_AMPLITUDE; measure++)
            json_object_set_new(tests, epoch_measure_names[measure],
                                json_measure(p[kind][measure]));
        json_t *event = json_pack("{si so}", "count", (int)study->kinds[kind].count, "p", tests);
        for (int measure = EPOCH_CURVE_COUNT; measure < EPOCH_MEASURE_COUNT; measure++)
            json_object_set_new(event, epoch_measure_names[measure],
                                json_pack("{so so}", "real",
                                          describe_mean(study, kind, measure, false), "shifted",
                                          describe_mean(study, kind, measure, true)));
        json_object_set_new(events, study->kinds[kind].name, event);
    }
    return json_pack("{si si si sb so}", "participants", (int)study->participant_count, "outside",
                     (int)study->outside, "shifts", SHIFT_COUNT, "simulated", study->simulated,
                     "events", events);
}

/* False if it has no values. */
static bool draw_curve(struct plot *plot, const struct epochs *epochs, size_t kind, int signal,
                       bool shifted)
{
    size_t length = epochs_length(epochs, signal);
    double *time = allocate(4 * length, sizeof *time);
    double *mean = time + length, *low = mean + length, *high = low + length;
    bool any = false;
    for (size_t i = 0; i < length; i++) {
        struct interval interval = epochs_mean(epochs, kind, signal, i, shifted).interval;
        time[i] = epochs_time(epochs, i);
        mean[i] = interval.estimate;
        low[i] = interval.low;
        high[i] = interval.high;
        any |= !isnan(mean[i]);
    }
    enum plot_colour colour = shifted ? PLOT_GREY : PLOT_BLUE;
    plot_band(plot, time, low, high, length, PLOT_STYLE(.colour = colour));
    plot_line(plot, time, mean, length,
              PLOT_STYLE(.label = timing_names[shifted], .colour = colour, .dashed = shifted));
    free(time);
    return any;
}

static void add_plot(struct report *report, const struct epochs *epochs, size_t kind, int signal)
{
    struct plot *plot = plot_new(titles[signal], "seconds from the event", units[signal]);
    plot_size(plot, 310, 240);
    draw_curve(plot, epochs, kind, signal, true);
    plot_marker(plot, PLOT_X, 0, NULL, PLOT_STYLE(.colour = PLOT_BLACK, .faint = true));
    if (draw_curve(plot, epochs, kind, signal, false))
        report_plot(report, plot);
    else
        plot_free(plot);
}

static void add_responses(struct report *report, const struct epoch_study *study, size_t kind)
{
    static const char *const labels[] = {"Amplitude, counting none as 0 (µS)",
                                         "Share of events with a response", "Latency (s)"};
    if (!epochs_mean(study->epochs, kind, EPOCH_AMPLITUDE, 0, false).participants)
        return;
    REPORT_TABLE(report, "Skin response", "Mean", "95% from", "to", "At shifted times",
                 "Participants");
    for (int measure = EPOCH_CURVE_COUNT; measure < EPOCH_MEASURE_COUNT; measure++) {
        struct epoch_mean real = epochs_mean(study->epochs, kind, measure, 0, false);
        const double numbers[] = {
            real.interval.estimate, real.interval.low, real.interval.high,
            epochs_mean(study->epochs, kind, measure, 0, true).interval.estimate};
        report_cell(report, "%s", labels[measure - EPOCH_CURVE_COUNT]);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            report_number(report, numbers[i], measure == EPOCH_AMPLITUDE ? 3 : 2);
        report_cell(report, "%zu", real.participants);
    }
}

static void add_summary(struct report *report, const struct epoch_study *study)
{
    double p[EPOCH_KINDS_MOST][EPOCH_MEASURE_COUNT];
    epochs_test(study->epochs, p);
    size_t found = 0;
    for (size_t kind = 0; kind < study->kind_count; kind++) {
        bool stands_out = false;
        for (int measure = 0; measure <= EPOCH_AMPLITUDE; measure++)
            stands_out |= p[kind][measure] <= SIGNIFICANCE;
        found += stands_out;
    }
    if (found)
        report_paragraph(report,
                         "After %zu of %zu kinds of event, the body does something that it "
                         "does not do at shifted times.",
                         found, study->kind_count);
    else
        report_paragraph(report,
                         "The real events do no better than shifted times: the curves below "
                         "may be the body's own swings.");
    if (study->simulated)
        report_warning(report, "Simulated players are among these.");
    if (study->participant_count < 2)
        report_warning(report, "With one participant there are no intervals.");
    REPORT_TABLE(report, "Event", "Count", "p: heart rate", "p: skin", "p: tension",
                 "p: skin response");
    for (size_t kind = 0; kind < study->kind_count; kind++) {
        report_cell(report, "%s", study->kinds[kind].name);
        report_cell(report, "%zu", study->kinds[kind].count);
        for (int measure = 0; measure <= EPOCH_AMPLITUDE; measure++) {
            report_number(report, p[kind][measure], 2);
            if (p[kind][measure] <= SIGNIFICANCE)
                report_emphasise(report);
        }
    }
    report_note(
        report,
        "Participants: %zu. Each recording was read %d more times, with its events shifted "
        "by a random time. A p-value is the share of readings in which anything in this table "
        "stood out as far, so it allows for the whole table, and cannot be below 0.01. "
        "Curves are changes from the mean before the event, and bands are 95%% intervals "
        "across participants at each time. A skin response counts if it begins %g to %g s "
        "after its event.",
        study->participant_count, SHIFT_COUNT, RESPONSE_LATENCY_LEAST_S, RESPONSE_LATENCY_MOST_S);
}

int epochs_write_report(const struct epoch_study *study, const char *path, struct problem *problem)
{
    struct report *report = report_new("The body around events");
    add_summary(report, study);
    for (size_t kind = 0; kind < study->kind_count; kind++) {
        report_heading(report, "%s", study->kinds[kind].name);
        for (int signal = 0; signal < EPOCH_CURVE_COUNT; signal++)
            add_plot(report, study->epochs, kind, signal);
        add_responses(report, study, kind);
    }
    return report_finish(report, path, problem);
}
