#include "tools/affectlab/cluster/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/base/memory.h"
#include "model/base/names.h"
#include "proto/files/cluster_describe.h"
#include "proto/files/table_writer.h"
#include "proto/json/fields.h"
#include "tools/command/show.h"

#define FEW_PLAYERS 15
#define FEW_REPEATS 2.0
#define FEW_ROWS 8

static const char *leaf_name(const struct results *results, size_t leaf)
{
    return results->cohort->members[results->grouping->leaves[leaf]].name;
}

const char *dimension_label(const struct clusters *clusters, int dimension)
{
    const char *name = clusters->dimensions[dimension].name;
    return clusters->plan.proxy && !strcasecmp(name, "valence") ? "valence (heart-rate proxy)"
                                                                : name;
}

static char *count_verdict(const struct results *results)
{
    const struct grouping *grouping = results->grouping;
    const struct knee *knee = &grouping->knee;
    size_t count = grouping->clusters->count, players = grouping->leaf_count;
    if (!results->merges)
        return text_format("Players placed: %zu. Clusters in the file: %zu.%s", players, count,
                           grouping->clusters->clear ? "" : " Its data showed no clear clusters.");
    char *found;
    if (isnan(knee->p))
        found = text_format("no clear clusters: %zu players are too few to tell", players);
    else if (knee->count == 1)
        found = text_format("no clear clusters among %zu players (p = %.3g)", players, knee->p);
    else
        found = text_format("%zu clear clusters among %zu players (p = %.3g)", knee->count, players,
                            knee->p);
    char *verdict = count == knee->count
                        ? text_format("The data show %s.", found)
                        : text_format("Cut into %zu as asked. The data show %s.", count, found);
    free(found);
    return verdict;
}

bool results_events_matter(const struct results *results)
{
    return shifts_p(&results->cohort->shifts) <= SIGNIFICANCE;
}

double results_mean_change(const struct results *results, const struct tally *changes,
                           int dimension)
{
    return tally_mean(&changes[dimension]) /
           results->grouping->clusters->dimensions[dimension].unit;
}

char *results_verdict(const struct results *results)
{
    char *count = count_verdict(results);
    if (!results->cohort->member_count)
        return count;
    char *verdict = text_format(
        results_events_matter(results)
            ? "%s Reactions to the real events stand out from those at shifted times (p = %.2f)."
            : "%s The real events do no better than shifted times (p = %.2f), so these reactions "
              "may be the body's own swings.",
        count, shifts_p(&results->cohort->shifts));
    free(count);
    return verdict;
}

static void add_prediction_cautions(const struct results *results, json_t *cautions)
{
    const struct held_out *test = &results->held_out;
    if (results->grouping->clusters->count > 1 && !(test->excess[PREDICTOR_POOLED].low > 0))
        json_array_append_new(cautions, json_string("On held-out reactions the clusters do not "
                                                    "clearly beat one model for everybody."));
    if (!(test->excess[PREDICTOR_NO_CHANGE].low > 0))
        json_array_append_new(cautions, json_string("On held-out reactions the model does not "
                                                    "clearly beat predicting no change."));
}

static void add_size_cautions(const struct results *results, json_t *cautions)
{
    const struct grouping *grouping = results->grouping;
    size_t players = grouping->leaf_count, rows = clusters_rows(grouping->clusters);
    double repeats =
        (double)results->cohort->reaction_count / players / grouping->clusters->event_count;
    if (players < FEW_PLAYERS)
        json_array_append_new(
            cautions, json_sprintf("With %zu players, only stark clusters can show.", players));
    if (repeats < FEW_REPEATS)
        json_array_append_new(cautions,
                              json_sprintf("A player has %.1f reactions to an event on average, so "
                                           "their own model is mostly chance.",
                                           repeats));
    if (rows < FEW_ROWS)
        json_array_append_new(cautions,
                              json_sprintf("Events times dimensions come to %zu, too few for the "
                                           "bootstrap's AU and BP values to mean much.",
                                           rows));
}

static void add_spelling_caution(const char *what, const char *const *names, size_t count,
                                 json_t *cautions)
{
    for (size_t i = 1; i < count; i++) {
        int twin = name_find(names[i], names, i);
        if (twin >= 0) {
            json_array_append_new(cautions, json_sprintf("'%s' and '%s' count as two %s.",
                                                         names[twin], names[i], what));
            return;
        }
    }
}

static void add_spelling_cautions(const struct cohort *cohort, json_t *cautions)
{
    const char *players[PLAYERS_MOST], *events[EVENT_KINDS_MOST];
    size_t event_count = json_array_size(cohort->event_names);
    for (size_t p = 0; p < cohort->member_count; p++)
        players[p] = cohort->members[p].name;
    for (size_t e = 0; e < event_count; e++)
        events[e] = json_string_value(json_array_get(cohort->event_names, e));
    add_spelling_caution("players", players, cohort->member_count, cautions);
    add_spelling_caution("events", events, event_count, cautions);
}

static void add_attribute_cautions(const struct cohort *cohort, json_t *cautions)
{
    const char *name, *player;
    json_t *values, *value;
    json_object_foreach (cohort->attributes, name, values) {
        if (json_is_null(values))
            json_array_append_new(cautions, json_sprintf("'%s' differs between one player's rows, "
                                                         "so it is not used as an attribute.",
                                                         name));
        const char *word = NULL;
        size_t numbers = 0;
        json_object_foreach (values, player, value) {
            numbers += json_is_number(value);
            word = word ? word : json_string_value(value);
        }
        if (word && 2 * numbers > json_object_size(values))
            json_array_append_new(
                cautions,
                json_sprintf(
                    "'%s' holds '%s' among its numbers, so each value counts as a category.", name,
                    word));
    }
}

json_t *results_cautions(const struct results *results)
{
    const struct cohort *cohort = results->cohort;
    json_t *cautions = json_array();
    size_t totals[OUTCOME_COUNT], silent = cohort->member_count - results->grouping->leaf_count;
    cohort_total_outcomes(cohort, totals);
    if (cohort->simulated)
        json_array_append_new(cautions, json_string("Simulated players are among these."));
    if (results->grouping->clusters->plan.proxy)
        json_array_append_new(cautions, json_string("Without facial EMG, valence is a heart-rate "
                                                    "proxy: it says nothing of pleasure."));
    if (silent)
        json_array_append_new(cautions,
                              json_sprintf("Players without a usable reaction: %zu. Their "
                                           "membership is only each cluster's share of the others.",
                                           silent));
    if (2 * totals[OUTCOME_KEPT] < cohort->event_count)
        json_array_append_new(cautions, json_sprintf("Only %zu of %zu events gave a reaction.",
                                                     totals[OUTCOME_KEPT], cohort->event_count));
    add_spelling_cautions(cohort, cautions);
    add_attribute_cautions(cohort, cautions);
    if (results->merges) {
        add_size_cautions(results, cautions);
        add_prediction_cautions(results, cautions);
    }
    return cautions;
}

double results_cluster_au(const struct results *results, size_t cluster)
{
    const struct grouping *grouping = results->grouping;
    size_t n = grouping->leaf_count, inside[2 * PLAYERS_MOST], all[2 * PLAYERS_MOST];
    for (size_t i = 0; i < n; i++) {
        inside[i] = grouping->players[grouping->leaves[i]].cluster == cluster;
        all[i] = 1;
    }
    for (size_t m = 0; results->merges && m + 2 < n; m++) {
        const struct merge *merge = &results->merges[m];
        inside[n + m] = inside[merge->left] + inside[merge->right];
        all[n + m] = all[merge->left] + all[merge->right];
        if (inside[n + m] == all[n + m] && all[n + m] == grouping->clusters->players[cluster])
            return results->support[m].au;
    }
    return NAN;
}

static json_t *describe_calibration(const struct calibration *calibration)
{
    json_t *scales = json_object();
    for (int level = 0; level < LEVEL_COUNT; level++) {
        const struct scale *scale = &calibration->scale[level];
        if (!isnan(scale->low))
            json_object_set_new(scales, meter_level_names[level],
                                json_pack("{sf sf ss}", "low", scale->low, "high", scale->high,
                                          "source", scale_source(scale)));
    }
    return scales;
}

static json_t *describe_players(const struct results *results)
{
    const struct clusters *clusters = results->grouping->clusters;
    json_t *players = json_object();
    for (size_t p = 0; p < results->cohort->member_count; p++) {
        const struct grouped_player *player = &results->grouping->players[p];
        const struct member *member = &results->cohort->members[p];
        double membership[CLUSTERS_MOST], paper[CLUSTERS_MOST];
        membership_of(clusters, player->distances, clusters->exponent, membership);
        membership_of(clusters, player->distances, 1, paper);
        json_object_set_new(players, member->name,
                            json_pack("{si so so so si si sb sb so}", "cluster",
                                      (int)player->cluster, "membership",
                                      json_numbers(membership, clusters->count), "paper_membership",
                                      json_numbers(paper, clusters->count), "distances",
                                      json_numbers(player->distances, clusters->count), "events",
                                      (int)member->events, "reactions", (int)player->reactions,
                                      "loner", player->loner, "moved", player->moved, "calibration",
                                      describe_calibration(&member->calibration)));
    }
    return players;
}

static json_t *describe_node(const struct results *results, size_t node)
{
    size_t leaves = results->grouping->leaf_count;
    return node < leaves ? json_text(leaf_name(results, node)) : json_integer(node - leaves);
}

static json_t *describe_tree(const struct results *results)
{
    struct scales scales = bootstrap_scales(results->grouping->distances.rows);
    json_t *merges = json_array();
    for (size_t m = 0; m + 1 < results->grouping->leaf_count; m++) {
        const struct merge *merge = &results->merges[m];
        const struct support *support = &results->support[m];
        json_t *hits = json_array();
        for (size_t s = 0; s < scales.count; s++)
            json_array_append_new(hits, json_integer(support->hits[s]));
        json_array_append_new(
            merges, json_pack("{so so sf so so so so}", "left", describe_node(results, merge->left),
                              "right", describe_node(results, merge->right), "height",
                              (double)merge->height, "au", json_measure(support->au), "bp",
                              json_measure(support->bp), "au_error",
                              json_measure(support->au_error), "hits", hits));
    }
    return json_pack("{ss si so so}", "linkage", linkage_names[results->options.linkage], "draws",
                     (int)results->draws, "scales", json_numbers(scales.ratio, scales.count),
                     "merges", merges);
}

static json_t *describe_held_out(const struct held_out *test)
{
    json_t *rmse = json_object(), *excess = json_object();
    for (int p = 0; p < PREDICTOR_COUNT; p++) {
        const double ends[] = {test->excess[p].low, test->excess[p].high};
        json_object_set_new(rmse, predictor_names[p], json_measure(test->rmse[p]));
        json_object_set_new(excess, predictor_names[p], json_numbers(ends, 2));
    }
    return json_pack("{si so so ss}", "reactions", (int)test->reactions, "rmse", rmse,
                     "excess_interval", excess, "best", predictor_names[test->best]);
}

static json_t *describe_knee(const struct knee *knee)
{
    return json_pack("{si so so so so}", "count", (int)knee->count, "p", json_measure(knee->p),
                     "sse", json_numbers(knee->sse + 1, knee->length), "separation",
                     json_numbers(knee->separation + 1, knee->length), "expected_sse",
                     json_numbers(knee->expected_sse + 1, knee->length));
}

static json_t *describe_shifts(const struct results *results)
{
    const struct cohort *cohort = results->cohort;
    const struct clusters *clusters = results->grouping->clusters;
    const struct shifts *shifts = &cohort->shifts;
    json_t *events = json_object(), *name;
    size_t kind;
    json_array_foreach (cohort->event_names, kind, name) {
        json_t *changes = json_object();
        for (int d = 0; d < clusters->plan.dimension_count; d++)
            json_object_set_new(
                changes, clusters->dimensions[d].name,
                json_pack("{so so}", "real",
                          json_measure(results_mean_change(results, shifts->real[kind], d)),
                          "shifted",
                          json_measure(results_mean_change(results, shifts->shifted[kind], d))));
        json_object_set_new(events, json_string_value(name), changes);
    }
    return json_pack("{sb sf so si so}", "real_events_do_better", results_events_matter(results),
                     "p", shifts_p(shifts), "ratio", json_measure(shifts_ratio(shifts)), "shifts",
                     SHIFT_COUNT, "events", events);
}

json_t *results_to_json(const struct results *results)
{
    const struct clusters *clusters = results->grouping->clusters;
    size_t totals[OUTCOME_COUNT];
    cohort_total_outcomes(results->cohort, totals);
    char *verdict = results_verdict(results);
    json_t *json = json_pack(
        "{si sb ss so so sb sf si si so so sO sO*}", "clusters", (int)clusters->count, "clear",
        clusters->clear, "verdict", verdict, "cautions", results_cautions(results), "dimensions",
        describe_dimensions(clusters), "valence_is_proxy", clusters->plan.proxy, "exponent",
        clusters->exponent, "events", (int)results->cohort->event_count, "reactions",
        (int)totals[OUTCOME_KEPT], "dropped", describe_dropped(totals), "players",
        describe_players(results), "attributes", results->attributes, "what_if", results->what_if);
    free(verdict);
    if (results->cohort->member_count)
        json_object_set_new(json, "shifted", describe_shifts(results));
    if (results->merges)
        json_object_update_new(json, json_pack("{so so so}", "knee",
                                               describe_knee(&results->grouping->knee), "held_out",
                                               describe_held_out(&results->held_out), "tree",
                                               describe_tree(results)));
    return json;
}

static void print_what_if(const struct clusters *clusters, const json_t *what_if)
{
    const json_t *kinds = json_object_get(what_if, "clusters");
    for (size_t c = 0; c < json_array_size(kinds); c++) {
        printf("\nWhat if, for cluster %zu (mean state after each event):\n", c);
        const json_t *step;
        size_t index;
        json_array_foreach (json_array_get(kinds, c), index, step) {
            show_text("  %-20s", json_string_value(json_object_get(step, "event")));
            const json_t *mean = json_object_get(step, "mean");
            for (int d = 0; d < clusters->plan.dimension_count; d++)
                printf("  %s %+.2f", dimension_label(clusters, d),
                       json_number_value(json_object_get(mean, clusters->dimensions[d].name)));
            putchar('\n');
        }
    }
}

static void print_players(const struct results *results)
{
    const struct clusters *clusters = results->grouping->clusters;
    printf("\n%-20s %9s %7s  membership\n", "player", "reactions", "cluster");
    for (size_t p = 0; p < results->cohort->member_count; p++) {
        const struct grouped_player *player = &results->grouping->players[p];
        double membership[CLUSTERS_MOST];
        membership_of(clusters, player->distances, clusters->exponent, membership);
        show_text("%-20s %9zu %7zu ", results->cohort->members[p].name, player->reactions,
                  player->cluster);
        for (size_t c = 0; c < clusters->count; c++)
            printf(" %.2f", membership[c]);
        putchar('\n');
    }
}

static void print_findings(const struct results *results)
{
    const struct clusters *clusters = results->grouping->clusters;
    char *verdict = results_verdict(results);
    json_t *cautions = results_cautions(results);
    size_t totals[OUTCOME_COUNT];
    cohort_total_outcomes(results->cohort, totals);
    puts(verdict);
    for (size_t i = 0; i < json_array_size(cautions); i++)
        puts(json_string_value(json_array_get(cautions, i)));
    printf("\nDimensions:");
    for (int d = 0; d < clusters->plan.dimension_count; d++)
        printf("%s %s", d ? "," : "", dimension_label(clusters, d));
    printf("\nEvents:");
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        printf("%s %s %zu", outcome ? "," : "", outcome_names[outcome], totals[outcome]);
    for (int p = 0; results->merges && p < PREDICTOR_COUNT; p++)
        printf("%s %s %.3f", p ? "," : "\nHeld-out RMSE:", predictor_names[p],
               results->held_out.rmse[p]);
    putchar('\n');
    json_decref(cautions);
    free(verdict);
}

void results_print(const struct results *results)
{
    if (results->cohort->member_count) {
        print_findings(results);
        print_players(results);
    }
    print_what_if(results->grouping->clusters, results->what_if);
}

void results_write_reactions(const struct results *results, FILE *file)
{
    static const char *const header[] = {"player", "time",   "event",      "dimension",
                                         "prior",  "change", "prior_time", "peak_time"};
    const struct cohort *cohort = results->cohort;
    const struct clusters *clusters = results->grouping->clusters;
    struct table_writer out = {file};
    table_put_names(&out, header, COUNT_OF(header));
    table_end_row(&out);
    for (size_t i = 0; i < cohort->reaction_count; i++) {
        const struct reaction *reaction = &cohort->reactions[i];
        for (int d = 0; d < clusters->plan.dimension_count; d++) {
            if (isnan(reaction->change[d]))
                continue;
            table_put_text(&out, cohort->members[reaction->player].name);
            table_put_number(&out, reaction->time);
            table_put_text(&out, clusters->events[reaction->event].name);
            table_put_text(&out, dimension_label(clusters, d));
            table_put_rounded(&out, reaction->prior[d], 6);
            table_put_rounded(&out, reaction->change[d], 6);
            table_put_number(&out,
                             round(1e3 * (reaction->time + reaction->prior_offset_s[d])) / 1e3);
            table_put_number(&out,
                             round(1e3 * (reaction->time + reaction->peak_offset_s[d])) / 1e3);
            table_end_row(&out);
        }
    }
}

void results_write_distances(const struct results *results, FILE *file)
{
    static const char *const header[] = {"event",  "dimension", "first",
                                         "second", "distance",  "weight"};
    const struct clusters *clusters = results->grouping->clusters;
    const struct distances *distances = &results->grouping->distances;
    size_t dimensions = clusters->plan.dimension_count;
    struct table_writer out = {file};
    table_put_names(&out, header, COUNT_OF(header));
    table_end_row(&out);
    for (size_t row = 0; row < distances->rows; row++) {
        const float *cell = distances->cells + 2 * distances->pairs * row;
        for (size_t i = 1; i < distances->players; i++) {
            for (size_t j = 0; j < i; j++, cell++) {
                double weight = cell[distances->pairs];
                table_put_text(&out, clusters->events[row / dimensions].name);
                table_put_text(&out, dimension_label(clusters, row % dimensions));
                table_put_text(&out, leaf_name(results, j));
                table_put_text(&out, leaf_name(results, i));
                table_put_rounded(&out, weight > 0 ? *cell / weight : NAN, 9);
                table_put_rounded(&out, weight, 9);
                table_end_row(&out);
            }
        }
    }
}
