#include <stdio.h>
#include <stdlib.h>

#include "daemon/lib/os/places.h"
#include "proto/json/fields.h"
#include "tools/affectlab/learn/destination.h"
#include "tools/affectlab/learn/source.h"
#include "tools/affectlab/learn/summary.h"
#include "tools/affectlab/learn/wording.h"
#include "tools/command/show.h"

static const char *report_path;
static int wants_json;

static json_t *counts_json(const struct state_summary *state)
{
    json_t *counts = json_object();
    for (int choice = STORED_FIRST; choice <= STORED_RATING; choice++)
        json_object_set_new(counts, stored_choice_names[choice],
                            json_integer((json_int_t)state->counts.choices[choice]));
    json_object_set_new(counts, "pairs", json_integer((json_int_t)state->pairs));
    json_object_set_new(counts, "left_out", answers_left_out(&state->counts));
    return counts;
}

static json_t *order_json(const struct order_effect *order)
{
    return json_pack("{so so so sI sI sI}", "r", json_measure(order->r), "p",
                     json_measure(order->p), "p_participants", json_measure(order->p_participants),
                     "n", (json_int_t)order->cases, "k", (json_int_t)order->firsts, "j",
                     (json_int_t)order->seconds);
}

static json_t *links_json(const struct feature_link *links, size_t count)
{
    json_t *features = json_object();
    for (const struct feature_link *link = links; link < links + count; link++) {
        json_t *name = json_text(link->name);
        json_object_set_new(
            features, json_string_value(name),
            json_pack("{so so sI so so so}", "c", json_measure(link->correlation.c), "p",
                      json_measure(link->correlation.p), "n", (json_int_t)link->correlation.pairs,
                      "p_uncorrected", json_measure(link->p_uncorrected), "p_holm",
                      json_measure(link->p_holm), "p_fdr", json_measure(link->p_false_discovery)));
        json_decref(name);
    }
    return features;
}

static json_t *summary_json(const struct summary *summary, const struct observations *observations)
{
    json_t *counts = json_object(), *order = json_object(), *correlations = json_object();
    for (size_t i = 0; i < summary->state_count; i++) {
        const struct state_summary *state = &summary->states[i];
        json_object_set_new(counts, state->state, counts_json(state));
        json_object_set_new(order, state->state, order_json(&state->order));
        json_object_set_new(correlations, state->state,
                            links_json(state->links, summary->link_count));
    }
    json_t *result =
        json_pack("{so so so ss sO}", "counts", counts, "order", order, "correlations",
                  correlations, "method", summary_method, "notes", observations->notes);
    source_describe(observations, result);
    return result;
}

static void print_state(const struct summary *summary, size_t index)
{
    const struct state_summary *state = &summary->states[index];
    json_t *left_out = answers_left_out(&state->counts);
    printf("%s: %zu pairs; left out: %s\n", state->state, state->pairs, words_list(left_out).text);
    json_decref(left_out);
    bool chose = state->counts.choices[STORED_FIRST] || state->counts.choices[STORED_SECOND];
    if (summary->in_playing_order && chose)
        printf("  preferred the first game %zu times and the second %zu\n",
               state->counts.choices[STORED_FIRST], state->counts.choices[STORED_SECOND]);
    if (state->order.cases)
        printf("  order of play: r %+.3f, p %s over participants (the paper's p %s, N %zu)\n",
               state->order.r, words_p(state->order.p_participants).text,
               words_p(state->order.p).text, state->order.cases);
    else if (chose)
        puts("  order of play: nobody answered about the same two variants in both orders");
    const struct feature_link **listed = summary_significant(summary, index);
    if (!*listed || !((*listed)->p_holm < SIGNIFICANCE))
        puts("  no feature is significant after Holm's correction");
    for (const struct feature_link **link = listed; *link; link++)
        show_line("  %-20s corrected p %-6s   the paper's c %+.3f and p %s", (*link)->name,
                  words_p((*link)->p_holm).text, (*link)->correlation.c,
                  words_p((*link)->correlation.p).text);
    free(listed);
}

static int write_report(const struct summary *summary, const struct observations *observations,
                        struct problem *problem)
{
    struct report *report = report_new("Answers and features");
    json_t *files = source_files();
    report_paragraph(report, "From %s, by affectlab %s.", words_list(files).text, affectd_version);
    json_decref(files);
    source_report(observations, report);
    summary_report(summary, report);
    return report_finish(report, report_path, problem);
}

static int summarise(const struct observations *observations, struct problem *problem)
{
    struct summary summary = summary_create(observations);
    source_print(observations);
    int status = report_path ? write_report(&summary, observations, problem) : 0;
    if (!status && wants_json)
        command_print_json(summary_json(&summary, observations));
    for (size_t i = 0; !status && !wants_json && i < summary.state_count; i++)
        print_state(&summary, i);
    summary_release(&summary);
    return status;
}

static int run(int operand_count, const char *const *operands)
{
    (void)operand_count;
    (void)operands;
    if (source_check())
        return EXIT_MISUSED;
    struct observations observations;
    struct problem problem;
    bool failed = source_read(&observations, &problem) ||
                  destination_check(report_path, false, &problem) ||
                  summarise(&observations, &problem);
    observations_release(&observations);
    return failed ? command_fail(&problem) : EXIT_SUCCESS;
}

static const struct poptOption options[] = {
    {"report", 0, POPT_ARG_STRING, &report_path, 0, "write an HTML report", "FILE"},
    {"json", 0, POPT_ARG_NONE, &wants_json, 0, "print one JSON object, with every feature"},
    SOURCE_OPTIONS,
    SOURCE_ANSWER_OPTIONS,
    SOURCE_FEATURE_OPTIONS,
    POPT_TABLEEND,
};

const struct command stats_command = {
    "stats", NULL, "count answers, and test order of play and features against them", options, 0,
    0,       run};
