/* Prints what a config's [daemon] and first station come to, and every key that they could have. */
#include "daemon/lib/config/config.h"

static json_t *keys_by_section(const struct config *config)
{
    json_t *all = json_object();
    for (size_t i = 0; i < config->sections.count; i++) {
        const struct section *section = &config->sections.items[i];
        json_t *keys = json_array();
        for (size_t key = 0; key < section->known_count; key++)
            json_array_append_new(keys, json_string(section->known_keys[key]));
        json_object_set_new(all, section->name, keys);
    }
    return all;
}

int main(int argc, char **argv)
{
    struct problem problem = {"give a config"};
    struct config *config = argc == 2 ? config_load(argv[1], &problem) : NULL;
    if (!config) {
        fprintf(stderr, "%s\n", problem.text);
        return 1;
    }
    const struct station_config *station = config->stations;
    json_t *result =
        json_pack("{s:o, s:[s, s?, s?, s?, f, f, f, b, b, O]}", "keys", keys_by_section(config),
                  "values", config->database_path, config->address[ENDPOINT_CAMERA],
                  config->address[ENDPOINT_GAME], config->address[ENDPOINT_WEB],
                  config->queue_minutes, config->resume_within_s, config->no_contact_minutes,
                  station->record_at_once, station->publish_estimates, station->setup);
    json_dumpf(result, stdout, 0);
    json_decref(result);
    config_free(config);
    return 0;
}
