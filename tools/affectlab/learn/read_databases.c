#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "tools/affectlab/learn/losses.h"
#include "tools/affectlab/learn/observations.h"

/* Neither is ever a model's input: tension was itself fitted, and live models cannot read them. */
static const char *const estimate_names[] = {"tension", "fuzzy_arousal"};

static double value_of(const struct stored_trial *trial, const char *name)
{
    int feature = name_find(name, feature_names, WINDOW_FEATURE_COUNT);
    if (feature >= 0)
        return trial->features.value[feature];
    int estimate = name_find(name, estimate_names, COUNT_OF(estimate_names));
    if (estimate >= 0)
        return estimate == 0 ? trial->tension : trial->fuzzy_arousal;
    return row_number(trial->game_inputs, name);
}

static void add_trial(struct observations *observations, const struct stored_trial *trial)
{
    double controls[CONTROLS_MOST];
    for (size_t i = 0; i < observations->controls.count; i++)
        controls[i] = trial_assigned_value(trial, observations->controls.items[i].name);
    char *id = text_format("%s:%lld:%d", trial->database, (long long)trial->session, trial->order);
    /* Only a damaged database can number two trials alike. */
    if (name_list_find(&observations->ids, id) != NOT_LISTED) {
        char *repeated = id;
        id = text_format("%s (row %zu)", repeated, observations->ids.count + 1);
        free(repeated);
    }
    /* A game may name each trial differently, and then its settings say more of the variant. */
    bool set_apart = trial->condition || observations->controls.count;
    struct object *object = observations_add_object(
        observations, id, set_apart ? trial->condition : trial->name, controls);
    free(id);
    object->participant = name_list_add(&observations->participants, trial->participant);
    object->exclusion = trial->exclusion;
    for (size_t column = 0; column < observations->columns.count; column++)
        object->values[column] = value_of(trial, observations->columns.names[column]);
    if (trial->has_baseline) {
        object->rest = allocate(FEATURE_COUNT, sizeof(double));
        memcpy(object->rest, trial->baseline.features.value, FEATURE_COUNT * sizeof(double));
        object->provisional = trial->baseline.provisional;
    }
}

/* A control is an input if it was assigned in any trial that counts. The first such trial's range
 * stands for all. */
static int take_control(struct observations *observations, const struct trial_set *set,
                        const char *name, struct problem *problem)
{
    size_t origins[CONTROL_ORIGIN_COUNT] = {0}, differing = 0;
    const struct trial_control *first = NULL;
    for (size_t i = 0; i < set->trial_count; i++) {
        const struct trial_control *control = trial_find_control(&set->trials[i], name);
        if (!control || set->trials[i].exclusion)
            continue;
        origins[control->origin]++;
        if (control->origin != CONTROL_ASSIGNED)
            continue;
        first = first ? first : control;
        differing += control->low != first->low || control->high != first->high;
    }
    if (origins[CONTROL_UNSEEN])
        sentence_add(observations->notes,
                     "%s is no input in %zu trials, where it was never shown: they replay a "
                     "recording.",
                     name, origins[CONTROL_UNSEEN]);
    if (origins[CONTROL_ADAPTED])
        sentence_add(observations->notes,
                     "%s is no input in %zu trials, where the controller chose it from the body. "
                     "Only a setting that a study or a game assigns can show what it does.",
                     name, origins[CONTROL_ADAPTED]);
    if (differing)
        sentence_add(observations->notes,
                     "%zu trials had another range of %s than the first. All are compared in the "
                     "game's units, on the first trial's range.",
                     differing, name);
    if (!first)
        return 0;
    struct control *control = controls_add(&observations->controls, name, NULL, problem);
    if (!control)
        return problem_set(problem, "%s; --ignore leaves one out", problem->text);
    control->range = (struct axis_range){first->low, first->high};
    return 0;
}

static int take_controls(struct observations *observations, const struct trial_set *set,
                         const struct column_filter *filter, struct problem *problem)
{
    const struct column_filter unless_ignored = {NULL, filter->ignore};
    json_t *names = trial_set_control_names(set), *unused;
    const char *name;
    int status = 0;
    json_object_foreach (names, name, unused)
        if (!status && column_filter_keeps(&unless_ignored, name))
            status = take_control(observations, set, name, problem);
    json_decref(names);
    return status;
}

static void offer_column(struct observations *observations, const struct column_filter *filter,
                         const char *name)
{
    if (column_filter_keeps(filter, name))
        name_list_add(&observations->columns, name);
}

static int take_columns(struct observations *observations, const struct trial_set *set,
                        const struct column_filter *filter, struct problem *problem)
{
    for (int feature = 0; feature < WINDOW_FEATURE_COUNT; feature++)
        offer_column(observations, filter, feature_names[feature]);
    for (size_t i = 0; filter->body_only && i < COUNT_OF(estimate_names); i++)
        offer_column(observations, filter, estimate_names[i]);
    json_t *names = trial_set_input_names(set), *unused;
    const char *name;
    json_object_foreach (names, name, unused)
        if (!filter->body_only)
            offer_column(observations, filter, name);
    json_decref(names);
    if (observations->columns.count > COLUMNS_MOST)
        return problem_set(problem,
                           "more than the limit of %d features and game inputs; narrow "
                           "them with --features",
                           COLUMNS_MOST);
    return 0;
}

static void note_trials(struct observations *observations, const struct trial_set *set)
{
    size_t counted = 0, whole = 0, shorter = 0, simulated = 0;
    for (size_t i = 0; i < set->trial_count; i++) {
        const struct stored_trial *trial = &set->trials[i];
        if (trial->exclusion)
            continue;
        counted++;
        whole += trial->whole;
        shorter += trial->features.filled_s < observations->window_s - 1;
        simulated += trial->simulated;
    }
    json_t *notes = observations->notes;
    sentence_add(notes, "%zu of %zu trials count.", counted, set->trial_count);
    if (whole)
        sentence_add(notes,
                     "%zu trials are covered whole: each feature is its mean over windows of %g s.",
                     whole, observations->window_s);
    observations->whole_trials = whole;
    observations->losses = losses_count(set);
    if (shorter)
        sentence_add(notes,
                     "%zu trials are shorter than the %g s window, so their ranges and times run "
                     "smaller than they will live; --window sets a length that they fill.",
                     shorter, observations->window_s);
    if (simulated)
        sentence_add(notes, "%zu trials are simulated.", simulated);
    if (set->repeated_sessions)
        sentence_add(notes,
                     "%zu sessions came twice, and the copy named first was used. To use the "
                     "newer, combine the databases with 'affectlab merge'.",
                     set->repeated_sessions);
    if (set->orphan_answers)
        sentence_add(notes, "%zu answers name a trial that is not there.", set->orphan_answers);
    observations->simulated = simulated;
}

/* A game may ask anything, and one question that cannot name a state must not block the rest. */
static int take_answers(struct observations *observations, const struct trial_set *set,
                        struct problem *problem)
{
    size_t nameless = 0, ratings = 0, pairs = 0;
    for (size_t i = 0; i < set->answer_count; i++) {
        const struct stored_answer *stored = &set->answers[i];
        size_t state = observations_add_state(observations, stored->question, problem);
        if (observations->states.count > STATES_MOST)
            return -1;
        if (state == NOT_LISTED) {
            nameless += !stored->from_ratings;
            continue;
        }
        ratings += stored->choice == STORED_RATING;
        pairs += stored->from_ratings;
        observations_add_answer(
            observations,
            (struct answer){state, observations->objects[stored->second].participant, stored->first,
                            stored->second, stored->choice, stored->rating, stored->from_ratings});
    }
    if (ratings)
        sentence_add(observations->notes, "%zu ratings make %zu pairs within participants.",
                     ratings, pairs);
    if (nameless)
        sentence_add(observations->notes, "%zu answers are left out, since %s.", nameless,
                     problem->text);
    return 0;
}

int observations_take_trials(struct observations *observations, const struct trial_set *set,
                             const struct column_filter *filter, struct problem *problem)
{
    observations->from_databases = observations->in_playing_order = true;
    observations->states_named = true;
    note_trials(observations, set);
    if ((!filter->body_only && take_controls(observations, set, filter, problem)) ||
        take_columns(observations, set, filter, problem))
        return -1;
    for (size_t i = 0; i < set->trial_count; i++)
        add_trial(observations, &set->trials[i]);
    return take_answers(observations, set, problem);
}

int observations_read_databases(struct observations *observations, const char *const *paths,
                                const struct trial_rules *rules, const struct column_filter *filter,
                                struct problem *problem)
{
    observations->window_s = rules->window_s;
    struct trial_set set = {0};
    int status = 0;
    for (; *paths && !status; paths++)
        status = trial_set_add(&set, *paths, 0, rules, problem);
    if (!status) {
        trial_set_finish(&set);
        status = observations_take_trials(observations, &set, filter, problem);
    }
    trial_set_release(&set);
    return status;
}
