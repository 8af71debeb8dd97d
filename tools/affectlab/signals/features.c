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
static char *feature_list, *beats_path, *responses_path, *quality_path;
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
    {"beats", 0, POPT_ARG_STRING, &beats_path, 0, "also write what 'beats' prints", "FILE"},
    {"responses", 0, POPT_ARG_STRING, &responses_path, 0, "also write what 'responses' prints",
     "FILE"},
    {"quality", 0, POPT_ARG_STRING, &quality_path, 0, "also write what 'quality' prints", "FILE"},
    RECORDING_OPTIONS,
    POPT_TABLEEND,
};

static double start_time = NAN;
static bool printed;
static struct point estimates[ESTIMATES_KEPT]; /* a ring */
static size_t estimate_count;

static void put_header(struct table_writer *out)
{
    table_put_text(out, "time");
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (chosen[i])
            table_put_text(out, feature_names[i]);
    if (!feature_list)
        table_put_names(out, estimate_names, ESTIMATE_COUNT);
    if (with_reasons) {
        table_put_text(out, "good_share");
        table_put_text(out, "missing");
    }
}

/* Such as "too few beats: rr_lf rr_hf; no such signal: sc_mean ...". */
static void put_reasons(struct table_writer *out, const struct feature_set *features)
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
    table_put_rounded(out, features->good_share, 6);
    table_put_text(out, *text ? text : NULL);
}

/* True for the first grid sample at or after the end of each window. */
static bool ends_window(double elapsed_s)
{
    double since_s = round(elapsed_s * GRID_RATE_HZ) / GRID_RATE_HZ - window_s + 1e-7;
    return since_s >= 0 && fmod(since_s, step_s) < STEP_SHORTEST_S;
}

static void keep_estimates(const struct update *update)
{
    estimates[estimate_count++ % ESTIMATES_KEPT] = (struct point){
        update->time, {update_tension(update), update->tracker->feeling.value[AFFECT_AROUSAL]}};
}

/* As with a feature, a mean needs a third of its window. */
static void put_estimates(struct table_writer *out, double end_time)
{
    for (int which = 0; which < ESTIMATE_COUNT; which++) {
        double sum = 0, count = 0;
        for (size_t age = 0; age < ESTIMATES_KEPT && age < estimate_count; age++) {
            const struct point *point = &estimates[(estimate_count - 1 - age) % ESTIMATES_KEPT];
            if (point->time <= end_time - window_s)
                break;
            sum += isnan(point->value[which]) ? 0 : point->value[which];
            count += !isnan(point->value[which]);
        }
        table_put_rounded(out, 3 * count >= window_s * POINT_RATE_HZ ? sum / count : NAN, 6);
    }
}

static void put_rows(struct table_writer *out, struct engine *engine,
                     const struct body_update *update)
{
    if (isnan(start_time))
        start_time = update->sample.time;
    if (update->new_moment)
        keep_estimates(engine_latest(engine));
    if (!ends_window(update->sample.time - start_time))
        return;
    struct feature_set features;
    body_features(engine_body(engine), window_s, &features);
    play_put_time(out, features.time);
    for (int i = 0; i < FEATURE_COUNT; i++)
        if (chosen[i])
            table_put_rounded(out, features.value[i], DIGITS);
    if (!feature_list)
        put_estimates(out, features.time);
    if (with_reasons)
        put_reasons(out, &features);
    table_end_row(out);
    printed = true;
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
    struct play play = {window_s,
                        !feature_list,
                        {{&(struct listing){put_header, put_rows}},
                         {&beat_listing, beats_path},
                         {&response_listing, responses_path},
                         {&quality_listing, quality_path}}};
    int status = play_recording(&play, operands[0]);
    if (status == EXIT_SUCCESS && !printed)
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
