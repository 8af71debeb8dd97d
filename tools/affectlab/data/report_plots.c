#include "tools/affectlab/data/report_plots.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"

#define BINS 1800 /* two to a pixel */
#define SHADED_MOST 500
#define MARKED_MOST 16
#define EVENT_KINDS_MOST 12
#define CLOSE_UP_S 12.0
#define BREAK_S 3.0

json_t *page_rows(struct page *page, const char *format, ...)
{
    if (page->failed)
        return json_array();
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    json_t *parameters = json_pack("[Iff]", (json_int_t)page->session, page->from, page->to);
    json_t *rows = database_query(page->database, sql, parameters, page->problem);
    sqlite3_free(sql);
    page->failed = !rows;
    return rows ? rows : json_array();
}

struct series {
    double *x, *y;
    size_t count;
};

static void add_point(struct series *series, double x, double y)
{
    series->x[series->count] = x;
    series->y[series->count++] = y;
}

/* Each bin's lowest and highest value, so that memory and the page stay small for any length. */
static struct series read_series(struct page *page, const char *table, const char *value,
                                 const char *condition)
{
    json_t *bins = page_rows(page,
                             "SELECT min(time) AS first, max(time) AS last, min(%s) AS low,"
                             " max(%s) AS high FROM %s WHERE " IN_VIEW " AND %s NOT NULL AND %s"
                             " GROUP BY CAST((time - ?2) * %d / (?3 - ?2) AS INTEGER)",
                             value, value, table, value, condition, BINS);
    size_t room = 3 * json_array_size(bins) + 1, index;
    struct series series = {allocate(room, sizeof(double)), allocate(room, sizeof(double))};
    double break_s = fmax(BREAK_S, 2 * (page->to - page->from) / BINS);
    json_t *bin;
    json_array_foreach (bins, index, bin) {
        double first = row_number(bin, "first"), low = row_number(bin, "low");
        double high = row_number(bin, "high");
        bool falling = index > 0 && series.y[series.count - 1] > (low + high) / 2;
        if (index > 0 && first - series.x[series.count - 1] > break_s)
            add_point(&series, first, NAN);
        add_point(&series, first, falling ? high : low);
        if (row_number(bin, "last") > first)
            add_point(&series, row_number(bin, "last"), falling ? low : high);
    }
    json_decref(bins);
    return series;
}

typedef void series_painter(struct plot *, const double *, const double *, size_t,
                            struct plot_style);

/* False if there was nothing to draw. */
static bool draw(struct plot *plot, series_painter *paint, struct series series,
                 struct plot_style style)
{
    if (series.count > 0)
        paint(plot, series.x, series.y, series.count, style);
    free(series.x);
    free(series.y);
    return series.count > 0;
}

static void shade(struct page *page, struct plot *plot, const char *table, struct plot_style style)
{
    json_t *spans =
        page_rows(page,
                  "SELECT start_time, ifnull(end_time, ?3) AS end_time FROM %s WHERE " SPAN_IN_VIEW
                  " ORDER BY start_time - end_time LIMIT %d",
                  table, SHADED_MOST);
    for (size_t i = 0; i < json_array_size(spans); i++)
        plot_span(plot, row_number(json_array_get(spans, i), "start_time"),
                  row_number(json_array_get(spans, i), "end_time"), style);
    json_decref(spans);
}

static struct plot *timeline(struct page *page, const char *title, const char *unit, int height)
{
    struct plot *plot = plot_new(title, "time (s)", unit);
    plot_size(plot, 960, height);
    plot_range(plot, PLOT_X, page->from, page->to);
    shade(page, plot, "trials", PLOT_STYLE(.label = "trial", .colour = PLOT_GREY));
    shade(page, plot, "gaps", PLOT_STYLE(.label = "gap", .colour = PLOT_RED));
    return plot;
}

static void finish(struct page *page, struct plot *plot, bool drawn)
{
    if (drawn)
        report_plot(page->report, plot);
    else
        plot_free(plot);
}

static void mark_events(struct page *page, struct plot *plot)
{
    json_t *events = page_rows(page, "SELECT time, name FROM events WHERE " IN_VIEW " LIMIT %d",
                               MARKED_MOST + 1);
    size_t count = json_array_size(events);
    for (size_t i = 0; i < count && count <= MARKED_MOST; i++)
        plot_marker(plot, PLOT_X, row_number(json_array_get(events, i), "time"),
                    row_text(json_array_get(events, i), "name"),
                    PLOT_STYLE(.label = "event", .colour = PLOT_PURPLE, .dashed = true));
    json_decref(events);
}

/* Too many to mark on the signals get a plot of their own, with a row for each common kind. */
static void add_event_rows(struct page *page)
{
    json_t *kinds = page_rows(page,
                              "SELECT name FROM events WHERE " IN_VIEW
                              " AND (SELECT count(*) FROM events WHERE " IN_VIEW ") > %d"
                              " GROUP BY name ORDER BY count(*) DESC, name LIMIT %d",
                              MARKED_MOST, EVENT_KINDS_MOST);
    size_t count = json_array_size(kinds);
    struct plot *plot = timeline(page, "Events", NULL, 130 + 10 * (int)count);
    for (size_t i = 0; i < count; i++) {
        const char *name = row_text(json_array_get(kinds, i), "name");
        char *only = sqlite3_mprintf("name = %Q", name), *row = text_format("%zu", i + 1);
        char *label = text_format("%s: %s", row, name);
        draw(plot, plot_points, read_series(page, "events", row, only),
             PLOT_STYLE(.label = label, .colour = plot_nth_colour(i)));
        free(label);
        free(row);
        sqlite3_free(only);
    }
    plot_range(plot, PLOT_Y, 0, (double)count + 1);
    finish(page, plot, count > 0);
    json_decref(kinds);
}

static void add_channel(struct page *page, enum channel channel)
{
    static const char *const titles[WAVEFORM_COUNT] = {"Pulse", "Skin conductance", "Cheek EMG",
                                                       "Brow EMG"};
    static const char *const units[WAVEFORM_COUNT] = {"sensor's units", "µS", "mV", "mV"};
    struct plot *plot = timeline(page, titles[channel], units[channel], 220);
    if (channel == CHANNEL_SC)
        mark_events(page, plot);
    finish(page, plot,
           draw(plot, plot_line, read_series(page, "samples", channel_names[channel], "1"),
                PLOT_STYLE(.colour = PLOT_BLUE)));
}

/* A few seconds round the middle beat, to judge the wave and the detector by eye. */
static void add_close_up(struct page *page)
{
    json_t *middle =
        page_rows(page, "SELECT time FROM beats WHERE " IN_VIEW " ORDER BY time LIMIT 1"
                        " OFFSET (SELECT count(*) / 2 FROM beats WHERE " IN_VIEW ")");
    double centre = row_number(json_array_get(middle, 0), "time");
    json_decref(middle);
    if (isnan(centre))
        return;
    struct page close = *page;
    close.from = fmax(page->from, centre - CLOSE_UP_S / 2);
    close.to = fmin(page->to, centre + CLOSE_UP_S / 2);
    struct plot *plot =
        timeline(&close, "Pulse close up, with the beats found", "sensor's units", 200);
    json_t *beats = page_rows(&close, "SELECT time FROM beats WHERE " IN_VIEW);
    for (size_t i = 0; i < json_array_size(beats); i++)
        plot_marker(plot, PLOT_X, row_number(json_array_get(beats, i), "time"), NULL,
                    PLOT_STYLE(.label = "beat", .colour = PLOT_ORANGE));
    json_decref(beats);
    finish(page, plot,
           draw(plot, plot_line, read_series(&close, "samples", "bvp", "1"),
                PLOT_STYLE(.colour = PLOT_BLUE)));
    page->failed |= close.failed;
}

static void add_heart_rate(struct page *page)
{
    struct plot *plot = timeline(page, "Heart rate", "beats a minute", 220);
    mark_events(page, plot);
    bool drawn = draw(plot, plot_points, read_series(page, "beats", "60 / interval", "1"),
                      PLOT_STYLE(.label = "each beat", .colour = PLOT_SKY, .faint = true));
    draw(plot, plot_line, read_series(page, "quality", "heart_rate", "1"),
         PLOT_STYLE(.label = "over 5 s", .colour = PLOT_BLUE));
    finish(page, plot, drawn);
}

void report_add_signals(struct page *page)
{
    add_channel(page, CHANNEL_BVP);
    add_close_up(page);
    add_heart_rate(page);
    for (int channel = CHANNEL_SC; channel < WAVEFORM_COUNT; channel++)
        add_channel(page, channel);
    add_event_rows(page);
    struct plot *plot = timeline(page, "Signal quality", "score", 170);
    plot_range(plot, PLOT_Y, -0.05, 1.05);
    finish(page, plot,
           draw(plot, plot_line, read_series(page, "quality", "score", "1"),
                PLOT_STYLE(.colour = PLOT_GREEN)));
}

static void add_axis(struct page *page, const char *axis)
{
    char *title = text_format("Camera %s", axis);
    struct plot *plot = timeline(page, title, "game's units", 180);
    free(title);
    bool drawn = draw(plot, plot_line, read_series(page, "camera", axis, "1"),
                      PLOT_STYLE(.label = "steered", .colour = PLOT_BLUE));
    drawn |= draw(plot, plot_points, read_series(page, "shown_camera", axis, "1"),
                  PLOT_STYLE(.label = "shown", .colour = PLOT_ORANGE, .faint = true));
    finish(page, plot, drawn);
}

static void add_estimate(struct page *page, const char *state)
{
    char *only = sqlite3_mprintf("state = %Q", state);
    char *title = text_format("Estimate of %s", state);
    struct plot *plot = timeline(page, title, "0 to 1", 180);
    plot_range(plot, PLOT_Y, 0, 1);
    draw(plot, plot_line, read_series(page, "estimates", "target", only),
         PLOT_STYLE(.label = "goal", .colour = PLOT_BLACK, .dashed = true));
    finish(page, plot,
           draw(plot, plot_line, read_series(page, "estimates", "value", only),
                PLOT_STYLE(.label = "estimate", .colour = PLOT_BLUE)));
    plot = timeline(page, "Its two parts", "before the logistic", 180);
    draw(plot, plot_line, read_series(page, "estimates", "camera_part", only),
         PLOT_STYLE(.label = "camera", .colour = PLOT_ORANGE));
    finish(page, plot,
           draw(plot, plot_line, read_series(page, "estimates", "body_part", only),
                PLOT_STYLE(.label = "body", .colour = PLOT_GREEN)));
    free(title);
    sqlite3_free(only);
}

void report_add_steering(struct page *page)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        add_axis(page, axis_names[axis]);
    json_t *goals = page_rows(page, "SELECT DISTINCT state FROM estimates WHERE " IN_VIEW
                                    " AND target NOT NULL ORDER BY state");
    for (size_t i = 0; i < json_array_size(goals); i++)
        add_estimate(page, row_text(json_array_get(goals, i), "state"));
    if (json_array_size(goals) > 0)
        report_note(
            page->report,
            "The camera is an input of the estimate, so an estimate at its goal does not "
            "show that the player felt a change. Only the body part comes from the player.");
    json_decref(goals);
}
