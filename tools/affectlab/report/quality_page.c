/* A whole study's signal quality, person by person and the worst first. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/row.h"
#include "daemon/lib/store/view.h"
#include "model/base/memory.h"
#include "model/signal/quality.h"
#include "tools/affectlab/report/pages.h"
#include "tools/report/report.h"

#define GOOD_ENOUGH 0.7 /* of a trial, as analyses ask by default */
#define MAP_ROWS_MOST 50

enum {
    HEART,
    SKIN,
    SIGNAL_COUNT
};
static const char *const signal_keys[SIGNAL_COUNT] = {"heart", "skin"};
static const char *const signal_titles[SIGNAL_COUNT] = {"Heart", "Skin conductance"};

struct signal_quality {
    double good_share; /* NaN if the session has no such signal */
    enum signal_state main_fault;
    double poor_percent[VIEW_QUALITY_BINS];
    int good_trials;
};

struct session_quality {
    const json_t *session;
    double seconds, rank, person_rank; /* the lower, the worse */
    struct signal_quality signal[SIGNAL_COUNT];
    int trials;
    bool rested;
};

static void measure_states(struct view *view, struct session_quality *quality)
{
    json_t *rows = view_rows(view, VIEW_QUALITY_FAULTS), *row;
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        /* A long gap leaves no rows, so it is whatever they do not account for. */
        double seconds[SIGNAL_STATE_COUNT] = {[SIGNAL_GAP] = quality->seconds}, present = 0;
        size_t index;
        json_array_foreach (rows, index, row) {
            const char *name = row_text(row, signal_keys[i]);
            for (int state = 0; state < SIGNAL_STATE_COUNT; state++)
                if (strcmp(name, signal_state_name(state)) == 0)
                    seconds[state] += row_number(row, "seconds");
            seconds[SIGNAL_GAP] -= row_number(row, "seconds");
            present += strcmp(name, signal_state_name(SIGNAL_ABSENT)) != 0;
        }
        struct signal_quality *signal = &quality->signal[i];
        signal->good_share = present > 0 ? fmin(1, seconds[SIGNAL_GOOD] / quality->seconds) : NAN;
        signal->main_fault = SIGNAL_GAP;
        for (int state = SIGNAL_ABSENT; state < SIGNAL_STATE_COUNT; state++)
            if (seconds[state] > seconds[signal->main_fault])
                signal->main_fault = state;
        if (seconds[signal->main_fault] < 0.05 * quality->seconds)
            signal->main_fault = SIGNAL_GOOD;
    }
    json_decref(rows);
}

static void measure_course(struct view *view, struct session_quality *quality)
{
    json_t *rows = view_rows(view, VIEW_QUALITY_COURSE), *row;
    double bin_s = quality->seconds / VIEW_QUALITY_BINS;
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        struct signal_quality *signal = &quality->signal[i];
        /* With fewer seconds than bins, an empty bin is no gap. */
        for (int bin = 0; bin < VIEW_QUALITY_BINS; bin++)
            signal->poor_percent[bin] = isnan(signal->good_share) || bin_s < 1 ? NAN : 100;
        size_t index;
        json_array_foreach (rows, index, row) {
            int64_t bin = row_integer(row, "bin");
            if (bin >= 0 && bin < VIEW_QUALITY_BINS && !isnan(signal->good_share))
                signal->poor_percent[bin] =
                    100 * fmax(0, 1 - row_number(row, signal_keys[i]) / fmax(1, floor(bin_s)));
        }
    }
    json_decref(rows);
}

static void measure(struct view *view, struct session_quality *quality)
{
    json_t *extent = view_rows(view, VIEW_EXTENT);
    const json_t *span = json_array_get(extent, 0), *trial;
    bool imported = strcmp(row_text(quality->session, "status"), "imported") == 0;
    double duration = row_number(quality->session, "duration");
    view->from = imported ? fmax(row_number(span, "first"), 0) : 0;
    view->to = fmax(view->from + 1, isnan(duration) ? row_number(span, "last") : duration);
    quality->seconds = view->to - view->from;
    measure_states(view, quality);
    measure_course(view, quality);
    json_t *trials = view_rows(view, VIEW_QUALITY_TRIALS), *rests = view_rows(view, VIEW_RESTS);
    size_t index;
    json_array_foreach (trials, index, trial)
        for (int i = 0; i < SIGNAL_COUNT; i++)
            quality->signal[i].good_trials += row_number(trial, signal_keys[i]) >= GOOD_ENOUGH;
    quality->trials = (int)json_array_size(trials);
    quality->rested = json_array_size(rests) > 0;
    json_decref(extent);
    json_decref(trials);
    json_decref(rests);
}

static int compare_sessions(const void *left, const void *right)
{
    const struct session_quality *a = left, *b = right;
    int order = (a->person_rank > b->person_rank) - (a->person_rank < b->person_rank);
    if (order == 0)
        order = strcmp(row_text(a->session, "label"), row_text(b->session, "label"));
    return order                                                                     ? order
           : row_integer(a->session, "session") > row_integer(b->session, "session") ? 1
                                                                                     : -1;
}

/* By the mean good share in each person's worst session. A signal that most sessions have counts as
 * 0 where it is absent. */
static size_t rank(struct session_quality *all, size_t count)
{
    size_t having[SIGNAL_COUNT] = {0};
    for (size_t s = 0; s < count; s++)
        for (int i = 0; i < SIGNAL_COUNT; i++)
            having[i] += !isnan(all[s].signal[i].good_share);
    json_t *worst = json_object();
    for (size_t s = 0; s < count; s++) {
        double sum = 0, signals = 0;
        for (int i = 0; i < SIGNAL_COUNT; i++) {
            sum += fmax(0, all[s].signal[i].good_share);
            signals += !isnan(all[s].signal[i].good_share) || 2 * having[i] > count;
        }
        all[s].rank = sum / fmax(signals, 1);
        const char *person = row_text(all[s].session, "label");
        json_object_set_new(worst, person, json_real(fmin(all[s].rank, row_number(worst, person))));
    }
    for (size_t s = 0; s < count; s++)
        all[s].person_rank = row_number(worst, row_text(all[s].session, "label"));
    size_t people = json_object_size(worst);
    json_decref(worst);
    qsort(all, count, sizeof *all, compare_sessions);
    return people;
}

static void add_overview(struct report *report, const struct session_quality *all, size_t count,
                         size_t people)
{
    double hours = 0;
    size_t simulated = 0;
    for (size_t s = 0; s < count; s++) {
        hours += all[s].seconds / 3600;
        simulated += row_integer(all[s].session, "simulated") != 0;
    }
    if (simulated > 0)
        report_warning(report, "Simulated: %zu of %zu sessions recorded no person.", simulated,
                       count);
    report_paragraph(report, "Participants: %zu. Sessions: %zu. Hours: %.1f.", people, count,
                     hours);
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        size_t poor = 0, absent = 0;
        int good_trials = 0, trials = 0;
        for (size_t s = 0; s < count; s++) {
            poor += all[s].signal[i].good_share < GOOD_ENOUGH;
            absent += isnan(all[s].signal[i].good_share) != 0;
            good_trials += all[s].signal[i].good_trials;
            trials += all[s].trials;
        }
        if (absent < count)
            (poor + absent > 0 ? report_warning : report_paragraph)(
                report,
                "%s: good less than %.0f%% of the time in %zu of %zu sessions, and absent "
                "from %zu. It is good enough in %d of %d trials.",
                signal_titles[i], 100 * GOOD_ENOUGH, poor, count, absent, good_trials, trials);
    }
}

static void add_signal_cells(struct report *report, const struct session_quality *quality,
                             int which)
{
    const struct signal_quality *signal = &quality->signal[which];
    if (isnan(signal->good_share))
        report_number(report, NAN, 0);
    else
        report_cell(report, "%.0f%%", 100 * signal->good_share);
    if (signal->good_share < GOOD_ENOUGH)
        report_emphasise(report);
    report_cell(report, "%s",
                isnan(signal->good_share)           ? "absent"
                : signal->main_fault == SIGNAL_GOOD ? ""
                                                    : signal_state_name(signal->main_fault));
    if (quality->trials > 0)
        report_cell(report, "%d of %d", signal->good_trials, quality->trials);
    else
        report_number(report, NAN, 0);
}

static void add_table(struct report *report, const struct session_quality *all, size_t count)
{
    report_heading(report, "Person by person, the worst first");
    REPORT_TABLE(report, "Participant", "Session", "Minutes", "Heart good", "Main fault", "Trials",
                 "Skin good", "Main fault", "Trials", "Rest", "");
    for (const struct session_quality *quality = all; quality < all + count; quality++) {
        report_cell(report, "%s", row_text(quality->session, "label"));
        report_number(report, (double)row_integer(quality->session, "session"), 0);
        report_number(report, quality->seconds / 60, 0);
        add_signal_cells(report, quality, HEART);
        add_signal_cells(report, quality, SKIN);
        report_cell(report, "%s", quality->rested ? "yes" : "no");
        report_cell(report, "%s", row_text(quality->session, "excluded") ? "excluded" : "");
    }
    report_note(report,
                "A trial is counted where that signal is good for at least %.0f%% of it. The "
                "heart is good when its pulse, beat intervals or rate is. To see one session, "
                "run: affectlab report --database FILE --session N",
                100 * GOOD_ENOUGH);
}

static void add_map(struct report *report, const struct session_quality *all, size_t count,
                    int which)
{
    double cells[MAP_ROWS_MOST * VIEW_QUALITY_BINS];
    char *names[MAP_ROWS_MOST],
        *title = text_format("%s: %% of the time that it was not good", signal_titles[which]);
    bool any = false;
    for (size_t s = 0; s < count; s++) {
        const struct signal_quality *signal = &all[s].signal[which];
        memcpy(cells + s * VIEW_QUALITY_BINS, signal->poor_percent, sizeof signal->poor_percent);
        names[s] = text_format("%s (%" PRId64 ")", row_text(all[s].session, "label"),
                               row_integer(all[s].session, "session"));
        any |= !isnan(signal->good_share);
    }
    if (any) {
        struct plot *plot = plot_new(title, "% of the session", NULL);
        plot_size(plot, 960, (int)fmax(130, 50 + 15 * (double)count));
        plot_categories(plot, PLOT_Y, (const char *const *)names, count);
        plot_heat_map(plot, cells, count, VIEW_QUALITY_BINS, 0, 100);
        report_plot(report, plot);
    }
    for (size_t s = 0; s < count; s++)
        free(names[s]);
    free(title);
}

int quality_page_write(sqlite3 *database, json_t *sessions, const char *path,
                       struct problem *problem)
{
    size_t count = json_array_size(sessions);
    if (count == 0)
        return problem_set(problem, "the database has no sessions");
    struct session_quality *all = allocate(count, sizeof *all);
    struct view view = {database, .problem = problem};
    for (size_t s = 0; s < count; s++) {
        all[s].session = json_array_get(sessions, s);
        view.session = row_integer(all[s].session, "session");
        measure(&view, &all[s]);
    }
    struct report *report = view.failed ? NULL : report_new("Signal quality");
    if (report) {
        add_overview(report, all, count, rank(all, count));
        add_table(report, all, count);
        report_heading(report, "Through each session");
        for (int i = 0; i < SIGNAL_COUNT; i++)
            for (size_t first = 0; first < count; first += MAP_ROWS_MOST)
                add_map(report, all + first, (size_t)fmin((double)(count - first), MAP_ROWS_MOST),
                        i);
    }
    free(all);
    return report ? report_finish(report, path, problem) : -1;
}
