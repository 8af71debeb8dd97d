/* One state's answers as pairs, and the inputs that a model of it may take. */
#pragma once

#include "model/analysis/learn/preferences.h"
#include "tools/affectlab/learn/observations.h"

struct answer_counts {
    size_t choices[STORED_RATING + 1];      /* not counting pairs made from ratings */
    size_t excluded[TRIAL_EXCLUSION_COUNT]; /* clear answers, by what is wrong with a trial */
    size_t without_camera;                  /* clear answers where a camera cell is empty */
};

struct dataset {
    const struct observations *observations;
    const char *state;
    struct answer_counts counts;
    struct preferences preferences;
    struct pair *pairs;
    struct candidate *candidates;
    const struct controls *controls;
    double *units[CONTROLS_MOST]; /* NULL for one that the data lacks */
    double **columns;             /* the values that candidates borrow */
    size_t column_count;
};

/* A column as a model's input, and its value in each object as that input takes it. Free those. */
struct input column_input(const struct observations *observations, size_t column, bool relative);
double *column_values(const struct observations *observations, size_t column,
                      const struct input *input);

/* Its pairs, and no candidates yet. `controls` are borrowed, and say what 0 and 1 mean. */
struct dataset dataset_create(const struct observations *observations, size_t state,
                              const struct controls *controls);
void dataset_release(struct dataset *dataset);

/* Adds the controls and every column. */
void dataset_offer_all(struct dataset *dataset, bool relative);
/* Adds each feature times each control. */
void dataset_offer_products(struct dataset *dataset);
/* Adds one input of a saved model, or says what the data lacks. */
int dataset_offer(struct dataset *dataset, const struct input *input, struct problem *problem);
/* Takes away candidates that are constant, duplicates or hardly ever known, and says so in `notes`.
 * What bears on steering goes to `warnings`. */
void dataset_screen(struct dataset *dataset, json_t *notes, json_t *warnings);

/* Answers that gave no pair, counted by reason. */
json_t *answers_left_out(const struct answer_counts *counts);
