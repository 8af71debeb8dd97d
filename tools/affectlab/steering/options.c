#include "tools/affectlab/steering/options.h"

#include <stdlib.h>

#include "daemon/lib/config/config.h"
#include "daemon/lib/config/steering.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"
#include "tools/command/command.h"

static char *config_path, *station_name, *model_list, *goal;

const struct poptOption steering_options[] = {
    {"config", 'c', POPT_ARG_STRING, &config_path, 0, "steer as a station of this config", "FILE"},
    {"station", 's', POPT_ARG_STRING, &station_name, 0, "which one (default: the first)", "NAME"},
    {"models", 0, POPT_ARG_STRING, &model_list, 0,
     "model files, folders and 'default', between commas", "LIST"},
    {"goal", 0, POPT_ARG_STRING, &goal, 0, "such as 'fun hold 0.7'", "GOAL"},
    POPT_TABLEEND,
};

bool steering_options_given(void)
{
    return config_path || station_name || model_list || goal;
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

int steering_options_apply(struct engine *engine)
{
    if (station_name && !config_path)
        return command_misuse("--station needs --config");
    struct problem problem;
    json_t *setup = read_setup(&problem);
    if (!setup || change_apply(engine, "controls", json_object_get(setup, "controls"), &problem) ||
        (model_list &&
         json_object_set_new(
             setup, "models",
             steering_models(model_list, "", &engine_setup(engine)->controls, &problem)))) {
        json_decref(setup);
        return command_fail(&problem);
    }
    json_t *wanted = goal ? json_text(goal) : json_incref(json_object_get(setup, "goal"));
    json_object_del(setup, "goal");
    int status = EXIT_SUCCESS;
    if (change_apply(engine, "setup", setup, &problem))
        status = command_fail(&problem);
    else if (change_apply(engine, "goal", wanted, &problem))
        status = command_misuse("--goal '%s': %s", json_string_value(wanted), problem.text);
    json_decref(wanted);
    json_decref(setup);

    json_t *description = engine_describe(engine);
    const json_t *warnings = json_object_get(description, "warnings");
    for (size_t i = 0; status == EXIT_SUCCESS && i < json_array_size(warnings); i++)
        command_warn("%s", json_string_value(json_array_get(warnings, i)));
    json_decref(description);
    return status;
}
