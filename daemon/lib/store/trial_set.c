/* What follows from a set of trials as a whole. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/trials.h"
#include "model/base/distributions.h"
#include "model/base/memory.h"
#include "model/base/random.h"

/* Beyond twice this many ratings by one person, each meets that many others and not all, so that
 * the pairs grow no faster than the ratings. */
#define PARTNERS_EACH_WAY 25
#define INDEPENDENT_TRIALS_LEAST 6
#define FOLLOWING_P 0.01

static void pair_two(struct trial_set *set, size_t one, size_t other)
{
    struct stored_answer a = set->answers[one], b = set->answers[other];
    if (!(a.rating > b.rating || a.rating < b.rating))
        return;
    set->answers =
        reserve(set->answers, &set->answer_capacity, set->answer_count + 1, sizeof *set->answers);
    set->answers[set->answer_count++] =
        (struct stored_answer){.question = text_copy(a.question),
                               .choice = STORED_FIRST,
                               .rating = NAN,
                               .first = a.rating > b.rating ? a.second : b.second,
                               .second = a.rating > b.rating ? b.second : a.second,
                               .from_ratings = true};
}

static void pair_group(struct trial_set *set, const json_t *group)
{
    size_t count = json_array_size(group), *members = allocate(count, sizeof *members);
    for (size_t i = 0; i < count; i++)
        members[i] = (size_t)json_integer_value(json_array_get(group, i));
    bool sampled = count > 2 * PARTNERS_EACH_WAY + 1;
    struct random random = random_seeded(0, count);
    if (sampled)
        random_shuffle(&random, members, count);
    for (size_t i = 0; i < count; i++)
        for (size_t k = i + 1; k < (sampled ? i + 1 + PARTNERS_EACH_WAY : count); k++)
            pair_two(set, members[i], members[k % count]);
    free(members);
}

/* One person's ratings can be compared with each other, but not with another's. */
static void pair_ratings(struct trial_set *set)
{
    json_t *groups = json_object(), *group;
    for (size_t i = 0; i < set->answer_count; i++) {
        const struct stored_answer *answer = &set->answers[i];
        if (answer->choice != STORED_RATING)
            continue;
        char *key = text_format("%zu %s%s", strlen(answer->question), answer->question,
                                set->trials[answer->second].participant);
        group = json_object_get(groups, key);
        if (!group)
            json_object_set_new_nocheck(groups, key, group = json_array());
        json_array_append_new(group, json_integer((json_int_t)i));
        free(key);
    }
    const char *key;
    json_object_foreach (groups, key, group)
        pair_group(set, group);
    json_decref(groups);
}

static struct trial_control *shown_while_adapting(const struct stored_trial *trial,
                                                  const char *name)
{
    struct trial_control *control = trial_find_control(trial, name);
    return control && control->shown && control->origin == CONTROL_ADAPTED ? control : NULL;
}

/* A game may ignore a controller that is left running. Then what it showed varies from trial to
 * trial, and does not correlate with what was steered. */
static bool ignored_controller(const struct trial_set *set, const char *name)
{
    double count = 0, shown = 0, steered = 0, shown_squares = 0, steered_squares = 0, products = 0;
    for (size_t i = 0; i < set->trial_count; i++) {
        const struct trial_control *control = shown_while_adapting(&set->trials[i], name);
        if (!control)
            continue;
        double x = control->value - shown, y = control->steered - steered;
        shown += x / ++count;
        steered += y / count;
        shown_squares += x * (control->value - shown);
        steered_squares += y * (control->steered - steered);
        products += x * (control->steered - steered);
    }
    if (count < INDEPENDENT_TRIALS_LEAST || shown_squares == 0)
        return false;
    double r = steered_squares > 0 ? products / sqrt(shown_squares * steered_squares) : 0;
    return r * r < 1 && student_test(r * sqrt((count - 2) / (1 - r * r)), count - 2) > FOLLOWING_P;
}

void trial_set_finish(struct trial_set *set)
{
    pair_ratings(set);
    json_t *names = trial_set_control_names(set), *unused;
    const char *name;
    json_object_foreach (names, name, unused) {
        if (!ignored_controller(set, name))
            continue;
        for (size_t i = 0; i < set->trial_count; i++) {
            struct trial_control *control = shown_while_adapting(&set->trials[i], name);
            if (control)
                control->origin = CONTROL_ASSIGNED;
        }
    }
    json_decref(names);
}

json_t *trial_set_control_names(const struct trial_set *set)
{
    json_t *met = json_object(), *names = json_object();
    for (size_t i = 0; i < set->trial_count; i++)
        for (size_t k = 0; k < set->trials[i].control_count; k++)
            json_object_set_new(met, set->trials[i].controls[k].name, json_true());
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (json_object_get(met, axis_names[axis]))
            json_object_set_new(names, axis_names[axis], json_true());
    json_object_update_new(names, met);
    return names;
}

json_t *trial_set_input_names(const struct trial_set *set)
{
    json_t *names = json_object();
    for (size_t i = 0; i < set->trial_count; i++)
        json_object_update(names, set->trials[i].game_inputs);
    return names;
}
