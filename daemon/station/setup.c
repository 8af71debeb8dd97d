#include "daemon/station/setup.h"

#include "daemon/lib/os/log.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"

void station_setup_begin(struct station_setup *setup, struct session *session, double time,
                         const struct station_config *config)
{
    struct problem problem;
    if (session_change(session, time, "setup", json_incref(config->setup), "config", &problem))
        log_error("%s: %s", config->name, problem.text);
    const char *kind = setup->declared ? "controls" : "ranges";
    if (setup->game_controls &&
        session_change(session, time, kind, json_incref(setup->game_controls), "game", &problem))
        log_warning("%s: the game's %s no longer apply: %s", config->name, kind, problem.text);
    json_decrefp(&setup->pending);
}

void station_setup_keep(struct station_setup *setup, const struct engine *engine, bool declared)
{
    json_t *description = engine_describe(engine);
    setup->declared |= declared;
    json_decref(setup->game_controls);
    setup->game_controls = setup->declared ? controls_to_json(&engine_setup(engine)->controls)
                                           : json_incref(json_object_get(description, "ranges"));
    json_decref(description);
}

void station_setup_reload(struct station_setup *setup, const struct station_config *old,
                          const struct station_config *config)
{
    const char *key;
    json_t *value;
    json_object_foreach (config->setup, key, value) {
        if (json_equal(value, json_object_get(old->setup, key)))
            continue;
        if (!setup->pending)
            setup->pending = json_object();
        json_object_set(setup->pending, key, value);
    }
}

/* A game's controls outlast the config's, and so do its ranges of those that the config keeps. */
static void keep_games_controls(struct station_setup *setup, json_t *changed)
{
    const json_t *controls = json_object_get(changed, "controls");
    if (setup->declared) {
        json_object_del(changed, "controls");
    } else if (controls && setup->game_controls) {
        const char *name;
        json_t *range;
        void *next;
        json_object_foreach_safe (setup->game_controls, next, name, range) {
            if (!json_object_get(controls, name))
                json_object_del(setup->game_controls, name);
        }
        json_object_set(changed, "ranges", setup->game_controls);
    }
}

void station_setup_apply(struct station_setup *setup, struct session *session, double time,
                         const struct station_config *config, json_t *warnings)
{
    json_t *changed = setup->pending;
    if (!changed)
        return;
    if (session_runs_condition(session)) {
        json_array_append_new(warnings, json_sprintf("%s: a study's game is running, so the new "
                                                     "steering waits until it has ended",
                                                     config->name));
        return;
    }
    setup->pending = NULL;
    keep_games_controls(setup, changed);
    struct problem problem;
    if (json_object_size(changed) &&
        session_change(session, time, "setup", json_incref(changed), "config", &problem) < 0) {
        problem_prefix(&problem, "%s: the config's goal replaces the one in use: ", config->name);
        json_array_append_new(warnings, json_text(problem.text));
        json_object_set(changed, "goal", json_object_get(config->setup, "goal"));
        if (session_change(session, time, "setup", json_incref(changed), "config", &problem) < 0)
            log_error("%s: %s", config->name, problem.text);
    }
    json_decref(changed);
}

void station_setup_release(struct station_setup *setup)
{
    json_decref(setup->game_controls);
    json_decref(setup->pending);
}
