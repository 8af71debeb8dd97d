/* The report's methods paragraph, worded so that it can go into a paper. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/places.h"
#include "model/analysis/learn/pairwise.h"
#include "tools/affectlab/learn/outcome.h"
#include "tools/affectlab/learn/source.h"
#include "tools/affectlab/learn/wording.h"

#define PAPER "Yannakakis, Martínez and Jhala (Towards Affective Camera Control in Games)"

static void describe_baselines(FILE *text, json_t *baselines)
{
    size_t rested = 0, provisional = 0, mixed = 0;
    const char *participant;
    json_t *kind;
    json_object_foreach (baselines, participant, kind) {
        rested += strcmp(json_string_value(kind), "rest") == 0;
        provisional += strcmp(json_string_value(kind), "provisional") == 0;
        mixed += strcmp(json_string_value(kind), "mixed") == 0;
    }
    fputs("Levels were taken against each participant's baseline", text);
    if (rested)
        fprintf(text, "; for %zu it was a rest period", rested);
    if (provisional)
        fprintf(text, "; for %zu it was provisional, from the session's first good signal",
                provisional);
    if (mixed)
        fprintf(text, "; for %zu it was provisional in some sessions", mixed);
    fputs(". ", text);
}

static void describe_data(FILE *text, const struct plan *plan,
                          const struct observations *observations)
{
    json_t *files = source_files();
    fprintf(text, "Models were trained with affectlab %s (seed %llu) on %s%s. ", affectd_version,
            (unsigned long long)plan->effort.seed,
            observations->simulated ? "simulated data in " : "", words_list(files).text);
    json_decref(files);
    if (observations->from_databases)
        fprintf(text,
                "Features were computed by the live engine %s %g s. A signal gave no features for "
                "a window in which under %.0f%% of it was good. Trials with no good signal, or "
                "under half a window long, were left out. A control was an input only where it "
                "was assigned. ",
                observations->whole_trials
                    ? "and averaged over each whole trial, in windows of"
                    : "at the end of each trial's longest unpaused stretch, in a window of up to",
                observations->window_s,
                100 * trial_least_good(&source.rules, observations->whole_trials));
    bool rated = false;
    for (size_t i = 0; i < observations->answer_count; i++)
        rated |= observations->answers[i].from_ratings;
    fprintf(text, "%sOnly clear preferences were used. There were %zu candidate features%s. ",
            rated ? "Two unequal ratings by one participant counted as a preference. " : "",
            observations->columns.count,
            plan->products ? ", and their products with each control" : "");
    if (observations->baselines)
        describe_baselines(text, observations->baselines);
}

static void describe_learner(FILE *text, const struct method *method, bool has_camera)
{
    if (method->learner == LEARNER_LOGISTIC) {
        fprintf(text,
                "Each model is a single-layer perceptron fitted by pairwise logistic regression, "
                "with a ridge penalty of d/%g on the standardised weights of its d inputs. ",
                PRIOR_LOG_ODDS_SD * PRIOR_LOG_ODDS_SD);
        if (method->camera_first && has_camera)
            fputs("The camera's weights were fitted alone, and then held while the rest were "
                  "fitted. ",
                  text);
        return;
    }
    fprintf(text,
            "Each model is a logistic perceptron with weights in [-%g, %g], the fittest of %d runs "
            "of neuro-evolution after " PAPER
            ": %d individuals, %d generations, linear rank selection, uniform "
            "crossover, Gaussian mutation (SD %g) of %g%% of weights, one elite, and a sigmoid "
            "fitness of steepness %g for a pair ordered rightly and %g otherwise. ",
            WEIGHT_LIMIT, WEIGHT_LIMIT, method->runs, method->evolution.population,
            method->evolution.generations, MUTATION_SD, 100 * MUTATION_CHANCE, STEEPNESS_RIGHT,
            STEEPNESS_WRONG);
}

static void describe_selection(FILE *text, const struct method *method, bool has_camera)
{
    static const char *const names[SELECTION_COUNT] = {
        NULL, "n-best selection", "sequential forward selection", "perceptron feature selection"};
    if (method->selection == SELECT_NONE)
        fputs("Every usable feature was an input. ", text);
    else
        fprintf(text, "Features were chosen by %s on %d-fold cross-validated %s%s. ",
                names[method->selection], method->folds,
                method->criterion == CRITERION_ACCURACY ? "accuracy" : "penalised likelihood",
                has_camera ? ", with the camera inputs forced in" : "");
}

static void describe_permutations(FILE *text, const struct plan *plan,
                                  const struct outcome *outcomes, size_t count)
{
    size_t reversed = 0;
    for (size_t i = 0; i < count; i++)
        reversed += outcomes[i].training.permutations.grouping == BY_PARTICIPANT;
    fprintf(text,
            "The p-value repeats that whole procedure on up to %zu permutations, stopping once %d "
            "do as well (Besag and Clifford). Each %s%s%s. ",
            plan->permutations, PERMUTATION_MATCHES_ENOUGH,
            reversed ? "reverses all the answers of randomly chosen participants" : "",
            reversed && reversed < count ? " or, for states with few participants, " : "",
            reversed < count ? "shuffles the trials that were compared with each other" : "");
}

void train_methods(struct report *report, const struct plan *plan, const struct outcome *outcomes,
                   size_t count)
{
    char *paragraph;
    size_t size;
    FILE *text = open_memstream(&paragraph, &size);
    if (!text)
        abort();
    bool lone = false;
    for (size_t i = 0; i < count; i++)
        lone |= outcomes[i].training.grouping != BY_PARTICIPANT;
    describe_data(text, plan, outcomes->dataset.observations);
    describe_learner(text, &plan->method, outcomes->dataset.preferences.camera_count);
    describe_selection(text, &plan->method, outcomes->dataset.preferences.camera_count);
    fprintf(text,
            "Accuracy is from nested cross-validation in up to %d folds of whole participants%s, "
            "with scaling, selection and fitting repeated inside each fold; a tie counts as a "
            "half. Its interval is Wilson's, widened for the likeness of one participant's pairs. ",
            method_test_folds(&plan->method),
            lone ? " (or, where there was only one, of pairs that share no trial)" : "");
    if (method_deals(&plan->method) > 1)
        fprintf(text, "It is the mean over %d random divisions into folds. ",
                method_deals(&plan->method));
    if (plan->permutations)
        describe_permutations(text, plan, outcomes, count);
    fprintf(text,
            "The intervals of weights come from %zu bootstrap samples of the same groups, with "
            "Bonferroni's correction for selected features.",
            bootstrap_count(&plan->method));
    fclose(text);
    report_heading(report, "Methods");
    report_paragraph(report, "%s", paragraph);
    report_note(report, "\"The paper\" on this page is " PAPER ".");
    free(paragraph);
}
