#include "model/analysis/learn/design_matrix.h"

#include <math.h>
#include <stdlib.h>

#include "model/base/memory.h"

/* Variation smaller than this share of a value is rounding. */
#define ROUNDING 1e-12

static struct scale scale_fit(const struct candidate *candidate, const struct pair *pairs,
                              size_t count)
{
    if (!candidate->values)
        return (struct scale){0, 1, NAN, NAN, NAN};
    double least = INFINITY, most = -INFINITY, sum = 0, present = 0;
    for (size_t i = 0; i < 2 * count; i++) {
        double value = candidate->values[i % 2 ? pairs[i / 2].other : pairs[i / 2].preferred];
        if (isnan(value))
            continue;
        least = value < least ? value : least;
        most = value > most ? value : most;
        sum += value;
        present++;
    }
    if (!(most - least > ROUNDING * fmax(fabs(least), fabs(most))))
        return (struct scale){0, 0, NAN, NAN, 0};
    double mean = sum / present, reach = (most - least) / 2;
    /* Centring a product on the mean leaves the axis's own weight as its average effect. */
    if (candidate->units)
        return (struct scale){mean - reach, mean + reach, least, most, mean};
    return (struct scale){least, most, least, most, mean};
}

static double scaled(const struct candidate *candidate, const struct scale *scale, size_t object,
                     size_t partner)
{
    if (!candidate->values)
        return candidate_unit(candidate, object, partner);
    double value = candidate->values[object];
    if (isnan(value))
        value = isnan(candidate->values[partner]) ? scale->mean : candidate->values[partner];
    value = (value - scale->low) / (scale->high - scale->low);
    return candidate->units ? (value - 0.5) * (candidate_unit(candidate, object, partner) - 0.5)
                            : value;
}

static struct design_matrix design_matrix_allocate(size_t candidates, size_t cameras, size_t pairs,
                                                   size_t training_count)
{
    return (struct design_matrix){.pair_count = pairs,
                                  .camera_count = cameras,
                                  .training_count = training_count,
                                  .scales = allocate(candidates, sizeof(struct scale)),
                                  .differences = allocate(candidates * pairs, sizeof(double)),
                                  .others = allocate(candidates * pairs, sizeof(double)),
                                  .spreads = allocate(candidates, sizeof(double))};
}

static double spread_of(const double *differences, size_t count)
{
    double squares = 0;
    for (size_t i = 0; i < count; i++)
        squares += differences[i] * differences[i];
    return squares > count * ROUNDING * ROUNDING ? sqrt(squares / count) : 0;
}

struct design_matrix design_matrix_create(const struct preferences *data, size_t training_count)
{
    struct design_matrix design_matrix = design_matrix_allocate(
        data->candidate_count, data->camera_count, data->pair_count, training_count);
    for (size_t column = 0; column < data->candidate_count; column++) {
        const struct candidate *candidate = &data->candidates[column];
        struct scale scale = scale_fit(candidate, data->pairs, training_count);
        design_matrix.scales[column] = scale;
        if (scale.low == scale.high)
            continue;
        double *differences = design_matrix.differences + column * design_matrix.pair_count;
        double *others = design_matrix.others + column * design_matrix.pair_count;
        for (size_t i = 0; i < data->pair_count; i++) {
            const struct pair *pair = &data->pairs[i];
            others[i] = scaled(candidate, &scale, pair->other, pair->preferred);
            differences[i] = scaled(candidate, &scale, pair->preferred, pair->other) - others[i];
        }
        design_matrix.spreads[column] = spread_of(differences, training_count);
    }
    return design_matrix;
}

struct design_matrix design_matrix_extract(const struct design_matrix *design_matrix,
                                           const size_t *inputs, size_t input_count,
                                           const size_t *pairs, size_t pair_count)
{
    struct design_matrix part =
        design_matrix_allocate(input_count, design_matrix->camera_count, pair_count, pair_count);
    for (size_t column = 0; column < input_count; column++) {
        for (size_t i = 0; i < pair_count; i++) {
            size_t at = column * pair_count + i;
            part.differences[at] =
                design_matrix_differences(design_matrix, inputs[column])[pairs[i]];
            part.others[at] = design_matrix_others(design_matrix, inputs[column])[pairs[i]];
        }
        part.spreads[column] = spread_of(design_matrix_differences(&part, column), pair_count);
    }
    return part;
}

void design_matrix_release(struct design_matrix *design_matrix)
{
    free(design_matrix->scales);
    free(design_matrix->differences);
    free(design_matrix->others);
    free(design_matrix->spreads);
}
