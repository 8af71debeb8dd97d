#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/analysis/learn/statistics.h"
#include "model/base/memory.h"
#include "model/control/prober.h"
#include "tools/affectlab/data/selection.h"
#include "tools/affectlab/learn/destination.h"
#include "tools/affectlab/learn/observations.h"
#include "tools/affectlab/learn/wording.h"
#include "tools/affectlab/steering/probes.h"
#include "tools/command/show.h"
#include "tools/report/report.h"

#define NORMAL_95 1.96
#define HEADERS "Control", "Effect", "95% interval", "p", "p (Holm)", "Probes", "Raising it"

static const char meaning[] =
    "The effect is the change in tension's body part as a control goes from Low to High. "
    "An effect of 1 is about what a heart rate 13% higher would give.";

static const char *report_path;
static int wants_json;

struct findings {
    struct probed_sessions sessions;
    bool simulated;
    size_t count;
    const char **names;
    struct control_effect *effects;
    double *p_holm;
};

static int read_kind(struct findings *findings, sqlite3 *database, const json_t *rows,
                     bool simulated, struct problem *problem)
{
    findings->simulated = simulated;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        bool named = selection.session != SELECTION_ALL;
        if ((row_integer(row, "simulated") != 0) == simulated &&
            (named || !row_text(row, "excluded")) &&
            probed_sessions_add(&findings->sessions, database, row_integer(row, "session"),
                                problem))
            return -1;
    }
    return 0;
}

/* Simulated players say nothing of real ones, so they count only where there are no others. */
static int read_sessions(struct findings *findings, struct problem *problem)
{
    sqlite3 *database = archive_snapshot(selection.database, problem);
    if (!database)
        return -1;
    json_t *rows = selection_sessions(database, problem);
    bool failed = !rows || read_kind(findings, database, rows, false, problem) ||
                  (!findings->sessions.count && read_kind(findings, database, rows, true, problem));
    json_decref(rows);
    sqlite3_close(database);
    if (!failed && !findings->sessions.count)
        return problem_set(problem,
                           "%s: no session had probes; record with 'learn = yes', or try "
                           "'affectlab simulate --learn --database'",
                           selection.database);
    return failed ? -1 : 0;
}

static void estimate(struct findings *findings)
{
    size_t count = findings->count = json_object_size(findings->sessions.names);
    findings->names = allocate(count, sizeof *findings->names);
    findings->effects = allocate(count, sizeof *findings->effects);
    findings->p_holm = allocate(count, sizeof *findings->p_holm);
    const char *name;
    json_t *index;
    json_object_foreach (findings->sessions.names, name, index)
        findings->names[json_integer_value(index)] = name;
    effects_estimate(findings->sessions.items, findings->sessions.count, findings->effects, count);
    double *p = allocate(count, sizeof *p);
    for (size_t i = 0; i < count; i++)
        p[i] = findings->effects[i].p;
    adjust_holm(p, count, findings->p_holm);
    free(p);
}

static json_t *findings_to_json(const struct findings *findings)
{
    json_t *controls = json_object();
    for (size_t i = 0; i < findings->count; i++) {
        const struct control_effect *effect = &findings->effects[i];
        json_object_set_new(
            controls, findings->names[i],
            json_pack("{so s[oo] so so so so sI sI}", "effect", json_measure(effect->effect),
                      "interval", json_measure(effect->low), json_measure(effect->high), "p",
                      json_measure(effect->p), "p_holm", json_measure(findings->p_holm[i]), "sd",
                      json_measure(effect->sd), "lag", json_measure(effect->lag_s), "probes",
                      (json_int_t)effect->draw_count, "sessions",
                      (json_int_t)effect->session_count));
    }
    return json_pack("{so sI sb}", "controls", controls, "sessions",
                     (json_int_t)findings->sessions.count, "simulated", findings->simulated);
}

static json_t *cells_of(const struct findings *findings, size_t index)
{
    const struct control_effect *effect = &findings->effects[index];
    json_t *cells = json_pack("[s]", findings->names[index]);
    if (isnan(effect->effect)) {
        for (int i = 0; i < 4; i++)
            sentence_add(cells, "-");
    } else {
        sentence_add(cells, "%+.2f", effect->effect);
        sentence_add(cells, "%+.2f to %+.2f", effect->low, effect->high);
        sentence_add(cells, "%s", words_p(effect->p).text);
        sentence_add(cells, "%s", words_p(findings->p_holm[index]).text);
    }
    sentence_add(cells, "%zu", effect->draw_count);
    sentence_add(cells, "%s",
                 isnan(effect->effect)                     ? "was probed too little to tell"
                 : findings->p_holm[index] >= SIGNIFICANCE ? "has no effect that shows yet"
                 : effect->effect > 0                      ? "raises tension"
                                                           : "lowers tension");
    return cells;
}

static struct words whose(const struct findings *findings)
{
    struct words words;
    snprintf(words.text, sizeof words.text, "From %zu %ssession%s with probes.",
             findings->sessions.count, findings->simulated ? "simulated " : "",
             findings->sessions.count == 1 ? "" : "s");
    return words;
}

static void print_findings(const struct findings *findings)
{
    printf("%s\n\n", whose(findings).text);
    json_t *rows = json_pack("[[sssssss]]", HEADERS);
    for (size_t i = 0; i < findings->count; i++)
        json_array_append_new(rows, cells_of(findings, i));
    show_table(rows);
    printf("\n%s\n", meaning);
}

static void plot_effects(struct report *report, const struct findings *findings)
{
    struct plot *plot = plot_new("Effect on tension", "body part, from Low to High", NULL);
    plot_size(plot, 960, 110 + 44 * (int)findings->count);
    plot_categories(plot, PLOT_Y, findings->names, findings->count);
    plot_marker(plot, PLOT_X, 0, NULL, PLOT_STYLE(.colour = PLOT_GREY));
    for (size_t s = 0; findings->sessions.count > 1 && s < findings->sessions.count; s++) {
        const struct probed_session *session = &findings->sessions.items[s];
        for (size_t c = 0; c < session->control_count; c++)
            plot_points(plot, &session->controls[c].effect,
                        &(double){(double)session->controls[c].name + 0.25}, 1,
                        PLOT_STYLE("one session", PLOT_GREY, .dashed = true));
    }
    for (size_t i = 0; i < findings->count; i++) {
        const struct control_effect *effect = &findings->effects[i];
        struct plot_style style = PLOT_STYLE("all, with the 95% interval", PLOT_BLUE);
        plot_segment(plot, effect->low, (double)i, effect->high, (double)i, style);
        plot_points(plot, &effect->effect, &(double){(double)i}, 1, style);
    }
    report_plot(report, plot);
}

static void plot_response(struct report *report, const char *name,
                          const struct control_effect *effect)
{
    double low[RESPONSE_S], high[RESPONSE_S];
    for (size_t i = 0; i < RESPONSE_S; i++) {
        low[i] = effect->response[i] - NORMAL_95 * effect->response_se[i];
        high[i] = effect->response[i] + NORMAL_95 * effect->response_se[i];
    }
    struct plot *plot = plot_new(name, "seconds after a probe", "body part");
    plot_size(plot, 310, 240);
    plot_span(plot, 0, PROBE_S, PLOT_STYLE(.colour = PLOT_GREY));
    plot_marker(plot, PLOT_Y, 0, NULL, PLOT_STYLE(.colour = PLOT_GREY));
    plot_band(plot, NULL, low, high, RESPONSE_S, PLOT_STYLE(.colour = PLOT_BLUE));
    plot_line(plot, NULL, effect->response, RESPONSE_S, PLOT_STYLE(.colour = PLOT_BLUE));
    report_plot(report, plot);
}

static int write_report(const struct findings *findings, struct problem *problem)
{
    struct report *report = report_new(
        findings->simulated ? "What the controls do (simulated players)" : "What the controls do");
    report_paragraph(report, "%s %s", whose(findings).text, meaning);
    REPORT_TABLE(report, HEADERS);
    for (size_t i = 0; i < findings->count; i++) {
        json_t *cells = cells_of(findings, i);
        for (size_t k = 0; k < json_array_size(cells); k++)
            report_cell(report, "%s", json_string_value(json_array_get(cells, k)));
        json_decref(cells);
    }
    plot_effects(report, findings);
    report_note(report,
                "p comes from drawing the probes' directions again, %d times. Holm's p allows "
                "for testing several controls, and decides the last column. The interval is "
                "for these players; others may differ.",
                REDRAWS);
    report_heading(report, "After a probe");
    for (size_t i = 0; i < findings->count; i++)
        plot_response(report, findings->names[i], &findings->effects[i]);
    report_note(report,
                "The mean change after a probe towards High, scaled to the whole way from Low to "
                "High, with its 95%% band. The probe lasts as long as the grey stretch, "
                "which is too short for the whole effect to show.");
    return report_finish(report, report_path, problem);
}

static int run(int operand_count UNUSED, const char *const *operands UNUSED)
{
    if (!selection.database)
        return selection_misuse();
    struct problem problem;
    struct findings findings = {0};
    bool failed =
        destination_check(report_path, false, &problem) || read_sessions(&findings, &problem);
    if (!failed) {
        estimate(&findings);
        failed = report_path && write_report(&findings, &problem);
    }
    if (!failed && wants_json)
        command_print_json(findings_to_json(&findings));
    else if (!failed)
        print_findings(&findings);
    free(findings.names);
    free(findings.effects);
    free(findings.p_holm);
    probed_sessions_release(&findings.sessions);
    return failed ? command_fail(&problem) : EXIT_SUCCESS;
}

static const struct poptOption options[] = {
    DATABASE_OPTION("the sessions, recorded with 'learn = yes'"),
    SESSION_OPTION("only this session"),
    PARTICIPANT_OPTION("only this participant's sessions"),
    {"report", 0, POPT_ARG_STRING, &report_path, 0, "write an HTML report, with plots", "FILE"},
    {"json", 0, POPT_ARG_NONE, &wants_json, 0,
     "print one JSON object, which new players can start from"},
    POPT_TABLEEND,
};

const struct command effects_command = {
    .name = "effects",
    .summary = "tell which controls move players' tension, from the probes of 'learn'",
    .options = options,
    .run = run,
};
