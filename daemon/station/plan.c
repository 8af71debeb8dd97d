#include "daemon/station/plan.h"

#include <stdlib.h>

#include "daemon/lib/config/addresses.h"
#include "daemon/lib/config/goal_signals.h"
#include "daemon/lib/ports/source_settings.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"

static void warn(struct plan *plan, char *text)
{
    json_array_append_new(plan->warnings, json_text(text));
    free(text);
}

static void warn_of_public_endpoints(struct plan *plan)
{
    static const char *const consequences[ENDPOINT_COUNT] = {
        [ENDPOINT_CAMERA] = "anyone there can read the camera",
        [ENDPOINT_GAME] = "requests need the token, which travels unencrypted",
        [ENDPOINT_MONITOR] = "anyone there can read the players' raw signals",
        [ENDPOINT_CONTROL] = "whoever has the token can act as the operator",
        [ENDPOINT_WEB] = "requests need a token, which travels unencrypted",
    };
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++)
        if (address_is_public(plan->config->address[endpoint]))
            warn(plan, text_format("%s = %s is open to the network: %s", endpoint_names[endpoint],
                                   plan->config->address[endpoint], consequences[endpoint]));
}

static void warn_of_models(struct plan *plan, const struct station_config *station)
{
    struct problem problem;
    struct engine *engine = engine_create();
    change_apply(engine, "setup", station->setup, &problem);
    json_t *description = engine_describe(engine), *warning;
    size_t index;
    json_array_foreach (json_object_get(description, "warnings"), index, warning)
        warn(plan, text_format("%s: %s", station->name, json_string_value(warning)));
    json_decref(description);
    engine_destroy(engine);
}

struct plan *plan_create(struct config *config, struct problem *problem)
{
    if (!config)
        return NULL;
    struct plan *plan = allocate(1, sizeof *plan);
    *plan = (struct plan){config, allocate(config->station_count, sizeof *plan->settings),
                          json_array()};
    warn_of_public_endpoints(plan);
    for (size_t i = 0; i < config->station_count; i++) {
        if (services_load(&config->stations[i], &plan->settings[i], problem) < 0) {
            plan_free(plan);
            return NULL;
        }
        if (i == 0 || config->stations[i].setup != config->stations[i - 1].setup)
            warn_of_models(plan, &config->stations[i]);
        const struct station_config *station = &config->stations[i];
        struct problem lack;
        if (goal_check_signals(station->setup, source_settings_signals(station->source), &lack) < 0)
            warn(plan, text_format("%s: %s", station->name, lack.text));
    }
    return plan;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->config->station_count; i++)
        services_unload(&plan->settings[i]);
    config_free(plan->config);
    json_decref(plan->warnings);
    free(plan->settings);
    free(plan);
}
