#include <math.h>
#include <stdlib.h>

#include "model/estimate/tracker.h"
#include "tools/affectlab/signals/play.h"
#include "tools/affectlab/signals/sources.h"
#include "tools/command/command.h"

#define STEP_SHORTEST_S (1.0 / GRID_RATE_HZ)
#define STEP_LONGEST_S 86400.0
#define DIGITS 12
#define ESTIMATES_KEPT ((size_t)WINDOW_LONGEST_S * POINT_RATE_HZ)

static const char *const estimate_names[] = {"tension", "fuzzy_arousal"};
#define ESTIMATE_COUNT 2

static double window_s = WINDOW_DEFAULT_S, step_s = 1;
static int with_reasons;
static char *feature_list;
static bool chosen[FEATURE_COUNT];

static const struct poptOption options[] = {
    {"window", 0, POPT_ARG_DOUBLE | POPT_ARGFLAG_SHOW_DEFAULT, &window_s, 0, "seconds in a window",
     "S"},
    {"step", 0, POPT_ARG_DOUBLE | POPT_ARGFLAG_SHOW_DEFAULT, &step_s, 0, "seconds between rows",
     "S"},
    {"features", 0, POPT_ARG_STRING, &feature_list, 0,
     "names, or the sets paper, window (the default) and moment", "LIST"},
    {"reasons", 0, POPT_ARG_NONE, &with_reasons, 0,
     "add the share of good signal, and why features are missing"},
    RECORDING_OPTIONS,
    POPT_TABLEEND,
};

struct rows {
    struct play play; /* first, so that the listener's context is both */
    double start_time;
    bool printed;
    struct point estimates[ESTIMATES_KEPT]; /* a ring */
    size_t estimate_count;
};

static void print_header(struct play *play)
{
    table_put_text(&play->out, "time");
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (chosen[i])
            table_put_text(&play->out, feature_names[i]);
    if (play->with_tension)
        table_put_names(&play->out, estimate_names, ESTIMATE_COUNT);
    if (with_reasons) {
        table_put_text(&play->out, "good_share");
        table_put_text(&play->out, "missing");
    }
    table_end_row(&play->out);
}

/* Such as "too few beats: rr_lf rr_hf; no such signal: sc_mean ...". */
static void print_reasons(struct play *play, const struct feature_set *features)
{
    char text[2048] = "", *end = text;
    for (enum feature_gap gap = FEATURE_NO_SIGNAL; gap < FEATURE_GAP_COUNT; gap++) {
        const char *start = end;
        for (int i = 0; i < FEATURE_COUNT; i++) {
            if (!chosen[i] || features->gap[i] != gap)
                continue;
            if (end == start)
                end += sprintf(end, "%s%s:", end == text ? "" : "; ", feature_gap_text(gap));
            end += sprintf(end, " %s", feature_names[i]);
        }
    }
    table_put_rounded(&play->out, features->good_share, 6);
    table_put_text(&play->out, *text ? text : NULL);
}

/* True for the first grid sample at or after the end of each window. */
static bool ends_window(double elapsed_s)
{
    double since_s = round(elapsed_s * GRID_RATE_HZ) / GRID_RATE_HZ - window_s + 1e-7;
    return since_s >= 0 && fmod(since_s, step_s) < STEP_SHORTEST_S;
}

static void keep_estimates(struct rows *rows, const struct update *update)
{
    rows->estimates[rows->estimate_count++ % ESTIMATES_KEPT] = (struct point){
        update->time, {update_tension(update), update->tracker->feeling.value[AFFECT_AROUSAL]}};
}

/* As with a feature, a mean needs a third of its window. */
static void print_estimates(struct rows *rows, double end_time)
{
    for (int which = 0; which < ESTIMATE_COUNT; which++) {
        double sum = 0, count = 0;
        for (size_t age = 0; age < ESTIMATES_KEPT && age < rows->estimate_count; age++) {
            const struct point *point =
                &rows->estimates[(rows->estimate_count - 1 - age) % ESTIMATES_KEPT];
            if (point->time <= end_time - window_s)
                break;
            sum += isnan(point->value[which]) ? 0 : point->value[which];
            count += !isnan(point->value[which]);
        }
        table_put_rounded(&rows->play.out,
                          3 * count >= window_s * POINT_RATE_HZ ? sum / count : NAN, 6);
    }
}

static void print_features(void *context, const struct body_update *update)
{
    struct rows *rows = context;
    struct play *play = &rows->play;
    if (isnan(rows->start_time))
        rows->start_time = update->sample.time;
    if (update->new_moment)
        keep_estimates(rows, engine_latest(play->engine));
    if (!ends_window(update->sample.time - rows->start_time))
        return;
    struct feature_set features;
    body_features(engine_body(play->engine), window_s, &features);
    play_put_time(play, features.time);
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (chosen[i])
            table_put_rounded(&play->out, features.value[i], DIGITS);
    if (play->with_tension)
        print_estimates(rows, features.time);
    if (with_reasons)
        print_reasons(play, &features);
    table_end_row(&play->out);
    rows->printed = true;
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count;
    if (command_check_range("window", window_s, WINDOW_SHORTEST_S, WINDOW_LONGEST_S) ||
        command_check_range("step", step_s, STEP_SHORTEST_S, STEP_LONGEST_S))
        return EXIT_MISUSED;
    struct problem problem;
    if (features_choose(feature_list ? feature_list : "window", chosen, &problem))
        return command_misuse("--features: %s", problem.text);
    struct rows rows = {
        .play = {.window_s = window_s,
                 .with_tension = !feature_list,
                 .on_header = print_header,
                 .on_update = print_features},
        .start_time = NAN,
    };
    int status = play_recording(&rows.play, operands[0]);
    if (status == EXIT_SUCCESS && !rows.printed)
        command_warn("%s holds no full window of %g s; try a shorter --window", operands[0],
                     window_s);
    return status;
}

const struct command features_command = {
    .name = "features",
    .operands = "REC.csv",
    .summary = "print the features of each full window as CSV",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
