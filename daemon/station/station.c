#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/database.h"
#include "daemon/station/alarms.h"
#include "daemon/station/inside.h"
#include "model/base/memory.h"
#include "proto/change/change.h"
#include "proto/json/fields.h"

/* With ticks twice a second, no two messages are a second apart. */
#define REPEAT_AFTER_S 0.4
#define POOR_SIGNAL_ALARM_S 10

const struct station_config *station_config(const struct station *station)
{
    return station->config;
}

const struct session *station_session(const struct station *station)
{
    return &station->session;
}

struct engine *station_engine(struct station *station)
{
    return station->engine;
}

bool station_online(const struct station *station)
{
    return station->online;
}

double station_time_at(const struct station *station, double clock)
{
    const struct timeline *timeline = &station->timeline;
    if (isnan(timeline->origin) || !station->source)
        return clock - timeline->begun_clock;
    return source_time_at(station->source, clock) - timeline->origin;
}

double station_now(const struct station *station)
{
    return fmax(fmax(station_time_at(station, monotonic_now()), station->timeline.last_time), 0);
}

double station_clock_at(const struct station *station, double time)
{
    /* Exact for a sensor. For a source that runs faster, it is right only near the present. */
    double clock = monotonic_now();
    return clock + (time - station_time_at(station, clock));
}

int station_change(struct station *station, const char *kind, json_t *value, const char *origin,
                   struct problem *problem)
{
    /* A stored change is replayed between samples, so it must be made between them. */
    if (station->pushing)
        return json_array_append_new(station->deferred_changes,
                                     json_pack("[s, o?, s]", kind, value, origin));
    int result = change_apply(station->engine, kind, value, problem);
    if (result == 0 && station->session.number)
        rows_add_change(&station->rows, station_now(station), kind, value, origin);
    json_decref(value);
    return result;
}

void station_keep_ranges(struct station *station)
{
    json_t *description = engine_describe(station->engine);
    json_decref(station->game_ranges);
    station->game_ranges = json_incref(json_object_get(description, "ranges"));
    json_decref(description);
}

static void apply_game_ranges(struct station *station)
{
    struct problem problem;
    if (station->game_ranges &&
        station_change(station, "ranges", json_incref(station->game_ranges), "game", &problem) < 0)
        log_warning("%s: the game's ranges no longer apply: %s", station->name, problem.text);
}

void station_forget_player(struct station *station)
{
    if (station->engine)
        engine_destroy(station->engine);
    station->engine = engine_create();
    station->blinded = false;
    station->rest_end_time = NAN;
    station->poor_signal_seconds = 0;
    for (size_t i = 0; i < station->shared_count; i++)
        station->shared[i].value = NAN;

    struct problem problem;
    if (station_change(station, "setup", json_incref(station->config->setup), "config", &problem) <
        0)
        log_error("%s: %s", station->name, problem.text);
    apply_game_ranges(station);
}

void station_join_study(struct station *station)
{
    station->session.in_study = true;
}

void station_blind(struct station *station, bool blinded)
{
    station->blinded = blinded;
}

bool station_blinded(const struct station *station)
{
    return station->blinded;
}

uv_loop_t *station_loop(const struct station *station)
{
    return station->around->loop;
}

void station_alarm(struct station *station, const char *name, const char *message)
{
    if (!alarms_set(station->alarms, station->name, name, message))
        return;
    json_t *alarm = json_pack("{s:s, s:o}", "name", name, "message", json_text(message));
    if (station->session.number)
        rows_add_event(&station->rows, station_now(station), "alarm", NAN, alarm, "daemon");
    station_monitor(station, "alarm", alarm);
}

void station_write(struct station *station, const char *sql, json_t *parameters)
{
    batch_add(storage_batch(station->around->storage), sql, parameters);
}

void station_query(struct station *station, const char *sql, json_t *parameters,
                   void (*done)(void *context, const json_t *rows), void *context)
{
    storage_query(station->around->storage, sql, parameters, done, context);
}

struct station *station_create(const struct station_shared *around,
                               const struct station_config *config,
                               const struct service_settings *settings)
{
    struct station *station = allocate(1, sizeof *station);
    *station = (struct station){
        .around = around,
        .config = config,
        .timeline = {NAN, monotonic_now(), NAN, NAN},
        .record_when_needed = config->record_at_once,
        .deferred_changes = json_array(),
        .alarms = json_object(),
    };
    char uuid[UUID_SIZE];
    database_new_uuid(uuid);
    snprintf(station->run, sizeof station->run, "%s", uuid);
    snprintf(station->name, sizeof station->name, "%s", config->name);

    station_forget_player(station);
    station_open_source(station);
    station_resume(station);
    for (size_t i = 0; services[i]; i++)
        if (services[i]->create)
            station->service_state[i] =
                services[i]->create(station, settings->of[i], storage_reader(around->storage));
    return station;
}

/* Only what the file changed, so that a goal set by the operator or a game survives a new model. */
static void reload_setup(struct station *station, json_t *old_setup, json_t *warnings)
{
    json_t *setup = station->config->setup, *changed = json_object(), *value;
    const char *key;
    json_object_foreach (setup, key, value)
        if (!json_equal(value, json_object_get(old_setup, key)))
            json_object_set(changed, key, value);
    if (station->game_ranges)
        json_object_del(changed, "ranges");

    struct problem problem;
    if (json_object_size(changed) &&
        station_change(station, "setup", json_incref(changed), "config", &problem) < 0) {
        problem_prefix(&problem, "%s: the config's goal replaces the one in use: ", station->name);
        json_array_append_new(warnings, json_text(problem.text));
        json_object_set(changed, "goal", json_object_get(setup, "goal"));
        if (station_change(station, "setup", json_incref(changed), "config", &problem) < 0)
            log_error("%s: %s", station->name, problem.text);
    }
    json_decref(changed);
}

/* Another sensor has other scales, so the participant goes on in a session of their own. */
static void replace_source(struct station *station, const struct station_config *config)
{
    long previous = station->session.number;
    char *participant = text_copy(station->session.participant), *notes = text_copy(station->notes);
    station_close(station, "reload");
    station->config = config;
    station->online = station->source_ended = false;
    station_open_source(station);
    if (previous)
        station_link_session(station, previous, participant, notes);
    else
        station_stop_session(station);
    free(participant);
    free(notes);
}

void station_reload(struct station *station, const struct station_config *config,
                    const struct service_settings *settings, json_t *warnings)
{
    const struct station_config *old = station->config;
    bool awaiting_first_session = station->record_when_needed;
    if (source_settings_equal(old->source, config->source)) {
        station->config = config;
        reload_setup(station, old->setup, warnings);
    } else {
        awaiting_first_session |= station->source_ended;
        replace_source(station, config);
    }
    station->record_when_needed = config->record_at_once && !station->session.number &&
                                  (awaiting_first_session || !old->record_at_once);
    for (size_t i = 0; services[i]; i++)
        if (station->service_state[i] && services[i]->reload)
            services[i]->reload(station->service_state[i], settings->of[i]);
}

static void watch_signal(struct station *station)
{
    const struct body_update *body = engine_latest(station->engine)->body;
    const struct quality *quality = body && station->online ? &body->quality : NULL;
    bool poor = quality && (quality->bvp > SIGNAL_ABSENT || quality->sc > SIGNAL_ABSENT);
    bool settling = quality && (quality->bvp == SIGNAL_SETTLING || quality->sc == SIGNAL_SETTLING);
    if (!station->session.number || (!poor && !settling)) {
        station->poor_signal_seconds = 0;
        station_alarm(station, "signal", NULL);
    } else if (poor && ++station->poor_signal_seconds >= POOR_SIGNAL_ALARM_S) {
        const char *advice = quality_advice(quality);
        station_alarm(station, "signal", advice ? advice : "the signal is poor");
    }
}

void station_tick(struct station *station, bool whole_second)
{
    if (monotonic_now() - station->published_clock > REPEAT_AFTER_S)
        station_publish_camera(station, NULL);
    if (!whole_second)
        return;
    watch_signal(station);
    station_note_silence(station);
    TELL_SERVICES(station, tick);
    if (station_watched(station))
        station_monitor(station, "status", station_describe(station));
}

void station_close(struct station *station, const char *ended_by)
{
    /* Closing delivers the last samples, which need the source's clock as it was. */
    double clock = monotonic_now(), time = station_time_at(station, clock);
    source_close(station->source);
    station->source = NULL;
    station->timeline.begun_clock = clock - time;
    station_end_session(station, ended_by);

    station->online = false;
    free(station->offline_reason);
    station->offline_reason = text_format("the station was closed by a %s", ended_by);
    station_publish_camera(station, NULL);
}

void station_destroy(struct station *station)
{
    TELL_SERVICES(station, destroy);
    engine_destroy(station->engine);
    station_forget_trials(station);
    json_decref(station->game_ranges);
    json_decref(station->deferred_changes);
    json_decref(station->alarms);
    free(station->offline_reason);
    free(station);
}
