#include "tools/affectlab/steering/options.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/lib/config/config.h"
#include "daemon/lib/config/steering.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"
#include "tools/command/command.h"

static char *config_path, *station_name, *control_list, *model_list, *goal, *effects_path;
static int learns;

const struct poptOption steering_options[] = {
    {"config", 'c', POPT_ARG_STRING, &config_path, 0, "steer as a station of this config", "FILE"},
    {"station", 's', POPT_ARG_STRING, &station_name, 0, "which one (default: the first)", "NAME"},
    {"controls", 0, POPT_ARG_STRING, &control_list, 0,
     "names between commas, such as 'height, fog:rises'", "LIST"},
    {"models", 0, POPT_ARG_STRING, &model_list, 0,
     "model files, folders and 'default', between commas", "LIST"},
    {"goal", 0, POPT_ARG_STRING, &goal, 0, "such as 'tension hold 0.7'", "GOAL"},
    {"learn", 0, POPT_ARG_NONE, &learns, 0, "probe, and learn what each control does"},
    {"effects", 0, POPT_ARG_STRING, &effects_path, 0, "start from this output of 'effects --json'",
     "FILE"},
    POPT_TABLEEND,
};

bool steering_options_given(void)
{
    return config_path || station_name || control_list || model_list || goal || learns ||
           effects_path;
}

static json_t *station_setup(const struct config *config, struct problem *problem)
{
    const char **names = allocate(config->station_count, sizeof *names);
    for (size_t i = 0; i < config->station_count; i++)
        names[i] = config->stations[i].name;
    int index = station_name
                    ? name_choose("station", station_name, names, config->station_count, problem)
                    : 0;
    if (index < 0)
        problem_prefix(problem, "%s: ", config_path);
    else if (!station_name && config->station_count > 1)
        command_warn("steering as %s; --station chooses another", config->stations[0].name);
    free(names);
    return index < 0 ? NULL : json_copy(config->stations[index].setup);
}

static json_t *read_setup(struct problem *problem)
{
    if (!config_path)
        return steering_read(NULL, problem);
    struct config *config = config_load(config_path, problem);
    if (!config)
        return NULL;
    json_t *setup = station_setup(config, problem);
    config_free(config);
    return setup;
}

/* Takes over `value`, which is NULL if making it failed. */
static int change(struct engine *trial, const char *kind, json_t *value, struct problem *problem)
{
    int result = value ? change_apply(trial, kind, value, problem) : -1;
    json_decref(value);
    return result;
}

/* Replaces parts of the config's `setup`, trying each on an engine that has no goal yet. */
static int override(json_t *setup, struct engine *trial, struct problem *problem)
{
    const char *usual_goal = NULL;
    if (change_apply(trial, "controls", json_object_get(setup, "controls"), problem))
        return -1;
    if (control_list &&
        change(trial, "controls", steering_controls(control_list, problem), problem))
        return problem_prefix(problem, "--controls: ");
    const struct controls *controls = &engine_setup(trial)->controls;
    json_object_set_new(setup, "controls", controls_to_json(controls));
    if (model_list &&
        json_object_set_new(setup, "models",
                            steering_models(model_list, "", controls, &usual_goal, problem)))
        return -1;
    if (usual_goal && strcmp(json_string_value(json_object_get(setup, "goal")), GOAL_DEFAULT) == 0)
        json_object_set_new(setup, "goal", json_string(usual_goal));
    if (goal)
        json_object_set_new(setup, "goal", json_text(goal));
    if (learns)
        json_object_set_new(json_object_get(setup, "tuning"), "learn", json_true());
    if (effects_path &&
        json_object_set_new(setup, "effects", steering_effects(effects_path, problem)))
        return -1;
    json_t *without_goal = json_copy(setup);
    json_object_del(without_goal, "goal");
    return change(trial, "setup", without_goal, problem);
}

int steering_options_read(json_t **setup)
{
    *setup = NULL;
    if (station_name && !config_path)
        return command_misuse("--station needs --config");
    struct problem problem;
    struct engine *trial = required(engine_create());
    int status = EXIT_SUCCESS;
    *setup = read_setup(&problem);
    if (!*setup || override(*setup, trial, &problem))
        status = command_fail(&problem);
    else if (change_apply(trial, "goal", json_object_get(*setup, "goal"), &problem))
        status = command_misuse("--goal '%s': %s",
                                json_string_value(json_object_get(*setup, "goal")), problem.text);

    json_t *description = engine_describe(trial);
    const json_t *warnings = json_object_get(description, "warnings");
    for (size_t i = 0; status == EXIT_SUCCESS && i < json_array_size(warnings); i++)
        command_warn("%s", json_string_value(json_array_get(warnings, i)));
    json_decref(description);
    engine_destroy(trial);
    return status;
}
