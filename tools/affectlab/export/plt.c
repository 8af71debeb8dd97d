/* Objects and ranks for the Preference Learning Toolbox, which takes only whole-number ids and
 * numbers with none missing. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/store/row.h"
#include "model/base/memory.h"
#include "tools/affectlab/export/exports.h"
#include "tools/affectlab/export/file_labels.h"
#include "tools/command/command.h"

struct plt {
    const struct trial_set *set;
    const char *folder;
    long *ids; /* of each trial; -1 for one left out */
    size_t object_count, pair_count, ties, unusable;
};

static double input_of(const struct stored_trial *trial, const char *name)
{
    int feature = name_find(name, feature_names, WINDOW_FEATURE_COUNT);
    if (feature >= 0)
        return trial->features.value[feature];
    return game_input_name(name) ? row_number(trial->game_inputs, name)
                                 : trial_assigned_value(trial, name);
}

/* As the keys of an object. */
static json_t *complete_inputs(const struct plt *plt)
{
    json_t *inputs = trial_set_control_names(plt->set), *unused;
    for (int feature = 0; feature < WINDOW_FEATURE_COUNT; feature++)
        json_object_set_new(inputs, feature_names[feature], json_true());
    json_object_update_new(inputs, trial_set_input_names(plt->set));
    char missing[1024] = "";
    const char *name;
    void *next;
    json_object_foreach_safe (inputs, next, name, unused) {
        bool complete = true;
        for (size_t i = 0; i < plt->set->trial_count; i++)
            complete &= plt->ids[i] < 0 || isfinite(input_of(&plt->set->trials[i], name));
        if (complete)
            continue;
        snprintf(missing + strlen(missing), sizeof missing - strlen(missing), " %s", name);
        json_object_del(inputs, name);
    }
    if (*missing)
        command_warn("left out, since some trial lacks them or did not assign them:%s", missing);
    return inputs;
}

static void write_objects(const struct plt *plt, struct table_writer *writer)
{
    json_t *inputs = complete_inputs(plt), *unused;
    const char *name;
    table_put_text(writer, "id");
    json_object_foreach (inputs, name, unused)
        table_put_text(writer, name);
    table_end_row(writer);
    for (size_t i = 0; i < plt->set->trial_count; i++) {
        if (plt->ids[i] < 0)
            continue;
        table_put_number(writer, (double)plt->ids[i]);
        json_object_foreach (inputs, name, unused)
            table_put_number(writer, input_of(&plt->set->trials[i], name));
        table_end_row(writer);
    }
    json_decref(inputs);
}

static void write_key(const struct plt *plt, struct table_writer *writer)
{
    fputs("id,participant,session,order,condition,simulated\n", writer->file);
    for (size_t i = 0; i < plt->set->trial_count; i++) {
        const struct stored_trial *trial = &plt->set->trials[i];
        if (plt->ids[i] < 0)
            continue;
        table_put_number(writer, (double)plt->ids[i]);
        table_put_text(writer, trial->participant);
        table_put_numbers(writer, (double[]){(double)trial->session, trial->order}, 2);
        table_put_text(writer, trial->condition);
        table_put_number(writer, trial->simulated);
        table_end_row(writer);
    }
}

static int write_file(const struct plt *plt, const char *name,
                      void (*write)(const struct plt *, struct table_writer *),
                      struct problem *problem)
{
    struct table_writer writer = {.file = output_open(plt->folder, name, problem)};
    if (writer.file)
        write(plt, &writer);
    return output_close(writer.file, 0, problem);
}

static void put_pair(struct plt *plt, FILE *file, size_t preferred, size_t other)
{
    fprintf(file, "%ld,%ld\n", plt->ids[preferred], plt->ids[other]);
    plt->pair_count++;
}

static int write_ranks(struct plt *plt, const char *question, const char *name,
                       struct problem *problem)
{
    FILE *file = output_open(plt->folder, name, problem);
    if (!file)
        return -1;
    fputs("preferred,other\n", file);
    for (size_t i = 0; i < plt->set->answer_count; i++) {
        const struct stored_answer *answer = &plt->set->answers[i];
        if (answer->choice == STORED_RATING || strcmp(answer->question, question) != 0)
            continue;
        if (plt->ids[answer->first] < 0 || plt->ids[answer->second] < 0)
            plt->unusable++;
        else if (answer->choice == STORED_FIRST)
            put_pair(plt, file, answer->first, answer->second);
        else if (answer->choice == STORED_SECOND)
            put_pair(plt, file, answer->second, answer->first);
        else
            plt->ties++;
    }
    return output_close(file, 0, problem);
}

static int write_all_ranks(struct plt *plt, struct problem *problem)
{
    json_t *labels = json_object();
    int result = 0;
    for (size_t i = 0; i < plt->set->answer_count && result == 0; i++) {
        const char *question = plt->set->answers[i].question;
        if (json_object_get(labels, question))
            continue;
        char *name = text_format("ranks-%s.csv", distinct_label(labels, question, "_-"));
        result = write_ranks(plt, question, name, problem);
        free(name);
    }
    json_decref(labels);
    return result;
}

int export_plt(struct export *export, const char *folder, struct problem *problem)
{
    if (export_load_trials(export, problem) != 0)
        return -1;
    const struct trial_set *set = &export->trials;
    struct plt plt = {set, folder, allocate(set->trial_count + 1, sizeof *plt.ids)};
    for (size_t i = 0; i < set->trial_count; i++)
        plt.ids[i] = set->trials[i].exclusion == TRIAL_COUNTS ? (long)plt.object_count++ : -1;
    int result = write_all_ranks(&plt, problem);
    if (result == 0 && plt.pair_count == 0)
        result = problem_set(problem,
                             "no preferences to export: %zu of %zu trials count, and there are %zu "
                             "answers; '--table trials' says why a trial is left out",
                             plt.object_count, set->trial_count, set->answer_count);
    if (result == 0 && (write_file(&plt, "objects.csv", write_objects, problem) != 0 ||
                        write_file(&plt, "key.csv", write_key, problem) != 0))
        result = -1;
    if (result == 0)
        fprintf(stderr,
                "%zu of %zu trials, and %zu pairs. Answers left out: %zu 'both' or 'neither', %zu "
                "about a trial that does not count.\n",
                plt.object_count, set->trial_count, plt.pair_count, plt.ties,
                plt.unusable + set->orphan_answers);
    free(plt.ids);
    return result;
}
