#include "daemon/lib/config/config.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "daemon/lib/config/addresses.h"
#include "daemon/lib/config/sensor_sections.h"
#include "daemon/lib/config/steering.h"
#include "daemon/lib/os/places.h"
#include "daemon/lib/ports/source_settings.h"
#include "model/base/memory.h"
#include "proto/json/file.h"

#define CONFIG_MOST_BYTES (1 << 20)
#define TOKEN_LEAST_BYTES 8
#define TOKEN_MOST_BYTES 128

static char *socket_folder(const struct config *config)
{
    const char *runtime = getenv("RUNTIME_DIRECTORY");
    if (runtime && *runtime)
        return text_format("%.*s", (int)strcspn(runtime, ":"), runtime);
    return is_service_config(config->path) ? text_copy(SERVICE_SOCKETS)
                                           : path_beside(config->database_path, ".");
}

static int check_token(const struct config *config, struct section *section,
                       struct problem *problem)
{
    size_t length = config->token ? strlen(config->token) : 0;
    if (config->token && (length < TOKEN_LEAST_BYTES || length > TOKEN_MOST_BYTES)) {
        problem_set(problem, "must be %d to %d characters", TOKEN_LEAST_BYTES, TOKEN_MOST_BYTES);
        return section_blame(section, "token", problem);
    }
    const enum endpoint taking_requests[] = {ENDPOINT_GAME, ENDPOINT_CONTROL, ENDPOINT_WEB};
    for (size_t i = 0; i < COUNT_OF(taking_requests) && !config->token; i++) {
        if (address_is_public(config->address[taking_requests[i]])) {
            problem_set(problem, "other machines can reach this address, so [daemon] needs a "
                                 "'token' for their requests to carry");
            return section_blame(section, endpoint_names[taking_requests[i]], problem);
        }
    }
    return 0;
}

static int read_daemon(struct config *config, struct section *section, struct problem *problem)
{
    config->database_path = section_path(section, "database");
    if (!config->database_path)
        config->database_path = is_service_config(config->path)
                                    ? text_copy(SERVICE_DATABASE)
                                    : path_beside(config->path, "sessions.db");
    config->operator_token_path = path_beside(config->database_path, "operator.token");
    config->token = text_copy(section_text(section, "token"));
    config->web_hosts = text_copy(section_text(section, "web_hosts"));
    config->queue_minutes = 15;
    config->resume_within_s = 120;
    config->no_contact_minutes = 30;

    char *folder = socket_folder(config);
    int result = addresses_read(section, folder, config->address, problem);
    free(folder);
    if (result < 0 ||
        section_number(section, "queue_minutes", 0.01, 1440, &config->queue_minutes, problem) < 0 ||
        section_number(section, "resume_within", 0, 86400, &config->resume_within_s, problem) < 0 ||
        section_number(section, "no_contact_minutes", 0, 10080, &config->no_contact_minutes,
                       problem) < 0 ||
        section_refuse_unknown(section, problem) < 0)
        return -1;
    return check_token(config, section, problem);
}

/* A shipped study is named plainly; anything else is a path. */
static char *study_place(struct section *section)
{
    const char *text = section_text(section, "study");
    return text && *text && !strpbrk(text, "/.") ? text_copy(text) : section_path(section, "study");
}

static int read_station_keys(struct station_config *station, struct section *section,
                             struct problem *problem)
{
    static const char *const record_names[] = {"auto", "manual"};
    int record = 0;
    station->study = study_place(section);
    station->clusters_path = section_path(section, "clusters");
    station->lsl_outlets = text_copy(section_text(section, "lsl_outlets"));
    station->osc = section_text(section, "osc");
    station->osc_prefix = section_text(section, "osc_prefix");
    if (section_choice(section, "record", record_names, 2, &record, problem) < 0 ||
        section_flag(section, "publish_estimates", &station->publish_estimates, problem) < 0)
        return -1;
    station->record_at_once = record == 0;
    station->setup = steering_read(section, problem);
    return station->setup ? 0 : -1;
}

static int read_sensors(const struct config *config, struct station_config *station,
                        struct section *section, struct problem *problem)
{
    station->source = station_sensors_read(&config->sections, section, problem);
    for (const struct station_config *other = config->stations; other <= station; other++)
        if (!station->source ||
            station_sensors_refuse_shared(&config->sections, section, station->source,
                                          other->source, other->name, problem) < 0)
            return -1;
    return 0;
}

static int read_station(struct config *config, struct section *section, const char *name,
                        struct problem *problem)
{
    const struct station_config *twin = config_station(config, name);
    if (!name_is_plain(name))
        problem_set(problem, "write [station NAME], with 1 to 32 of a-z, 0-9, '_' and '-'");
    else if (twin)
        problem_set(problem, "station %s is also on line %d", name, twin->section->line);
    else if (config->station_count == STATIONS_MOST)
        problem_set(problem, "more than %d stations", STATIONS_MOST);
    else
        problem->text[0] = '\0';
    if (problem->text[0])
        return problem_prefix(problem, "%s:%d: ", section->path, section->line);

    struct station_config *station = &config->stations[config->station_count++];
    snprintf(station->name, sizeof station->name, "%s", name);
    station->section = section;
    if (read_station_keys(station, section, problem) < 0)
        return -1;
    /* Stations mostly have the same models, and need not each hold a copy. */
    if (station > config->stations && json_equal(station->setup, station[-1].setup)) {
        json_decref(station->setup);
        station->setup = json_incref(station[-1].setup);
    }
    return read_sensors(config, station, section, problem);
}

static int read_stations(struct config *config, struct problem *problem)
{
    static const char *const kinds[] = {"daemon", "station", "sensor"};
    config->stations = allocate(config->sections.count + 1, sizeof *config->stations);
    for (size_t i = 0; i < config->sections.count; i++) {
        struct section *section = &config->sections.items[i];
        if (strcasecmp(section->name, "daemon") == 0)
            continue;
        const char *name = section_name_as(section, "station");
        char *word = text_format("%.*s", (int)strcspn(section->name, " \t"), section->name);
        int kind = name_choose("section", word, kinds, COUNT_OF(kinds), problem);
        free(word);
        if (kind == 0)
            problem_set(problem, "[daemon] takes no name");
        if (kind <= 0)
            return problem_prefix(problem, "%s:%d: ", section->path, section->line);
        if (name && read_station(config, section, name, problem) < 0)
            return -1;
    }
    if (config->station_count == 0)
        return problem_set(problem, "%s:1: there is no [station NAME] section", config->path);
    for (size_t i = 0; i < config->sections.count; i++) {
        struct section *section = &config->sections.items[i];
        if (section_name_as(section, "sensor") &&
            sensor_section_check(&config->sections, section, problem) < 0)
            return -1;
    }
    return 0;
}

static int find_and_read_daemon(struct config *config, struct problem *problem)
{
    struct section *found = NULL;
    for (size_t i = 0; i < config->sections.count; i++) {
        struct section *section = &config->sections.items[i];
        if (strcasecmp(section->name, "daemon") != 0)
            continue;
        if (found)
            return problem_set(problem, "%s:%d: [daemon] is also on line %d", config->path,
                               section->line, found->line);
        found = section;
    }
    if (!found) {
        struct sections *all = &config->sections;
        all->items = reallocate(all->items, all->count + 1, sizeof *all->items);
        found = &all->items[all->count++];
        *found = (struct section){text_copy(config->path), text_copy("daemon"), .line = 1};
    }
    return read_daemon(config, found, problem);
}

static struct config *parse(const char *path, const char *text, bool with_stations,
                            struct problem *problem)
{
    struct config *config = allocate(1, sizeof *config);
    config->path = text_copy(path);
    config->text = text_copy(text);
    if (sections_parse(path, text, &config->sections, problem) < 0 ||
        find_and_read_daemon(config, problem) < 0 ||
        (with_stations && read_stations(config, problem) < 0)) {
        config_free(config);
        return NULL;
    }
    return config;
}

static struct config *load(const char *path, bool with_stations, struct problem *problem)
{
    size_t size;
    char *text = file_read(path, CONFIG_MOST_BYTES, &size, problem);
    struct config *config = NULL;
    if (text && strlen(text) != size)
        problem_set(problem, "%s:1: not plain text; save it as UTF-8", path);
    else if (text)
        config = parse(path, text, with_stations, problem);
    free(text);
    return config;
}

struct config *config_parse(const char *path, const char *text, struct problem *problem)
{
    return parse(path, text, true, problem);
}

struct config *config_load(const char *path, struct problem *problem)
{
    return load(path, true, problem);
}

struct config *config_load_endpoints(const char *path, struct problem *problem)
{
    return load(path, false, problem);
}

void config_free(struct config *config)
{
    if (!config)
        return;
    for (size_t i = 0; i < config->station_count; i++) {
        struct station_config *station = &config->stations[i];
        if (station->source)
            source_settings_free(station->source);
        json_decref(station->setup);
        free(station->study);
        free(station->clusters_path);
        free(station->lsl_outlets);
    }
    for (int endpoint = 0; endpoint < ENDPOINT_COUNT; endpoint++)
        free(config->address[endpoint]);
    sections_free(&config->sections);
    free(config->stations);
    free(config->database_path);
    free(config->token);
    free(config->operator_token_path);
    free(config->web_hosts);
    free(config->text);
    free(config->path);
    free(config);
}

const struct station_config *config_station(const struct config *config, const char *name)
{
    for (size_t i = 0; i < config->station_count; i++)
        if (strcmp(config->stations[i].name, name) == 0)
            return &config->stations[i];
    return NULL;
}

static bool concerns(const struct section *section, const struct station_config *station)
{
    const char *sensor = section_name_as(section, "sensor");
    for (size_t i = 0; sensor && i < source_settings_count(station->source); i++) {
        const char *name = source_settings_name(source_settings_sensor(station->source, i));
        if (name && strcmp(name, sensor) == 0)
            return true;
    }
    return section == station->section || section_name_as(section, "daemon");
}

/* Otherwise what a lab's sessions store would grow with the square of its stations. */
static char *text_concerning(const struct config *config, const struct station_config *station)
{
    char *text = allocate(strlen(config->text) + 1, 1), *end = text;
    const struct section *next = config->sections.items, *last = next + config->sections.count;
    bool kept = true;
    int line = 1;
    for (const char *at = config->text; *at; line++) {
        if (next < last && next->line == line)
            kept = concerns(next++, station);
        size_t length = strcspn(at, "\r\n");
        length += strncmp(at + length, "\r\n", 2) == 0 ? 2 : at[length] != '\0';
        if (kept)
            end = mempcpy(end, at, length);
        at += length;
    }
    return text;
}

char *config_text_to_store(const struct config *config, const struct station_config *station)
{
    char *text = text_concerning(config, station);
    for (char *at = text; config->token && (at = strstr(at, config->token));
         at += strlen(config->token))
        memset(at, '*', strlen(config->token));
    return text;
}
