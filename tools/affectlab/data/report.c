#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "tools/affectlab/data/report_plots.h"
#include "tools/affectlab/data/selection.h"
#include "tools/affectlab/data/summary.h"

#define LISTED_MOST 200
#define COLUMNS_MOST 8

static char *out;
static double from = -INFINITY, to = INFINITY;

static const struct poptOption options[] = {
    DATABASE_OPTION("the database to read"),
    SESSION_OPTION("the session to show"),
    {"out", 'o', POPT_ARG_STRING, &out, 0, "the page to write (default: session-N.html)", "FILE"},
    {"from", 0, POPT_ARG_DOUBLE, &from, 0, "show only from this time", "S"},
    {"to", 0, POPT_ARG_DOUBLE, &to, 0, "show only up to this time", "S"},
    BLIND_OPTION,
    POPT_TABLEEND,
};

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

/* A query's rows under its column names; nothing if there are none. */
static void add_listing(struct page *page, const char *heading, const char *query)
{
    json_t *rows = page_rows(page, "%s LIMIT %d", query, LISTED_MOST + 1), *value;
    const char *headers[COLUMNS_MOST + 1] = {0}, *name;
    size_t count = 0;
    json_object_foreach (json_array_get(rows, 0), name, value)
        if (count < COLUMNS_MOST)
            headers[count++] = name;
    if (count > 0) {
        report_subheading(page->report, "%s", heading);
        report_table(page->report, headers);
    }
    for (size_t i = 0; i < json_array_size(rows) && i < LISTED_MOST; i++)
        for (size_t column = 0; column < count; column++)
            add_cell(page->report, json_object_get(json_array_get(rows, i), headers[column]));
    if (json_array_size(rows) > LISTED_MOST)
        report_note(page->report,
                    "Only the first %d are listed; 'affectlab export' gives them all.",
                    LISTED_MOST);
    json_decref(rows);
}

static bool has_rows(struct page *page, const char *query)
{
    json_t *rows = page_rows(page, "%s LIMIT 1", query);
    bool any = json_array_size(rows) > 0;
    json_decref(rows);
    return any;
}

static void add_signal_part(struct page *page)
{
    report_heading(page->report, "Signals");
    if (!has_rows(page, "SELECT 1 FROM samples WHERE " IN_VIEW))
        report_paragraph(page->report, "There are no samples.");
    report_add_signals(page);
    add_listing(page, "Seconds in each state of quality",
                "SELECT state AS State, sum(pulse) AS Pulse, sum(NOT pulse) AS \"Skin conductance\""
                " FROM (SELECT bvp_state AS state, 1 AS pulse FROM quality WHERE " IN_VIEW
                " UNION ALL SELECT sc_state, 0 FROM quality WHERE " IN_VIEW ")"
                " GROUP BY state ORDER BY count(*) DESC");
    add_listing(page, "Beats",
                "SELECT count(*) AS Accepted, 60 / avg(interval) AS \"Mean rate (a minute)\""
                " FROM beats WHERE " IN_VIEW " HAVING count(*) > 0");
    add_listing(page, "Gaps",
                "SELECT start_time AS \"From (s)\", end_time AS \"To (s)\","
                " lost_samples AS \"Lost samples\", reason AS Reason FROM gaps"
                " WHERE " SPAN_IN_VIEW " ORDER BY start_time");
    add_listing(
        page, "Baselines",
        "SELECT time AS \"Applied (s)\", start_time AS \"From (s)\", end_time AS \"To (s)\","
        " quality AS Quality,"
        " iif(provisional, 'provisional', 'rest') AS Kind FROM baselines"
        " WHERE session = ?1 AND time <= ?3 ORDER BY time");
}

static void add_record_part(struct page *page)
{
    report_heading(page->report, "What happened");
    if (!has_rows(page, "SELECT 1 FROM events WHERE " IN_VIEW
                        " UNION ALL SELECT 1 FROM trials WHERE " SPAN_IN_VIEW))
        report_paragraph(page->report, "No events or trials were recorded.");
    add_listing(page, "Trials",
                "SELECT trial AS Trial, name AS Name, condition AS Condition,"
                " start_time AS \"From (s)\", end_time AS \"To (s)\","
                " status || ifnull(': ' || reason, '') AS Status FROM trials"
                " WHERE " SPAN_IN_VIEW " ORDER BY trial");
    add_listing(page, "Answers",
                "SELECT time AS \"Time (s)\", question AS Question, first_trial AS \"First trial\","
                " second_trial AS \"Second trial\", ifnull(choice, format('%g', rating)) AS Answer"
                " FROM answers WHERE session = ?1 ORDER BY time");
    add_listing(page, "Events",
                "SELECT time AS \"Time (s)\", name AS Event, value AS Value, origin AS \"From\""
                " FROM events WHERE " IN_VIEW " ORDER BY time");
    add_listing(page, "Changes",
                "SELECT time AS \"Time (s)\", kind AS Kind, origin AS \"From\","
                " iif(length(value) > 100, substr(value, 1, 100) || '…', value) AS Value"
                " FROM changes WHERE " IN_VIEW " ORDER BY number");
    add_listing(page, "Amendments",
                "SELECT utc AS \"When\", field AS Field, old_value AS Old, new_value AS New,"
                " reason AS Reason FROM amendments WHERE session = ?1 ORDER BY rowid");
}

static int choose_view(struct page *page, const json_t *session)
{
    json_t *extent = page_rows(page, "SELECT (SELECT min(time) FROM samples WHERE session = ?1) AS"
                                     " sample, (SELECT min(time) FROM events WHERE session = ?1) AS"
                                     " event, (SELECT max(time) FROM events WHERE session = ?1) AS"
                                     " last_event");
    const json_t *row = json_array_get(extent, 0);
    double first = fmin(0, fmin(row_number(row, "sample"), row_number(row, "event")));
    double last = fmax(1, fmax(row_number(session, "length"), row_number(row, "last_event")));
    json_decref(extent);
    page->from = fmax(from, first);
    page->to = fmin(to, last);
    if (page->from >= page->to)
        return problem_set(page->problem, "the session runs from %g to %g s", first, last);
    return 0;
}

static int write_page(sqlite3 *database, json_t *session, const char *path, struct problem *problem)
{
    struct page page = {NULL, database, selection.session, .problem = problem};
    if (summary_add(database, session, problem) != 0 || choose_view(&page, session) != 0)
        return -1;
    char *title = text_format("Session %" PRId64, page.session);
    page.report = report_new(title);
    free(title);
    add_facts(page.report, session);
    if (isfinite(from) || isfinite(to))
        report_paragraph(page.report, "Below, only %g to %g s is shown.", page.from, page.to);
    add_signal_part(&page);
    if (has_rows(&page, "SELECT 1 FROM camera WHERE " IN_VIEW
                        " UNION ALL SELECT 1 FROM shown_camera WHERE " IN_VIEW)) {
        report_heading(page.report, "Camera");
        report_add_steering(&page);
    }
    add_record_part(&page);
    if (!page.failed)
        return report_finish(page.report, path, problem);
    report_discard(page.report);
    return -1;
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count, (void)operands;
    if (!selection.database)
        return selection_misuse();
    if (selection.session == SELECTION_ALL)
        return command_misuse("--session is needed; 'affectlab sessions' lists them");
    if (!(from < to))
        return command_misuse("--from must come before --to");
    struct problem problem;
    char *path = out ? text_copy(out) : text_format("session-%lld.html", selection.session);
    sqlite3 *database = archive_snapshot(selection.database, &problem);
    json_t *sessions = database ? selection_sessions(database, &problem) : NULL;
    int result = sessions ? write_page(database, json_array_get(sessions, 0), path, &problem) : -1;
    if (result == 0 && !out)
        puts(path);
    json_decref(sessions);
    sqlite3_close(database);
    free(path);
    return result == 0 ? EXIT_SUCCESS : command_fail(&problem);
}

const struct command report_command = {
    "report", NULL, "draw one session as an HTML page", options, 0, 0, run,
};
