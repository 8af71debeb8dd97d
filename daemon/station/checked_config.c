#include "daemon/station/checked_config.h"

#include <stdlib.h>

#include "daemon/lib/config/addresses.h"
#include "daemon/lib/config/goal_signals.h"
#include "daemon/lib/ports/source_settings.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"

static void warn(struct checked_config *checked, char *text)
{
    json_array_append_new(checked->warnings, json_text(text));
    free(text);
}

static void warn_of_public_endpoints(struct checked_config *checked)
{
    static const char *const consequences[ENDPOINT_COUNT] = {
        [ENDPOINT_CAMERA] = "anyone there can read the camera",
        [ENDPOINT_GAME] = "requests need the token, which travels unencrypted",
        [ENDPOINT_MONITOR] = "anyone there can read the players' raw signals",
        [ENDPOINT_CONTROL] = "whoever has the token can act as the operator",
        [ENDPOINT_WEB] = "requests need a token, which travels unencrypted",
    };
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++)
        if (address_is_public(checked->config->address[endpoint]))
            warn(checked,
                 text_format("%s = %s is open to the network: %s", endpoint_names[endpoint],
                             checked->config->address[endpoint], consequences[endpoint]));
}

static void warn_of_models(struct checked_config *checked, const struct station_config *station)
{
    struct problem problem;
    struct engine *engine = engine_create();
    change_apply(engine, "setup", station->setup, &problem);
    json_t *description = engine_describe(engine), *warning;
    size_t index;
    json_array_foreach (json_object_get(description, "warnings"), index, warning)
        warn(checked, text_format("%s: %s", station->name, json_string_value(warning)));
    json_decref(description);
    engine_destroy(engine);
}

static int load_services(struct checked_config *checked, size_t station, struct problem *problem)
{
    for (size_t i = 0; checked->services[i]; i++)
        if (checked->services[i]->load &&
            checked->services[i]->load(&checked->config->stations[station],
                                       &checked->settings[station].of[i], problem) < 0)
            return -1;
    return 0;
}

struct checked_config *checked_config_create(struct config *config,
                                             const struct service *const *services,
                                             struct problem *problem)
{
    if (!config)
        return NULL;
    struct checked_config *checked = allocate(1, sizeof *checked);
    *checked = (struct checked_config){
        config, services, allocate(config->station_count, sizeof *checked->settings), json_array()};
    warn_of_public_endpoints(checked);
    for (size_t i = 0; i < config->station_count; i++) {
        if (load_services(checked, i, problem) < 0) {
            checked_config_free(checked);
            return NULL;
        }
        if (i == 0 || config->stations[i].setup != config->stations[i - 1].setup)
            warn_of_models(checked, &config->stations[i]);
        const struct station_config *station = &config->stations[i];
        struct problem lack;
        if (goal_check_signals(station->setup, source_settings_signals(station->source), &lack) < 0)
            warn(checked, text_format("%s: %s", station->name, lack.text));
    }
    return checked;
}

void checked_config_free(struct checked_config *checked)
{
    for (size_t i = 0; i < checked->config->station_count; i++)
        for (size_t k = 0; checked->services[k]; k++)
            if (checked->services[k]->unload && checked->settings[i].of[k])
                checked->services[k]->unload(checked->settings[i].of[k]);
    config_free(checked->config);
    json_decref(checked->warnings);
    free(checked->settings);
    free(checked);
}
