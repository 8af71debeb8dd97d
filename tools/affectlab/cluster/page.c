/* The HTML report. */
#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "proto/json/fields.h"
#include "tools/affectlab/cluster/figures.h"
#include "tools/affectlab/cluster/what_if.h"

#define SURFACE_EVENTS_MOST 40

static void add_summary(struct report *report, const struct results *results)
{
    const struct clusters *clusters = results->grouping->clusters;
    char *verdict = results_verdict(results);
    json_t *cautions = results_cautions(results);
    report_paragraph(report, "%s", verdict);
    for (size_t i = 0; i < json_array_size(cautions); i++)
        report_warning(report, "%s", json_string_value(json_array_get(cautions, i)));
    REPORT_TABLE(report, "Cluster", "Players", "AU of its branch");
    for (size_t c = 0; c < clusters->count; c++) {
        report_cell(report, "%zu", c);
        report_cell(report, "%zu", clusters->players[c]);
        report_number(report, results_cluster_au(results, c), 2);
    }
    for (int d = 0; d < clusters->plan.dimension_count; d++)
        figure_overview(report, clusters, d);
    report_note(report, "The change that each event causes from the usual state before it, on a "
                        "scale from -1 to 1. A cluster has an AU value where it is exactly one "
                        "branch of the tree.");
    for (const struct dimension *dimension = clusters->dimensions;
         dimension < clusters->dimensions + clusters->plan.dimension_count; dimension++)
        if (dimension->offset != 0 || dimension->unit != 1)
            report_note(report, "For %s, -1 stands for %g and 1 for %g.", dimension->name,
                        dimension->offset - dimension->unit, dimension->offset + dimension->unit);
    json_decref(cautions);
    free(verdict);
}

static void add_held_out(struct report *report, const struct results *results)
{
    static const char *const labels[PREDICTOR_COUNT] = {
        "Fuzzy model", "Fuzzy model with the paper's exponent", "The player's own model",
        "One model for everybody", "No change"};
    const struct held_out *test = &results->held_out;
    report_heading(report, "Do the clusters predict?");
    REPORT_TABLE(report, "Prediction", "RMSE", "Mean squared error above the fuzzy model's",
                 "95% from", "to");
    for (int p = 0; p < PREDICTOR_COUNT; p++) {
        report_cell(report, "%s", labels[p]);
        report_number(report, test->rmse[p], 4);
        if (p == (int)test->best)
            report_emphasise(report);
        const struct interval *excess = &test->excess[p];
        const double numbers[] = {excess->estimate, excess->low, excess->high};
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            report_number(report, p == PREDICTOR_FUZZY ? NAN : numbers[i], 4);
    }
    report_note(report,
                "%zu reactions in %d folds. Models, clusters, their count and memberships are "
                "found afresh without each fold. Intervals treat players as independent.",
                test->reactions, HELD_OUT_FOLDS);
}

static void add_shifts(struct report *report, const struct results *results)
{
    const struct cohort *cohort = results->cohort;
    const struct clusters *clusters = results->grouping->clusters;
    const struct shifts *shifts = &cohort->shifts;
    report_heading(report, "Did the events cause the reactions?");
    report_paragraph(report,
                     "%s. A body also moves by itself, so each recording was read %d more times "
                     "with its events shifted by a random time. %.0f of those readings gave "
                     "reactions at least as distinct as the real one (p = %.2f).",
                     results_events_matter(results) ? "It seems so" : "Nothing shows that they did",
                     SHIFT_COUNT, shifts_p(shifts) * TIMING_COUNT - 1, shifts_p(shifts));
    REPORT_TABLE(report, "Event", "Dimension", "Mean change", "At shifted times");
    for (size_t kind = 0; kind < json_array_size(cohort->event_names); kind++) {
        for (int d = 0; d < clusters->plan.dimension_count; d++) {
            report_cell(report, "%s", json_string_value(json_array_get(cohort->event_names, kind)));
            report_cell(report, "%s", dimension_label(clusters, d));
            report_number(report, results_mean_change(results, shifts->real[kind], d), 3);
            report_number(report, results_mean_change(results, shifts->shifted[kind], d), 3);
        }
    }
    report_note(report, "These means include changes below the threshold. The test takes each "
                        "recording apart, so opposite reactions do not cancel in it.");
}

static void add_reactions(struct report *report, const struct results *results)
{
    const struct cohort *cohort = results->cohort;
    const struct reaction_rules *rules = &results->grouping->clusters->plan.rules;
    report_heading(report, "Reactions");
    if (cohort->excerpt_count)
        figure_waveform(report, results);
    report_note(report,
                "The paper's Figure 2. A reaction runs from trough to peak, within %g s before "
                "and %g s after its event, and stops at neighbouring events. From raw signals, the "
                "skin adds only "
                "the responses that began after the event, each measured from its own onset.",
                rules->before_s, rules->after_s);
    REPORT_TABLE(report, "Event", "Kept", "Outside the recording", "Crowded", "No signal",
                 "Below the threshold", "Too rare");
    for (size_t name = 0; name < json_array_size(cohort->event_names); name++) {
        report_cell(report, "%s", json_string_value(json_array_get(cohort->event_names, name)));
        for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            report_cell(report, "%zu", cohort->outcomes[name][outcome]);
    }
    figure_density(report, results);
    report_note(report, "The paper's Figure 3: the states that players were in. Each recording "
                        "counts about equally.");
}

static void add_tree(struct report *report, const struct results *results)
{
    report_heading(report, "The tree");
    figure_tree(report, results);
    report_note(report,
                "The paper's Figure 4, with %s linkage and %zu draws at each scale. AU says how "
                "surely the same players would stay together with other events. It does not say "
                "that they are a kind: players from one population have firm branches too.",
                linkage_names[results->options.linkage], results->draws);
    report_heading(report, "How many clusters");
    figure_curves(report, results);
    report_note(report,
                "The paper's Figure 5. A knee counts if populations with the same spread and no "
                "gaps fall as far in at most %g%% of %d draws.",
                100 * KNEE_SIGNIFICANCE, REFERENCE_DRAWS);
}

static const char *player_note(const struct grouped_player *player)
{
    if (!player->reactions)
        return "no reactions";
    if (player->loner)
        return "far from everybody";
    return player->moved ? "moved from its branch" : "";
}

static void add_scale_cell(struct report *report, const struct scale *scale)
{
    if (isnan(scale->low))
        report_number(report, NAN, 0);
    else
        report_cell(report, "%.3g to %.3g (%s)", scale->low, scale->high, scale_source(scale));
}

static void add_players(struct report *report, const struct results *results)
{
    const struct clusters *clusters = results->grouping->clusters;
    const char *headers[6 + LEVEL_COUNT] = {"Player", "Reactions", "Cluster", "Membership", "Note"};
    int levels[LEVEL_COUNT], level_count = 0;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        bool seen = false;
        for (size_t p = 0; p < results->cohort->member_count; p++)
            seen |= !isnan(results->cohort->members[p].calibration.scale[level].low);
        if (seen) {
            headers[5 + level_count] = meter_level_names[level];
            levels[level_count++] = level;
        }
    }
    report_heading(report, "Players");
    if (clusters->count > 1 && results->grouping->leaf_count) {
        figure_membership(report, results, clusters->exponent);
        if (clusters->exponent != 1)
            figure_membership(report, results, 1);
        report_note(report, "The paper's Figure 6: one column a player.");
    }
    report_table(report, headers);
    for (size_t p = 0; p < results->cohort->member_count; p++) {
        const struct grouped_player *player = &results->grouping->players[p];
        const struct member *member = &results->cohort->members[p];
        double membership[CLUSTERS_MOST];
        membership_of(clusters, player->distances, clusters->exponent, membership);
        report_cell(report, "%s", member->name);
        report_cell(report, "%zu", player->reactions);
        report_cell(report, "%zu", player->cluster);
        report_number(report, membership[player->cluster], 2);
        report_cell(report, "%s", player_note(player));
        for (int i = 0; i < level_count; i++)
            add_scale_cell(report, &member->calibration.scale[levels[i]]);
    }
}

static void add_attribute_row(struct report *report, const char *name, const json_t *values,
                              int decimals)
{
    report_cell(report, "%s", name);
    for (size_t c = 0; c < json_array_size(values); c++)
        report_number(report, json_measure_value(json_array_get(values, c)), decimals);
}

static void add_attribute(struct report *report, const char *name, const json_t *found,
                          size_t clusters)
{
    char texts[CLUSTERS_MOST][32];
    const char *headers[CLUSTERS_MOST + 2] = {name}, *value;
    for (size_t c = 0; c < clusters; c++) {
        snprintf(texts[c], sizeof texts[c], "Cluster %zu", c);
        headers[c + 1] = texts[c];
    }
    report_table(report, headers);
    json_t *counts;
    json_object_foreach (json_object_get(found, "counts"), value, counts)
        add_attribute_row(report, value, counts, 0);
    if (json_object_get(found, "means"))
        add_attribute_row(report, "mean", json_object_get(found, "means"), 2);
    if (json_is_number(json_object_get(found, "p")))
        report_note(report, "By permutation, p = %.3g; allowing for all attributes (Holm), %.3g.",
                    json_number_value(json_object_get(found, "p")),
                    json_number_value(json_object_get(found, "p_holm")));
}

static void add_surfaces(struct report *report, const struct results *results)
{
    const struct clusters *clusters = results->grouping->clusters;
    report_heading(report, "Reaction surfaces");
    report_note(report, "Lines are each cluster's model along one dimension, and points some of "
                        "its players' reactions. A surface that also depends on another dimension "
                        "follows as a map over the prior states.");
    for (size_t e = 0; e < clusters->event_count && e < SURFACE_EVENTS_MOST; e++)
        figure_surfaces(report, results, e);
    if (clusters->event_count > SURFACE_EVENTS_MOST)
        report_note(report, "The first %d events are shown. The cluster file holds all.",
                    SURFACE_EVENTS_MOST);
}

int results_write_page(const struct results *results, const char *path, struct problem *problem)
{
    const struct clusters *clusters = results->grouping->clusters;
    struct report *report = report_new("Kinds of player");
    add_summary(report, results);
    if (results->cohort->member_count)
        add_shifts(report, results);
    if (results->merges)
        add_held_out(report, results);
    if (results->what_if) {
        report_heading(report, "What if");
        for (int d = 0; d < clusters->plan.dimension_count; d++)
            figure_what_if(report, results, d);
        report_note(report, "The mean of %d runs, and the middle 80%% of them.", WHAT_IF_RUNS);
    }
    if (results->cohort->member_count)
        add_reactions(report, results);
    if (results->merges)
        add_tree(report, results);
    if (results->cohort->member_count)
        add_players(report, results);
    if (json_object_size(results->attributes))
        report_heading(report, "Clusters against attributes");
    const char *name;
    json_t *found;
    json_object_foreach (results->attributes, name, found)
        add_attribute(report, name, found, clusters->count);
    add_surfaces(report, results);
    return report_finish(report, path, problem);
}
