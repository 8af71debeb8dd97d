#include "tools/affectlab/learn/wording.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/base/memory.h"
#include "model/base/printable.h"
#include "proto/json/fields.h"
#include "tools/command/command.h"

/* Room for one more name, and for saying how many are left. */
#define LIST_MARGIN 340

static __attribute__((format(printf, 2, 3))) struct words words_of(double value, const char *format,
                                                                   ...)
{
    struct words words = {"-"};
    va_list arguments;
    va_start(arguments, format);
    if (!isnan(value))
        vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

struct words words_percent(double share)
{
    return words_of(share, "%.1f%%", 100 * share);
}

struct words words_share(struct interval share)
{
    if (isnan(share.low))
        return words_percent(share.estimate);
    return words_of(share.estimate, "%.1f%% (%.1f to %.1f)", 100 * share.estimate, 100 * share.low,
                    100 * share.high);
}

struct words words_points(struct interval difference)
{
    return words_of(difference.estimate, "%+.1f points (%+.1f to %+.1f)", 100 * difference.estimate,
                    100 * difference.low, 100 * difference.high);
}

struct words words_weight(struct interval weight)
{
    return words_of(weight.estimate, "%+.2f (%+.2f to %+.2f)", weight.estimate, weight.low,
                    weight.high);
}

struct words words_p(double p)
{
    return p < 0.001 ? (struct words){"<0.001"} : words_of(p, "%.3f", p);
}

struct words words_list(json_t *items)
{
    struct words words = {"none"};
    size_t count = json_array_size(items) + json_object_size(items), length = 0, i = 0;
    void *entry = json_object_iter(items);
    for (; i < count && length < sizeof words.text - LIST_MARGIN; i++) {
        char *end = words.text + length;
        size_t room = sizeof words.text - length;
        if (entry)
            length += snprintf(end, room, "%s%lld %.64s", i ? ", " : "",
                               json_integer_value(json_object_iter_value(entry)),
                               json_object_iter_key(entry));
        else
            length += snprintf(end, room, "%s%.300s", i ? ", " : "",
                               json_string_value(json_array_get(items, i)));
        entry = json_object_iter_next(items, entry);
    }
    if (i < count)
        snprintf(words.text + length, sizeof words.text - length, " and %zu more", count - i);
    return words;
}

json_t *interval_ends(struct interval interval)
{
    return json_pack("[oo]", json_measure(interval.low), json_measure(interval.high));
}

void tests_correct(json_t *tests)
{
    size_t count = json_array_size(tests);
    double *p = allocate(3 * count, sizeof *p), *holm = p + count, *discovery = holm + count;
    for (size_t i = 0; i < count; i++)
        p[i] = json_measure_value(json_object_get(json_array_get(tests, i), "p"));
    adjust_holm(p, count, holm);
    adjust_false_discovery(p, count, discovery);
    for (size_t i = 0; i < count; i++) {
        json_object_set_new(json_array_get(tests, i), "p_holm", json_measure(holm[i]));
        json_object_set_new(json_array_get(tests, i), "p_fdr", json_measure(discovery[i]));
    }
    free(p);
}

void sentences_print(const json_t *sentences, const char *about, bool as_warnings)
{
    for (size_t i = 0; i < json_array_size(sentences); i++) {
        char *text = make_printable(text_copy(json_string_value(json_array_get(sentences, i))));
        if (as_warnings)
            command_warn("%s%s%s", about ? about : "", about ? ": " : "", text);
        else
            fprintf(stderr, "%s%s%s\n", about ? about : "", about ? ": " : "", text);
        free(text);
    }
}

void sentences_report(const json_t *sentences, struct report *report, const char *about,
                      bool as_warnings)
{
    for (size_t i = 0; i < json_array_size(sentences); i++)
        (as_warnings ? report_warning
                     : report_note)(report, "%s%s%s", about ? about : "", about ? ": " : "",
                                    json_string_value(json_array_get(sentences, i)));
}
