#include "daemon/station/station.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "daemon/lib/os/log.h"
#include "daemon/lib/os/monotonic.h"
#include "daemon/lib/store/recovery.h"
#include "daemon/station/alarms.h"
#include "daemon/station/service.h"
#include "model/base/memory.h"
#include "proto/files/capture.h"
#include "proto/json/fields.h"

/* With ticks twice a second, no two messages are a second apart. */
#define REPEAT_AFTER_S 0.4
#define STALE_AFTER_S 1.0
#define POOR_SIGNAL_ALARM_S 10

double station_now(const struct station *station)
{
    double time = sensors_time_at(&station->sensors, monotonic_now());
    return fmax(fmax(time, station->session.last_time), 0);
}

double station_clock_at(const struct station *station, double time)
{
    /* Exact for a sensor. For a source that runs faster, it is right only near the present. */
    double clock = monotonic_now();
    return clock + (time - sensors_time_at(&station->sensors, clock));
}

struct earlier_session station_earlier_session(const struct station *station, double clock)
{
    return ended_sessions_find(&station->ended, clock,
                               station->session.number ? station->begun_clock
                                                       : station->sensors.begun_clock);
}

static bool is_stale(const struct station *station)
{
    return monotonic_now() - station->sensors.stepped_clock > STALE_AFTER_S;
}

enum camera_state station_state(const struct station *station, const char **reason)
{
    const struct sensors *sensors = &station->sensors;
    const struct update *latest = engine_latest(station->session.engine);
    if (!sensors->online) {
        *reason = sensors->offline_reason ? sensors->offline_reason : "waiting for the sensor";
        return CAMERA_OFFLINE;
    }
    if (latest->state == CAMERA_ADAPTING && is_stale(station)) {
        *reason = "no samples are arriving";
        return CAMERA_HOLDING;
    }
    *reason = latest->reason;
    return latest->state;
}

bool station_shares_estimates(const struct station *station)
{
    return station->config->publish_estimates && !station->session.blinded;
}

static void repeat_camera(struct station *station)
{
    struct repeat repeat = {station_now(station), monotonic_now() - station->sensors.last_clock};
    repeat.state = station_state(station, &repeat.reason);
    repeat.fresh = station->sensors.online && !is_stale(station);
    publish_repeat(&station->publisher, &repeat, station_shares_estimates(station));
}

void station_alarm(struct station *station, const char *name, const char *message)
{
    if (!alarms_set(station->alarms, station->name, name, message))
        return;
    double now = station_now(station);
    json_t *alarm = json_pack("{s:s, s:o}", "name", name, "message", json_text(message));
    session_alarm(&station->session, now, alarm);
    publish_monitor(&station->publisher, "alarm", now, alarm);
}

int station_change(struct station *station, const char *kind, json_t *value, const char *origin,
                   struct problem *problem)
{
    return session_change(&station->session, station_now(station), kind, value, origin, problem);
}

/* Sessions. */

/* For an engine that has just been made anew. */
static void set_up_engine(struct station *station)
{
    station_setup_begin(&station->setup, &station->session, station_now(station), station->config);
    station->poor_signal_seconds = 0;
    station_alarm(station, "baseline", NULL);
    TELL_SERVICES(station, session);
}

static const char *silence_reason(const struct station *station)
{
    const char *reason = station->sensors.offline_reason;
    return reason ? reason : "no samples arrived";
}

static void end_session(struct station *station, const char *ended_by)
{
    struct session *session = &station->session;
    if (!session->number)
        return;
    sensors_flush(&station->sensors);
    double time = station_now(station);
    if (strcmp(ended_by, "source") == 0)
        time = fmax(session->last_time, 0);
    else if (!station->sensors.ended)
        session_silence(session, time, false, silence_reason(station));
    log_info("%s: session %ld ended after %.1f s", station->name, session->number, time);
    struct earlier_session ended = {session->number, station_clock_at(station, 0),
                                    station->begun_clock, monotonic_now()};
    ended_sessions_add(&station->ended, ended);
    rows_set_clocks(&session->rows, ended.begun_clock, ended.ended_clock);
    session_end(session, time, "closed", ended_by);
    storage_commit(station->shared->storage, NULL, NULL);
}

static double wall_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void set_stopped(struct station *station, bool stopped)
{
    if (stopped != station->stopped)
        recovery_set_stopped(storage_batch(station->shared->storage), station->name, stopped);
    station->stopped = stopped;
}

void station_begin_session(struct station *station, long previous, const char *participant,
                           const char *notes)
{
    struct storage *storage = station->shared->storage;
    sensors_restart_time(&station->sensors, station_now(station));
    station->record_when_needed = false;
    set_stopped(station, false);

    char *config = config_text_to_store(station->shared->config, station->config);
    json_t *device = sensors_describe(&station->sensors);
    struct session_facts facts = {
        .station = station->name,
        .participant = participant,
        .notes = notes,
        .driver = source_settings_driver(station->config->source),
        .config = config,
        .boot_id = station->shared->boot_id,
        .device = device,
        .started = wall_clock(),
        .clock_origin = station_clock_at(station, 0),
        .previous = previous,
        .simulated = source_settings_simulated(station->config->source),
    };
    session_begin(&station->session, storage_batch(storage), storage_new_session(storage), &facts);
    station->begun_clock = monotonic_now();
    rows_set_clocks(&station->session.rows, station->begun_clock, NAN);
    json_decref(device);
    free(config);
    storage_commit(storage, NULL, NULL);
    log_info("%s: recording session %ld%s", station->name, station->session.number,
             facts.simulated ? " (simulated)" : "");
    set_up_engine(station);
}

void station_start_session(struct station *station, const char *participant, const char *notes)
{
    /* The texts may be the old session's own. */
    char *code = text_copy(participant), *remarks = text_copy(notes);
    end_session(station, "operator");
    station_alarm(station, "contact", NULL);
    station_begin_session(station, 0, code, remarks);
    free(code);
    free(remarks);
}

void station_record_if_due(struct station *station)
{
    if (station->record_when_needed)
        station_begin_session(station, 0, NULL, NULL);
}

static void forget_player(struct station *station)
{
    sensors_restart_time(&station->sensors, station_now(station));
    session_reset(&station->session);
    set_up_engine(station);
}

void station_stop_session(struct station *station)
{
    end_session(station, "operator");
    station_alarm(station, "contact", NULL);
    station->record_when_needed = false;
    set_stopped(station, true);
    forget_player(station);
}

/* Whoever puts the sensor on after so long may be somebody else. */
static void end_if_abandoned(struct station *station, double time)
{
    struct session *session = &station->session;
    double minutes = station->shared->config->no_contact_minutes;
    bool anybody = session->participant || !isnan(session->contact.time);
    double idle_s = time - (isnan(session->contact.time) ? 0 : session->contact.time);
    if (!anybody || !minutes || !(idle_s >= minutes * 60))
        return;
    if (session->number) {
        session_event(session, &(struct event){time, "no_contact", idle_s, NULL, "daemon"});
        char *notice = text_format("session %ld was ended after %g minutes without contact; start "
                                   "a session for the next participant",
                                   session->number, minutes);
        bool labelled = session->participant != NULL;
        end_session(station, "no_contact");
        if (labelled)
            station_alarm(station, "contact", notice);
        else
            log_info("%s: %s", station->name, notice);
        free(notice);
        station->record_when_needed = station->config->record_at_once && !station->sensors.ended;
    }
    forget_player(station);
}

void station_note_pause(struct station *station, double clock, double suspended_s)
{
    struct session *session = &station->session;
    double now = station_now(station), seconds = monotonic_now() - clock + suspended_s;
    if (session->number) {
        session_disturb(session, sensors_time_at(&station->sensors, clock), now,
                        suspended_s ? SPOILED_BY_SUSPEND : SPOILED_BY_PAUSE);
        session_event(session, &(struct event){now, suspended_s ? "suspended" : "daemon_paused",
                                               seconds, NULL, "daemon"});
    }
    if (session->participant && isnan(session->contact.time))
        session->contact.time = 0;
    session->contact.time -= suspended_s;
    end_if_abandoned(station, now);
}

/* From the session. */

static void on_update(void *context, const struct update *update)
{
    struct station *station = context;
    publish_update(&station->publisher, update, station_shares_estimates(station));
    sensors_show_camera(&station->sensors, &update->camera);
    TELL_SERVICES(station, update, update);
}

static void on_event(void *context, const struct event *event)
{
    struct station *station = context;
    if (strcmp(event->origin, "trial") != 0)
        sensors_notice_event(&station->sensors, event->name);
    TELL_SERVICES(station, event, event);
    publish_event(&station->publisher, event);
}

/* From the sensors. */

static void note_first_sample(struct station *station, double time)
{
    session_silence(&station->session, time, false, silence_reason(station));
    rows_set_device(&station->session.rows, sensors_describe(&station->sensors),
                    station_clock_at(station, 0));
}

static bool on_arriving(void *context, double time)
{
    struct station *station = context;
    end_if_abandoned(station, time);
    bool begins = station->record_when_needed;
    station_record_if_due(station);
    return begins;
}

static void on_reading(void *context, const struct reading *reading)
{
    struct station *station = context;
    struct session *session = &station->session;
    const struct sample *sample = &reading->sample;
    if (session->number && session->sample_count == 0 && !sample_is_empty(sample))
        note_first_sample(station, sample->time);
    TELL_SERVICES(station, sample, sample);

    struct problem problem;
    int rest;
    if (session->number && storage_full(station->shared->storage)) {
        storage_count_lost_sample(station->shared->storage);
        rest = session_push_unstored(session, sample, &problem);
    } else {
        rest = session_push(session, sample, reading->arrival, reading->raw, &problem);
    }
    if (rest)
        station_alarm(station, "baseline", rest < 0 ? problem.text : NULL);
}

static void on_gap(void *context, double start, double end, long lost, const char *reason)
{
    struct station *station = context;
    session_gap(&station->session, start, end, lost, reason);
}

static void on_sensors_changed(void *context)
{
    struct station *station = context;
    const struct sensors *sensors = &station->sensors;
    if (!sensors->online)
        repeat_camera(station);
    station_alarm(station, "sensor", sensors->fault);
    station_alarm(station, "rate",
                  sensors->too_fast ? "the sensor sends far more samples than its 'rate' says, so "
                                      "times and heart rate are wrong; correct 'rate' and reload"
                                    : NULL);
    if (!sensors->ended)
        return;
    station->record_when_needed = false;
    if (!sensors->fault)
        log_info("%s: the recording has ended", station->name);
    end_session(station, "source");
    TELL_SERVICES(station, session);
}

static void on_online(void *context, const char *sensor)
{
    const struct station *station = context;
    log_info("%s: %s%sonline", station->name, sensor, *sensor ? " is " : "");
}

static void on_bytes(void *context, double time, bool written, const uint8_t *bytes, size_t size)
{
    struct station *station = context;
    publish_monitor(&station->publisher, "bytes", time,
                    json_pack("{s:b, s:o}", "written", written, "hex", capture_hex(bytes, size)));
}

static bool is_congested(void *context)
{
    const struct station *station = context;
    return storage_behind(station->shared->storage);
}

static void open_sensors(struct station *station)
{
    struct sensors_listener listener = {station,   on_arriving,        on_reading, on_gap,
                                        on_online, on_sensors_changed, on_bytes,   is_congested};
    sensors_open(&station->sensors, station->shared->loop, station->config->source, &listener);
}

/* From the lab. */

struct station *station_create(const struct station_shared *shared,
                               const struct station_config *config)
{
    struct station *station = allocate(1, sizeof *station);
    *station = (struct station){
        .shared = shared,
        .config = config,
        .record_when_needed = config->record_at_once,
        .alarms = json_object(),
    };
    snprintf(station->name, sizeof station->name, "%s", config->name);
    ended_sessions_load(&station->ended, storage_reader(shared->storage), config->name,
                        shared->boot_id);
    session_init(&station->session, &(struct session_listener){station, on_update, on_event});
    publisher_init(&station->publisher, shared->gateway, station->name, &station->session);
    open_sensors(station);
    set_up_engine(station);
    return station;
}

void station_start_services(struct station *station, const struct service_settings *settings)
{
    sqlite3 *database = storage_reader(station->shared->storage);
    const struct service *const *services = station->shared->services;
    for (size_t i = 0; services[i]; i++)
        if (services[i]->create)
            station->service_state[i] = services[i]->create(station, settings->of[i], database);
}

/* Another sensor has other scales, so the participant goes on in a session of their own. */
static void replace_sensors(struct station *station, const struct station_config *config)
{
    const struct session *session = &station->session;
    long previous = session->number;
    char *participant = text_copy(session->participant), *notes = text_copy(session->notes);
    double contact_time = session->contact.time - station_now(station);
    station_close(station, "reload");
    station->config = config;
    open_sensors(station);
    if (previous)
        station_begin_session(station, previous, participant, notes);
    else
        forget_player(station);
    station->session.contact.time = contact_time;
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
        station_setup_reload(&station->setup, old, config);
        station_setup_apply(&station->setup, &station->session, station_now(station), config,
                            warnings);
    } else {
        awaiting_first_session |= station->sensors.ended && !station->stopped;
        replace_sensors(station, config);
    }
    station->record_when_needed = config->record_at_once && !station->session.number &&
                                  (awaiting_first_session || !old->record_at_once);
    const struct service *const *services = station->shared->services;
    for (size_t i = 0; services[i]; i++)
        if (station->service_state[i] && services[i]->reload)
            services[i]->reload(station->service_state[i], settings->of[i]);
}

static void watch_signal(struct station *station)
{
    const struct body_update *body = engine_latest(station->session.engine)->body;
    const struct quality *quality = body && station->sensors.online ? &body->quality : NULL;
    bool poor = quality && (quality->bvp > SIGNAL_ABSENT || quality->heart > SIGNAL_ABSENT ||
                            quality->sc > SIGNAL_ABSENT || quality->inverted);
    bool settling =
        quality && (quality->heart == SIGNAL_SETTLING || quality->sc == SIGNAL_SETTLING);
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
    if (monotonic_now() - station->publisher.published_clock > REPEAT_AFTER_S)
        repeat_camera(station);
    station_setup_apply(&station->setup, &station->session, station_now(station), station->config,
                        NULL);
    if (!whole_second)
        return;
    end_if_abandoned(station, station_now(station));
    watch_signal(station);
    if (!storage_full(station->shared->storage))
        session_silence(&station->session, station_now(station), true, silence_reason(station));
    TELL_SERVICES(station, tick);
}

void station_close(struct station *station, const char *ended_by)
{
    sensors_close(&station->sensors);
    end_session(station, ended_by);
    char *reason = text_format("the station was closed by a %s", ended_by);
    sensors_set_offline(&station->sensors, reason);
    free(reason);
    repeat_camera(station);
}

void station_destroy(struct station *station)
{
    TELL_SERVICES(station, destroy);
    session_release(&station->session);
    station_setup_release(&station->setup);
    json_decref(station->alarms);
    ended_sessions_release(&station->ended);
    sensors_release(&station->sensors);
    free(station);
}
