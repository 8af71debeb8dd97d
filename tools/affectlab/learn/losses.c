#include "tools/affectlab/learn/losses.h"

#include <stdio.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "model/base/printable.h"
#include "tools/affectlab/learn/wording.h"

/* A game may name every trial differently. */
#define PRINTED_MOST 24

static void count_under(json_t *counts, const char *key, bool counted)
{
    json_object_set_new(counts, key, json_integer(row_integer(counts, key) + counted));
}

json_t *losses_count(const struct trial_set *set)
{
    json_t *losses = json_object();
    for (size_t i = 0; i < set->trial_count; i++) {
        const struct stored_trial *trial = &set->trials[i];
        json_t *name = json_text(trial_label(trial) ? trial_label(trial) : "no condition");
        json_t *row = json_object_get(losses, json_string_value(name));
        if (!row)
            json_object_set_new(losses, json_string_value(name), row = json_object());
        json_decref(name);
        count_under(row, "trials", true);
        count_under(row, "counted", !trial->exclusion);
        count_under(row, "poor_heart", !trial->exclusion && trial->poor_heart);
        count_under(row, "poor_skin", !trial->exclusion && trial->poor_skin);
        if (!json_object_get(row, "left_out"))
            json_object_set_new(row, "left_out", json_object());
        if (trial->exclusion)
            count_under(json_object_get(row, "left_out"), trial_exclusion_names[trial->exclusion],
                        true);
    }
    return losses;
}

static bool any_lost(json_t *losses)
{
    const char *name;
    json_t *row;
    json_object_foreach (losses, name, row)
        if (row_integer(row, "counted") < row_integer(row, "trials") ||
            row_integer(row, "poor_heart") || row_integer(row, "poor_skin"))
            return true;
    return false;
}

void losses_print(json_t *losses)
{
    if (!any_lost(losses))
        return;
    fprintf(stderr, "%-24s %6s %10s %9s  %s\n", "condition", "trials", "poor heart", "poor skin",
            "left out");
    size_t printed = 0;
    const char *name;
    json_t *row;
    json_object_foreach (losses, name, row) {
        if (printed++ == PRINTED_MOST) {
            fprintf(stderr, "and %zu more, which --json and --report give\n",
                    json_object_size(losses) - PRINTED_MOST);
            return;
        }
        char shown[80];
        snprintf(shown, sizeof shown, "%s", name);
        make_printable(shown);
        fprintf(stderr, "%-24s %6.0f %10.0f %9.0f  %s\n", shown, row_number(row, "trials"),
                row_number(row, "poor_heart"), row_number(row, "poor_skin"),
                words_list(json_object_get(row, "left_out")).text);
    }
}

void losses_report(json_t *losses, struct report *report)
{
    static const char *const counts[] = {"trials", "counted", "poor_heart", "poor_skin"};
    if (!any_lost(losses))
        return;
    report_subheading(report, "Losses by condition");
    REPORT_TABLE(report, "Condition", "Trials", "Counted", "Poor heart", "Poor skin", "Left out");
    const char *name;
    json_t *row;
    json_object_foreach (losses, name, row) {
        report_cell(report, "%s", name);
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            report_number(report, row_number(row, counts[i]), 0);
        report_cell(report, "%s", words_list(json_object_get(row, "left_out")).text);
    }
    report_note(report, "A trial with one poor signal still counts, without that signal's "
                        "features. Where one condition loses more than another, those that remain "
                        "may be its calmer or stiller trials.");
}
