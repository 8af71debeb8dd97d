#include "tools/affectlab/report/timelines.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/archive.h"
#include "model/base/memory.h"

#define PAGE_PIXELS 960
#define MARKED_MOST 16
#define ROWS_MOST 30 /* of one plot */
#define ROW_PIXELS 28
#define CLOSE_UP_S 12.0
#define BREAK_S 3.0

struct series {
    double *x, *y;
    size_t count, x_capacity, y_capacity;
};

static void add_point(struct series *series, double x, double y)
{
    series->x = reserve(series->x, &series->x_capacity, series->count + 1, sizeof x);
    series->y = reserve(series->y, &series->y_capacity, series->count + 1, sizeof y);
    series->x[series->count] = x;
    series->y[series->count++] = y;
}

static struct series read_series(struct view *view, enum view_series which, const char *name)
{
    json_t *bins = view_series(view, which, name), *bin;
    struct series series = {0};
    double break_s = fmax(BREAK_S, 2 * (view->to - view->from) / VIEW_BINS);
    size_t index;
    json_array_foreach (bins, index, bin) {
        double first = row_number(bin, "first"), low = row_number(bin, "low");
        double high = row_number(bin, "high");
        bool falling = series.count > 0 && series.y[series.count - 1] > (low + high) / 2;
        if (series.count > 0 && first - series.x[series.count - 1] > break_s)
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

/* Takes the series over. False if there was nothing to draw. */
static bool draw(struct plot *plot, series_painter *paint, struct series series,
                 struct plot_style style)
{
    if (series.count > 0)
        paint(plot, series.x, series.y, series.count, style);
    free(series.x);
    free(series.y);
    return series.count > 0;
}

static struct plot *bare_timeline(const struct view *view, const char *title, const char *unit,
                                  int height)
{
    struct plot *plot = plot_new(title, "time (s)", unit);
    plot_size(plot, PAGE_PIXELS, height);
    plot_range(plot, PLOT_X, view->from, view->to);
    return plot;
}

static void shade(const struct page *page, struct plot *plot, bool labels)
{
    size_t index;
    json_t *row;
    json_array_foreach (page->trials, index, row) {
        double start = row_number(row, "start_time");
        plot_span(plot, start, row_number(row, "end_time"),
                  PLOT_STYLE(.label = "trial", .colour = PLOT_GREY, .faint = index % 2));
        if (labels)
            plot_marker(plot, PLOT_X, fmax(start, page->view.from), row_text(row, "label"),
                        PLOT_STYLE(.colour = PLOT_BLACK, .faint = true));
    }
    json_array_foreach (page->gaps, index, row)
        plot_span(plot, row_number(row, "start_time"), row_number(row, "end_time"),
                  PLOT_STYLE(.label = "gap", .colour = PLOT_RED));
}

static struct plot *timeline(const struct page *page, const char *title, const char *unit,
                             int height)
{
    struct plot *plot = bare_timeline(&page->view, title, unit, height);
    shade(page, plot, true);
    return plot;
}

static bool finish(struct page *page, struct plot *plot, bool drawn)
{
    if (drawn)
        report_plot(page->report, plot);
    else
        plot_free(plot);
    return drawn;
}

/* Its rows are named inside it, so that its time axis lines up with the other plots'. */
static struct plot *row_plot(const struct page *page, const char *title, size_t rows_left)
{
    static const char *const unnamed[ROWS_MOST];
    size_t rows = rows_left < ROWS_MOST ? rows_left : ROWS_MOST;
    struct plot *plot = bare_timeline(&page->view, title, NULL, 56 + ROW_PIXELS * (int)rows);
    plot_categories(plot, PLOT_Y, unnamed, rows);
    plot_range(plot, PLOT_Y, -0.8, (double)rows - 0.5);
    return plot;
}

static void name_row(const struct page *page, struct plot *plot, double row, const char *name,
                     int64_t count)
{
    char *text = text_format("%s (%" PRId64 ")", name, count);
    /* The page's width, at a typical width of a character. A cut may not split one. */
    size_t most = 120;
    while (strlen(text) > most && (text[most] & 0xc0) == 0x80)
        most--;
    if (strlen(text) > most)
        text[most] = '\0';
    plot_text(plot, page->view.from, row - 0.42, text, PLOT_LEFT, PLOT_STYLE(.colour = PLOT_BLACK));
    free(text);
}

static void add_trial_rows(struct page *page)
{
    json_t *by_label = json_object(), *trial, *trials;
    size_t index, row = 0;
    json_array_foreach (page->trials, index, trial) {
        if (!json_object_get(by_label, row_text(trial, "label")))
            json_object_set_new(by_label, row_text(trial, "label"), json_array());
        json_array_append(json_object_get(by_label, row_text(trial, "label")), trial);
    }
    size_t count = json_object_size(by_label);
    struct plot *plot = NULL;
    const char *label;
    json_object_foreach (by_label, label, trials) {
        if (row % ROWS_MOST == 0)
            plot = row_plot(page, "Trials", count - row);
        double y = (double)(row % ROWS_MOST);
        name_row(page, plot, y, label, (int64_t)json_array_size(trials));
        json_array_foreach (trials, index, trial) {
            double x[] = {row_number(trial, "start_time"), row_number(trial, "end_time")};
            struct plot_style style = row_integer(trial, "spoiled")
                                          ? PLOT_STYLE(.label = "spoiled", .colour = PLOT_RED)
                                          : PLOT_STYLE(.colour = PLOT_BLUE);
            plot_band(plot, x, (double[]){y - 0.15, y - 0.15}, (double[]){y + 0.15, y + 0.15}, 2,
                      style);
            plot_segment(plot, x[0], y, x[1], y, style);
        }
        if (++row % ROWS_MOST == 0 || row == count)
            report_plot(page->report, plot);
    }
    json_decref(by_label);
}

static void add_event_rows(struct page *page)
{
    json_t *kinds = view_rows(&page->view, VIEW_EVENT_KINDS);
    size_t count = (size_t)fmin((double)json_array_size(kinds), VIEW_KINDS_MOST);
    struct plot *plot = NULL;
    for (size_t row = 0; row < count; row++) {
        if (row % ROWS_MOST == 0) {
            plot = row_plot(page, "Events", count - row);
            shade(page, plot, false);
        }
        const json_t *kind = json_array_get(kinds, row);
        json_t *times = json_loads(row_text(kind, "times"), 0, NULL);
        struct series series = {0};
        for (size_t i = 0; i < json_array_size(times); i++)
            add_point(&series, json_number_value(json_array_get(times, i)),
                      (double)(row % ROWS_MOST));
        json_decref(times);
        name_row(page, plot, (double)(row % ROWS_MOST), row_text(kind, "name"),
                 row_integer(kind, "count"));
        draw(plot, plot_points, series, PLOT_STYLE(.colour = PLOT_PURPLE));
        if ((row + 1) % ROWS_MOST == 0 || row + 1 == count)
            report_plot(page->report, plot);
    }
    if (json_array_size(kinds) > count)
        report_note(page->report,
                    "Only the %zu commonest kinds are drawn; --from and --to show a "
                    "shorter stretch.",
                    count);
    json_decref(kinds);
}

void timelines_add_record(struct page *page)
{
    add_trial_rows(page);
    add_event_rows(page);
}

/* A line across the plot at each of the rows' times, unless there are more than `most`. */
static void mark(struct plot *plot, json_t *rows, size_t most, struct plot_style style)
{
    for (size_t i = 0; i < json_array_size(rows) && json_array_size(rows) <= most; i++)
        plot_marker(plot, PLOT_X, row_number(json_array_get(rows, i), "time"), NULL, style);
    json_decref(rows);
}

static void mark_events(struct page *page, struct plot *plot)
{
    mark(plot, view_rows(&page->view, VIEW_EVENT_TIMES), MARKED_MOST,
         PLOT_STYLE(.label = "event", .colour = PLOT_PURPLE, .dashed = true));
}

static bool add_channel(struct page *page, enum view_series channel, const char *title,
                        const char *unit)
{
    struct plot *plot = timeline(page, title, unit, 220);
    if (channel == SERIES_SC)
        mark_events(page, plot);
    return finish(page, plot,
                  draw(plot, channel == SERIES_RR ? plot_points : plot_line,
                       read_series(&page->view, channel, NULL), PLOT_STYLE(.colour = PLOT_BLUE)));
}

/* A few seconds round the middle beat, to judge the wave and the detector by eye. */
static void add_close_up(struct page *page)
{
    json_t *middle = view_rows(&page->view, VIEW_MIDDLE_BEAT);
    double centre = row_number(json_array_get(middle, 0), "time");
    json_decref(middle);
    struct view close = page->view;
    if (isnan(centre)) /* with no beats, the wave is what tells why */
        centre = (close.from + close.to) / 2;
    close.from = fmax(close.from, centre - CLOSE_UP_S / 2);
    close.to = fmin(close.to, centre + CLOSE_UP_S / 2);
    struct plot *plot =
        bare_timeline(&close, "Pulse close up, with the beats found", "sensor's units", 200);
    mark(plot, view_rows(&close, VIEW_BEATS), VIEW_LISTED_MOST,
         PLOT_STYLE(.label = "beat", .colour = PLOT_ORANGE));
    finish(page, plot,
           draw(plot, plot_line, read_series(&close, SERIES_BVP, NULL),
                PLOT_STYLE(.colour = PLOT_BLUE)));
    page->view.failed |= close.failed;
}

static void add_heart_rate(struct page *page)
{
    struct view *view = &page->view;
    struct plot *plot = timeline(page, "Heart rate", "beats a minute", 220);
    mark_events(page, plot);
    bool drawn = draw(plot, plot_points, read_series(view, SERIES_BEAT_RATE, NULL),
                      PLOT_STYLE(.label = "each beat", .colour = PLOT_SKY, .faint = true));
    drawn |= draw(plot, plot_points, read_series(view, SERIES_HR, NULL),
                  PLOT_STYLE(.label = "the sensor's own", .colour = PLOT_ORANGE, .faint = true));
    drawn |= draw(plot, plot_line, read_series(view, SERIES_HEART_RATE, NULL),
                  PLOT_STYLE(.label = "over 5 s", .colour = PLOT_BLUE));
    finish(page, plot, drawn);
}

void timelines_add_signals(struct page *page)
{
    if (add_channel(page, SERIES_BVP, "Pulse", "sensor's units"))
        add_close_up(page);
    add_channel(page, SERIES_RR, "Beat intervals, as the sensor gave them", "ms");
    add_heart_rate(page);
    add_channel(page, SERIES_SC, "Skin conductance", "µS");
    add_channel(page, SERIES_EMG_SMILE, "Cheek EMG", "mV");
    add_channel(page, SERIES_EMG_FROWN, "Brow EMG", "mV");
    struct plot *plot = timeline(page, "Signal quality", "score", 170);
    plot_range(plot, PLOT_Y, -0.05, 1.25);
    finish(page, plot,
           draw(plot, plot_line, read_series(&page->view, SERIES_QUALITY, NULL),
                PLOT_STYLE(.colour = PLOT_GREEN)));
}

static struct plot *estimate_plot(struct page *page, const char *state)
{
    char *title = text_format("Estimate of %s", state);
    struct plot *plot = timeline(page, title, "0 to 1", 200);
    free(title);
    plot_range(plot, PLOT_Y, 0, 1.1);
    return plot;
}

static void add_estimate(struct page *page, const char *state, bool has_goal)
{
    struct view *view = &page->view;
    struct plot *plot = estimate_plot(page, state);
    draw(plot, plot_line, read_series(view, SERIES_GOAL, state),
         PLOT_STYLE(.label = "goal", .colour = PLOT_BLACK, .dashed = true));
    finish(page, plot,
           draw(plot, plot_line, read_series(view, SERIES_ESTIMATE, state),
                PLOT_STYLE(.label = "estimate", .colour = PLOT_BLUE)));
    if (!has_goal)
        return;
    plot = timeline(page, "Its two parts", "before the logistic", 180);
    draw(plot, plot_line, read_series(view, SERIES_CONTROL_PART, state),
         PLOT_STYLE(.label = "controls", .colour = PLOT_ORANGE));
    finish(page, plot,
           draw(plot, plot_line, read_series(view, SERIES_BODY_PART, state),
                PLOT_STYLE(.label = "body", .colour = PLOT_GREEN)));
}

struct tension_replay {
    const struct view *view;
    struct series series;
    bool any;
};

static void keep_tension(void *context, const struct update *update)
{
    struct tension_replay *replay = context;
    if (!update->body->new_second || update->time < replay->view->from ||
        update->time > replay->view->to)
        return;
    const struct estimate *tension = update_estimate(update, "tension");
    struct series *series = &replay->series;
    if (series->count > 0 && update->time - series->x[series->count - 1] > BREAK_S)
        add_point(series, update->time, NAN);
    add_point(series, update->time, tension ? tension->value : NAN);
    replay->any |= tension && !isnan(tension->value);
}

static void replay_tension(struct page *page)
{
    struct view *view = &page->view;
    struct tension_replay replay = {view};
    struct engine *engine = required(engine_create());
    struct problem problem;
    if (archive_replay(view->database, view->session, engine, keep_tension, &replay, &problem) != 0)
        report_warning(page->report, "Tension could not be computed: %s", problem.text);
    engine_destroy(engine);
    struct plot *plot = estimate_plot(page, "tension");
    draw(plot, plot_line, replay.series, PLOT_STYLE(.colour = PLOT_BLUE));
    if (finish(page, plot, replay.any))
        report_note(page->report, "Tension is 0.5 at rest. It was computed for this page, with the "
                                  "model that is installed now.");
}

void timelines_add_estimates(struct page *page, bool replays)
{
    json_t *estimates = view_rows(&page->view, VIEW_ESTIMATES), *row;
    size_t index;
    bool steered = false;
    json_array_foreach (estimates, index, row) {
        add_estimate(page, row_text(row, "state"), row_integer(row, "has_goal"));
        steered |= row_integer(row, "has_goal") != 0;
    }
    if (replays && json_array_size(estimates) == 0)
        replay_tension(page);
    if (steered)
        report_note(
            page->report,
            "The controls are inputs of the estimate, so an estimate at its goal does not "
            "show that the player felt a change. Only the body part comes from the player.");
    json_decref(estimates);
}

void timelines_add_controls(struct page *page)
{
    struct view *view = &page->view;
    json_t *controls = archive_control_names(view->database, view->session, view->problem), *row;
    json_t *inputs = view_rows(view, VIEW_GAME_INPUTS);
    size_t index;
    view->failed |= !controls;
    if (json_array_size(controls) + json_array_size(inputs) > 0)
        report_heading(page->report, "The game");
    json_array_foreach (controls, index, row) {
        const char *name = json_string_value(row);
        char *title = text_format("Control: %s", name);
        struct plot *plot = timeline(page, title, "game's units", 180);
        free(title);
        bool drawn = draw(plot, plot_line, read_series(view, SERIES_STEERED, name),
                          PLOT_STYLE(.label = "steered", .colour = PLOT_BLUE));
        drawn |= draw(plot, plot_points, read_series(view, SERIES_SHOWN, name),
                      PLOT_STYLE(.label = "shown", .colour = PLOT_ORANGE, .faint = true));
        finish(page, plot, drawn);
    }
    json_array_foreach (inputs, index, row) {
        char *title = text_format("From the game: %s", row_text(row, "name"));
        struct plot *plot = timeline(page, title, "game's units", 160);
        free(title);
        finish(page, plot,
               draw(plot, plot_points, read_series(view, SERIES_GAME_INPUT, row_text(row, "name")),
                    PLOT_STYLE(.colour = PLOT_GREEN)));
    }
    json_decref(controls);
    json_decref(inputs);
}
