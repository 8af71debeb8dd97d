#include "model/analysis/learn/candidates.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "model/analysis/learn/design_matrix.h"
#include "model/base/memory.h"
#include "model/base/random.h"

#define PROJECTIONS 3
#define SAME_WITHIN 1e-7

static size_t pairs_present(const struct preferences *data, const struct candidate *candidate)
{
    if (!candidate->values)
        return data->pair_count;
    size_t present = 0;
    for (const struct pair *pair = data->pairs; pair < data->pairs + data->pair_count; pair++)
        present += !isnan(candidate->values[pair->preferred] + candidate->values[pair->other]);
    return present;
}

/* Columns that are multiples of each other have the same random projections, once normalised.
 * That finds them without comparing every two columns in full. */
struct fingerprint {
    double projection[PROJECTIONS];
};

static struct fingerprint fingerprint_of(const struct design_matrix *design_matrix,
                                         size_t candidate)
{
    struct fingerprint print = {0};
    struct random random = random_seeded(0, 0);
    const double *differences = design_matrix_differences(design_matrix, candidate);
    double length = design_matrix->spreads[candidate] * sqrt((double)design_matrix->pair_count);
    for (size_t pair = 0; pair < design_matrix->pair_count; pair++)
        for (int i = 0; i < PROJECTIONS; i++)
            print.projection[i] += random_between(&random, -1, 1) * differences[pair] / length;
    return print;
}

static bool fingerprints_match(const struct fingerprint *first, const struct fingerprint *second)
{
    for (int i = 0; i < PROJECTIONS; i++)
        if (fabs(fabs(first->projection[i]) - fabs(second->projection[i])) > SAME_WITHIN)
            return false;
    return true;
}

void candidates_screen(const struct preferences *data, struct screening *verdicts)
{
    struct design_matrix design_matrix = design_matrix_create(data, data->pair_count);
    struct fingerprint *prints = allocate(data->candidate_count, sizeof *prints);
    for (size_t i = 0; i < data->candidate_count; i++) {
        verdicts[i] = (struct screening){FLAW_NONE};
        if (pairs_present(data, &data->candidates[i]) < PAIRS_LEAST)
            verdicts[i].flaw = FLAW_MISSING;
        else if (design_matrix.spreads[i] == 0)
            verdicts[i].flaw = FLAW_CONSTANT;
        else
            prints[i] = fingerprint_of(&design_matrix, i);
        for (size_t earlier = 0; earlier < i && !verdicts[i].flaw; earlier++)
            if (!verdicts[earlier].flaw && fingerprints_match(&prints[earlier], &prints[i]))
                verdicts[i] = (struct screening){FLAW_DUPLICATE, earlier};
    }
    free(prints);
    design_matrix_release(&design_matrix);
}

void input_relate_to_rest(struct input *input)
{
    const struct feature *feature =
        input->feature == NO_FEATURE ? NULL : &feature_table[input->feature];
    if (!feature || feature->comparison == COMPARE_AS_IS)
        return;
    input->relation =
        feature->comparison == COMPARE_BY_RATIO ? RELATION_RATIO : RELATION_DIFFERENCE;
    input->baseline_feature = name_find(feature->reference, feature_names, FEATURE_COUNT);
}

struct input_label input_label(const struct candidate *candidate)
{
    struct input_label label;
    snprintf(label.text, sizeof label.text, "%s%s%s", candidate->input.name,
             candidate->values && candidate->units ? "*" : "",
             candidate->units ? candidate->control : "");
    return label;
}
