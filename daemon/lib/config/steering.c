#include "daemon/lib/config/steering.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/config/service_paths.h"
#include "daemon/lib/os/places.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/change/setup.h"
#include "proto/files/model_file.h"
#include "proto/json/file.h"

#define SHIPPED "default"
#define KEY_SIZE 48
#define EFFECTS_BYTES_MOST (1 << 20)
/* Whoever has trained a model of fun means to steer by it. */
#define GOAL_FOR_OWN_FUN "fun hold 0.7"

/* Both objects are keyed by state. A shipped model has no path. */
struct model_set {
    json_t *models, *paths;
    const struct controls *controls;
};

/* The user's model takes the place of a shipped one for the same state. */
static int add_file(struct model_set *set, const char *path, bool shipped, struct problem *problem)
{
    /* A shipped model is left out where its controls are absent; in the user's own that is a slip.
     */
    json_t *model = model_file_read_for(path, shipped ? NULL : set->controls, problem);
    if (!model)
        return -1;
    const char *state = json_string_value(json_object_get(model, "state"));
    const char *other = json_string_value(json_object_get(set->paths, state));
    int result = 0;
    if (!other) {
        json_object_set(set->models, state, model);
        if (!shipped)
            json_object_set_new(set->paths, state, json_string_nocheck(path));
    } else if (!shipped) {
        result = problem_set(problem, "%s and %s both estimate '%s'", other, path, state);
    }
    json_decref(model);
    if (json_object_size(set->models) > MODELS_MOST)
        return problem_set(problem, "more than the limit of %d models", MODELS_MOST);
    return result;
}

static int is_model_name(const struct dirent *entry)
{
    const char *ending = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && ending && strcasecmp(ending, ".json") == 0;
}

static int add_path(struct model_set *set, const char *path, bool shipped, struct problem *problem)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_model_name, alphasort);
    if (count < 0)
        return errno == ENOTDIR ? add_file(set, path, shipped, problem)
                                : problem_set(problem, "%s: %s", path, strerror(errno));
    int result = count ? 0 : problem_set(problem, "%s: the folder has no .json files", path);
    for (int i = 0; i < count; i++) {
        char *file = text_format("%s/%s", path, entries[i]->d_name);
        if (result == 0)
            result = add_file(set, file, shipped, problem);
        free(file);
        free(entries[i]);
    }
    free(entries);
    return result;
}

static int add_entry(struct model_set *set, const char *beside, char *entry,
                     struct problem *problem)
{
    entry += strspn(entry, " \t\"");
    for (size_t end = strlen(entry); end > 0 && strchr(" \t\"", entry[end - 1]); end--)
        entry[end - 1] = '\0';
    if (!*entry)
        return 0;
    bool shipped = strcasecmp(entry, SHIPPED) == 0;
    char *path = shipped ? place_path(PLACE_MODELS) : path_beside(beside, entry);
    int result = add_path(set, path, shipped, problem);
    free(path);
    return result;
}

json_t *steering_models(const char *list, const char *beside, const struct controls *controls,
                        const char **usual_goal, struct problem *problem)
{
    struct model_set set = {json_object(), json_object(), controls};
    char *entries = text_copy(list), *rest = entries;
    int result = 0;
    while (rest && result == 0)
        result = add_entry(&set, beside, strsep(&rest, ","), problem);
    if (result == 0 && json_object_size(set.models) == 0)
        result = problem_set(problem, "expected files, folders or '" SHIPPED "', between commas");
    json_t *models = result ? NULL : json_array(), *model;
    const char *state;
    json_object_foreach (set.models, state, model) {
        json_array_append(models, model);
    }
    *usual_goal = json_object_get(set.paths, "fun") ? GOAL_FOR_OWN_FUN : GOAL_DEFAULT;
    json_decref(set.models);
    json_decref(set.paths);
    free(entries);
    return models;
}

/* Takes over `value`. Trying each key's change by itself ties a failure to its line. */
static int try_change(struct engine *trial, const char *kind, json_t *value,
                      const struct section *section, const char *key, struct problem *problem)
{
    int result = value ? change_apply(trial, kind, value, problem) : -1;
    json_decref(value);
    return result && section->name ? section_blame(section, key, problem) : result;
}

json_t *steering_effects(const char *path, struct problem *problem)
{
    json_t *file = json_file_read(path, EFFECTS_BYTES_MOST, problem);
    json_t *effects = json_incref(json_object_get(file, "controls"));
    struct control_beliefs unused;
    if (file && beliefs_from_json(effects, &unused, problem)) {
        problem_prefix(problem, "%s: not the output of 'affectlab effects --json': ", path);
        json_decref(effects);
        effects = NULL;
    }
    json_decref(file);
    return effects;
}

static int read_learning(struct section *section, struct engine *trial, struct problem *problem)
{
    bool learn = false;
    char *path = section_path(section, "effects");
    bool failed =
        section_flag(section, "learn", &learn, problem) ||
        try_change(trial, "tuning", json_pack("{sb}", "learn", learn), section, "learn", problem) ||
        (path && try_change(trial, "effects", steering_effects(path, problem), section, "effects",
                            problem));
    free(path);
    return failed ? -1 : 0;
}

static int read_tuning(struct section *section, struct engine *trial, struct problem *problem)
{
    for (size_t i = 0; i < TUNING_KEY_COUNT; i++) {
        const struct number_key *key = &tuning_keys[i];
        double number = NAN;
        if (section_number(section, key->name, key->least, key->most, &number, problem) ||
            (!isnan(number) && try_change(trial, "tuning", json_pack("{sf}", key->name, number),
                                          section, key->name, problem)))
            return -1;
    }
    return 0;
}

/* Low and High go together, and so do the limits, since half of a pair may make no sense. */
static int read_range(struct section *section, const char *axis, struct engine *trial,
                      struct problem *problem)
{
    for (size_t first = 0; first < RANGE_KEY_COUNT; first += 2) {
        json_t *range = json_object(), *change = json_pack("{so}", axis, range);
        char name[KEY_SIZE], given[KEY_SIZE] = "";
        for (size_t i = first; i < first + 2 && i < RANGE_KEY_COUNT; i++) {
            const struct number_key *key = &range_keys[i];
            double number = NAN;
            snprintf(name, sizeof name, "%s_%s", axis, key->name);
            if (section_number(section, name, key->least, key->most, &number, problem)) {
                json_decref(change);
                return -1;
            }
            if (json_object_set_new(range, key->name, json_real(number)) == 0)
                memcpy(given, name, sizeof given);
        }
        if (try_change(trial, "ranges", change, section, given, problem))
            return -1;
    }
    return 0;
}

json_t *steering_controls(const char *list, struct problem *problem)
{
    struct controls controls = {0};
    json_t *declared = json_object();
    char *names = text_copy(list), *rest;
    for (char *letter = names; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    for (char *name = strtok_r(names, ", \t", &rest); name && declared;
         name = strtok_r(NULL, ", \t", &rest)) {
        char *direction = name;
        strsep(&direction, ":");
        json_object_set_new(declared, name, json_pack("{ss*}", "tension", direction));
        if (!controls_add(&controls, name, NULL, problem)) {
            json_decref(declared);
            declared = NULL;
        }
    }
    free(names);
    return declared;
}

/* Its speed and direction. Declaring again keeps all that is not given. */
static int read_manner(struct section *section, const char *name, struct engine *trial,
                       struct problem *problem)
{
    struct controls controls = engine_setup(trial)->controls;
    struct control *control = &controls.items[controls_find(&controls, name)];
    int direction = (int)control->tension;
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%s_speed", name);
    if (section_number(section, key, 0, CONTROL_SPEED_MOST, &control->speed, problem))
        return -1;
    snprintf(key, sizeof key, "%s_tension", name);
    if (section_choice(section, key, direction_names, DIRECTION_COUNT, &direction, problem))
        return -1;
    control->tension = (enum direction)direction;
    return try_change(trial, "controls", controls_to_json(&controls), section, key, problem);
}

static int read_controls(struct section *section, struct engine *trial, struct problem *problem)
{
    const char *list = section_text(section, "controls");
    if (list && try_change(trial, "controls", steering_controls(list, problem), section, "controls",
                           problem))
        return -1;
    const struct controls controls = engine_setup(trial)->controls;
    for (size_t i = 0; i < controls.count; i++)
        if (read_range(section, controls.items[i].name, trial, problem) ||
            read_manner(section, controls.items[i].name, trial, problem))
            return -1;
    return 0;
}

static int read_goal(struct section *section, const char *usual, struct engine *trial,
                     struct problem *problem)
{
    const char *goal = section_text(section, "goal");
    if (goal)
        return try_change(trial, "goal", json_string_nocheck(goal), section, "goal", problem);
    if (try_change(trial, "goal", json_string(usual), section, "goal", problem) == 0)
        return 0;
    problem_set(problem,
                "none of these estimates tension, which the default goal names; add a line "
                "such as 'goal = %s hold 0.7'",
                engine_setup(trial)->models[0]->state);
    return section_blame(section, "models", problem);
}

/* Only root edits the service's config, so its group's models count without being named there. */
static const char *usual_models(const char *config_path)
{
    if (!is_service_config(config_path))
        return SHIPPED;
    struct dirent **entries = NULL;
    int count = scandir(SERVICE_MODELS, &entries, is_model_name, NULL);
    bool none = count == 0 || (count < 0 && errno == ENOENT);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return none ? SHIPPED : SHIPPED ", " SERVICE_MODELS;
}

static json_t *read_setup(struct section *section, struct engine *trial, struct problem *problem)
{
    if (read_controls(section, trial, problem))
        return NULL;
    const char *list = section_text(section, "models"), *usual_goal;
    json_t *models = steering_models(list ? list : usual_models(section->path), section->path,
                                     &engine_setup(trial)->controls, &usual_goal, problem);
    /* With the usual models, it is a control's name that clashes. */
    const char *blamed = !list && models ? "controls" : "models";
    if (try_change(trial, "models", json_incref(models), section, blamed, problem) ||
        read_goal(section, usual_goal, trial, problem) || read_tuning(section, trial, problem) ||
        read_learning(section, trial, problem)) {
        json_decref(models);
        return NULL;
    }
    json_t *setup = setup_to_json(engine_setup(trial));
    json_object_set_new(setup, "models", models);
    return setup;
}

json_t *steering_read(struct section *section, struct problem *problem)
{
    struct sections none = {0};
    if (!section) {
        none = (struct sections){.items = allocate(1, sizeof *none.items), .count = 1};
        section = none.items;
        section->path = text_copy("");
    }
    struct engine *trial = required(engine_create());
    json_t *setup = read_setup(section, trial, problem);
    engine_destroy(trial);
    sections_free(&none);
    return setup;
}
