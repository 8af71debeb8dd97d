/* One row per trial. */
#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "tools/affectlab/data/selection.h"
#include "tools/affectlab/export/exports.h"

int export_load_trials(struct export *export, struct problem *problem)
{
    if (export->trials.trial_count > 0)
        return 0;
    int result = trial_set_gather(&export->trials, export->database, selection.database,
                                  export->sessions, &export->rules, problem);
    if (result == 0)
        trial_set_finish(&export->trials);
    return result;
}

/* `others` holds the names of the controls beside the camera's, and of the game's inputs. */
static void put_header(struct table_writer *writer, json_t *others)
{
    static const char *const names[] = {
        "participant",      "session",       "order",  "name",   "condition",  "simulated",
        "start_time",       "end_time",      "paused", "window", "good_share", "exclusion",
        "exclusion_detail", "camera_source",
    };
    static const char *const later[] = {"tension", "fuzzy_arousal", "heart_share", "skin_share",
                                        "camera_origin"};
    table_put_names(writer, names, COUNT_OF(names));
    table_put_names(writer, axis_names, AXIS_COUNT);
    table_put_names(writer, feature_names, WINDOW_FEATURE_COUNT);
    table_put_names(writer, later, COUNT_OF(later));
    const char *name;
    json_t *unused;
    json_object_foreach (others, name, unused)
        table_put_text(writer, name);
    table_end_row(writer);
}

static double value_of(const struct stored_trial *trial, const char *name)
{
    const struct trial_control *control = trial_find_control(trial, name);
    return control ? control->value : row_number(trial->game_inputs, name);
}

static void put_trial(struct table_writer *writer, const struct stored_trial *trial, json_t *others)
{
    bool shown = false;
    enum control_origin origin = CONTROL_ASSIGNED;
    for (size_t i = 0; i < trial->control_count; i++) {
        shown |= trial->controls[i].shown;
        origin = trial->controls[i].origin > origin ? trial->controls[i].origin : origin;
    }
    table_put_text(writer, trial->participant);
    table_put_number(writer, (double)trial->session);
    table_put_number(writer, trial->order);
    table_put_text(writer, trial->name);
    table_put_text(writer, trial->condition);
    table_put_number(writer, trial->simulated);
    table_put_number(writer, trial->start_time);
    table_put_number(writer, trial->end_time);
    table_put_number(writer, trial->paused_s);
    table_put_number(writer, trial->features.filled_s);
    table_put_number(writer, trial->features.good_share);
    table_put_text(writer, trial_exclusion_names[trial->exclusion]);
    table_put_text(writer, trial->exclusion_detail);
    table_put_text(writer, shown ? "shown" : trial->control_count ? "steered" : NULL);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        table_put_number(writer, value_of(trial, axis_names[axis]));
    table_put_numbers(writer, trial->features.value, WINDOW_FEATURE_COUNT);
    const double later[] = {trial->tension, trial->fuzzy_arousal, trial->features.heart_share,
                            trial->features.skin_share};
    table_put_numbers(writer, later, COUNT_OF(later));
    table_put_text(writer, trial->control_count ? control_origin_names[origin] : NULL);
    const char *name;
    json_t *unused;
    json_object_foreach (others, name, unused)
        table_put_number(writer, value_of(trial, name));
    table_end_row(writer);
}

int export_trial_table(struct export *export, FILE *file, struct problem *problem)
{
    if (export_load_trials(export, problem) != 0)
        return -1;
    json_t *others = trial_set_control_names(&export->trials);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        json_object_del(others, axis_names[axis]);
    json_object_update_new(others, trial_set_input_names(&export->trials));
    struct table_writer writer = {.file = file};
    put_header(&writer, others);
    for (size_t i = 0; i < export->trials.trial_count; i++)
        put_trial(&writer, &export->trials.trials[i], others);
    json_decref(others);
    return 0;
}
