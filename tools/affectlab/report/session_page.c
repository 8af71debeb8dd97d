/* One session: its facts, its plots and its listings. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "tools/affectlab/data/summary.h"
#include "tools/affectlab/report/pages.h"
#include "tools/affectlab/report/timelines.h"

#define COLUMNS_MOST 8

static void add_fact(struct report *report, const char *name, const char *text)
{
    if (!text)
        return;
    report_cell(report, "%s", name);
    report_emphasise(report);
    report_cell(report, "%s", text);
}

static void add_facts(struct report *report, const json_t *session)
{
    if (row_integer(session, "simulated"))
        report_warning(report, "Simulated: no person was recorded.");
    if (row_integer(session, "blinded"))
        report_warning(report, "Blinded: conditions, controls and estimates are left out.");
    if (row_text(session, "excluded"))
        report_warning(report, "Excluded: %s", row_text(session, "excluded"));
    bool start_unknown =
        json_is_false(json_object_get(json_object_get(session, "device"), "start_known"));
    char *length = summary_length(session);
    double good = row_number(session, "good_share");
    char *share = isnan(good) ? NULL : text_format("%.0f%% of the time", 100 * good);
    char *gaps = text_format("%" PRId64 ", in all %.1f s", row_integer(session, "gaps"),
                             row_number(session, "gap_time"));
    char *previous = text_format("session %" PRId64, row_integer(session, "previous_session"));
    REPORT_TABLE(report, "", "");
    add_fact(report, "Participant", row_text(session, "participant"));
    add_fact(report, start_unknown ? "Imported" : "Started", row_text(session, "started_utc"));
    add_fact(report, "Length", length);
    add_fact(report, "Status", row_text(session, "status"));
    add_fact(report, "Carries on", row_integer(session, "previous_session") ? previous : NULL);
    add_fact(report, "Station", row_text(session, "station"));
    add_fact(report, "Source", row_text(session, "driver"));
    add_fact(report, "Good signal", share);
    add_fact(report, "Gaps", gaps);
    add_fact(report, "Notes", row_text(session, "notes"));
    add_fact(report, "UUID", row_text(session, "uuid"));
    free(previous);
    free(gaps);
    free(share);
    free(length);
}

static void add_cell(struct report *report, const json_t *value)
{
    if (json_is_string(value))
        report_cell(report, "%s", json_string_value(value));
    else
        report_number(report, json_measure_value(value), json_is_integer(value) ? 0 : 2);
}

/* Rows under its column names; nothing if there are none. */
static void add_listing(struct page *page, const char *heading, enum view_rows which)
{
    json_t *rows = view_rows(&page->view, which), *value;
    const char *headers[COLUMNS_MOST + 1] = {0}, *name;
    size_t count = 0;
    json_object_foreach (json_array_get(rows, 0), name, value)
        if (count < COLUMNS_MOST)
            headers[count++] = name;
    if (count > 0) {
        report_subheading(page->report, "%s", heading);
        report_table(page->report, headers);
    }
    for (size_t i = 0; i < json_array_size(rows) && i < VIEW_LISTED_MOST; i++)
        for (size_t column = 0; column < count; column++)
            add_cell(page->report, json_object_get(json_array_get(rows, i), headers[column]));
    if (json_array_size(rows) > VIEW_LISTED_MOST)
        report_note(page->report,
                    "Only the first %d are listed; 'affectlab export' gives them all.",
                    VIEW_LISTED_MOST);
    json_decref(rows);
}

static void add_parts(struct page *page, bool blinded)
{
    timelines_add_record(page);
    report_heading(page->report, "The body");
    json_t *sample = view_rows(&page->view, VIEW_ANY_SAMPLE);
    if (json_array_size(sample) == 0)
        report_paragraph(page->report, "There are no samples.");
    timelines_add_estimates(page, json_array_size(sample) > 0 && !blinded);
    json_decref(sample);
    timelines_add_signals(page);
    timelines_add_controls(page);
    report_heading(page->report, "In numbers");
    add_listing(page, "Trials", VIEW_LIST_TRIALS);
    add_listing(page, "Answers", VIEW_LIST_ANSWERS);
    add_listing(page, "Seconds in each state of quality", VIEW_LIST_STATES);
    add_listing(page, "Beats", VIEW_LIST_BEATS);
    add_listing(page, "Gaps", VIEW_LIST_GAPS);
    add_listing(page, "Baselines", VIEW_LIST_BASELINES);
    add_listing(page, "Events", VIEW_LIST_EVENTS);
    add_listing(page, "Changes", VIEW_LIST_CHANGES);
    add_listing(page, "Amendments", VIEW_LIST_AMENDMENTS);
}

/* Narrows the view to what the session holds. */
static int fit_view(struct view *view, const json_t *session)
{
    json_t *extent = view_rows(view, VIEW_EXTENT);
    double first = fmin(0, row_number(json_array_get(extent, 0), "first"));
    double last =
        fmax(row_number(session, "length"), row_number(json_array_get(extent, 0), "last"));
    json_decref(extent);
    last = fmax(last, 1);
    view->from = fmax(view->from, first);
    view->to = fmin(view->to, last);
    if (!view->failed && view->from >= view->to)
        return problem_set(view->problem, "the session runs from %g to %g s", first, last);
    return view->failed ? -1 : 0;
}

int session_page_write(sqlite3 *database, json_t *session, double from, double to, const char *path,
                       struct problem *problem)
{
    /* JSON, which carries the times to the queries, has no infinity. */
    struct page page = {.view = {database, row_integer(session, "session"), fmax(from, -DBL_MAX),
                                 fmin(to, DBL_MAX), problem}};
    if (summary_add(database, session, problem) != 0 || fit_view(&page.view, session) != 0)
        return -1;
    char *title = text_format("Session %" PRId64, page.view.session);
    page.report = report_new(title);
    free(title);
    page.trials = view_rows(&page.view, VIEW_TRIALS);
    page.gaps = view_rows(&page.view, VIEW_GAPS);
    add_facts(page.report, session);
    if (isfinite(from) || isfinite(to))
        report_paragraph(page.report, "Below, only %g to %g s is shown.", page.view.from,
                         page.view.to);
    add_parts(&page, row_integer(session, "blinded"));
    json_decref(page.trials);
    json_decref(page.gaps);
    if (!page.view.failed)
        return report_finish(page.report, path, problem);
    report_discard(page.report);
    return -1;
}
