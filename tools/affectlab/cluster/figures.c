#include "tools/affectlab/cluster/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"

#define HALF_WIDTH 470
#define DENSITY_BINS 20
#define CURVE_STEPS 41
#define SURFACE_STEPS 5
#define POINTS_PER_CLUSTER_MOST 60
#define BRANCHES_LABELLED_MOST 23

struct label {
    char text[160];
};

static struct plot_style cluster_style(size_t cluster, struct label *label)
{
    snprintf(label->text, sizeof label->text, "cluster %zu", cluster);
    return PLOT_STYLE(.label = label->text, .colour = plot_nth_colour(cluster));
}

/* Names the centres of equal bins between two values. On y they run downwards. */
static void name_bins(struct plot *plot, enum plot_axis axis, double low, double high, size_t count)
{
    struct label labels[DENSITY_BINS];
    const char *names[DENSITY_BINS];
    for (size_t i = 0; i < count; i++) {
        size_t bin = axis == PLOT_Y ? count - 1 - i : i;
        snprintf(labels[i].text, sizeof labels[i].text, "%.2f",
                 low + (high - low) * (bin + 0.5) / count);
        names[i] = labels[i].text;
    }
    plot_categories(plot, axis, names, count);
}

static void mark_reaction(struct plot *plot, const struct results *results, size_t index, int d)
{
    const struct clusters *clusters = results->grouping->clusters;
    const struct reaction *reaction = &results->cohort->reactions[index];
    const struct reaction_rules *rules = &clusters->plan.rules;
    double times[] = {reaction->time + reaction->prior_offset_s[d],
                      reaction->time + reaction->peak_offset_s[d]};
    double values[] = {reaction->prior[d], reaction->prior[d] + reaction->change[d]};
    plot_span(plot, reaction->time - rules->before_s, reaction->time + rules->after_s,
              PLOT_STYLE(.label = "time window", .colour = PLOT_GREEN, .faint = true));
    plot_marker(plot, PLOT_X, reaction->time, clusters->events[reaction->event].name,
                PLOT_STYLE(.colour = PLOT_GREEN, .dashed = true));
    plot_points(plot, times, values, 1, PLOT_STYLE(.label = "prior state", .colour = PLOT_BLUE));
    plot_points(plot, times + 1, values + 1, 1,
                PLOT_STYLE(.label = "response", .colour = PLOT_RED));
}

void figure_waveform(struct report *report, const struct results *results)
{
    const struct cohort *cohort = results->cohort;
    const struct clusters *clusters = results->grouping->clusters;
    size_t count = cohort->excerpt.point_count;
    double *times = allocate(2 * count + 1, sizeof *times), *values = times + count;
    for (int d = 0; d < clusters->plan.dimension_count; d++) {
        for (size_t i = 0; i < count; i++) {
            times[i] = cohort->excerpt.points[i].time;
            values[i] = cohort->excerpt.points[i].value[d];
        }
        struct plot *plot = plot_new(cohort->members[cohort->excerpt_player].name, "time (s)",
                                     dimension_label(clusters, d));
        plot_line(plot, times, values, count, PLOT_STYLE(.colour = PLOT_BLACK));
        for (size_t i = 0; i < cohort->excerpt_count; i++)
            mark_reaction(plot, results, cohort->excerpt_first + i, d);
        report_plot(report, plot);
    }
    free(times);
}

static size_t density_bin(double value)
{
    return fmin(fmax((value + 1) / 2 * DENSITY_BINS, 0), DENSITY_BINS - 1);
}

static void plot_joint_density(struct report *report, const struct results *results)
{
    const struct waveform *states = &results->cohort->states;
    const struct clusters *clusters = results->grouping->clusters;
    double cells[DENSITY_BINS][DENSITY_BINS] = {0};
    for (size_t i = 0; i < states->point_count; i++) {
        const float *value = states->points[i].value;
        if (!isnan(value[0]) && !isnan(value[1]))
            cells[DENSITY_BINS - 1 - density_bin(value[0])][density_bin(value[1])] +=
                100.0 / states->point_count;
    }
    struct plot *plot = plot_new("Share of the time (%)", dimension_label(clusters, 1),
                                 dimension_label(clusters, 0));
    plot_size(plot, HALF_WIDTH, 420);
    name_bins(plot, PLOT_X, -1, 1, DENSITY_BINS);
    name_bins(plot, PLOT_Y, -1, 1, DENSITY_BINS);
    plot_heat_map(plot, &cells[0][0], DENSITY_BINS, DENSITY_BINS, 0, NAN);
    report_plot(report, plot);
}

void figure_density(struct report *report, const struct results *results)
{
    const struct waveform *states = &results->cohort->states;
    const struct clusters *clusters = results->grouping->clusters;
    if (clusters->plan.dimension_count > 1)
        plot_joint_density(report, results);
    double *values = allocate(states->point_count + 1, sizeof *values);
    for (int d = 0; clusters->plan.dimension_count != 2 && d < clusters->plan.dimension_count;
         d++) {
        for (size_t i = 0; i < states->point_count; i++)
            values[i] = states->points[i].value[d];
        struct plot *plot = plot_new("States visited", dimension_label(clusters, d), "moments");
        plot_size(plot, HALF_WIDTH, 260);
        plot_histogram(plot, values, states->point_count, DENSITY_BINS, PLOT_STYLE(0));
        report_plot(report, plot);
    }
    free(values);
}

/* The tree lies on its side, with a row for each player. */
struct branch {
    double height, row;
    size_t cluster; /* of all its players; or UNASSIGNED */
};

static void label_support(struct plot *plot, const struct branch *branch,
                          const struct support *support, double row_share)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "%.0f", 100 * support->au);
    plot_text(plot, branch->height, branch->row - 0.42 * row_share, label.text, PLOT_LEFT,
              PLOT_STYLE(.colour = PLOT_RED));
    snprintf(label.text, sizeof label.text, "%.0f", 100 * support->bp);
    plot_text(plot, branch->height, branch->row + 0.42 * row_share, label.text, PLOT_LEFT,
              PLOT_STYLE(.colour = PLOT_GREEN));
}

static void join_branches(struct plot *plot, const struct merge *merge, struct branch *branches,
                          struct branch *joined)
{
    const struct branch *sides[] = {&branches[merge->left], &branches[merge->right]};
    *joined =
        (struct branch){merge->height, (sides[0]->row + sides[1]->row) / 2,
                        sides[0]->cluster == sides[1]->cluster ? sides[0]->cluster : UNASSIGNED};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        struct label label;
        struct plot_style style = sides[i]->cluster == UNASSIGNED
                                      ? PLOT_STYLE(.colour = PLOT_GREY)
                                      : cluster_style(sides[i]->cluster, &label);
        double x[] = {sides[i]->height, joined->height, joined->height};
        double y[] = {sides[i]->row, sides[i]->row, joined->row};
        plot_segment(plot, x[0], y[0], x[1], y[1], style);
        plot_segment(plot, x[1], y[1], x[2], y[2], style);
    }
}

void figure_tree(struct report *report, const struct results *results)
{
    const struct grouping *grouping = results->grouping;
    size_t n = grouping->leaf_count, order[PLAYERS_MOST];
    bool named = n <= FIGURE_PLAYERS_NAMED_MOST;
    const char *names[PLAYERS_MOST];
    struct branch *branches = allocate(2 * n, sizeof *branches);
    tree_leaves(results->merges, n, 2 * n - 2, order);
    for (size_t row = 0; row < n; row++) {
        size_t player = grouping->leaves[order[row]];
        branches[order[row]] = (struct branch){0, row, grouping->players[player].cluster};
        names[row] = named ? results->cohort->members[player].name : "";
    }
    struct plot *plot = plot_new("AU (red, above) and BP (green, below), in %", "distance", NULL);
    double row_pixels = named ? 26 : 1200.0 / n;
    plot_size(plot, 960, 110 + (int)(row_pixels * n));
    plot_categories(plot, PLOT_Y, names, n);
    plot_range(plot, PLOT_X, 0, 1.03 * results->merges[n - 2].height + 1e-6);
    for (size_t m = 0; m + 1 < n; m++)
        join_branches(plot, &results->merges[m], branches, &branches[n + m]);
    for (size_t m = 0; m + 2 < n; m++)
        if ((named || m + 2 + BRANCHES_LABELLED_MOST >= n) && !isnan(results->support[m].au))
            label_support(plot, &branches[n + m], &results->support[m], 18 / row_pixels);
    report_plot(report, plot);
    free(branches);
}

void figure_curves(struct report *report, const struct results *results)
{
    const struct knee *knee = &results->grouping->knee;
    double counts[CURVE_MOST];
    for (size_t i = 0; i < CURVE_MOST; i++)
        counts[i] = i + 1.0;
    for (int side = 0; side < 2; side++) {
        const double *curve = (side ? knee->separation : knee->sse) + 1;
        struct plot *plot = plot_new(side ? "Separation" : "SSE", "clusters", NULL);
        plot_size(plot, HALF_WIDTH, 280);
        plot_line(plot, counts, curve, knee->length, PLOT_STYLE(.label = "these players"));
        plot_points(plot, counts, curve, knee->length, PLOT_STYLE(0));
        if (!side)
            plot_line(plot, counts, knee->expected_sse + 1, knee->length,
                      PLOT_STYLE(.label = "without clusters", .colour = PLOT_GREY, .dashed = true));
        if (knee->count > 1)
            plot_marker(plot, PLOT_X, knee->count, "knee", PLOT_STYLE(.colour = PLOT_RED));
        report_plot(report, plot);
    }
}

void figure_membership(struct report *report, const struct results *results, double exponent)
{
    const struct grouping *grouping = results->grouping;
    const struct clusters *clusters = grouping->clusters;
    size_t n = grouping->leaf_count, column = 0;
    const char *names[PLAYERS_MOST];
    double(*shares)[CLUSTERS_MOST] = allocate(n + 1, sizeof *shares);
    for (size_t c = 0; c < clusters->count; c++) {
        for (size_t i = 0; i < n; i++) {
            size_t player = grouping->leaves[i];
            if (grouping->players[player].cluster != c)
                continue;
            membership_of(clusters, grouping->players[player].distances, exponent, shares[column]);
            names[column++] = results->cohort->members[player].name;
        }
    }
    struct label label;
    snprintf(label.text, sizeof label.text, "Exponent %g%s", exponent,
             exponent == 1 ? ", as in the paper" : "");
    struct plot *plot = plot_new(label.text, "player", "membership");
    plot_range(plot, PLOT_Y, 0, 1);
    if (n <= FIGURE_PLAYERS_NAMED_MOST)
        plot_categories(plot, PLOT_X, names, n);
    for (size_t i = 0; i < n; i++) {
        double sides[] = {i - 0.46, i + 0.46}, top = 0;
        for (size_t c = 0; c < clusters->count; c++) {
            double low[] = {top, top}, high[] = {top + shares[i][c], top + shares[i][c]};
            plot_band(plot, sides, low, high, 2, cluster_style(c, &label));
            top = high[0];
        }
    }
    report_plot(report, plot);
    free(shares);
}

void figure_overview(struct report *report, const struct clusters *clusters, int dimension)
{
    const char *events[EVENT_KINDS_MOST], *kinds[CLUSTERS_MOST];
    struct label labels[CLUSTERS_MOST], title;
    struct point usual = point_empty(0);
    double *cells = allocate(clusters->event_count * clusters->count, sizeof *cells), most = 1e-3;
    for (size_t e = 0; e < clusters->event_count; e++) {
        events[e] = clusters->events[e].name;
        for (size_t c = 0; c < clusters->count; c++) {
            double change = model_change(clusters, clusters->models[c], e, dimension, usual.value);
            cells[e * clusters->count + c] = change;
            most = fmax(most, fabs(change));
            snprintf(labels[c].text, sizeof labels[c].text, "%zu", c);
            kinds[c] = labels[c].text;
        }
    }
    snprintf(title.text, sizeof title.text, "Change in %s", dimension_label(clusters, dimension));
    struct plot *plot = plot_new(title.text, "cluster", NULL);
    plot_size(plot, HALF_WIDTH, 110 + 22 * (int)clusters->event_count);
    plot_categories(plot, PLOT_X, kinds, clusters->count);
    plot_categories(plot, PLOT_Y, events, clusters->event_count);
    plot_heat_map(plot, cells, clusters->event_count, clusters->count, -most, most);
    report_plot(report, plot);
    free(cells);
}

/* The prior states that were seen, a little widened. */
static void prior_range(const struct event_model *event, int d, double *low, double *high)
{
    *low = *high = event->centre[d];
    for (size_t p = 0; p < PROBE_COUNT; p++) {
        *low = fmin(*low, event->probe[p][d] - 0.05);
        *high = fmax(*high, event->probe[p][d] + 0.05);
    }
}

static void plot_reactions(struct plot *plot, const struct results *results, size_t event, int d,
                           size_t cluster)
{
    double x[POINTS_PER_CLUSTER_MOST], y[POINTS_PER_CLUSTER_MOST];
    size_t count = 0;
    for (size_t i = 0; i < results->cohort->reaction_count && count < COUNT_OF(x); i++) {
        const struct reaction *reaction = &results->cohort->reactions[i];
        if (reaction->event == event &&
            results->grouping->players[reaction->player].cluster == cluster) {
            x[count] = reaction->prior[d];
            y[count++] = reaction->change[d];
        }
    }
    plot_points(plot, x, y, count, PLOT_STYLE(.colour = plot_nth_colour(cluster), .faint = true));
}

static struct label prior_label(const struct clusters *clusters, int d)
{
    struct label label;
    snprintf(label.text, sizeof label.text, "prior %s", dimension_label(clusters, d));
    return label;
}

/* Along one dimension, with the others at their usual values. */
static void plot_section(struct report *report, const struct results *results, size_t event, int d)
{
    const struct clusters *clusters = results->grouping->clusters;
    struct label label = prior_label(clusters, d);
    double low, high, x[CURVE_STEPS], y[CURVE_STEPS];
    prior_range(&clusters->events[event], d, &low, &high);
    char *title =
        text_format("%s: change in %s", clusters->events[event].name, dimension_label(clusters, d));
    struct plot *plot = plot_new(title, label.text, "change");
    free(title);
    plot_size(plot, HALF_WIDTH, 260);
    for (size_t c = 0; c < clusters->count; c++) {
        struct point prior = point_empty(0);
        for (size_t i = 0; i < CURVE_STEPS; i++) {
            prior.value[d] = x[i] = low + (high - low) * i / (CURVE_STEPS - 1);
            y[i] = model_change(clusters, clusters->models[c], event, d, prior.value);
        }
        plot_reactions(plot, results, event, d, c);
        plot_line(plot, x, y, CURVE_STEPS, cluster_style(c, &label));
    }
    report_plot(report, plot);
}

/* The first other dimension that the surface depends on; or -1. */
static int crossing_dimension(const struct surface *surface, int d)
{
    for (int other = 0; other < DIMENSIONS_MOST; other++)
        for (int order = 0; order < ORDER_MOST; order++)
            if (other != d && surface->coefficient[other][order] != 0)
                return other;
    return -1;
}

static void plot_surface(struct report *report, const struct clusters *clusters, size_t cluster,
                         size_t event, int d, int other)
{
    const int axes[] = {[PLOT_X] = other, [PLOT_Y] = d};
    double low[2], high[2], cells[SURFACE_STEPS][SURFACE_STEPS];
    char *title = text_format("%s, cluster %zu: change in %s", clusters->events[event].name,
                              cluster, dimension_label(clusters, d));
    struct plot *plot =
        plot_new(title, prior_label(clusters, other).text, prior_label(clusters, d).text);
    plot_size(plot, HALF_WIDTH, 260);
    for (int axis = PLOT_X; axis <= PLOT_Y; axis++) {
        prior_range(&clusters->events[event], axes[axis], &low[axis], &high[axis]);
        name_bins(plot, axis, low[axis], high[axis], SURFACE_STEPS);
    }
    for (size_t i = 0; i < SURFACE_STEPS; i++) {
        for (size_t j = 0; j < SURFACE_STEPS; j++) {
            struct point prior = point_empty(0);
            prior.value[d] = high[1] - (high[1] - low[1]) * (i + 0.5) / SURFACE_STEPS;
            prior.value[other] = low[0] + (high[0] - low[0]) * (j + 0.5) / SURFACE_STEPS;
            cells[i][j] = model_change(clusters, clusters->models[cluster], event, d, prior.value);
        }
    }
    plot_heat_map(plot, &cells[0][0], SURFACE_STEPS, SURFACE_STEPS, -1, 1);
    report_plot(report, plot);
    free(title);
}

void figure_surfaces(struct report *report, const struct results *results, size_t event)
{
    const struct clusters *clusters = results->grouping->clusters;
    int dimensions = clusters->plan.dimension_count;
    for (int d = 0; d < dimensions; d++)
        plot_section(report, results, event, d);
    for (int d = 0; d < dimensions; d++) {
        for (size_t c = 0; c < clusters->count; c++) {
            int other = crossing_dimension(&clusters->models[c][event * dimensions + d], d);
            if (other >= 0)
                plot_surface(report, clusters, c, event, d, other);
        }
    }
}

void figure_what_if(struct report *report, const struct results *results, int dimension)
{
    static const char *const keys[] = {"mean", "low", "high"};
    const struct clusters *clusters = results->grouping->clusters;
    const char *name = clusters->dimensions[dimension].name;
    const json_t *events = json_object_get(results->what_if, "events");
    const json_t *start = json_object_get(json_object_get(results->what_if, "from"), name);
    size_t count = json_array_size(events) + 1;
    const char **names = allocate(count, sizeof *names);
    double *values = allocate(COUNT_OF(keys) * count, sizeof *values);
    struct plot *plot = plot_new(NULL, "after the event", dimension_label(clusters, dimension));
    for (size_t i = 0; i < count; i++)
        names[i] = i ? json_string_value(json_array_get(events, i - 1)) : "start";
    plot_categories(plot, PLOT_X, names, count);
    for (size_t c = 0; c < clusters->count; c++) {
        const json_t *steps = json_array_get(json_object_get(results->what_if, "clusters"), c);
        for (size_t i = 0; i < COUNT_OF(keys) * count; i++) {
            const json_t *state =
                json_object_get(json_array_get(steps, i % count - 1), keys[i / count]);
            values[i] = json_number_value(i % count ? json_object_get(state, name) : start);
        }
        struct label label;
        plot_band(plot, NULL, values + count, values + 2 * count, count,
                  PLOT_STYLE(.colour = plot_nth_colour(c), .faint = true));
        plot_line(plot, NULL, values, count, cluster_style(c, &label));
    }
    report_plot(report, plot);
    free(names);
    free(values);
}
